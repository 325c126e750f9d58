"""`Session.map`: one expression for many cases, here or on any executor."""

from __future__ import annotations

import pickle
import threading
import uuid
import warnings
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple, Protocol

from ._engine import GuardedEngine
from ._errors import Error, GrundyWarning
from ._recipe import Recipe, Step
from ._values import Graph, encode

# More cases than this share their tasks, since a scheduler takes a millisecond or two for each.
_MOST_TASKS = 1024
# Each task carries the session. A large one is sent in fewer tasks, but never too few to spread.
_MOST_SENT_BYTES = 256 << 20
_FEWEST_TASKS = 32
_LONGEST_CASE_SHOWN = 200


class Executor(Protocol):
    """Whatever has the `submit` of `concurrent.futures`, as a Dask client has too."""

    @property
    def submit(self) -> Callable[..., Any]: ...


class Case(NamedTuple):
    # The values of the names, as JSON.
    names: str
    # The same for a reader.
    shown: str


def cases_of(columns: Mapping[str, Any]) -> list[Case]:
    """A case for each row of the `columns`. A number, a string or a graph stands in every row."""
    varying = {
        name: list(column)
        for name, column in columns.items()
        if isinstance(column, Iterable) and not isinstance(column, str | Graph)
    }
    if not varying:
        raise TypeError("`map` needs a name with several values, as in `n=range(100)`")
    if len({len(column) for column in varying.values()}) > 1:
        lengths = ", ".join(f"`{name}` has {len(column)}" for name, column in varying.items())
        raise ValueError(f"the names of a `map` go in step, so each needs as many values: {lengths}")
    rows = (dict(zip(varying, row, strict=True)) for row in zip(*varying.values(), strict=True))
    return [Case(encode({**columns, **row}), _shown(row)) for row in rows]


def _shown(row: Mapping[str, Any]) -> str:
    return ", ".join(f"{name}={value!r}" for name, value in row.items())[:_LONGEST_CASE_SHOWN]


def result_of(engine: GuardedEngine, expression: str, case: Case) -> Any:
    """The value in one case, or the error of a limit. Any other error is raised."""
    try:
        return engine.evaluate(expression, case.names)
    except Error as error:
        if error.kind == "limit":
            # A traceback would keep the frames of this call alive for as long as the results.
            return error.with_traceback(None)
        raise error._in_case(case.shown) from None


class _Latest(threading.local):
    """The engine of the latest survey on this thread. Its tables serve the survey's later tasks."""

    survey = ""
    engine: GuardedEngine | None = None


_latest = _Latest()


def _run_task(survey: str, recipe: bytes, expression: str, cases: list[Case]) -> tuple[list[Any], list[str]]:
    """The results of some cases, and the warnings that they have caused."""
    if _latest.engine is None or _latest.survey != survey:
        # The old tables go before the new ones come.
        _latest.engine = None
        _latest.engine = GuardedEngine(pickle.loads(recipe))
        _latest.survey = survey
    engine = _latest.engine
    warned: list[str] = []
    engine.held_warnings = warned
    results = [result_of(engine, expression, case) for case in cases]
    # A worker may be ended without notice.
    with engine.in_use() as native:
        native.flush()
    return results, warned


def spread(recipe: Recipe, expression: str, cases: list[Case], executor: Executor) -> list[Any]:
    # The executor is what uses the cores. A later step overrides this, if the session has asked for threads.
    pickled = pickle.dumps(recipe._replace(steps=(Step("set", ("threads", "1")), *recipe.steps)))
    tasks = min(_MOST_TASKS, max(_FEWEST_TASKS, _MOST_SENT_BYTES // len(pickled)))
    size = max(1, -(-len(cases) // tasks))
    survey = uuid.uuid4().hex
    futures = []
    results: list[Any] = []
    warned: dict[str, None] = {}
    try:
        for start in range(0, len(cases), size):
            futures.append(executor.submit(_run_task, survey, pickled, expression, cases[start : start + size]))
        for future in futures:
            own_results, own_warnings = future.result()
            results += own_results
            warned |= dict.fromkeys(own_warnings)
    except BaseException:
        for future in futures:
            future.cancel()
        raise
    for text in warned:
        warnings.warn(text, GrundyWarning, stacklevel=3)
    return results
