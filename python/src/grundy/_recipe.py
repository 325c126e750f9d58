"""How to make a session again, in another process or after a panic: its settings and its sources."""

from __future__ import annotations

import os
from typing import Literal, NamedTuple

from . import _native

# A file's path, its canonical path and its contents.
File = tuple[str, str, bytes]


class Step(NamedTuple):
    """One call that has changed a session, and the files as it has read them."""

    call: Literal["set", "load", "load_file", "run"]
    arguments: tuple[str, ...]
    files: tuple[File, ...] = ()


class Recipe(NamedTuple):
    steps: tuple[Step, ...]
    # The files of the `data` declarations, which are read only when they are needed.
    data: tuple[File, ...]

    def make(self) -> _native.Engine:
        engine = _native.Engine()
        files = {file[0]: file for file in self.data}
        for call, arguments, read in self.steps:
            files |= {file[0]: file for file in read}
            engine.carry(list(files.values()))
            getattr(engine, call)(*arguments)
        # From here on, a file of rules that this machine has too may be edited and loaded again.
        absent = [file for path, file in files.items() if not os.path.exists(path)]
        engine.carry([*absent, *self.data])
        # The session that it was made of has given these.
        engine.take_warnings()
        return engine
