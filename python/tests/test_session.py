import doctest
import json
import pickle
import re
import subprocess
import sys
from importlib import resources
from pathlib import Path

import numpy
import pytest

import grundy


def test_it_is_the_installed_wheel_that_is_tested():
    assert Path(grundy.__file__).is_relative_to(sys.prefix)
    assert {"py.typed", "_native.pyi"} <= {file.name for file in resources.files(grundy).iterdir()}


def test_the_examples_of_the_manual_and_the_package_hold(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    root = Path(__file__).parents[2]
    for page in [root / "docs" / "python.md", root / "README.md"]:
        examples = "\n".join(re.findall(r"```pycon\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL))
        failed, tried = doctest.DocTestRunner().run(
            doctest.DocTestParser().get_doctest(examples, {}, page.name, None, 0)
        )
        assert (failed, tried > 0) == (0, True)
    assert doctest.testmod(grundy) == (0, 4)


def test_values_are_those_of_the_definition(session, take):
    assert session.eval("[grundy(take(n)) for n in 0..199]") == take
    assert session.eval("grundy(take(n))", n=9) == take[9]


@pytest.mark.parametrize(
    "value",
    [
        -(2**63),
        True,
        'braces { and "quotes"\\ \n',
        (1, ("a", False)),
        [],
        [[], [1, 300]],
        {(0, 0), (40, -2)},
        {frozenset({1}), frozenset()},
        {"position": [1], "": []},
        {(1, 2): {3: 4}},
        grundy.Graph([0, 1, 2, 9], [(0, 1), (1, 2)]),
        [grundy.Position("take(3) + star(2)")],
        grundy.State("Draw"),
        grundy.PartizanValue("{2|-1/2}"),
    ],
)
def test_a_value_comes_back_as_it_went(session, value):
    back = session.eval("x", x=value)
    assert (back, type(back)) == (value, type(value))


def test_a_keyword_is_a_value_and_never_text(session):
    assert session.eval("len(s)", s="1) + (2") == 7
    assert session.eval("grundy(p)", p=session.eval("take(n)", n=4)) == 2
    assert session.eval("(len(r), r[-1 + len(r)])", r=range(0, 10**18, 2)) == (5 * 10**17, 10**18 - 2)
    assert session.eval("sum(xs) + n", xs=numpy.arange(4), n=numpy.int64(10)) == 16
    assert session.eval("table + expression", table=1, expression=2) == 3
    with pytest.raises(grundy.Error, match="`n`"):
        session.eval("n")


@pytest.mark.parametrize(
    ("value", "error", "words"),
    [
        (1.5, TypeError, "`x` holds a float"),
        ([None], TypeError, "NoneType"),
        ((1,), TypeError, "make that a list"),
        (2**63, grundy.Error, "64 bits"),
        (range(-(2**64), 0, 2**62), grundy.Error, "64 bits"),
        ([1, "a"], grundy.Error, "both `int` and `str`"),
    ],
)
def test_a_value_that_the_language_lacks_is_refused(session, value, error, words):
    with pytest.raises(error, match=words):
        session.eval("x", x=value)


@pytest.mark.parametrize(
    ("command", "kind"),
    [
        ("take(", "syntax"),
        ("tkae(3)", "name"),
        ("take(true)", "type"),
        ("take(-1)", "runtime"),
        ("load missing.game", "io"),
        ("play take(3)", "usage"),
        ("set output out.txt", "usage"),
        ("len([0] * 1e12)", "limit"),
    ],
)
def test_a_failure_has_the_kind_of_the_json(session, command, kind):
    with pytest.raises(grundy.Error) as caught:
        session.run(command)
    error = pickle.loads(pickle.dumps(caught.value))
    assert (error.kind, error.json["error"]["kind"], str(error)) == (kind, kind, str(caught.value))
    assert session.eval("grundy(take(4))") == 2


def test_a_position_stays_its_own_game_whatever_its_name_comes_to_mean(session):
    position = session.eval("ridinim(1, 1, 5)")
    assert grundy.Session().eval("grundy(p)", p=pickle.loads(pickle.dumps(position))) == 5
    session.load("game heap(n) { move for k in 1..2 -> heap(n - k) }")
    assert session.eval("grundy(p)", p=position) == 5
    with pytest.raises(grundy.Error, match="is another game here"):
        pickle.loads(pickle.dumps(session)).eval("grundy(p)", p=position)


def test_a_pickle_has_the_data_as_it_was_read(tmp_path):
    path = tmp_path / "takes.txt"
    path.write_text("1 2")
    session = grundy.Session()
    session.run(f'data TAKES: [int] = "{path.as_posix()}"')
    assert session.eval("TAKES") == [1, 2]
    path.write_text("7")
    assert pickle.loads(pickle.dumps(session)).eval("TAKES") == [1, 2]


def test_keywords_are_the_flags():
    settings = grundy.Session(timeout=0.5, max_memory="1G", no_hints=True, threads=None).run("set").json["settings"]
    assert [settings[name] for name in ("timeout", "max-memory", "hints", "threads")] == ["0.5", "1G", "off", "default"]
    assert str(grundy.Session(format="csv").run("table n for n in 1..1")) == "n,value\n1,1"
    with pytest.raises(grundy.Error, match="did you mean `timeout`"):
        grundy.Session(timout=1)


def test_a_report_has_every_form(session, take):
    report = session.run("table take(n) for n in 0..20")
    rows = [[n, take[n]] for n in range(21)]
    assert report.json == {"columns": ["n", "value"], "rows": rows}
    assert report.to_pandas().to_dict("split", index=False) == {"columns": ["n", "value"], "data": rows}
    assert report.format("csv").splitlines()[5] == "4,2"
    assert str(pickle.loads(pickle.dumps(report))) == str(report)
    assert len(session.run("moves take(9)").to_pandas()) == 3
    assert list(session.run("moves domineering(2, 2)").to_pandas()["player"]) == ["left", "left", "right", "right"]
    assert session.run("take(9)").to_pandas()["grundy"][0] == take[9]
    assert [session.run(f"check {truth}").passed for truth in ("true", "false")] == [True, False]


def test_a_stopped_table_keeps_its_rows(session):
    with pytest.raises(grundy.Error) as caught:
        session.run("table len([0] * n) for n in [1, 2, 1e12]")
    assert caught.value.finished.json["rows"] == [[1, 1], [2, 2]]


def test_a_warning_is_pythons_and_points_at_the_call(session):
    with pytest.warns(grundy.GrundyWarning, match="len") as by_eval:
        session.eval("[1, 2, 3][..-1]")
    with pytest.warns(grundy.GrundyWarning) as by_run:
        session.run("[1, 2, 3][..-1]")
    assert by_eval[0].filename == by_run[0].filename == __file__


def test_a_pickle_carries_its_files_and_its_settings(tmp_path, take):
    (tmp_path / "takes.txt").write_text("1 3 4")
    (tmp_path / "base.game").write_text('data TAKES: [int] = "takes.txt"')
    (tmp_path / "main.game").write_text('use "base.game"\ngame take(n) { move for k in TAKES -> take(n - k) }')
    session = grundy.Session(timeout=30)
    session.load_file(tmp_path / "main.game")
    for command in ["let size = 9", "fn twice(n) = 2 * n", "set hints off"]:
        session.run(command)
    pickled = pickle.dumps(session)
    for file in tmp_path.iterdir():
        file.unlink()
    copy = pickle.loads(pickle.dumps(pickle.loads(pickled)))
    assert copy.eval("grundy(take(twice(size)))") == take[18]
    assert copy.run("set").json == session.run("set").json


def test_a_path_in_place_of_rules_is_sent_to_load_file(tmp_path):
    session = grundy.Session()
    for path in ["games/my.game", tmp_path]:
        with pytest.raises(TypeError, match="load_file"):
            session.load(path)
    session.load("const SIZE = 3  # from my.game")
    assert session.eval("SIZE") == 3


def test_a_pickle_has_the_rules_as_they_were_loaded(tmp_path):
    path = tmp_path / "rules.game"
    path.write_text("const SIZE = 1")
    session = grundy.Session()
    session.load_file(path)
    path.write_text("const SIZE = 22")
    copy = pickle.loads(pickle.dumps(session))
    with pytest.warns(grundy.GrundyWarning, match="changed"):
        assert copy.eval("SIZE") == 1
    copy.run("reload")
    assert pickle.loads(pickle.dumps(copy)).eval("SIZE") == 22


def test_the_program_is_on_the_path_and_shares_the_cache(tmp_path):
    program = Path(sys.executable).with_name("grundy")
    script = f"import grundy; session = grundy.Session(cache={str(tmp_path)!r}); session.eval('grundy(dim(16))')"
    subprocess.run([sys.executable, "-c", script], check=True)
    stats = subprocess.run([program, "--cache", tmp_path, "--format", "json", "stats"], capture_output=True, check=True)
    assert json.loads(stats.stdout)["cache"]["rules"][0]["name"] == "dim"
    assert subprocess.run([program, "check false"], capture_output=True).returncode == 1
    assert subprocess.run([program, "--version"], capture_output=True).stdout.split()[1].decode() == grundy.__version__
