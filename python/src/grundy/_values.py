"""Values of the language as Python's, and the reverse, by way of the JSON that `src/python/values.rs` describes."""

from __future__ import annotations

import json
import operator
from collections.abc import Iterable, Mapping, Set
from typing import Any, NamedTuple


class Position(str):
    """A position, as the language writes it. Given back to a session, it is that position and not a string."""

    # If a session has made it: what tells it from another position with the same text.
    _seal: str | None = None


class State(str):
    """A member of a `state`, such as the outcome `Win`."""

    __slots__ = ()


class PartizanValue(str):
    """The canonical form of a partizan game, as `value("…")` reads it."""

    __slots__ = ()


class Graph(NamedTuple):
    """An undirected graph on integers. The ends of the edges need not be listed among the vertices."""

    vertices: list[int]
    edges: list[tuple[int, int]]


_TEXTS: dict[str, type[str]] = {"state": State, "value": PartizanValue}
_LARGEST_INT = 2**63 - 1


def _encoded(name: str, value: Any) -> Any:
    if type(value) is int or isinstance(value, bool):
        return value
    if isinstance(value, Position):
        return {"position": [value, value._seal]}
    if isinstance(value, str):
        return next(({kind: value} for kind, text in _TEXTS.items() if isinstance(value, text)), value)
    if isinstance(value, Graph):
        edges = [[operator.index(end) for end in edge] for edge in value.edges]
        return {"graph": [[operator.index(vertex) for vertex in value.vertices], edges]}
    if isinstance(value, range) and value[1:] and abs(value[-1]) <= _LARGEST_INT:
        return {"range": [value.start, value.step, len(value)]}
    if isinstance(value, tuple):
        if len(value) < 2:
            raise TypeError(f"`{name}` holds a tuple of fewer than two fields; make that a list")
        return {"tuple": [_encoded(name, field) for field in value]}
    if isinstance(value, Mapping):
        return {"map": [_encoded(name, entry) for entry in value.items()]}
    if isinstance(value, Set):
        return {"set": [_encoded(name, item) for item in value]}
    if hasattr(value, "tolist"):
        # The arrays and the numbers of NumPy and pandas.
        return _encoded(name, value.tolist())
    if hasattr(value, "nodes") and hasattr(value, "edges"):
        raise TypeError(f"`{name}` is another library's graph; give `grundy.Graph(list(g.nodes), list(g.edges))`")
    if isinstance(value, Iterable) and not isinstance(value, bytes):
        return [_encoded(name, item) for item in value]
    if hasattr(value, "__index__"):
        return operator.index(value)
    raise TypeError(
        f"`{name}` holds a {type(value).__name__}, which the language has no type for; "
        "give integers, truth values and strings, or tuples, lists, sets and dicts of those"
    )


def encode(names: Mapping[str, Any]) -> str:
    """The values of some names, as a JSON object."""
    return json.dumps({name: _encoded(name, value) for name, value in names.items()})


def _hashable(value: Any) -> Any:
    """A value in the form that a set or the key of a dict can hold."""
    if isinstance(value, list | tuple):
        return tuple(map(_hashable, value))
    if isinstance(value, dict):
        return _hashable(list(value.items()))
    return frozenset(value) if isinstance(value, set) else value


def _decoded(tagged: dict[str, Any]) -> Any:
    [(kind, contents)] = tagged.items()
    match kind:
        case "tuple":
            return tuple(contents)
        case "set":
            return set(map(_hashable, contents))
        case "map":
            return {_hashable(key): value for key, value in contents}
        case "position":
            position = Position(contents[0])
            position._seal = contents[1]
            return position
        case "graph":
            return Graph(contents[0], [(start, end) for start, end in contents[1]])
        case _:
            return _TEXTS[kind](contents)


def decode(text: str) -> Any:
    return json.loads(text, object_hook=_decoded)
