"""Runs the tests here, each in a folder of its own, and prints an "ok" or "FAIL" line for each."""

import contextlib
import importlib
import io
import os
import sys
import textwrap
import traceback
import warnings
from pathlib import Path

import squishy

warnings.simplefilter("error", squishy.SquishyWarning)
top = Path.cwd()
for path in sorted(Path(__file__).parent.glob("test_*.py")):
    for name, test in list(vars(importlib.import_module(path.stem)).items()):
        title = name.removeprefix("test_").replace("_", " ")
        if name.startswith("test_") and "".join(sys.argv[1:]) in title:
            (top / name).mkdir()
            os.chdir(top / name)
            try:
                with contextlib.redirect_stdout(io.StringIO()):
                    test()
                print("ok", title, flush=True)
            except Exception:
                print(f"FAIL {title}\n{textwrap.indent(traceback.format_exc(), '  ')}", flush=True)
