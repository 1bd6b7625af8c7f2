"""python -m eval.analogy"""

from pathlib import Path

from jaxemb.checks import Count, Several
from jaxemb.commands.output import format_score, print_json, print_table
from jaxemb.commands.runner import DEFAULT_MODEL, run
from jaxemb.data.benchmarks.analogies import read_analogies
from jaxemb.evaluation.analogy import TOP_WORDS, Accuracy, AnalogyScore, score_analogies
from jaxemb.model.storage.folder import load


def main(
    model: Several[Path] = (DEFAULT_MODEL,),
    data: Several[str] = ("analogies",),
    top: Count = TOP_WORDS,
    json: bool = False,
) -> None:
    """Score models on questions of the form: a is to b as c is to what?

    Args:
        model: Model folders or vector files. Several are compared on the questions that they share.
        data: Question files, or `analogies` for Google's set (downloaded once).
        top: Questions and answers come from this many of the most frequent words.
        json: Print JSON.
    """
    models = [load(path, verify=True) for path in model]
    results = {name: score_analogies(models, read_analogies(name), top) for name in data}
    if json:
        print_json(
            [
                {"data": name, "model": str(path), **_record(score)}
                for name, scores in results.items()
                for path, score in zip(model, scores, strict=True)
            ]
        )
        return
    for name, scores in results.items():
        columns = [[*score.sections.items(), *score.totals.items()] for score in scores]
        print_table([name, "asked", *map(str, model)], map(_row, zip(*columns, strict=True)))


def _record(score: AnalogyScore) -> dict[str, object]:
    return {
        group: {name: {"accuracy": each.share, **each._asdict()} for name, each in results.items()}
        for group, results in score._asdict().items()
    }


def _row(results: tuple[tuple[str, Accuracy], ...]) -> list[str]:
    section, first = results[0]
    shares = (format_score(accuracy.share) for _, accuracy in results)
    return [section, f"{first.asked}/{first.total}", *shares]


if __name__ == "__main__":
    run(main)
