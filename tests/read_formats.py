"""Opens trajectories with real readers, and prints numbers for the tests to compare.

vtp FILE:  polygons, lines and the largest vx; then each id, area within its points, stored area and tag
pvd FILE:  the time and the count of polygons of each frame
parts FILE X Y: for each part of a .pvd, its polygons and lines, or each of its arrays at a point
dump FILE: frames; of the last, the two lattice vectors and each atom's scaled and unwrapped place
"""
import os
import sys
from xml.etree import ElementTree

kind, path, *point = sys.argv[1:]


def dataset(name):
    from vtkmodules.vtkIOXML import vtkXMLImageDataReader, vtkXMLPolyDataReader
    reader = vtkXMLImageDataReader() if name.endswith(".vti") else vtkXMLPolyDataReader()
    reader.AddObserver("ErrorEvent", lambda *_: os._exit(1))
    reader.SetFileName(name)
    reader.Update()
    return reader.GetOutput()


if kind == "vtp":
    data = dataset(path)
    values = data.GetCellData().GetAbstractArray
    print(data.GetNumberOfPolys(), data.GetNumberOfLines(), data.GetPointData().GetArray("velocity").GetRange(0)[1])
    for i in range(data.GetNumberOfCells()):
        cell = data.GetCell(i)
        ring = [cell.GetPoints().GetPoint(k) for k in range(cell.GetNumberOfPoints())]
        area = sum(a[0] * b[1] - a[1] * b[0] for a, b in zip(ring, ring[1:] + ring[:1])) / 2
        area = area if cell.GetCellDimension() == 2 else 0
        print(values("id").GetValue(i), area, values("area").GetValue(i), values("tag").GetValue(i))
elif kind == "pvd":
    for entry in ElementTree.parse(path).iter("DataSet"):
        print(entry.get("timestep"), dataset(os.path.join(os.path.dirname(path), entry.get("file"))).GetNumberOfPolys())
elif kind == "parts":
    for entry in ElementTree.parse(path).iter("DataSet"):
        data = dataset(os.path.join(os.path.dirname(path), entry.get("file")))
        if data.IsA("vtkPolyData"):
            print("polygons", data.GetNumberOfPolys(), "lines", data.GetNumberOfLines())
            continue
        square, arrays = [0, 0, 0], data.GetCellData()
        data.ComputeStructuredCoordinates([*map(float, point), 0], square, [0.0] * 3)
        for i in range(arrays.GetNumberOfArrays()):
            print(arrays.GetArrayName(i), *arrays.GetArray(i).GetTuple(data.ComputeCellId(square)))
else:
    import ase.io
    frames = ase.io.read(path, ":", format="lammps-dump-text")
    last = frames[-1]
    print(len(frames), *last.cell[0][:2], *last.cell[1][:2], *map(int, last.pbc))
    rows = [line.split() for line in open(path).read().split("ITEM: ATOMS")[-1].splitlines()[1:]]
    for place, row in zip(last.positions, rows):
        scaled = last.cell.scaled_positions(place - last.get_celldisp().ravel())
        print(*scaled[:2], *(place + int(row[6]) * last.cell[0] + int(row[7]) * last.cell[1])[:2])
