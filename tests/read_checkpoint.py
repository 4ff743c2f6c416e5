"""Reads a checkpoint by docs/reference/checkpoints.md alone, and prints a field or writes a changed copy.

usage: read_checkpoint.py FILE FIELD
       read_checkpoint.py FILE COPY [FIELD=VALUE | FIELD#COUNT | version=N ...]
"""
import struct
import sys
import zlib

BLOCK = 4096
CODES = {b"f": "d", b"i": "q"}


def read(path):
    data = open(path, "rb").read()
    assert data[:8] == b"\x89SQY\r\n\x1a\n" and struct.unpack("<IQ", data[8:20]) in [(v, len(data)) for v in (1, 2, 3)]
    assert struct.unpack("<I", data[-4:])[0] == zlib.crc32(data[:-4])
    body, at, fields = zlib.decompress(data[20:-4]), 0, {}
    while body[at]:
        name, at = body[at + 1:at + 1 + body[at]].decode(), at + 1 + body[at]
        kind, count = struct.unpack_from("<cQ", body, at)
        at += 9
        if kind == b"b":
            values, at = body[at:at + count], at + count
        else:
            values = []
            for first in range(0, count, BLOCK):
                n = min(BLOCK, count - first)
                values += [struct.unpack("<" + CODES[kind], body[at + i:at + 8 * n:n])[0] for i in range(n)]
                at += 8 * n
        fields[name] = [kind, count, values]
    return fields


def write(path, fields, version):
    body = b""
    for name, (kind, count, values) in fields.items():
        body += bytes([len(name)]) + name.encode() + struct.pack("<cQ", kind, count)
        if kind == b"b":
            body += values
            continue
        for first in range(0, len(values), BLOCK):
            packed = b"".join(struct.pack("<" + CODES[kind], value) for value in values[first:first + BLOCK])
            body += b"".join(packed[k::8] for k in range(8))
    body = zlib.compress(body + b"\0")
    data = b"\x89SQY\r\n\x1a\n" + struct.pack("<IQ", version, len(body) + 24) + body
    open(path, "wb").write(data + struct.pack("<I", zlib.crc32(data)))


fields, version = read(sys.argv[1]), 3
if len(sys.argv) == 3:
    sys.exit(print(*(float(value).hex() for value in fields[sys.argv[2]][2])))
for change in sys.argv[3:]:
    name, value = change.replace("#", "=").split("=", 1)
    if name == "version":
        version = int(value)
        continue
    field = fields.setdefault(name, [b"f", 1, [0]])
    if "#" in change:
        field[1] = int(value)
    elif field[0] == b"b":
        field[1:] = len(value), value.encode()
    else:
        field[2][0] = float(value) if field[0] == b"f" else int(value)
write(sys.argv[2], fields, version)
