"""How the library behaves as a guest in the interpreter's process."""

import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest

import grundy

ENDLESS = "sum(1 for k in 1..1e18)"


def interrupted(arguments, first_line):
    """The exit status and the further output of a program that gets Ctrl-C a moment after its first line."""
    with subprocess.Popen(arguments, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as child:
        try:
            child.stdin.write(first_line)
            child.stdin.close()
            child.stdout.readline()
            time.sleep(0.5)
            child.send_signal(signal.SIGINT)
            return child.wait(60), child.stdout.read()
        finally:
            child.kill()


def test_ctrl_c_raises_keyboard_interrupt_and_the_session_goes_on():
    script = f"""
import grundy
session = grundy.Session()
try:
    print(flush=True)
    session.eval("{ENDLESS}")
except KeyboardInterrupt:
    print(session.eval("grundy(dim(16))"))
"""
    assert interrupted([sys.executable, "-c", script], "") == (0, "5\n")


def test_ctrl_c_stops_the_program_as_it_does_the_native_one():
    assert interrupted([Path(sys.executable).with_name("grundy")], f"0\n{ENDLESS}\n") == (130, "")


def test_other_threads_run_while_one_solves():
    solving = threading.Thread(target=grundy.Session(timeout=1).map, args=[ENDLESS], kwargs={"n": [0]})
    solving.start()
    wakes = 0
    while solving.is_alive():
        time.sleep(0.01)
        wakes += 1
    # With the lock held, this thread would wake once.
    assert wakes > 10


def test_threads_that_share_a_session_take_turns(session, take):
    results = {}
    threads = [
        threading.Thread(target=lambda n=n: results.update({n: session.eval("grundy(take(n))", n=n)})) for n in range(8)
    ]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert results == dict(enumerate(take[:8]))


def test_the_memory_limit_counts_only_our_own():
    ballast = b"x" * (300 << 20)
    session = grundy.Session(max_memory="100M")
    assert session.eval("sort([-k for k in 1..300_000])[0]") == -300_000
    assert session.run("stats").json["memory"] < len(ballast) / 3
    with pytest.raises(grundy.Error, match="more than 100M of memory"):
        session.eval("sort([(k, k, k) for k in 1..1e7])[0]")


def test_a_panic_is_an_exception_and_the_rules_survive_it(session):
    with pytest.raises(grundy.Error, match="on purpose") as caught, session._engine.in_use() as engine:
        engine.panic("on purpose")
    assert caught.value.kind == "internal"
    assert session.eval("grundy(take(4))") == 2
