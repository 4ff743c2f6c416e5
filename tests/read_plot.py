"""Parses an SVG file as XML, and prints its texts and the centres of its circles, one a line."""
import sys
from xml.etree import ElementTree

SVG = "{http://www.w3.org/2000/svg}"
root = ElementTree.parse(sys.argv[1]).getroot()
assert root.tag == SVG + "svg"
for element in root.iter():
    assert not any("nan" in value.lower() or "inf" in value.lower() for value in element.attrib.values())
    kind, get = element.tag[len(SVG):], element.attrib.get
    line = [kind, get("x") or get("cx") or 0, get("y") or get("cy") or 0, get("height", 0), element.text or ""]
    if kind in ("text", "circle", "rect", "script"):
        sys.stdout.buffer.write(("\t".join(map(str, line)) + "\n").encode())
