"""The blocks of an answer as HTML for a notebook. All that a user has written is escaped, and a picture is an image."""

from __future__ import annotations

from base64 import b64encode
from html import escape
from typing import Any

_CELL_STYLES = {
    "text": "text-align: left",
    "number": "text-align: right",
    "losing": "text-align: right; font-weight: bold; background: rgba(255, 170, 0, 0.25)",
}


def _row(cells: list[dict[str, str]], headings: int) -> str:
    """A row, of which so many first cells are `headings`."""
    written = []
    for index, cell in enumerate(cells):
        tag = "th" if index < headings else "td"
        written.append(f'<{tag} style="{_CELL_STYLES[cell["kind"]]}">{escape(cell["text"])}</{tag}>')
    return f"<tr>{''.join(written)}</tr>"


def _block(block: dict[str, Any]) -> str:
    match block["kind"]:
        case "table":
            header = block["header"]
            head = f"<thead>{_row(header, len(header))}</thead>" if header else ""
            body = "".join(_row(row, 1 if block["isGrid"] else 0) for row in block["rows"])
            return f"<table>{head}<tbody>{body}</tbody></table>"
        case "picture":
            data = b64encode(block["svg"].encode()).decode()
            return f'<img src="data:image/svg+xml;base64,{data}" alt="{escape(block["description"])}">'
        case "code":
            return f"<pre>{escape(block['text'])}</pre>"
        case _:
            return f"<p>{escape(block['text'])}</p>"


def html(blocks: list[dict[str, Any]]) -> str:
    # These classes keep MathJax from reading dollar signs as mathematics.
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(map(_block, blocks))}</div>'
