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


def survey(workers: int) -> tuple[float, list[Any]]:
    options: dict[str, Any] = {"n_workers": workers, "threads_per_worker": 1, "dashboard_address": None}
    with LocalCluster(**options) as cluster, Client(cluster) as client:  # type: ignore[no-untyped-call]
        started = time.perf_counter()
        values = grundy.Session().map(QUESTION, code=CODES, executor=client)
        return time.perf_counter() - started, values


def main() -> None:
    started = time.perf_counter()
    expected = grundy.Session(threads=1).map(QUESTION, code=CODES)
    here = time.perf_counter() - started
    (one, by_one), (two, by_two) = survey(1), survey(2)
    if not expected == by_one == by_two:
        raise SystemExit("the answers differ")
    print(f"No executor {here:.1f} s, one worker {one:.1f} s, two workers {two:.1f} s: a gain of {one / two:.2f}")


if __name__ == "__main__":
    main()
