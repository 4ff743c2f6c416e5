"""The cell magic %%squishy."""

import shlex
from typing import Any

from ._commands import run
from ._folders import Run


def load_ipython_extension(ipython: Any) -> None:
    """Adds %%squishy. Importing the package in IPython does so too."""

    def squishy(line: str, cell: str) -> Run:
        """Runs the cell as a scenario in Lua: %%squishy [VARIABLE] [name=value ...]

        The Run is shown, and kept in the Python VARIABLE. As in any magic, {x} stands for Python's x.
        """
        words = shlex.split(line)
        variable = words.pop(0) if words and words[0].isidentifier() else None
        params = {}
        for word in words:
            name, equals, value = word.partition("=")
            if not equals or name in params:
                raise ValueError(f"write %%squishy [VARIABLE] [name=value ...], with each name once; got {word!r}")
            params[name] = value
        # The magic's own line counts, so that an error's line number is the cell's.
        result = run(source="\n" + cell, params=params)
        if variable:
            ipython.user_ns[variable] = result
        return result

    ipython.register_magic_function(squishy, "cell")
