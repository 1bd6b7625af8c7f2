"""python -m benchmarks.training.stability"""

from pathlib import Path
from typing import Literal

from benchmarks.quality import ENGLISH, Judge
from benchmarks.training.trainers import Settings, Track, TrainerFailed
from jaxemb.commands.output import format_score, print_table
from jaxemb.commands.runner import run

_CASES = {
    "sweep": [
        Settings(),
        *(Settings(learning_rate=rate) for rate in (0.01, 0.1, 0.25)),
        *(Settings(dim=dim) for dim in (50, 300)),
        *(Settings(replicas=replicas) for replicas in (1, 4, 8)),
    ],
    "corners": [Settings(learning_rate=0.25, dim=dim, replicas=8) for dim in (50, 300)],
}


def main(
    corpus: list[Path],
    cases: Literal["sweep", "corners"] = "sweep",
    data: tuple[str, ...] = ENGLISH,
    work: Path = Path("runs"),
) -> None:
    """Compare mean Spearman with fastText's away from the default settings.

    Args:
        corpus: Raw text.
        cases: `sweep` varies one setting at a time; `corners` takes the extremes together.
        data: Pair benchmarks or files.
        work: Holds the tokens and each run's vectors. fastText's runs are reused.
    """
    judge, track = Judge(data), Track(corpus, work)
    rows = []
    for settings in _CASES[cases]:
        models, failure = [track.vectors("jaxemb", settings, 0)], []
        try:
            models.append(track.vectors("fasttext", settings, 0))
        except TrainerFailed as error:
            failure = [str(error)]
        scores = map(format_score, judge.scores(models)["mean"])
        replicas = settings.replicas or "default"
        rows.append(
            [settings.learning_rate or "default", settings.dim, replicas, *scores, *failure]
        )
    print_table(["rate", "dim", "replicas", "jaxemb", "fasttext"], rows)


if __name__ == "__main__":
    run(main)
