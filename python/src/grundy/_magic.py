"""`%%grundy` and `%grundy`, for IPython and Jupyter."""

from __future__ import annotations

import sys
from typing import Any

from ._errors import Error
from ._session import Session

# The variable that holds the session of the cells that name no other.
DEFAULT_SESSION = "grundy_session"


def load_ipython_extension(shell: Any) -> None:
    """Adds `%%grundy` and `%grundy`. `import grundy` does this too."""
    from IPython.core.error import UsageError
    from IPython.core.magic import no_var_expand
    from IPython.display import display

    def session_named(name: str) -> Session:
        if not name.isidentifier():
            raise UsageError("`%%grundy` takes only the name of a session; put the commands on the lines below it")
        if name not in shell.user_ns:
            shell.user_ns[name] = Session()
        session = shell.user_ns[name]
        if not isinstance(session, Session):
            raise UsageError(f"`{name}` is not a grundy.Session; name another variable")
        return session

    def grundy(line: str, cell: str | None = None) -> object:
        """Runs rules and commands.

        `%grundy COMMAND` gives the report of one command. A cell that begins with `%%grundy` shows that of each of its
        own. Both use the variable `grundy_session`, but for a cell that begins with `%%grundy NAME`.
        """
        if cell is None:
            return session_named(DEFAULT_SESSION).run(line)
        session = session_named(line.strip() or DEFAULT_SESSION)
        for command in session._commands(cell):
            try:
                report = session.run(command)
            except Error as error:
                if error.finished is not None:
                    display(error.finished)  # type: ignore[no-untyped-call]
                raise
            if str(report):
                display(report)  # type: ignore[no-untyped-call]
        return None

    # Braces and dollar signs belong to the language, so IPython must not fill them in.
    shell.register_magic_function(no_var_expand(grundy), "line_cell", "grundy")


def register_in_running_shell() -> None:
    ipython = sys.modules.get("IPython")
    shell = getattr(ipython, "get_ipython", lambda: None)()
    if shell is not None:
        load_ipython_extension(shell)
