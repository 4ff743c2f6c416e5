"""Writes DXF files with ezdxf, and beside each the points that ezdxf itself finds on its curves.

Usage: write_drawings.py FOLDER
"""
import math
import sys

import ezdxf
from ezdxf import path as paths


def flattened(entity):
    if entity.dxftype() == "INSERT":
        for copy in entity.multi_insert() if entity.mcount > 1 else [entity]:
            for part in copy.virtual_entities():
                yield from flattened(part)
    elif entity.dxftype() == "HATCH":
        for loop in paths.from_hatch(entity):
            yield list(loop.flattening(1e-3))
    elif entity.dxftype() in ("SPLINE", "ELLIPSE", "ARC", "CIRCLE"):
        yield list(entity.flattening(1e-3))
    elif entity.dxftype() != "TEXT":
        yield list(paths.make_path(entity).flattening(1e-3))


def save(doc, name):
    doc.saveas(f"{sys.argv[1]}/{name}.dxf")
    with open(f"{sys.argv[1]}/{name}.txt", "w") as out:
        for entity in doc.modelspace():
            for points in flattened(entity):
                print(*(f"{p.x!r} {p.y!r}" for p in points), file=out)


def add_old_shapes(doc):
    space, down = doc.modelspace(), {"extrusion": (0, 0, -1)}
    space.add_line((0, 0), (3, 1))
    space.add_arc((5, 5), 2, 300, 40)
    space.add_arc((5, 5), 1.5, 10, 100, dxfattribs=down)
    space.add_circle((9, 1), 0.5, dxfattribs=down)
    space.add_polyline2d([(0, 10, 0.4), (2, 10, 0), (2, 12, -2), (0, 12, 0.2)], format="xyb", close=True)
    space.add_solid([(20, 0), (22, 0), (20, 1), (23, 2)])
    space.add_text("inlet")
    post = doc.blocks.new("Post", base_point=(1, 1))
    post.add_circle((1, 1), 0.3)
    post.add_arc((1, 1), 0.6, 0, 120)
    doc.blocks.new("Pair").add_blockref("Post", (0.5, 0), dxfattribs={"rotation": 20})
    space.add_blockref("Pair", (14, 3), dxfattribs={"rotation": 70, "xscale": -2, "yscale": 2})
    space.add_blockref("Post", (14, 8), dxfattribs={"rotation": 10}).grid(size=(2, 3), spacing=(2, 1.5))
    space.add_blockref("Post", (-14, -4), dxfattribs=down)


old = ezdxf.new("R12")
add_old_shapes(old)
save(old, "old")

doc = ezdxf.new("R2018")
add_old_shapes(doc)
space = doc.modelspace()
space.add_blockref("Post", (10, 12), dxfattribs={"rotation": 35, "xscale": 3, "yscale": 1})
space.add_lwpolyline([(0, 20, 1), (2, 20, -0.5), (4, 21, 0), (5, 19, 0)], format="xyb")
space.add_ellipse((8, 20), (2, 1), 0.4, 0.5, 4)
space.add_ellipse((8, 24), (1, 1), 0.5, 1, 3, dxfattribs={"extrusion": (0, 0, -1)})
space.add_open_spline([(12, 20), (13, 23), (15, 18), (17, 22), (19, 20), (18, 17)])
space.add_rational_spline([(20, 20), (22, 20), (22, 22)], [1, math.sqrt(0.5), 1], degree=2)
space.add_spline().set_closed([(24, 20, 0), (27, 20, 0), (27, 23, 0), (25, 24, 0), (23, 22, 0)])
save(doc, "new")

doc = ezdxf.new("R2010")
space = doc.modelspace()
edges = space.add_hatch().paths.add_edge_path()
edges.add_line((0, 0), (4, 0))
edges.add_arc((4, 1), 1, -90, 90)
edges.add_spline(control_points=[(4, 2), (3, 4), (1, 5), (0, 4)], knot_values=[0, 0, 0, 0, 1, 1, 1, 1])
edges.add_arc((0, 3), 1, -90, 90, ccw=False)
edges.add_ellipse((0, 1), (0, 1), 0.5, 0, 180)
space.add_hatch().paths.add_edge_path().add_ellipse((9, 1), (2, 1), 0.4, 30, 250, ccw=False)
save(doc, "hatches")

doc = ezdxf.new("R2010")
space, pdms = doc.modelspace(), {"layer": "PDMS"}
doc.layers.add("Notes").off()
space.add_line((0, -1), (10, -1), dxfattribs={"layer": "Notes"})
hatch = space.add_hatch(dxfattribs=pdms)
for corners in [(0, 0), (10, 0), (10, 6), (0, 6)], [(1, 1), (4, 1), (4, 5), (1, 5)], [(6, 2), (9, 3), (6, 4)]:
    hatch.paths.add_polyline_path(corners)
    space.add_lwpolyline(corners, close=True, dxfattribs=pdms)
hatch.paths.add_polyline_path([(2, 3, 1), (3, 3, 1)])
space.add_circle((2.5, 3), 0.5, dxfattribs=pdms)
guide = {"layer": "Guide"}
space.add_line((12, 0), (16, 0), dxfattribs=guide)
space.add_line((12, 2), (16, 2), dxfattribs=guide)
space.add_line((16, 0), (12, 0), dxfattribs=guide)
space.add_arc((12, 1), 1, 90, 270, dxfattribs=guide)
space.add_arc((16, 1), 1, -90, 90, dxfattribs=guide)
space.add_lwpolyline([(0, 8), (5, 8)], dxfattribs={"layer": "Wide", "const_width": 0.4})
space.add_spline([(math.cos(k * math.pi / 6), 12 + math.sin(k * math.pi / 6)) for k in range(12)], dxfattribs={"layer": "Fit"}).closed = True
doc.saveas(f"{sys.argv[1]}/chip.dxf")
