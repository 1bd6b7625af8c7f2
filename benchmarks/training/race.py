"""python -m benchmarks.training.race"""

import sys
from pathlib import Path

import jaxemb
from benchmarks.quality import ENGLISH, Judge
from benchmarks.training.trainers import Settings, Track, Trainer, TrainerFailed
from jaxemb.commands.output import format_score, print_table
from jaxemb.commands.runner import run


def main(
    corpus: list[Path],
    trainers: tuple[Trainer, ...] = (
        "fasttext",
        "jaxemb",
        "jaxemb-python",
        "fasttext-new",
        "gensim",
    ),
    data: tuple[str, ...] = ENGLISH,
    analogies: str | None = "analogies",
    runs: int = 3,
    work: Path = Path("runs"),
    peers_python: Path | None = None,
    settings: Settings = Settings(),
) -> None:
    """Race jaxemb against its peers: time, peak memory, model size and quality.

    Args:
        corpus: Raw text. We read it on our clock; peers get our tokens, made off theirs.
        trainers: Who runs. Speed is relative to the first.
        data: Pair benchmarks or files.
        analogies: Analogy questions, or None.
        runs: Quality is the mean of this many. The first is timed, and is always run afresh.
        work: Holds the tokens and each run's vectors. Peers' untimed runs are reused.
        peers_python: The interpreter that has the peers, if it is not this one.
        settings: The same for every trainer.
    """
    judge, track = Judge(data, analogies), Track(corpus, work, peers_python)
    costs, models = {}, []
    for trainer in trainers:
        try:
            cost = track.train(trainer, settings, 0)
            untimed = [track.vectors(trainer, settings, seed) for seed in range(1, runs)]
        except TrainerFailed as error:
            print(f"{trainer} failed: {error}")
            continue
        costs[trainer] = cost
        models += [jaxemb.load(track.path(trainer, settings, 0)), *untimed]
    if not costs:
        sys.exit("error: no trainer finished")

    scores = {name: each.reshape(-1, runs) for name, each in judge.scores(models).items()}
    baseline = next(iter(costs.values())).seconds
    print_table(
        ["trainer", "seconds", "speed", "peak MB", "model MB", *scores, "mean of each run"],
        (
            [
                trainer,
                f"{cost.seconds:.1f}",
                f"{baseline / cost.seconds:.2f}x",
                f"{cost.peak_bytes / 1e6:.0f}",
                f"{cost.model_bytes / 1e6:.0f}",
                *(format_score(each[index].mean()) for each in scores.values()),
                " ".join(map(format_score, scores["mean"][index])),
            ]
            for index, (trainer, cost) in enumerate(costs.items())
        ),
    )


if __name__ == "__main__":
    run(main)
