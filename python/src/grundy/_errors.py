"""Errors and warnings."""

from __future__ import annotations

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from . import _native


class Error(Exception):
    """Why a load or a command has failed. `str` gives all that the terminal would show.

    Attributes:
        kind: "syntax", "name", "type", "runtime", "io", "usage" or "limit", as in the JSON; or "internal".
        message: The first line, without the source and the repair.
        json: The object that `--format json` prints.
        finished: For a table or a quotient that a limit has stopped, the `Report` of the part that was finished.
    """

    def __init__(self, json_text: str, text: str) -> None:
        super().__init__(json_text, text)
        self.json: dict[str, Any] = json.loads(json_text)
        self.kind: str = self.json["error"]["kind"]
        self.message: str = self.json["error"]["message"]
        self.finished: Any = None
        self._text = text.removeprefix("error: ").rstrip()

    def __str__(self) -> str:
        return self._text

    def __repr__(self) -> str:
        return f"Error({self.kind!r}, {self.message!r})"

    def _in_case(self, case: str) -> Error:
        """The same error, with the case of a `map` that has met it."""
        self._text += f"\n  in the case {case}"
        return self

    def _render_traceback_(self) -> list[str]:
        """IPython shows this in place of a traceback, since the fault lies in the rules or the command."""
        return f"error: {self}".splitlines()


class GrundyWarning(UserWarning):
    """Nothing has failed, but an answer may not be the one that was meant, or the cache is in trouble."""


Error.__module__ = GrundyWarning.__module__ = "grundy"


@contextmanager
def translated() -> Iterator[None]:
    """Raises what the extension module raises as an `Error`."""
    try:
        yield
    except _native.NativeError as error:
        raise Error(*error.args) from None
