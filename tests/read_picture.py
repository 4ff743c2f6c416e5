"""Decodes every frame of a picture with Pillow, and prints what the tests ask about it.

usage: read_picture.py FILE [X,Y ...]
prints: frames, width, height, distinct frames, milliseconds a frame, colours in the last frame,
and then the last frame's colour at each point.
"""
import sys

from PIL import Image, ImageSequence

with Image.open(sys.argv[1]) as image:
    image.verify()
with Image.open(sys.argv[1]) as image:
    frames = [frame.convert("RGB") for frame in ImageSequence.Iterator(image)]
    assert len(frames) == getattr(image, "n_frames", 1)
    last = frames[-1]
    distinct = len({hash(frame.tobytes()) for frame in frames})
    print(len(frames), *last.size, distinct, round(image.info.get("duration", 0)), len(last.getcolors(1 << 24)))
    for point in sys.argv[2:]:
        print(bytes(last.getpixel(tuple(map(int, point.split(","))))).hex())
