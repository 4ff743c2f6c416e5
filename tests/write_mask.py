"""Writes one label mask in several forms, and prints the pixels of each label.

Labels 1 and 2 touch, 3 lies in a corner of the image, 4 is small, and the last is above 255 in 16 bits.
"""
import math
import sys

from PIL import Image

DISKS = {1: (40, 40, 20), 2: (70, 42, 18), 3: (115, 5, 16), 4: (20, 80, 3.5), 200: (80, 85, 12)}


def label(x, y):
    return next((k for k, (cx, cy, r) in DISKS.items() if math.hypot(x - cx, y - cy) < r), 0)


labels = [label(x, y) for y in range(100) for x in range(120)]
for mode, name in ("L", "8"), ("I;16", "16"), ("P", "palette"), ("RGB", "rgb"):
    image = Image.new(mode, (120, 100))
    if mode == "P":
        image.putpalette([(7 * i) % 256 for i in range(768)])
    for i, value in enumerate(labels):
        image.putpixel((i % 120, i // 120), value + 256 if mode == "I;16" and value == 200 else value)
    image.save(f"{sys.argv[1]}/{name}.png", **({"transparency": 0} if mode == "P" else {}))
print(*(labels.count(k) for k in DISKS))
