"""python -m benchmarks.senses.quality"""

import tempfile
from pathlib import Path

import numpy as np

import eval.senses
import jaxemb
from benchmarks.quality import ENGLISH, Judge
from benchmarks.training.trainers import measure
from benchmarks.wordnet import with_one_meaning
from jaxemb.commands.output import format_score, print_table
from jaxemb.commands.runner import run

_MIN_OCCURRENCES = 200


def main(corpus: list[Path], seed: int = 0, out: Path | None = None) -> None:
    """Pretrain and find senses, each as a cold process, and score the result.

    Args:
        corpus: Raw English text.
        seed: For both stages.
        out: A folder to keep the two models in.
    """
    judge = Judge(ENGLISH, "analogies")
    with tempfile.TemporaryDirectory() as scratch:
        plain, split = (Path(out or scratch, name) for name in ("pretrained", "senses"))
        shared = ["--seed", seed, "--corpus", *corpus]
        costs = [
            measure(["-m", "train.pretrain", "--out", plain, *shared], plain),
            measure(["-m", "train.senses", "--model", plain, "--out", split, *shared], split),
        ]
        models = [jaxemb.load(plain), jaxemb.load(split)]
        scores = judge.scores(models)
        print_table(
            ["stage", "seconds", "peak MB", "model MB", *scores],
            (
                [name, f"{cost.seconds:.1f}", cost.peak_bytes // 10**6, cost.model_bytes // 10**6]
                + [format_score(each[index]) for each in scores.values()]
                for index, (name, cost) in enumerate(
                    zip(("pretrain", "senses"), costs, strict=True)
                )
            ),
        )
        _print_sense_counts(models[1])
        eval.senses.main((split,))


def _print_sense_counts(model: jaxemb.Model) -> None:
    senses, is_frequent = model.require_senses(), model.vocabulary.counts >= _MIN_OCCURRENCES
    has_one = senses.classifier.slots[:-1] < 0
    groups = {
        "all words": np.ones(len(model), bool),
        f"{_MIN_OCCURRENCES} occurrences": is_frequent,
        "and one WordNet sense": with_one_meaning(model.words, is_frequent),
    }
    print()
    print_table(
        ["words", "number", "keep one sense"],
        ([name, chosen.sum(), f"{has_one[chosen].mean():.1%}"] for name, chosen in groups.items()),
    )
    print(f"\nA split word has {senses.sizes.mean():.1f} senses on average.\n")


if __name__ == "__main__":
    run(main)
