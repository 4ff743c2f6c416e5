"""A progress bar for a notebook or a terminal. It appears only when work is slow, and goes when it ends."""

import html
import re
import sys
import time
from typing import Any

DELAY = 0.5  # seconds before it appears
INTERVAL = 0.15  # and between updates


def shell() -> Any:
    """The IPython shell that is running, or None."""
    return sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None


def fraction_in(text: str) -> float | None:
    """Reads "42%" or "3 of 20" from the program's progress line."""
    if percent := re.match(r" *(\d+)%", text):
        return int(percent[1]) / 100
    part = re.search(r"(\d[\d.e+-]*) of (\d[\d.e+-]*)", text)
    return min(1.0, float(part[1]) / float(part[2])) if part and float(part[2]) > 0 else None


class Bar:
    def __init__(self, wanted: bool) -> None:
        self.in_notebook = hasattr(shell(), "kernel")
        self.on = wanted and (self.in_notebook or sys.stderr.isatty())
        self.due = time.monotonic() + DELAY
        self.handle: Any = None
        self.on_terminal = False

    def show(self, text: str) -> None:
        if not self.on or time.monotonic() < self.due:
            return
        self.due, done = time.monotonic() + INTERVAL, fraction_in(text)
        if self.in_notebook:
            from IPython.display import display

            value = "" if done is None else f' value="{done:.3f}"'
            bundle = {"text/html": f"<progress{value}></progress> {html.escape(text)}", "text/plain": text}
            if self.handle:
                self.handle.update(bundle, raw=True)
            else:
                self.handle = display(bundle, raw=True, display_id=True)
        else:
            bar = "" if done is None else f"[{'#' * round(20 * done):20}] "
            print(f"\r\x1b[K{(bar + text)[:79]}", end="\r", file=sys.stderr, flush=True)
            self.on_terminal = True

    def give_way(self) -> None:
        """Clears the terminal's line for other text."""
        if self.on_terminal:
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)
            self.on_terminal = False

    def __enter__(self) -> "Bar":
        return self

    def __exit__(self, *_: object) -> None:
        self.give_way()
        if self.handle:
            self.handle.update({"text/html": "", "text/plain": ""}, raw=True)
