"""python -m benchmarks.senses.change"""

import csv
import re
from pathlib import Path
from statistics import fmean

import numpy as np
from scipy.stats import spearmanr

import jaxemb
from jaxemb.algorithms.arrays import unit
from jaxemb.commands.output import format_score, print_table
from jaxemb.commands.runner import run

_PLANTED, _TOP, _COUNTS, _MAX_COSINE = 20, 50, (200, 3000), 0.2


def main(model: Path, corpus: Path, dwug: Path | None = None, seeds: int = 3) -> None:
    """Score `compare` on DWUG; or, without it, on random halves and planted changes.

    Args:
        model: With --dwug a pretrained model, and otherwise one with senses.
        corpus: Its text, with a blank line after each document.
        dwug: A folder with DWUG's uses.tsv and change.tsv.
        seeds: How many runs.
    """
    loaded = jaxemb.load(model)
    if dwug:
        text = jaxemb.encode_corpus(corpus, vocabulary=loaded.vocabulary)
        rows = [_graded_change(loaded, text, dwug, seed) for seed in range(seeds)]
    else:
        documents = corpus.read_text("utf-8").split("\n\n")
        rows = [_halves(loaded, documents, seed) for seed in range(seeds)]
    print_table(
        ["", "mean", *(f"seed {seed}" for seed in range(seeds))],
        (
            [name, *map(format_score, [fmean(each := [row[name] for row in rows]), *each])]
            for name in rows[0]
        ),
    )


def _graded_change(
    model: jaxemb.Model, corpus: jaxemb.Corpus, folder: Path, seed: int
) -> dict[str, float]:
    """Spearman with people. The lemma stands in for each use's form, as it does in WiC."""

    def read(name: str) -> list[dict[str, str]]:
        with (folder / name).open(encoding="utf-8") as file:
            return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))

    gold = {row["word"].rpartition("_")[0]: float(row["change"]) for row in read("change.tsv")}
    periods: dict[str, list[str]] = {}
    uses: dict[str, dict[str, list[str]]] = {word: {} for word in gold}
    for row in read("uses.tsv"):
        tokens = row["tokens"].split(" ")
        tokens[int(row["position"])] = word = row["word"].rpartition("_")[0]
        for groups in periods, uses[word]:
            groups.setdefault(row["period"], []).append(" ".join(tokens))
    words = list(gold)

    def spearman(scores: dict[str, float]) -> float:
        return float(spearmanr([scores[word] for word in words], list(gold.values())).statistic)

    def by_word(model: jaxemb.Model) -> float:
        """On the very uses that people judged."""
        found = (jaxemb.compare(model, uses[word], words=word, seed=seed)[0] for word in words)
        return spearman({change.word: change.score for change in found})

    split = jaxemb.train_senses(seed, model, corpus, words=words, progress=False)
    pooled = jaxemb.compare(split, periods, words=words, seed=seed)
    config = jaxemb.SkipgramConfig(epochs=20)
    first, second = (
        jaxemb.pretrain(seed, jaxemb.encode_corpus(texts), config, progress=False)
        for texts in periods.values()
    )
    pair = (unit(jaxemb.embed(each, words)) for each in (jaxemb.align(first, to=second), second))
    return {
        "each word's own uses": by_word(split),
        "all the sentences at once": spearman({change.word: change.score for change in pooled}),
        "two aligned models": spearman(dict(zip(words, -np.vecdot(*pair), strict=True))),
    }


def _halves(model: jaxemb.Model, documents: list[str], seed: int) -> dict[str, float]:
    generator = np.random.default_rng(seed)
    order = generator.permutation(len(documents))
    first, second = ([documents[at] for at in half] for half in np.array_split(order, 2))
    changes = jaxemb.compare(model, {"a": first, "b": second}, seed=seed)
    # Four fifths of one half go, so that every word's frequency differs and no meaning does.
    thinned = jaxemb.compare(model, {"a": first, "b": second[::5]}, seed=seed)

    # In the second half, each planted word also stands for an unrelated word that is as frequent.
    counts, units = model.vocabulary.counts, unit(model.vectors - model.vectors.mean(axis=0))
    low, high = _COUNTS
    pool = model.vocabulary.encode([change.word for change in changes if change.word.isalpha()])
    pool, renamed = pool[(low <= counts[pool]) & (counts[pool] <= high)], dict[str, str]()
    while len(renamed) < _PLANTED:
        word, other = generator.choice(pool, 2, replace=False)
        if units[word] @ units[other] < _MAX_COSINE and 0.8 < counts[other] / counts[word] < 1.25:
            renamed[model.words[other]] = model.words[word]
            pool = np.setdiff1d(pool, [word, other])
    pattern = re.compile(rf"\b({'|'.join(renamed)})\b")
    planted = [pattern.sub(lambda match: renamed[match[0]], each.lower()) for each in second]
    top = jaxemb.compare(model, {"a": first, "b": planted}, seed=seed)[:_TOP]
    return {
        "words": len(changes),
        "share with p <= .05": float(np.mean([change.p_value <= 0.05 for change in changes])),
        "share with q <= .05": float(np.mean([change.q_value <= 0.05 for change in changes])),
        "p <= .05, one half thinned": float(np.mean([each.p_value <= 0.05 for each in thinned])),
        f"of {_PLANTED} planted, in the top {_TOP}": sum(c.word in renamed.values() for c in top),
    }


if __name__ == "__main__":
    run(main)
