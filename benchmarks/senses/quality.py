"""python -m benchmarks.senses.quality"""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal

import numpy as np

import jaxemb
from benchmarks.wordnet import with_one_meaning
from jaxemb.commands.output import format_score, print_table
from jaxemb.commands.runner import run
from jaxemb.data.benchmarks.contexts import Labelled
from jaxemb.evaluation.senses import METHODS

_DATA = {"coarsewsd": "CoarseWSD-20", "semeval2010": "semeval2010", "wic": "wic", "scws": "scws"}
_MIN_OCCURRENCES, _ONE_MEANING_WORDS, _LABELLED, _BINS = 200, 500, 3, 10


def main(
    model: Path,
    corpus: list[Path],
    data: Path | None = None,
    split: Literal["train", "test"] = "test",
    whole: bool = True,
    seeds: int = 3,
) -> None:
    """Find senses with several seeds and settings, and score them on words in context.

    Args:
        model: A pretrained English model.
        corpus: Its text.
        data: A folder with copies of the benchmarks. By default they are downloaded.
        split: Of CoarseWSD. Tune on train.
        whole: Examine every word, and score all the benchmarks. Otherwise only CoarseWSD's.
        seeds: How many runs.
    """
    start = jaxemb.load(model)
    text = jaxemb.encode_corpus(corpus, vocabulary=start.vocabulary)
    paths = {name: data / folder if data else name for name, folder in _DATA.items()}
    tasks: dict[str, Any] = {n: jaxemb.read_sense_task(path, split) for n, path in paths.items()}
    coarse = tasks["coarsewsd"]
    training: Any = jaxemb.read_sense_task(paths["coarsewsd"], "train")
    is_frequent = start.vocabulary.counts >= _MIN_OCCURRENCES
    single = np.flatnonzero(with_one_meaning(start.words, is_frequent))
    sampled = [start.words[at] for at in single[:: 1 + len(single) // _ONE_MEANING_WORDS]]
    rows: dict[str, list[list[float]]] = {}

    def note(name: str, *figures: Any) -> None:
        rows.setdefault(name, []).append([np.nan if each is None else each for each in figures])

    def find(seed: int, settings: Mapping[str, Any] = {}, **options: Any) -> jaxemb.Model:
        config = jaxemb.SensesConfig(**settings)
        return jaxemb.train_senses(seed, start, text, config, progress=False, **options)

    def score(name: str, found: jaxemb.Model) -> None:
        note(name, jaxemb.score_senses(found, coarse)[0].scores["senses"])

    def count_kept(name: str, found: jaxemb.Model, words: list[str]) -> None:
        note(name, np.mean([len(jaxemb.list_senses(found, word)) == 1 for word in words]))

    for seed in range(seeds):
        found = find(seed, words=None if whole else [*coarse, *sampled])
        for name, task in tasks.items() if whole else [("coarsewsd", coarse)]:
            for figure in jaxemb.score_senses(found, task)[: 1 if isinstance(task, dict) else None]:
                note(f"{name}, {figure.subset}", *figure.scores.values())
        note("calibration error", _calibration_error(found, coarse))
        words = [start.words[at] for at in single] if whole else sampled
        count_kept("one WordNet sense, and keeps one", found, words)
        if whole:
            senses = found.require_senses()
            note("words split", len(senses.sizes))
            note("senses", len(senses.vectors))
            note("senses named", np.count_nonzero(senses.synsets >= 0))

        score("coarsewsd, 100 occurrences", find(seed, {"max_occurrences": 100}, words=coarse))
        own = _draw_sentences(training, np.random.default_rng(seed))
        score(f"coarsewsd, {_LABELLED} labelled sentences", find(seed, own_senses=own))
        found = find(seed, {"dictionary": "none"}, words=[*coarse, *sampled])
        score("coarsewsd, no dictionary", found)
        count_kept("keeps one, no dictionary", found, sampled)

    print_table(
        ["", "each seed", *METHODS],
        (
            [
                name,
                " ".join(f"{each[0]:.3f}" for each in runs),
                *map(format_score, np.mean(runs, 0)),
            ]
            for name, runs in rows.items()
        ),
    )


def _draw_sentences(labelled: Labelled, generator: np.random.Generator) -> dict[str, Any]:
    own: dict[str, dict[str, list[str]]] = {word: {} for word in labelled}
    for word, items in labelled.items():
        for occurrence, label in (items[at] for at in generator.permutation(len(items))):
            if len(sentences := own[word].setdefault(label, [])) < _LABELLED:
                sentences.append(" ".join(occurrence))
    return own


def _calibration_error(model: jaxemb.Model, labelled: Labelled) -> float:
    """Expected, over ten bins and all the words, with each sense read as its commonest label."""
    tokenize, stated, is_right = model.vocabulary.tokenizer.tokenize, [], []
    for items in labelled.values():
        lines = [[*tokenize(o.before), o.word, *tokenize(o.after)] for o, _ in items]
        found = jaxemb.disambiguate(model, lines, [len(tokenize(o.before)) for o, _ in items])
        labels = np.unique([label for _, label in items], return_inverse=True)[1]
        table = np.zeros((found.probabilities.shape[1], labels.max() + 1))
        np.add.at(table, (found.senses, labels), 1)
        stated.append(found.probabilities.max(axis=1))
        is_right.append(table.argmax(axis=1)[found.senses] == labels)
    chances = np.concatenate(stated)
    bins = np.minimum(chances * _BINS, _BINS - 1).astype(int)
    return float(np.abs(np.bincount(bins, chances - np.concatenate(is_right))).sum() / len(bins))


if __name__ == "__main__":
    run(main)
