"""python -m benchmarks.phrases.cost"""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np

import jaxemb
from benchmarks.quality import ENGLISH, Judge
from jaxemb.commands.output import format_score, print_table
from jaxemb.commands.runner import run

_FLAGS = "--no-phrases", "--phrases"


def main(
    corpus: list[Path],
    data: tuple[str, ...] = ENGLISH,
    seeds: tuple[int, ...] = (0, 1, 2),
    epochs: int = 5,
    work: Path = Path("runs/phrases"),
) -> None:
    """What phrases cost pretraining: its time, its memory, and the quality of single words.

    Args:
        corpus: Raw text.
        data: Pair benchmarks or files.
        seeds: Each is run without phrases and with, as a cold command.
        epochs: Two are enough to show the peak of memory.
        work: Holds the models.
    """
    judge, runs = Judge(data), [(flag, seed) for seed in seeds for flag in _FLAGS]
    costs, models = [], []
    for flag, seed in runs:
        out = work / f"{flag.strip('-')}-{seed}"
        train = ["-m", "train.pretrain", flag, "--no-cache", "--no-progress", "--seed", seed]
        command = [sys.executable, "-m", "benchmarks.measure", sys.executable, *train]
        arguments = list(
            map(str, [*command, "--epochs", epochs, "--out", out, "--corpus", *corpus])
        )
        costs.append(json.loads(subprocess.check_output(arguments)))
        models.append(jaxemb.load(out))
    means = judge.scores(models)["mean"]
    print_table(
        ["flag", "seed", "seconds", "peak MB", "words", "phrases", "mean Spearman"],
        (
            [*each, f"{cost['seconds']:.1f}", f"{cost['peak_bytes'] / 1e6:,.0f}", f"{len(model):,}"]
            + [f"{len(model.vocabulary.phrases):,}", format_score(mean)]
            for each, cost, model, mean in zip(runs, costs, models, means, strict=True)
        ),
    )
    print(f"\nPhrases change mean Spearman by {np.mean(means[1::2] - means[::2]):+.4f}.")


if __name__ == "__main__":
    run(main)
