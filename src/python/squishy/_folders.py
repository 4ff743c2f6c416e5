"""The folder of a run or of a sweep."""

import csv
import json
import re
from collections.abc import Container, Sequence
from pathlib import Path
from typing import Any, overload

import numpy as np
import pandas as pd

from ._display import page
from ._errors import SquishyError
from ._results import read_results, read_stored
from ._scenario import PathLike

NUMBER = re.compile(r"[+-]?((0|[1-9]\d*)(\.\d*)?(e[+-]?\d+)?|nan|inf)", re.IGNORECASE)  # a label such as 007 is not one
LEFTOVERS = ".leftovers"
Frame = dict[str, Any]


def unguarded(text: str) -> str:
    """The program puts a quote before text that a spreadsheet would take for a formula."""
    return re.sub(r"^'(?=[=+\-@\t\r])", "", text)


def typed(texts: list[str]) -> list[Any]:
    """A column's values. In one of numbers or booleans, an empty field is NaN."""
    present = set(texts) - {""}
    if present and present <= {"true", "false"}:
        return [text == "true" if text else np.nan for text in texts]
    if present and all(NUMBER.fullmatch(text) for text in present):
        return [int(text) if text.lstrip("-").isdigit() else float(text or "nan") for text in texts]
    return [unguarded(text) for text in texts]


def read_table(path: Path, of_text: Container[str] = ()) -> pd.DataFrame:
    texts = pd.read_csv(path, dtype=str, na_filter=False, encoding_errors="replace")
    return pd.DataFrame(
        {unguarded(k): texts[k].map(unguarded) if k in of_text else typed(texts[k].tolist()) for k in texts}
    )


class Frames(Sequence[Frame]):
    """The frames of an .npz, each read when it is asked for."""

    def __init__(self, path: Path) -> None:
        self.path, self.archive = path, np.load(path, allow_pickle=False)
        frames: dict[int, dict[str, str]] = {}
        for key in self.archive.files:
            recorded = re.fullmatch(r"(\d+)/(.*)", key)
            number, name = (int(recorded[1]), recorded[2]) if recorded else (0, key)
            frames.setdefault(number, {})[name] = key
        self.keys = [frames[number] for number in sorted(frames)]

    def __len__(self) -> int:
        return len(self.keys)

    @overload
    def __getitem__(self, index: int) -> Frame: ...
    @overload
    def __getitem__(self, index: slice) -> list[Frame]: ...
    def __getitem__(self, index: int | slice) -> Frame | list[Frame]:
        if isinstance(index, slice):
            return [self[i] for i in range(len(self))[index]]
        return {name: self.archive[key][()] for name, key in self.keys[index].items()}

    def __repr__(self) -> str:
        return f"<{len(self)} frames of {self.path}>"


def stamp(path: Path) -> list[int]:
    """It changes whenever the file is written."""
    status = path.stat()
    return [status.st_ino, status.st_size, status.st_mtime_ns]


def note_leftovers(folder: Path) -> None:
    """Before a run: lists the files of an earlier one. Those that it does not write again are not its own."""
    if (folder / "provenance.txt").exists():
        stamps = {str(path.relative_to(folder)): stamp(path) for path in folder.rglob("*") if path.is_file()}
        draft = folder / f"{LEFTOVERS}.new"
        draft.write_text(json.dumps(stamps))
        draft.replace(folder / LEFTOVERS)


class Run:
    """One run: its `results`, its `params` with the defaults, what it printed (`stdout`) and its `folder`."""

    def __init__(self, folder: Path, stdout: str = "") -> None:
        self.folder, self.stdout = folder.absolute(), stdout
        self.results = read_results(folder)
        self.params: dict[str, Any] = dict(read_stored(folder / ".run").get("parameters", {}))
        self._stamp = stamp(folder / "provenance.txt")
        self._leftovers = json.loads((folder / LEFTOVERS).read_text()) if (folder / LEFTOVERS).exists() else {}

    def _require_folder(self) -> None:
        if stamp(self.folder / "provenance.txt") != self._stamp:
            raise SquishyError(f"a later run has replaced this one's files in {self.folder}; give each its own out=")

    def _owns(self, name: PathLike) -> bool:
        path = self.folder / name
        return path.is_file() and self._leftovers.get(str(Path(name))) != stamp(path)

    @property
    def files(self) -> list[str]:
        """The names of the files that it wrote into its folder."""
        self._require_folder()
        return sorted(path.name for path in self.folder.iterdir() if path.name[0] != "." and self._owns(path.name))

    def _path(self, name: PathLike) -> Path:
        self._require_folder()
        if not self._owns(name):
            raise FileNotFoundError(f"this run wrote no {str(name)!r}; in {self.folder} it has {', '.join(self.files)}")
        return self.folder / name

    def table(self, name: PathLike) -> pd.DataFrame:
        """A CSV file of this run."""
        return read_table(self._path(name))

    def frames(self, name: PathLike) -> Frames:
        """An .npz of this run, as a sequence of frames, each a dict of arrays. A snapshot is one frame."""
        return Frames(self._path(name))

    def __repr__(self) -> str:
        return f"<Run in {self.folder}: {', '.join(self.results) or 'no results'}>"

    def _repr_html_(self) -> str:
        return page(self.folder, self.files, self.results)


def is_sweep(folder: Path) -> bool:
    """A run and a sweep may share out/NAME, and then the later one counts."""
    table, run = folder / "results.csv", folder / "provenance.txt"
    if not table.exists() or (run.exists() and run.stat().st_mtime_ns > table.stat().st_mtime_ns):
        return False
    with table.open(encoding="utf8", errors="replace", newline="") as file:
        header = next(csv.reader(file), [])
    return "status" in header and header[-2:] == ["message", "folder"]


def read_sweep(folder: Path) -> pd.DataFrame:
    """results.csv, but with each run's own results, which keep their types and their arrays."""
    any_run = read_stored(next(folder.glob("*/.run"), folder / ".run"))
    of_text = [name for name, value in dict(any_run.get("parameters", {})).items() if isinstance(value, str)]
    table = read_table(folder / "results.csv", [*of_text, "message", "folder"])
    front = list(table.columns[: list(table.columns).index("status") + 1])
    table["folder"] = [str(folder.absolute() / name) for name in table["folder"]]
    finished = zip(table["folder"], table["status"] == "ok", strict=True)
    results = [read_results(Path(path)) if ok else {} for path, ok in finished]
    columns = {}
    for name in sorted({name for row in results for name in row}):
        taken = name in (*front, "message", "folder")
        columns[f"result.{name}" if taken else name] = pd.Series([row.get(name, np.nan) for row in results])
    return pd.concat([table[front], pd.DataFrame(columns, index=table.index), table[["message", "folder"]]], axis=1)


def open(folder: PathLike, *, strict: bool = True) -> Run | pd.DataFrame:
    """Reads a folder made earlier, from Python or the shell: a Run for a run, and the table for a sweep.

    A run that failed or has not ended is an error. With `strict=False`, it gives what that run has written.
    """
    path = Path(folder)
    if is_sweep(path):
        return read_sweep(path)
    if not (path / "provenance.txt").exists():
        raise FileNotFoundError(f"{str(folder)!r} is not the folder of a run or a sweep")
    state = read_stored(path / ".run")
    if strict and state.get("ended") is False:
        reason = f"failed: {state['failure']}" if "failure" in state else "has not ended"
        raise SquishyError(f"the run in {path} {reason}\nTo read what it has written, give strict=False.")
    printed = path / "stdout.txt"
    return Run(path, printed.read_text("utf8", "replace") if printed.exists() else "")
