"""Times a survey of octal codes on a local Dask cluster of one worker and of two, after seeing that they agree.

Run `python bench.py` with the package and `dask[distributed]` installed.
"""

from __future__ import annotations

import time
from typing import Any

from distributed import Client, LocalCluster

import grundy

CODES = [f"0.{code:03o}" for code in range(1, 512)]
QUESTION = "grundy(octal(code, 50_000))"
RUNS = 3


def seconds_of_survey(workers: int, expected: list[Any]) -> float:
    options: dict[str, Any] = {"n_workers": workers, "threads_per_worker": 1, "dashboard_address": None}
    with LocalCluster(**options) as cluster, Client(cluster) as client:  # type: ignore[no-untyped-call]
        started = time.perf_counter()
        values = grundy.Session().map(QUESTION, code=CODES, executor=client)
        seconds = time.perf_counter() - started
    if values != expected:
        raise SystemExit("the answers differ")
    return seconds


def main() -> None:
    expected = grundy.Session(threads=1).map(QUESTION, code=CODES)
    # The two take turns, so that a slow spell of the machine falls on both.
    times = []
    for _ in range(RUNS):
        times.append((seconds_of_survey(1, expected), seconds_of_survey(2, expected)))
        print("One worker {:.1f} s, two workers {:.1f} s".format(*times[-1]))
    one, two = map(min, zip(*times, strict=True))
    print(f"At best {one:.1f} s and {two:.1f} s: a gain of {one / two:.2f}")


if __name__ == "__main__":
    main()
