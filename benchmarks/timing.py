"""Time a call in this process."""

import statistics
import time
from collections.abc import Callable
from typing import Any

Work = Callable[[], Any]
_SHORT = 0.1


def timed(work: Work, repeats: int = 1) -> tuple[float, Any]:
    """The median seconds of some calls, and the last one's result."""
    seconds = []
    for _ in range(repeats):
        started, result = time.perf_counter(), work()
        seconds.append(time.perf_counter() - started)
    return statistics.median(seconds), result


def seconds_of(work: Work) -> float:
    """The first call's, with any compiling; or the median of five more, if that was short."""
    first, _ = timed(work)
    return first if first > _SHORT else timed(work, 5)[0]
