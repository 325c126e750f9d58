"""The answer to one command."""

from __future__ import annotations

import json
from functools import cached_property
from typing import TYPE_CHECKING, Any

from . import _native
from ._errors import translated
from ._html import html

if TYPE_CHECKING:
    import pandas


class Report:
    """The answer to one command. `str` gives it as the terminal would, and a notebook shows its tables and pictures.

    Attributes:
        passed: False for a `check` that has a counterexample, or a `verify` that has found a wrong hint.
    """

    __module__ = "grundy"

    def __init__(self, answer: _native.Answer) -> None:
        self._answer: _native.Answer | None = answer
        self.passed = answer.passed()

    def _written(self, name: str | None) -> str:
        if self._answer is None:
            raise ValueError("a report that has been pickled has only its text and its JSON; call `format` before")
        with translated():
            return self._answer.written(name)

    def format(self, name: str) -> str:
        """The answer in a format that `--format` takes, such as "csv", "latex" or "svg"."""
        return self._written(name)

    @cached_property
    def json(self) -> dict[str, Any]:
        """The object that `--format json` prints."""
        parsed: dict[str, Any] = json.loads(self._written("json") or "{}")
        return parsed

    @cached_property
    def _text(self) -> str:
        return self._written(None).rstrip("\n")

    @cached_property
    def _blocks(self) -> list[dict[str, Any]]:
        with translated():
            return list(json.loads(self._answer.blocks())) if self._answer else []

    def to_pandas(self) -> pandas.DataFrame:
        """A row for each row of a table, for each move of a list of moves, or else one for the whole answer."""
        try:
            import pandas
        except ImportError as error:
            raise ImportError("`to_pandas` needs pandas: run `pip install pandas`") from error

        if "columns" in self.json and "rows" in self.json:
            return pandas.DataFrame(self.json["rows"], columns=self.json["columns"])
        return pandas.DataFrame(_records(self.json))

    def __str__(self) -> str:
        return self._text

    def __repr__(self) -> str:
        return self._text

    def _repr_html_(self) -> str:
        return html(self._blocks)

    def _repr_svg_(self) -> str | None:
        """For the front ends that take no HTML, such as an export to PDF."""
        is_picture = [block["kind"] for block in self._blocks] == ["picture"]
        return str(self._blocks[0]["svg"]) if is_picture else None

    def __getstate__(self) -> dict[str, Any]:
        return {"_answer": None, "passed": self.passed, "json": self.json, "_text": self._text, "_blocks": self._blocks}


def _records(answer: dict[str, Any]) -> list[dict[str, Any]]:
    if answer.get("status") == "partizan" and "left" in answer:
        return [{"player": side, **move} for side in ("left", "right") for move in answer[side]["moves"]]
    for key in ("moves", "games"):
        if isinstance(answer.get(key), list) and all(isinstance(record, dict) for record in answer[key]):
            return list(answer[key])
    return [answer]
