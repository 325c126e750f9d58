"""The loaded rules, and everything that has been solved so far."""

from __future__ import annotations

import os
import re
from typing import Any

from ._engine import GuardedEngine
from ._errors import Error
from ._recipe import Recipe, Step
from ._report import Report
from ._survey import Executor, cases_of, result_of, spread
from ._values import encode


def _as_setting(name: str, value: Any) -> str:
    """A keyword's value, as `set` reads it."""
    if name == "cache" and value is True:
        raise TypeError('`cache` takes a folder, as in `cache="values"`')
    if isinstance(value, bool):
        return "on" if value else "off"
    if name == "cache":
        # A worker may have another current folder.
        return str(os.path.abspath(os.path.expanduser(value)))
    return str(value)


def _is_path(text: str) -> bool:
    """Whether this names a `.game` file. No rules are mistaken for that, since they need a space or a `#`."""
    return isinstance(text, os.PathLike) or re.fullmatch(r"[^\s#]+\.game", text) is not None


class Session:
    """The loaded rules, and everything that has been solved so far. The shipped games are always there.

    The keywords are the flags of the program, as in `Session(timeout=10, max_memory="2G", cache="values")`.

    It pickles as its settings and sources, without its tables. Threads that share one take turns.
    """

    __module__ = "grundy"

    def __init__(self, **settings: Any) -> None:
        steps = [Step("set", (name, _as_setting(name, value))) for name, value in settings.items() if value is not None]
        self._engine = GuardedEngine(Recipe(tuple(steps), data=()))

    def load(self, text: str, name: str | None = None) -> None:
        """Loads the text of a `.game` file. The `name` stands in errors, and a second load under it replaces the first.

        Raises:
            Error: With every independent error in the text. The session is then unchanged.
        """
        if _is_path(text):
            raise TypeError(f"`load` takes the rules themselves; for a file, write `load_file({str(text)!r})`")
        with self._engine.in_use() as engine:
            if name is None:
                count = sum(step.call == "load" for step in self._engine.steps)
                name = f"rules {count + 1}" if count else "rules"
            files = engine.load(name, text)
            self._engine.steps.append(Step("load", (name, text), tuple(files)))

    def load_file(self, path: str | os.PathLike[str]) -> None:
        """Loads a `.game` file."""
        with self._engine.in_use() as engine:
            written = os.path.expanduser(path)
            files = engine.load_file(written)
            self._engine.steps.append(Step("load_file", (written,), tuple(files)))

    def eval(self, expression: str, /, **names: Any) -> Any:
        """The value of an expression, as a Python value. Each keyword gives a name a value for this call alone."""
        return self._engine.evaluate(expression, encode(names))

    def run(self, command: str) -> Report:
        """Runs one command, as typed at the prompt."""
        with self._engine.in_use() as engine:
            answer = engine.run(command)
            if (files := answer.files()) is not None:
                self._engine.steps.append(Step("run", (command,), tuple(files)))
        if stop := answer.stop():
            error = Error(*stop)
            error.finished = Report(answer)
            raise error
        return Report(answer)

    def map(self, expression: str, /, executor: Executor | None = None, **names: Any) -> list[Any]:
        """The value of an expression in each case. The values of several names go in step, as with `zip`.

        The limits hold for each case, and one that reaches a limit has that `Error` as its value.

        Args:
            executor: A `concurrent.futures` executor or a Dask client. Each worker gets a copy of the session.
                Without one, the cases run here.
        """
        cases = cases_of(names)
        if executor is None:
            return [result_of(self._engine, expression, case) for case in cases]
        return spread(self._engine.recipe(), expression, cases, executor)

    def _commands(self, cell: str) -> list[str]:
        with self._engine.in_use() as engine:
            return engine.commands(cell)

    def __getstate__(self) -> Recipe:
        return self._engine.recipe()

    def __setstate__(self, recipe: Recipe) -> None:
        self._engine = GuardedEngine(recipe)
