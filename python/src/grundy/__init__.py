"""Write a combinatorial game's rules in a few lines; ask who wins, how, and what the pattern is.

>>> import grundy
>>> session = grundy.Session(timeout=10)
>>> session.load("game take(n) { move for k in [1, 3, 4] -> take(n - k) }")
>>> session.eval("[grundy(take(n)) for n in 0..6]")
[0, 1, 0, 1, 2, 3, 2]
"""

from . import _native
from ._errors import Error, GrundyWarning
from ._magic import load_ipython_extension, register_in_running_shell
from ._report import Report
from ._session import Session
from ._values import Graph, PartizanValue, Position, State

__all__ = [
    "Error",
    "Graph",
    "GrundyWarning",
    "PartizanValue",
    "Position",
    "Report",
    "Session",
    "State",
    "load_ipython_extension",
]
__version__: str = _native.VERSION

register_in_running_shell()
