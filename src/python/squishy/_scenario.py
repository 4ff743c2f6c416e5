"""Turns a scenario and its parameters into the words of a command."""

import hashlib
import math
import numbers
import os
import re
import tempfile
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from ._errors import SquishyError, failure
from ._process import Job, execute

PathLike = str | os.PathLike[str]


def text_of(name: str, value: Any) -> str:
    """The text that the program reads back as exactly this value."""
    if isinstance(value, np.ndarray) and value.ndim == 0:
        value = value.item()
    if isinstance(value, bool | np.bool_):
        return "true" if value else "false"
    if isinstance(value, numbers.Integral):
        return str(int(value))
    if isinstance(value, numbers.Real):
        if not math.isfinite(value):
            raise ValueError(f"parameter {name!r} must be finite, got {value}")
        # 3.0 shares a sweep's folder with the shell's 3. Large numbers stay floats, whose products cannot wrap round.
        return repr(float(value)).removesuffix(".0" if abs(float(value)) <= 1000 else "")
    if isinstance(value, str | os.PathLike):
        return os.fsdecode(value)
    raise TypeError(f"parameter {name!r} must be a number, a boolean or a string, got {type(value).__name__}")


def list_of(name: str, values: Any) -> str:
    """The values that a sweep gives to one parameter."""
    if isinstance(values, range) and len(values) > 1:
        return f"{values[0]}:{values[-1]}:{values.step}"
    single = isinstance(values, str) or not isinstance(values, Iterable) or getattr(values, "ndim", 1) == 0
    texts = [text_of(name, value) for value in ([values] if single else values)]
    if not texts:
        raise ValueError(f"parameter {name!r} has no values")
    if any(text.endswith("\\") for text in texts[:-1]):
        raise ValueError(f"a value of parameter {name!r} ends in a backslash, which only the last one may")
    return ",".join(text.replace(",", "\\,") for text in texts)


def settings(params: Mapping[str, Any] | None, swept: bool = False) -> list[str]:
    for name in params or {}:
        if not (isinstance(name, str) and re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII)):
            raise ValueError(f"{name!r} cannot be the name of a parameter")
    return [f"{name}={(list_of if swept else text_of)(name, value)}" for name, value in (params or {}).items()]


def options(**values: Any) -> list[str]:
    return [
        f"--{name}" if value is True else f"--{name}={value}"
        for name, value in values.items()
        if value is not None and value is not False
    ]


class Scenario:
    """A file, the bare name of a bundled scenario, or Lua as text."""

    def __init__(self, scenario: PathLike | None, source: str | None) -> None:
        if (scenario is None) == (source is None):
            raise TypeError("give either a scenario, by its file or its bundled name, or its text as source=")
        self.source, self.text, self.word = source or "", source or "", "-"
        self.bundled: dict[str, bytes] = {}
        if scenario is None:
            self.name = "source"
            return
        path = os.fspath(scenario)
        self.name = Path(path).stem
        if "\n" in path:
            raise TypeError("a scenario's text goes in source=")
        if os.path.isfile(path):
            self.word = path if re.match(r"[./]|\w[^=]*$", path) else f"./{path}"
            self.text = Path(path).read_text("utf8", "replace")
        elif re.fullmatch(r"\w+", path):
            self.fetch()
        else:
            hint = f"; a bundled scenario goes by its bare name, as in {self.name!r}" if "/" not in path else ""
            raise FileNotFoundError(f"there is no scenario {path!r}{hint}")

    def fetch(self) -> None:
        with tempfile.TemporaryDirectory() as folder:
            job = Job(["new", f"{self.name}.lua", f"--from={self.name}"], cwd=Path(folder))
            execute([job])
            if job.status:
                raise SquishyError(job.sort_errors()[2])
            self.bundled = {path.name: path.read_bytes() for path in Path(folder).iterdir()}
        self.text = self.bundled[f"{self.name}.lua"].decode()

    def need_file(self) -> None:
        """A sweep cannot read standard input. Other text gets another name, and so never finds this one's runs."""
        if self.word == "-" and not self.bundled:
            self.name = f"source-{hashlib.sha256(self.text.encode()).hexdigest()[:10]}"
            self.source, self.bundled = "", {f"{self.name}.lua": self.text.encode()}

    def place(self, folder: Path) -> None:
        """Writes a scenario that has no file of its own, and its inputs, under the folder."""
        if self.bundled:
            home = folder / "scenario"
            home.mkdir(parents=True, exist_ok=True)
            for name, content in self.bundled.items():
                draft = home / f".{name}.{os.getpid()}"  # a queued run may be reading the file
                draft.write_bytes(content)
                draft.replace(home / name)
            self.word = str(home.absolute() / f"{self.name}.lua")

    def failure(self, message: str, folder: Path, before: str = "") -> SquishyError:
        return failure(message, "stdin" if self.word == "-" else self.word, self.text, folder, before)
