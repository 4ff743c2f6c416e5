"""The guide's notebook, in a real kernel."""

import base64
import io
import os
import re
from unittest import mock

import nbformat
from nbclient import NotebookClient
from PIL import Image
from support import DOCS

MORE = [
    "assert abs(fit.values['young'] - 8e4) < 3 * fit.errors['young'] < 6e3 and not fit.doubts\n"
    "assert abs(fit.values['bulk'] - 1e4) < 3 * fit.errors['bulk'] < 1e3\n"
    "assert heights[0] > 2.9 > 1.1 > heights[-1] and table.pressure.is_monotonic_increasing",
    '%%squishy\nrequire "squishy".result { ["<script>"] = "<b>" }',
    "%%squishy\nlocal a = 1\nerror 'here'",
    """%%squishy
    local world = require "squishy".world { box = { 4, 4 } }
    world:every(1, function() os.execute "sleep 0.1" end)
    world:run { to = 12 }""",
]


class Client(NotebookClient):
    """Keeps the bars, which are gone from a finished notebook."""

    bars = ""

    def process_message(self, msg, cell, cell_index):
        self.bars += "".join(re.findall("<progress.*", msg["content"].get("data", {}).get("text/html", "")))
        return super().process_message(msg, cell, cell_index)


def shown(cell, kind):
    return "".join(output.get("data", {}).get(kind, "") for output in cell.outputs)


def test_the_notebook_of_the_guide_runs_and_shows_its_movies_and_plots():
    notebook = nbformat.read(DOCS / "python.ipynb", 4)
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    assert [cell.source for cell in code] == re.findall(
        r"```python\n(.*?)\n```", (DOCS / "python.md").read_text(), re.S
    )
    checks, marked, failed, slow = more = [nbformat.v4.new_code_cell(source) for source in MORE]
    notebook.cells += more
    client = Client(notebook, timeout=900, startup_timeout=300, allow_errors=True)
    with mock.patch.dict(os.environ, IPYTHONDIR=os.path.abspath("ipython")):
        client.execute()

    for cell in [*code, checks, marked, slow]:
        assert all(output.output_type in ("display_data", "execute_result") for output in cell.outputs), cell.outputs
    movie, plot = map(base64.b64decode, re.findall(r'base64,([^"]*)', shown(code[0], "text/html")))
    assert Image.open(io.BytesIO(movie)).n_frames == 20 and b"force (N)" in plot
    assert "drop.apng" in shown(code[2], "text/html")
    assert shown(code[-1], "image/png") and "χ²" in shown(code[-1], "text/plain")
    assert "&lt;script&gt;</th><td>&lt;b&gt;" in shown(marked, "text/html")
    assert "3 | error 'here'" in failed.outputs[0].evalue
    assert re.search(r'value="0\.\d+"[^<]*</progress>[^<]*steps/s', client.bars)
    assert "<progress" not in shown(slow, "text/html")
