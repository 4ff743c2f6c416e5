"""Runs the program, several at a time, and stops them all at an interrupt."""

import codecs
import errno
import os
import re
import selectors
import subprocess
import sys
import tempfile
import tty
from collections.abc import Callable, Sequence
from pathlib import Path

from _squishy_command import program

from ._errors import SquishyError
from ._progress import Bar

WARNING = "squishy: warning: "


def in_python(message: str) -> str:
    """Names the command's options as the package takes them."""
    return re.sub(r" --(keep|resume)\b", r" \1=True", re.sub(r" --out(?=[,;]|$)", " out=", message))


class Job:
    """One process. With a `bar`, its progress is shown there; with `echo`, so is what it prints."""

    def __init__(
        self, words: list[str], source: str = "", *, bar: Bar | None = None, echo: bool = False, cwd: Path | None = None
    ) -> None:
        self.words, self.source, self.bar, self.echo, self.cwd = words, source, bar, echo, cwd
        self.process: subprocess.Popen[bytes] | None = None
        self.printed: list[str] = []
        self.said: list[str] = []  # the lines of standard error, without those of progress
        self.unended = ""
        self.streams = 2

    def start(self, selector: selectors.BaseSelector) -> None:
        # The program reports its progress only to a terminal.
        watched = self.bar is not None and self.bar.on
        pipes = [os.pipe(), os.openpty() if watched else os.pipe()]
        for (ours, _), take in zip(pipes, (self.take_output, self.take_errors), strict=True):
            selector.register(ours, selectors.EVENT_READ, (self, take, codecs.getincrementaldecoder("utf8")("replace")))
        try:
            if watched:
                tty.setraw(pipes[1][1])
            with tempfile.TemporaryFile() as stdin:
                stdin.write(self.source.encode())
                stdin.seek(0)
                self.process = subprocess.Popen(
                    [program(), *self.words], stdin=stdin, stdout=pipes[0][1], stderr=pipes[1][1], cwd=self.cwd
                )
        except OSError as error:
            raise SquishyError(f"cannot start {program()}: {error.strerror}") from None
        finally:
            for _, theirs in pipes:
                os.close(theirs)

    def take_output(self, text: str) -> None:
        self.printed.append(text)
        if self.echo and text:
            if self.bar:
                self.bar.give_way()
            print(text, end="", flush=True)

    def take_errors(self, text: str) -> None:
        *lines, self.unended = (self.unended + text).split("\n")
        self.said += [re.split(r"\r\x1b\[K(?:[^\r]*\r(?!\x1b))?", line)[-1] for line in lines]
        if (shown := re.findall(r"\r\x1b\[K([^\r]+)\r", self.unended)) and self.bar:
            self.bar.show(shown[-1])
            self.unended = self.unended[self.unended.rindex("\r\x1b[K") :]

    @property
    def status(self) -> int:
        assert self.process
        return self.process.wait()

    def sort_errors(self) -> tuple[list[str], str, str]:
        """Its warnings, whatever else it said, and why it failed, if it did."""
        said = [in_python(line) if line.startswith("squishy: ") else line for line in self.said]
        lines = [line for line in said if not line.startswith(WARNING)]
        advice = [line.removeprefix(WARNING) for line in said if line.startswith(WARNING)]
        starts = [i for i, line in enumerate(lines) if line.startswith("squishy: ")]
        if self.status > 0 and starts:
            return advice, "\n".join(lines[: starts[-1]]), "\n".join(lines[starts[-1] :]).removeprefix("squishy: ")
        ending = f"was killed by signal {-self.status}" if self.status < 0 else f"ended with status {self.status}"
        return advice, "\n".join(lines), "\n".join([f"the program {ending}", *lines[-5:]]) if self.status else ""


def read_once(selector: selectors.BaseSelector) -> list[Job]:
    """Waits for output, and returns the jobs that have closed both their streams."""
    ended = []
    for key, _ in selector.select():
        job, take, decoder = key.data
        try:
            data = os.read(key.fd, 1 << 16)
        except OSError as error:
            if error.errno != errno.EIO:  # which is how a terminal ends
                raise
            data = b""
        take(decoder.decode(data, not data))
        if not data:
            selector.unregister(key.fd)
            os.close(key.fd)
            job.streams -= 1
            if job.streams == 0:
                ended.append(job)
    return ended


def stop(jobs: Sequence[Job], selector: selectors.BaseSelector) -> None:
    """Asks those that still run to stop at their next step, and waits. Another interrupt kills them."""
    running = [job.process for job in jobs if job.process and job.process.poll() is None]
    try:
        for process in running:
            process.terminate()
        while running and selector.get_map():
            read_once(selector)
        for process in running:
            process.wait()
    finally:
        for process in running:
            process.kill()
            process.wait()
        for key in list(selector.get_map().values()):
            os.close(key.fd)


def execute(jobs: Sequence[Job], at_once: int = 1, after_each: Callable[[], None] = lambda: None) -> None:
    waiting, busy = list(reversed(jobs)), 0
    with selectors.DefaultSelector() as selector:
        try:
            while waiting or busy:
                while waiting and busy < at_once:
                    waiting.pop().start(selector)
                    busy += 1
                for job in read_once(selector):
                    assert job.process
                    job.process.wait()
                    busy -= 1
                    after_each()
        finally:
            stop(jobs, selector)


def cores() -> int:
    """Those that this process may use."""
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
