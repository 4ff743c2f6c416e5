"""Writes label masks in many forms, and prints the pixels of each label of the usual one.

In that one, labels 1 and 2 touch, 3 lies in a corner of the image, 4 is small, and the last is above
255 where the form allows it.
"""
import os
import struct
import sys

import numpy as np
import tifffile
from PIL import Image

DISKS = {1: (40, 40, 20), 2: (70, 42, 18), 3: (115, 5, 16), 4: (20, 80, 3.5), 200: (80, 85, 12)}
Y, X = np.mgrid[:100, :120]
disks = np.zeros((100, 120), "u1")
for label, (x, y, radius) in reversed(DISKS.items()):
    disks[np.hypot(X - x, Y - y) < radius] = label
colors = np.where(disks[..., None] > 0, np.dstack([disks, disks * 0 + 1, disks * 0 + 2]), 0).astype("u1")
palette = Image.frombytes("P", (120, 100), disks.tobytes())
palette.putpalette([(7 * i) % 256 for i in range(768)])


def with_last(label, kind):
    return np.where(disks == 200, label, disks.astype("i8")).astype(kind)


def save(name, pixels, **options):
    Image.fromarray(pixels).save(name, **options)


def write_pngs():
    save("8.png", disks)
    save("16.png", with_last(456, "u2"))
    palette.save("palette.png", transparency=0)
    save("rgb.png", colors)
    save("rgba.png", np.dstack([colors * (disks != 1)[..., None], (disks > 0) * 255]).astype("u1"))
    shifted = np.where(disks == 0, 3, np.where(disks < 4, disks - 1, disks)).astype("u1")  # a cell is 0
    save("grey-alpha.png", np.dstack([np.maximum(disks, 1) - 1, (disks > 0) * 255]).astype("u1"))
    save("grey-key.png", shifted, transparency=3)
    keyed = Image.frombytes("P", (120, 100), shifted.tobytes())
    keyed.putpalette(palette.getpalette())
    keyed.save("palette-key.png", transparency=3)
    save("rgb-key.png", np.dstack([shifted] * 3), transparency=(3, 3, 3))
    Image.fromarray(colors).quantize(6).save("reduced.png")
    save("white.png", np.where(disks == 0, 255, disks - 1).astype("u1"))
    save("rgb-white.png", np.where(disks[..., None] == 0, 255, colors).astype("u1"))
    save("mesh.png", np.where((X % 24 == 12) & (X < 100) | (Y % 20 == 10) & (Y < 80), 255, 0).astype("u1"))
    save("close-up.png", np.where(X < 90, 1, 2).astype("u1"))
    save("noise.png", np.random.RandomState(1).randint(0, 256, (40, 40, 3), "u1"))
    save("photo.jpg", colors)
    for seed in 1, 2, 3:
        seeds = np.random.RandomState(seed).uniform(-15, 135, (30, 2))
        y, x = np.mgrid[:120, :120]
        distances = np.hypot(x[..., None] - seeds[:, 0], y[..., None] - seeds[:, 1])
        save(f"tissue{seed}.png", (distances.argmin(axis=2) + 1).astype("u1"))


def write_hairs():
    mask = np.zeros((100, 120), "u1")
    mask[30:60, 30:60], mask[30:60, 60:90], mask[75:95, 10:30] = 1, 2, 3
    mask[45, 60:68] = mask[18:30, 40] = mask[5, 5] = 1  # into a neighbour; at the start; astray
    mask[80, 30:40] = mask[80:90, 39] = 3  # with a bend
    mask[70:72, 70:72], mask[99, 80:110] = 5, 8
    save("hairs.png", mask)


def centres(inside):
    """Moore's tracing of the outermost pixels, which is what Cellpose saves."""
    around = [(-1, 0), (-1, 1), (0, 1), (1, 1), (1, 0), (1, -1), (0, -1), (-1, -1)]
    inside = np.pad(inside, 1)
    y, x = np.argwhere(inside)[0]
    steps, way = [], 0
    while True:
        way = next(k % 8 for k in range(way, way + 8) if inside[y + around[k % 8][1], x + around[k % 8][0]])
        if steps and steps[0] == (x, y, way):
            return ",".join(f"{x - 1},{y - 1}" for x, y, _ in steps)
        steps.append((x, y, way))
        x, y, way = x + around[way][0], y + around[way][1], (way + 6) % 8


