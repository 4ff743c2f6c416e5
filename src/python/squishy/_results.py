"""Reads what a run gave to sq.result, with its types. docs/reference/checkpoints.md has the encoding."""

import io
import struct
from pathlib import Path
from typing import Any

import numpy as np

from ._errors import SquishyError


def take(stream: io.BytesIO) -> Any:
    def unpack(layout: str) -> tuple[Any, ...]:
        return struct.unpack(layout, stream.read(struct.calcsize(layout)))

    match stream.read(1):
        case b"t":
            return True
        case b"f":
            return False
        case b"i":
            return unpack("<q")[0]
        case b"d":
            return unpack("<d")[0]
        case b"s":
            return unpack(f"{unpack('<I')[0]}s")[0].decode("utf8", "replace")
        case b"{":
            listed, named = unpack("<II")
            items = [take(stream) for _ in range(listed)]
            return {take(stream): take(stream) for _ in range(named)} if named else items
    raise ValueError("unknown tag")


def read_stored(path: Path) -> dict[str, Any]:
    """A file that is not there holds nothing."""
    try:
        return dict(take(io.BytesIO(path.read_bytes()))) if path.exists() else {}
    except (ValueError, TypeError, RecursionError, struct.error):
        raise SquishyError(f"{path} is damaged; run the scenario again") from None


def read_results(folder: Path) -> dict[str, Any]:
    return {
        name: np.array(value["values"]).reshape(value["shape"]) if isinstance(value, dict) else value
        for name, value in read_stored(folder / ".result").items()
    }
