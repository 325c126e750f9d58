"""The extension module's session, made safe to share between threads and to use after a panic."""

from __future__ import annotations

import threading
import warnings
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from . import _native
from ._errors import Error, GrundyWarning, translated
from ._recipe import Recipe, Step
from ._values import decode


class GuardedEngine:
    def __init__(self, recipe: Recipe) -> None:
        self.steps: list[Step] = list(recipe.steps)
        # If this is a list, warnings go there and are not given.
        self.held_warnings: list[str] | None = None
        self._lock = threading.RLock()
        self._start(recipe)

    def _start(self, recipe: Recipe) -> None:
        with translated():
            self._native = recipe.make()
        # The interpreter may exit without freeing it.
        self._flush_at_exit = weakref.finalize(self, self._native.flush)

    def recipe(self) -> Recipe:
        with self._lock:
            return Recipe(tuple(self.steps), tuple(self._native.data_files()))

    @contextmanager
    def in_use(self, stacklevel: int = 4) -> Iterator[_native.Engine]:
        """Lends the engine to one caller, and gives its warnings as of the frame at this `stacklevel`."""
        with self._lock:
            try:
                with translated():
                    yield self._native
            except Error as error:
                if error.kind == "internal":
                    # A panic may have left any table half written.
                    self._flush_at_exit.detach()
                    self._start(self.recipe())
                raise
            finally:
                for warning in self._native.take_warnings():
                    text = warning.removeprefix("warning: ").rstrip()
                    if self.held_warnings is None:
                        warnings.warn(text, GrundyWarning, stacklevel=stacklevel)
                    else:
                        self.held_warnings.append(text)

    def evaluate(self, expression: str, names: str) -> Any:
        with self.in_use(stacklevel=5) as engine:
            return decode(engine.evaluate(expression, names))
