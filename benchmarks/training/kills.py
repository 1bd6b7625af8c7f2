"""python -m benchmarks.training.kills"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from jaxemb.commands.runner import run
from jaxemb.model.storage.store import CHECKPOINT, MANIFEST


def main(corpus: list[Path], kills: int = 20, seed: int = 0) -> None:
    """Kill a run again and again with SIGKILL, and compare its model with an unbroken run's.

    It saves after every round, so that many kills fall inside a save.

    Args:
        corpus: Raw text.
        kills: How many.
        seed: For their moments.
    """
    generator, inside_saves = np.random.default_rng(seed), 0
    with tempfile.TemporaryDirectory() as scratch:
        whole, broken = Path(scratch, "whole"), Path(scratch, "broken")
        state = broken / CHECKPOINT / "state-pretrain"
        command = [
            sys.executable,
            "-m",
            "train.pretrain",
            "--no-progress",
            "--corpus",
            *map(str, corpus),
        ]
        subprocess.run([*command, "--out", whole], check=True)
        command += ["--out", str(broken), "--resume", "--checkpoint-seconds", "0"]
        for _ in range(kills):
            before, process = _changed_at(state), subprocess.Popen(command)
            while _changed_at(state) == before and process.poll() is None:
                time.sleep(0.001)
            time.sleep(generator.uniform(0, 0.3))
            if process.poll() is not None:
                sys.exit("error: the run ended before it could be killed; use more text")
            process.kill()
            process.wait()
            inside_saves += len([name for name in os.listdir(state) if name != ".jaxemb-lock"]) != 3
        subprocess.run(command, check=True)
        files = [{f.name: f.read_bytes() for f in each.glob("[!.]*")} for each in (whole, broken)]
    verdict = "the same" if files[0] == files[1] and MANIFEST in files[0] else "DIFFERENT"
    print(f"After {kills} kills, {inside_saves} of them inside a save, the bytes are {verdict}.")


def _changed_at(folder: Path) -> int:
    return folder.stat().st_mtime_ns if folder.exists() else 0


if __name__ == "__main__":
    run(main)
