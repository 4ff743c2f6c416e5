"""Writes seeded drawings of shapes that touch, cross and nest, and beside each how librsvg paints it.

The shapes of a DXF are those that ezdxf finds in it. Each picture is a byte of grey for each pixel of
the square from -6 to 18. Usage: paint_drawings.py FOLDER COUNT
"""
import io
import random
import subprocess
import sys

import ezdxf
from ezdxf import path as paths
from ezdxf.render import TraceBuilder
from PIL import Image

PAGE = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="-6 -6 24 24">%s</svg>'
pick, whole = random.choice, random.randint


def paint(name, svg):
    png = subprocess.run(["rsvg-convert", "-w", "240", "-b", "white"], input=svg.encode(), check=True, capture_output=True)
    with open(f"{sys.argv[1]}/{name}.grey", "wb") as out:
        out.write(Image.open(io.BytesIO(png.stdout)).convert("L").tobytes())


def box():
    (x0, x1), (y0, y1) = sorted(random.sample(range(1, 12), 2)), sorted(random.sample(range(1, 12), 2))
    return [(x0, y0), (x1, y0), (x1, y1), (x0, y1)][:: pick([1, -1])]


def ring():
    return pick([box, box, lambda: [(whole(1, 11), whole(1, 11)) for _ in range(whole(3, 7))]])()


def data(rings):
    return " ".join("M" + " ".join(f"{p[0]!r} {p[1]!r}" for p in points) + "Z" for points in rings)


def shape(colors):
    rule, color = pick(["nonzero", "evenodd"]), pick(colors)
    looks = f'fill="{color}" style="fill-rule:{rule};clip-rule:{rule}"'
    if whole(0, 3) == 0:
        return f'<circle cx="{whole(3, 9)}" cy="{whole(3, 9)}" r="{whole(1, 3)}" {looks}/>'
    return f'<path d="{data(ring() for _ in range(whole(1, 3)))}" {looks}/>'


def element(k):
    inner = shape(["black", "#000", "rgb(0,0,0)", "white", "#FFF", "rgb(100%,100%,100%)", "none"])
    return pick([inner] * 5 + [
        f'<g opacity="0">{inner}</g>',
        f'<clipPath id="C{k}">{shape(["none", "red"])}</clipPath><g style="clip-path:url(#C{k})">{inner}</g>',
        f'<mask id="m{k}" maskUnits="userSpaceOnUse" x="2" y="0" width="9" height="12">'
        f'{shape(["white"])}{shape(["black"])}</mask><g mask="url(#m{k})">{inner}</g>',
        f'<svg x="{whole(0, 4)}" y="2" width="8" height="{whole(3, 9)}" viewBox="2 2 8 8">{inner}</svg>',
        f'<g transform="translate(1 -1) skewX(7)">{inner}</g>',
        f'<path d="M1 {whole(1, 11)}H{whole(3, 9)}L11 {whole(1, 11)}" fill="none" stroke="white" '
        f'stroke-linecap="{pick(["butt", "round", "square"])}" stroke-linejoin="{pick(["miter", "round", "bevel"])}" '
        'transform="scale(1 0.8)"/>',
    ])


def write_svg(name):
    body = shape(["black"]) + "".join(element(k) for k in range(7)) + '<rect width="1" height="1"/>'
    svg = PAGE % f'<g transform="rotate({pick([0, 30, 17.3])} 6 6)">{body}</g>'
    with open(f"{sys.argv[1]}/{name}", "w") as out:
        out.write(svg)
    paint(name, svg)


def add_fill(block):
    x, y, kind = whole(3, 9), whole(3, 9), whole(0, 4)
    if kind == 0:
        block.add_lwpolyline([(1, y), (x, y), (x + 2, y + pick([-2, 2]))], dxfattribs={"const_width": pick([0.5, 1])})
    elif kind == 1:
        block.add_lwpolyline([(1, 1), (x + 1, 1), (x + 1, y + 1), (1, y + 1)], close=True, dxfattribs={"const_width": 1})
    elif kind == 2:
        hatch = block.add_hatch(dxfattribs={"hatch_style": whole(0, 2)})
        for radius, flags in (2.5, 1), (1.5, 16), (0.5, 0):
            hatch.paths.add_polyline_path([(x - radius, y, 1), (x + radius, y, 1)], flags=flags)
    else:
        hatch = block.add_hatch()
        for _ in range(whole(1, 3)):
            hatch.paths.add_polyline_path(box())


def painted(entity):
    if entity.dxftype() == "HATCH":
        loops = entity.paths.rendering_paths(entity.dxf.hatch_style)
        return [[list(paths.from_hatch_boundary_path(loop).flattening(1e-3)) for loop in loops]]
    if entity.has_width:
        return [[face] for face in TraceBuilder.from_polyline(entity).faces()]
    return [[list(entity.vertices())]]


def write_dxf(name, is_mask):
    doc = ezdxf.new("R2010")
    block = doc.blocks.new("Chip", base_point=(6, 6))
    for _ in range(5):
        if is_mask and whole(0, 3):
            block.add_lwpolyline([(x + 0.25, y) for x, y in box()], close=True)
        else:
            add_fill(block)
    insert = doc.modelspace().add_blockref("Chip", (6, 6), dxfattribs={"rotation": pick([0, 30, 17.3])})
    doc.saveas(f"{sys.argv[1]}/{name}")
    body = "".join(f'<path d="{data(rings)}"/>' for part in insert.virtual_entities() for rings in painted(part))
    paint(name, PAGE % f'<g fill-rule="evenodd" transform="matrix(1 0 0 -1 0 12)">{body}</g>')


for seed in range(1, int(sys.argv[2]) + 1):
    random.seed(seed)
    write_svg(f"{seed}.svg")
    write_dxf(f"{seed}.dxf", False)
    write_dxf(f"{seed}-mask.dxf", True)
