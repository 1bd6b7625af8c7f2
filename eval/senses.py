"""python -m eval.senses"""

from pathlib import Path
from typing import Literal

from jaxemb.checks import Several
from jaxemb.commands.output import format_score, print_json, print_table
from jaxemb.commands.runner import DEFAULT_SENSES_MODEL, run
from jaxemb.data.benchmarks.contexts import read_sense_task
from jaxemb.evaluation.senses import METHODS, score_senses
from jaxemb.model.storage.folder import load


def main(
    model: Several[Path] = (DEFAULT_SENSES_MODEL,),
    data: Several[str] = ("scws", "wic", "coarsewsd", "semeval2010"),
    split: Literal["train", "test"] = "test",
    by_word: bool = False,
    json: bool = False,
) -> None:
    """Score models on words in context, beside controls that use no senses.

    Args:
        model: Model folders that `jaxemb senses` wrote.
        data: Benchmarks by name (downloaded once), copies of them, or tables of your own.
            A table has the columns word, sense and sentence.
        split: Which of CoarseWSD's splits to score. Tune on train.
        by_word: Show each labelled word's index, as well as their mean. JSON always does.
        json: Print JSON.
    """
    models = {path: load(path, verify=True) for path in model}
    for loaded in models.values():
        loaded.require_senses()
    tasks = {name: read_sense_task(name, split) for name in data}
    results = []
    for name, task in tasks.items():
        only_mean = isinstance(task, dict) and not (by_word or json)
        for path, loaded in models.items():
            figures = score_senses(loaded, task)
            results += [(name, str(path), each) for each in (figures[:1] if only_mean else figures)]
    if json:
        print_json(
            [{"data": name, "model": path, **figure._asdict()} for name, path, figure in results]
        )
        return
    print_table(
        ["data", "model", "measure", "subset", "items", *METHODS],
        (
            [name, path, *figure[:3], *map(format_score, figure.scores.values())]
            for name, path, figure in results
        ),
    )


if __name__ == "__main__":
    run(main)
