"""Run, sweep and fit Squishy's scenarios. The physics stays in Lua; docs/python.md is the guide."""

from ._commands import run, sweep
from ._errors import SquishyError, SquishyWarning
from ._fit import Fit, fit
from ._folders import Run, open
from ._magic import load_ipython_extension
from ._progress import shell

__all__ = ["Fit", "Run", "SquishyError", "SquishyWarning", "fit", "load_ipython_extension", "open", "run", "sweep"]

if shell():
    load_ipython_extension(shell())
