"""A run as HTML, for a notebook. Its pictures are embedded, so they are saved with the notebook."""

import base64
import html
from pathlib import Path
from typing import Any

import numpy as np

MAX_BYTES, MAX_PICTURES = 20_000_000, 12
# In the order in which they are shown.
TAGS = {
    ".apng": '<img src="data:image/png;base64,{data}" alt="{name}" style="max-width:100%">',
    ".gif": '<img src="data:image/gif;base64,{data}" alt="{name}" style="max-width:100%">',
    ".mp4": '<video src="data:video/mp4;base64,{data}" title="{name}" style="max-width:100%" controls loop></video>',
    ".html": '<iframe src="data:text/html;base64,{data}" title="{name}" sandbox="allow-scripts"'
    ' style="width:100%;height:600px;border:0"></iframe>',
    ".svg": '<img src="data:image/svg+xml;base64,{data}" alt="{name}" style="max-width:100%">',
    ".png": '<img src="data:image/png;base64,{data}" alt="{name}" style="max-width:100%">',
}


def shown(value: Any) -> str:
    if isinstance(value, np.ndarray):
        return np.array2string(value, threshold=6, precision=4)
    return f"{value:.6g}" if isinstance(value, float) else str(value)


def page(folder: Path, files: list[str], results: dict[str, Any]) -> str:
    rows = "".join(f"<tr><th>{html.escape(k)}</th><td>{html.escape(shown(v))}</td></tr>" for k, v in results.items())
    pictures: list[str] = []
    room, left_out = MAX_BYTES, 0
    for suffix, tag in TAGS.items():
        for name in files:
            if not name.lower().endswith(suffix) or name.endswith((".gif.apng", ".mp4.apng")) or name == "watch.html":
                continue
            size = (folder / name).stat().st_size
            if size > room or len(pictures) == MAX_PICTURES:
                left_out += 1
                continue
            room -= size
            data = base64.b64encode((folder / name).read_bytes()).decode()
            pictures.append(tag.format(data=data, name=html.escape(name)))
    listed = ", ".join(files[:20]) + (", ..." if len(files) > 20 else "")
    note = f". {left_out} of its pictures would make the notebook too large, and are not shown." if left_out else ""
    return f"<table>{rows}</table>{''.join(pictures)}<p><small>{html.escape(f'{folder}: {listed}{note}')}</small></p>"
