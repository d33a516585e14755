"""Timing within one process."""

import time
from collections.abc import Callable
from statistics import median


def seconds(call: Callable[[], object]) -> float:
    """The median of at least three calls and half a second, or one call if that takes several seconds."""
    times: list[float] = []
    while (len(times) < 3 and sum(times) < 5) or sum(times) < 0.5:
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    # A BLAS keeps its threads spinning for a while, which would be charged to the next contestant.
    time.sleep(0.3)
    return median(times)
