"""What the program says on standard error, as exceptions and warnings."""

import re
import sys
import warnings
from pathlib import Path
from types import FrameType

import pandas as pd


class SquishyError(RuntimeError):
    """A scenario failed. `file` and `line` say where, if it was at a line of Lua.

    `folder` holds what the run wrote. After a sweep, `table` has every run, with its status.
    """

    file: str | None = None
    line: int | None = None
    folder: Path | None = None
    table: pd.DataFrame | None = None


class SquishyWarning(UserWarning):
    """Advice from the program, or a doubt about a fit."""


def warn(message: str) -> None:
    """Warns at the line that called the package."""
    frame: FrameType | None = sys._getframe()
    level = outermost = 1
    while frame:
        if frame.f_globals.get("__package__") == __package__:
            outermost = level
        frame, level = frame.f_back, level + 1
    warnings.warn(message, SquishyWarning, stacklevel=outermost + 1)


def failure(message: str, scenario: str, text: str, folder: Path, before: str = "") -> SquishyError:
    """Adds the line that the message names, if it is one of the scenario's own."""
    place = re.match(r"(.+?):(\d+): ", message)
    file, line = (place[1], int(place[2])) if place else (None, None)
    if file and line and (file == scenario or (file.startswith("...") and scenario.endswith(file[3:]))):
        file = scenario  # Lua shortens a long name
        message += "".join(f"\n{line:6} | {code.strip()}" for code in text.split("\n")[line - 1 : line])
    error = SquishyError(before + message)
    error.file, error.line, error.folder = file, line, folder
    return error
