"""Prints, for an SVG file as librsvg paints it, a row of 0 and 1 for each row of pixels.

Usage: read_drawing.py FILE WIDTH
"""
import io
import subprocess
import sys

from PIL import Image

painted = subprocess.run(["rsvg-convert", "-w", sys.argv[2], sys.argv[1]], check=True, capture_output=True).stdout
alpha = Image.open(io.BytesIO(painted)).convert("RGBA").getchannel("A")
for y in range(alpha.height):
    print("".join({0: "0", 255: "1"}.get(alpha.getpixel((x, y)), "?") for x in range(alpha.width)))
