"""python -m benchmarks.training.devices"""

import json
import os
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

import jaxemb
from benchmarks.quality import ENGLISH, Judge
from jaxemb.commands.output import format_score, print_table
from jaxemb.commands.runner import run


def main(
    corpus: list[Path],
    cases: tuple[str, ...] = ("device", "2p", "4p", "8d", "32a", "32t", "512l"),
    flags: str = "",
) -> None:
    """Train on this machine's devices in several arrangements, and show speed and quality.

    Args:
        corpus: Raw English text.
        cases: 'default' is what the machine gives, such as its GPUs. 'device' is one replica.
            2p is 2 processes over loopback, and 8t is 8 threads. 8d is 8 virtual CPU devices, and
            8a leaves it to the trainer how many to use. 512l is a GPU's 512 lanes.
        flags: More flags for `train.pretrain`.
    """
    judge = Judge(ENGLISH, "analogies")
    with tempfile.TemporaryDirectory() as scratch:
        rows = []
        for case in cases:
            out = Path(scratch, case)
            summary = _train(
                case, ["--out", str(out), *flags.split(), "--corpus", *map(str, corpus)]
            )
            scores = judge.scores([model := jaxemb.load(out)])
            rate = summary["corpus_words"] * len(model.history[0].losses) / summary["seconds"]
            figures = [format_score(each[0]) for each in scores.values()]
            rows.append([case, f"{summary['seconds']:.1f}", f"{rate / 1e6:.2f}", *figures])
            print(*rows[-1], file=sys.stderr)
    print_table(["case", "seconds", "M words a second", *scores], rows)


def _train(case: str, flags: list[str]) -> dict[str, float]:
    number, kind = (int(case[:-1]), case[-1]) if case[0].isdigit() else (1, case)
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        hosts = f"--processes {number} --coordinator 127.0.0.1:{probe.getsockname()[1]}"
    each_process = {
        "default": [""],
        "device": ["--replicas 1"],
        "t": [f"--replicas {number}"],
        "l": [f"--replicas 1 --lanes {number}"],
        "d": [f"--replicas {number}"],
        "a": [""],
        "p": [f"{hosts} --process-id {index}" for index in range(number)],
    }[kind]
    virtual = (
        {"JAX_PLATFORMS": "cpu", "JAX_NUM_CPU_DEVICES": str(number)} if kind in ("d", "a") else {}
    )
    command = [
        sys.executable,
        "-m",
        "benchmarks.training.loopback",
        "--json",
        "--no-progress",
        "--no-cache",
        *flags,
    ]
    processes = [
        subprocess.Popen([*command, *own.split()], stdout=subprocess.PIPE, env=os.environ | virtual)
        for own in each_process
    ]
    printed = [process.communicate()[0] for process in processes]
    if any(process.returncode for process in processes):
        sys.exit(f"error: the case {case} failed")
    return json.loads(printed[0][printed[0].index(b"{") :])  # Gloo prints a greeting first.


if __name__ == "__main__":
    run(main)