def write_outlines():
    line = (Y == 5) & (X > 10) & (X < 30)
    hairy = (X // 20 == 1) & (Y // 20 == 1) | (X == Y + 3) & (X >= 40) & (X < 50)
    with open("cp_outlines.txt", "w") as file:
        for inside in [disks == label for label in DISKS] + [line, hairy]:
            print(centres(inside), file=file)


def with_tags(name, source, **values):
    with tifffile.TiffFile(source) as tiff, open(source, "rb") as file:
        data = bytearray(file.read())
        for tag, value in values.items():
            struct.pack_into("<I", data, tiff.pages[0].tags[tag].valueoffset, value)
    with open(name, "wb") as file:
        file.write(data)


def write_tiffs():
    for kind, last in dict(u1=200, u2=456, u4=4000000000, u8=70000, i2=-200, i4=70000, i8=9, f4=456, f8=9).items():
        tifffile.imwrite(f"{kind}.tif", with_last(last, kind))
    wide = with_last(456, "u2")
    tifffile.imwrite("big-endian.tif", wide, byteorder=">")
    tifffile.imwrite("big-endian-float.tif", wide.astype("f4"), byteorder=">", tile=(32, 32))
    tifffile.imwrite("strips.tif", wide, rowsperstrip=7)
    tifffile.imwrite("tiles.tif", wide, tile=(48, 32), compression="zlib")
    tifffile.imwrite("deflate.tif", wide, compression="zlib")
    tifffile.imwrite("predictor.tif", wide, compression="zlib", predictor=True, byteorder=">")
    tifffile.imwrite("bigtiff.tif", wide, bigtiff=True)
    tifffile.imwrite("imagej.tif", wide, imagej=True)
    tifffile.imwrite("rgb.tif", colors)
    with tifffile.TiffWriter("thumbnail.tif") as tiff:
        tiff.write(wide)
        tiff.write(wide[::4, ::4], subfiletype=1)
    save("lzw.tif", wide, compression="tiff_lzw")
    save("packbits.tif", disks, compression="packbits")
    save("bits.tif", disks > 0, compression="group4")
    save("jpeg.tif", disks, compression="jpeg")
    Image.fromarray(colors).quantize(6).save("palette.tif")
    stack = np.array([(disks == 1) * page for page in range(1, 6)], "u2")
    tifffile.imwrite("stack.tif", stack)
    tifffile.imwrite("one-directory.tif", stack, imagej=True, truncate=True)
    tifffile.imwrite("truncated.tif", stack, truncate=True)
    flips = [disks[:, ::-1], disks[::-1, ::-1], disks[::-1]]
    for way, stored in enumerate(flips + [disks.T] + [flip.T for flip in flips], 2):
        tifffile.imwrite(f"turned{way}.tif", stored, compression="zlib", extratags=[(274, "H", 1, way)])
        assert np.array_equal(Image.open(f"turned{way}.tif").copy(), disks)  # as Pillow turns it
    tifffile.imwrite("planes.tif", stack[:3], photometric="rgb", planarconfig="separate")
    tifffile.imwrite("channels.tif", np.dstack([wide, wide]), photometric="minisblack", planarconfig="contig")
    for name, value in dict(fraction=0.5, nan=np.nan, wide=2.0**40).items():
        tifffile.imwrite(f"{name}.tif", np.where((X == 7) & (Y == 3), value, disks))
    with_tags("huge.tif", "deflate.tif", ImageWidth=10**6, ImageLength=10**6, RowsPerStrip=10**6)
    with_tags("few-strips.tif", "strips.tif", ImageLength=700)
    with_tags("long.tif", "deflate.tif", ImageWidth=10**7, ImageLength=1)
    with_tags("short-fax.tif", "bits.tif", StripByteCounts=20)
    with_tags("huge-tiles.tif", "tiles.tif", TileWidth=2**15, TileLength=2**15)


os.chdir(sys.argv[1])
write_pngs()
write_hairs()
write_outlines()
write_tiffs()
print(*((disks == label).sum() for label in DISKS))
