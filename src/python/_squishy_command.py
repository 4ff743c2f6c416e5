"""The command `squishy`. It is outside the package, so that it need not wait for pandas to load."""

import os
import signal
import sys
from pathlib import Path


def program() -> str:
    """The program that came with the package, unless SQUISHY_PROGRAM names another."""
    return os.path.abspath(os.environ.get("SQUISHY_PROGRAM") or Path(__file__).parent / "squishy/bin/squishy")


def main() -> None:
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it, and the program would inherit that
    os.execv(program(), ["squishy", *sys.argv[1:]])
