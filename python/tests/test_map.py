import multiprocessing
import os
import signal
import threading
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import pytest
from distributed import Client, LocalCluster

import grundy


@pytest.fixture(scope="module")
def client():
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster,
        Client(cluster) as client,
    ):
        yield client


@pytest.fixture(scope="module", params=["none", "threads", "processes", "dask client", "dask executor"])
def executor(request):
    match request.param:
        case "none":
            yield None
        case "threads":
            with ThreadPoolExecutor(2) as pool:
                yield pool
        case "processes":
            with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as pool:
                yield pool
        case "dask client":
            yield request.getfixturevalue("client")
        case "dask executor":
            yield request.getfixturevalue("client").get_executor()


def test_cases_come_back_in_order(session, executor, take):
    assert session.map("grundy(take(n))", n=range(60), executor=executor) == take[:60]
    assert session.map("(a + b, s)", a=[1, 2], b=iter([10, 20]), s="ab", executor=executor) == [(11, "ab"), (22, "ab")]
    assert session.map("n", n=[], executor=executor) == []


def test_a_case_at_its_limit_does_not_stop_the_rest(session, executor):
    session.run("set timeout 1")
    first, stopped, last = session.map("spin(n)", n=[3, 10**18, 4], executor=executor)
    assert (first, type(stopped), stopped.kind, last) == (3, grundy.Error, "limit", 4)


def test_any_other_error_is_raised_with_its_case(session, executor):
    with pytest.raises(grundy.Error, match="in the case n=0") as caught:
        session.map("1 / n", n=[1, 0, 2], executor=executor)
    assert caught.value.kind == "runtime"


def test_a_warning_comes_back_from_a_worker(session, executor):
    with pytest.warns(grundy.GrundyWarning, match="len"):
        session.map("[1, 2, n][..-1]", n=[1], executor=executor)


def test_many_cases_share_their_tasks(session):
    with ThreadPoolExecutor(2) as pool:
        assert session.map("n * n", n=range(1100), executor=pool) == [n * n for n in range(1100)]


def test_names_must_go_in_step(session):
    with pytest.raises(ValueError, match="`a` has 1, `b` has 2"):
        session.map("a + b", a=[1], b=[1, 2])
    with pytest.raises(TypeError, match="several values"):
        session.map("a", a=1)


def test_a_survey_outlasts_a_worker_that_is_killed(client, tmp_path):
    codes = [f"0.{code:02o}" for code in range(1, 64)]
    question = "[grundy(octal(code, n)) for n in 0..300]"
    killed = []

    def kill_a_worker_midway():
        pids = client.run(os.getpid)
        # The cache shows that the survey is under way.
        while len(list(tmp_path.glob("*/*.values"))) < 6:
            time.sleep(0.01)
        address, pid = min(pids.items())
        killed.append(len(client.processing()[address]))
        os.kill(pid, signal.SIGKILL)

    killer = threading.Thread(target=kill_a_worker_midway, daemon=True)
    killer.start()
    values = grundy.Session(cache=tmp_path).map(question, code=codes, executor=client)
    killer.join(60)
    assert killed[0] > 0
    assert values == grundy.Session().map(question, code=codes)
    # Kayles, from Guy and Smith.
    assert values[-1][:12] == [0, 1, 2, 3, 1, 4, 3, 2, 1, 4, 2, 6]
