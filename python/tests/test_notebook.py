import re
from base64 import b64decode
from xml.etree import ElementTree

import pytest
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output

import grundy


@pytest.fixture
def shell(tmp_path, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    shell = InteractiveShell.instance()
    shell.run_cell("%load_ext grundy")
    yield shell
    InteractiveShell.clear_instance()


def shown(shell, cell):
    with capture_output() as captured:
        shell.run_cell(cell)
    return [output.data for output in captured.outputs], captured.stdout


def test_a_cell_takes_rules_and_commands(shell):
    cell = """%%grundy
## Two games that call one another.
game up(n) {
  move "{n}" -> down(n - 1)
}

game down(n) { move for k in 1..2 -> up(n - k) }
table up(n)
  for n in 0..3
show chomp(2, 3)
plot up(n) for n in 0..9
"""
    (table, board, plot), _ = shown(shell, cell)
    cells = [cell.text for cell in ElementTree.fromstring(table["text/html"]).iter("td")]
    assert cells == ["0", "0", "1", "1", "2", "0", "3", "0"]
    for picture in (board, plot):
        [data] = re.findall('src="data:image/svg\\+xml;base64,(.*?)"', picture["text/html"])
        assert b64decode(data).decode() == picture["image/svg+xml"]
        assert ElementTree.fromstring(picture["image/svg+xml"]).tag.endswith("svg")
    assert shell.user_ns["grundy_session"].eval("grundy(up(1))") == 1


def test_a_cell_may_name_its_session_and_a_line_gives_its_report(shell, session):
    shell.user_ns.update(mine=session, n=5)
    (answer,), _ = shown(shell, "%%grundy mine\ntake(4)")
    assert answer["text/plain"].startswith("take(4) has value 2")
    assert shell.run_line_magic("grundy", "[len({n}) for n in 1..2]").json == {"value": [1, 1]}


def test_an_error_shows_its_place_and_no_traceback(shell):
    _, printed = shown(shell, "%%grundy\ndim(true)")
    assert "dim(true)" in printed
    assert "Traceback" not in printed


@pytest.mark.parametrize("command", ['"<b>&$x$"', 'table "<b>&$x$" for n in 0..0', "moves g(1)", "show g(1)"])
def test_text_stays_text(command):
    session = grundy.Session()
    session.load('game g(n) { move "<b>&$x$" -> g(n - 1)  show "<b>&$x$\\"" }')
    tree = ElementTree.fromstring(session.run(command)._repr_html_().replace('"></div>', '"/></div>'))
    assert list(tree.iter("b")) == []
    assert "<b>&$x$" in "".join(tree.itertext()) + "".join(image.get("alt") for image in tree.iter("img"))
