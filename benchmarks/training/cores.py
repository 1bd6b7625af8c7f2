"""python -m benchmarks.training.cores (Linux only)

The model runs `train.pretrain` on one core, with the tasks that it would have on many. Each task's
CPU time is booked on the first free core of a schedule, and a wait for it moves the clock to its
end. That leaves out what cores cost each other: memory traffic, caches and Python's lock.
"""

import heapq
import json
import os
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from concurrent import futures
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any
from unittest.mock import patch

from jaxemb.commands.output import print_table
from jaxemb.commands.runner import run

# Each is a function in `train.pretrain`'s way. The tasks of a round are shown by their own names.
_PHASES = {
    "reading": "jaxemb.commands.text.TextFlags.encode",
    "planning": "jaxemb.training.pretrain.plan.make_plan",
    "first tables": "jaxemb.training.pretrain.stage.first_state",
    "last vectors": "jaxemb.training.pretrain.stage.to_model",
    "saving": "jaxemb.commands.training.save",
}
_ROUND_TASKS = "_compose", "_train", "_weigh", "row_scales", "_add_up", "_merge", "batches"


def main(
    corpus: list[Path],
    modelled: tuple[int, ...] = (1, 2, 16),
    measured: tuple[int, ...] = (1, 2),
    rounds: int = 12,
    ceiling: bool = False,
    flags: str = "",
) -> None:
    """Model the seconds of `train.pretrain` on any number of cores, and check with real runs.

    Args:
        corpus: Raw text.
        modelled: Numbers of cores to model.
        measured: Numbers of this machine's cores to run on.
        rounds: The model runs this many after the first, and takes the rest to be like them.
        ceiling: Also time a separate one-core run on each core at once. What they lose to each
            other, no way of sharing one run can win back.
        flags: More flags for `train.pretrain`.
    """
    available, columns = sorted(os.sched_getaffinity(0)), dict[int, dict[str, float]]()
    if max(measured, default=0) > len(available):
        sys.exit(f"error: this machine has {len(available)} cores to measure")
    with tempfile.TemporaryDirectory() as out:
        arguments = ["--no-cache", "--no-progress", *flags.split(), "--corpus"]
        arguments += map(str, corpus)
        for cores in modelled:
            call = f"model({cores}, {rounds}, {['--out', out, *arguments]!r})"
            script = f"from benchmarks.training.cores import model; {call}"
            columns[cores] = json.loads(_python(available[:1], "-c", script))
        for cores in measured:
            started = time.perf_counter()
            _train(available[:cores], arguments)
            columns.setdefault(cores, {})["all, measured"] = time.perf_counter() - started
        if ceiling:
            started = time.perf_counter()
            with futures.ThreadPoolExecutor(len(available)) as pool:
                list(pool.map(lambda core: _train([core], arguments), available))
            took = time.perf_counter() - started
            columns.setdefault(1, {})["measured, beside a run on every other core"] = took
    names = dict.fromkeys(name for column in columns.values() for name in column)
    print_table(
        ["seconds, by cores", *map(str, columns)],
        (
            [name, *(f"{each[name]:.4g}" if name in each else "" for each in columns.values())]
            for name in names
        ),
    )


def _train(cores: list[int], arguments: list[str]) -> None:
    with tempfile.TemporaryDirectory() as out:
        _python(cores, "-m", "train.pretrain", "--out", out, *arguments)


def _python(cores: list[int], *arguments: str) -> bytes:
    listed = ",".join(map(str, cores))
    return subprocess.check_output(["taskset", "-c", listed, sys.executable, *arguments])


class Clock:
    """The time on a machine of some cores, for the thread or task that is running now."""

    def __init__(self, cores: int) -> None:
        self.cores, self._offset = cores, 0.0

    @property
    def now(self) -> float:
        return time.process_time() + self._offset

    @now.setter
    def now(self, moment: float) -> None:
        self._offset = moment - time.process_time()

    def pool(self, threads: int) -> "Schedule":
        return Schedule(self, min(threads, self.cores))


class Schedule(futures.Executor):
    """Runs each task at once, and notes when a pool of threads would have finished it."""

    def __init__(self, clock: Clock, threads: int) -> None:
        self._clock, self._free = clock, [clock.now] * threads

    def submit(self, task: Callable[..., Any], /, *arguments: Any, **_: Any) -> futures.Future[Any]:
        clock, future = self._clock, futures.Future[Any]()
        if clock.cores == 1:  # The caller's own work cannot overlap it.
            future.set_result(task(*arguments))
            return future
        asked = clock.now
        clock.now = max(asked, heapq.heappop(self._free))
        future.set_result(value := task(*arguments))
        heapq.heappush(self._free, ended := clock.now)
        clock.now = asked

        def wait(timeout: float | None = None) -> Any:
            clock.now = max(clock.now, ended)
            return value

        future.result = wait  # type: ignore[method-assign]
        return future


def model(cores: int, rounds: int, arguments: list[str]) -> None:
    """Print as JSON the modelled seconds of each phase, and the CPU seconds of a round's tasks."""
    clock, seconds, work = Clock(cores), Counter[str](), Counter[str]()
    patch("joblib.cpu_count", lambda: cores).start()
    patch("concurrent.futures.ThreadPoolExecutor", clock.pool).start()
    import pkgutil

    import jax

    import train.pretrain
    from jaxemb.training.pretrain import teams

    def watch(place: str, note: Callable[[tuple[Any, ...], float], None]) -> None:
        function = pkgutil.resolve_name(place)

        def watched(*arguments: Any, **options: Any) -> Any:
            called, result = clock.now, jax.block_until_ready(function(*arguments, **options))
            note(arguments, clock.now - called)
            return result

        patch(place, watched).start()

    times, run_round, last = list[float](), teams.Threads.run_round, list[Any]()

    def sampled_round(team: teams.Threads, key: Any, strips: Any) -> Any:
        if len(times) > rounds:
            times.append(sum(times[1 : rounds + 1]) / rounds)
            clock.now += times[-1]
            return strips, last[-1]
        called = clock.now
        strips, info = run_round(team, key, strips)
        times.append(clock.now - called)
        last.append(info)
        seconds["replicas (count)"] = len(team.own_replicas())
        if len(times) == 1:
            work.clear()
        return strips, info

    patch.object(teams.Threads, "run_round", sampled_round).start()
    for phase, place in _PHASES.items():
        watch(place, lambda _, took, phase=phase: seconds.update({phase: took}))  # type: ignore[misc]
    watch(
        f"{teams.__name__}.Threads.call", lambda given, took: work.update({given[1].__name__: took})
    )
    for half in ("start", "finish"):
        place = f"jaxemb.training.pretrain.batches._Packer.{half}"
        watch(place, lambda _, took: work.update({"batches": took}))

    importing = clock.now
    with redirect_stdout(sys.stderr):
        run(train.pretrain.main, arguments)
    scale = (len(times) - 1) / max(1, min(rounds, len(times) - 1))
    figures = {
        "replicas (count)": seconds["replicas (count)"],
        "rounds (count)": len(times),
        "importing": importing,
        **{phase: seconds[phase] for phase in _PHASES},
        "the first round, with compiling": times[0],
        "the other rounds": sum(times[1:]),
        **{f"- CPU time of {name.strip('_')}": work[name] * scale for name in _ROUND_TASKS},
        "all, modelled": clock.now,
    }
    print(json.dumps({name: round(value, 2) for name, value in figures.items()}))


if __name__ == "__main__":
    run(main)
