"""What the tests share."""

import contextlib
import time
import warnings
from pathlib import Path

START = 'local sq = require "squishy"\n'
DOCS = Path(__file__).resolve().parents[2] / "docs"


def write(name, text):
    Path(name).write_text(START + text)
    return name


def raises(kind, text, call, *args, **options):
    try:
        call(*args, **options)
    except kind as error:
        assert text in str(error), error
        return error
    raise AssertionError(f"no {kind.__name__}")


@contextlib.contextmanager
def warns(*texts):
    """There must be one warning for each text, at a line of the test."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        yield
    assert len(caught) == len(texts), [str(w.message) for w in caught]
    for warning, text in zip(caught, texts, strict=True):
        assert text in str(warning.message) and "test_" in Path(warning.filename).name, warning


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
