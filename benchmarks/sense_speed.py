"""python -m benchmarks.sense_speed"""

import time
from collections.abc import Callable
from functools import partial
from itertools import islice
from pathlib import Path
from typing import TypeVar

import jax
import numpy as np
from sklearn.cluster import KMeans

import jaxemb
from jaxemb.algorithms import kmeans
from jaxemb.commands.output import print_table
from jaxemb.commands.runner import run
from jaxemb.config import KMeansConfig
from jaxemb.data.sources import open_text
from jaxemb.data.windows import Windows
from jaxemb.training import induction
from jaxemb.training.senses import splittable_counts
from jaxemb.training.threads import jit_for_one_core

Result = TypeVar("Result")
_WORD_BATCHES = 40
_OCCURRENCES = 200_000


def main(corpus: Path, model: Path) -> None:
    """Time k-means beside scikit-learn's, and `disambiguate` and `tag`.

    Args:
        corpus: One file of raw text.
        model: A model with senses.
    """
    loaded = jaxemb.load(model)
    _race_kmeans(loaded, jaxemb.encode_corpus(corpus, vocabulary=loaded.vocabulary))
    with open_text(corpus) as stream:
        lines = list(islice(stream, 20_000))
    _time_queries(loaded, lines)


def _timed(work: Callable[[], Result]) -> tuple[Result, float]:
    started = time.perf_counter()
    return jax.block_until_ready(work()), time.perf_counter() - started


@jit_for_one_core
def _fit(key: jax.Array, batch: kmeans.Batch) -> jax.Array:
    def labels(word: kmeans.Batch) -> jax.Array:
        return kmeans.memberships(kmeans.fit(key, word, KMeansConfig()), word).argmax(axis=0)

    return jax.lax.map(labels, batch, batch_size=induction.WORDS_IN_CACHE)


def _race_kmeans(model: jaxemb.Model, corpus: jaxemb.Corpus) -> None:
    classifier, key = model.require_senses().classifier, jax.random.key(0)
    text = Windows(corpus.ids, classifier.config.radius, classifier.config.skipped)
    words = induction.word_batches(
        key, text.ids, splittable_counts(model, corpus, jaxemb.SensesConfig())
    )
    embed = partial(induction.embed_windows, jax.device_put(classifier.table), weighted=True)
    batches = [
        kmeans.Batch(
            embed(text.at(each.places.ravel())).reshape(*each.mask.shape, -1),
            jax.device_put(each.mask),
        )
        for each in words[:: max(1, len(words) // _WORD_BATCHES)]
    ]
    unpadded = [(p, m) for batch in jax.device_get(batches) for p, m in zip(*batch, strict=True)]
    samples = [points[mask] for points, mask in unpadded if mask.any()]

    _, cold = _timed(lambda: [_fit(key, batch) for batch in batches])
    labels, warm = _timed(lambda: [_fit(key, batch) for batch in batches])
    rows = (row for batch in jax.device_get(labels) for row in batch)
    ours = [row[mask] for row, (_, mask) in zip(rows, unpadded, strict=True) if mask.any()]
    peer = KMeans(KMeansConfig().clusters, n_init=1, random_state=0)
    theirs, seconds = _timed(lambda: [peer.fit_predict(points) for points in samples])

    def inertia(labellings: list[np.ndarray]) -> float:
        groups = (
            p[own == label]
            for p, own in zip(samples, labellings, strict=True)
            for label in set(own)
        )
        return float(
            sum(np.square(group - group.mean(axis=0)).sum(dtype=float) for group in groups)
        )

    print_table(
        [f"k-means on {len(samples):,} words", "seconds", "speed", "inertia"],
        [
            ["scikit-learn", f"{seconds:.2f}", "1.0x", f"{inertia(theirs):.0f}"],
            ["jaxemb, one core", f"{warm:.2f}", f"{seconds / warm:.1f}x", f"{inertia(ours):.0f}"],
            ["with compiling", f"{cold:.2f}", f"{seconds / cold:.1f}x", ""],
        ],
    )


def _time_queries(model: jaxemb.Model, lines: list[str]) -> None:
    tokenize, slots = model.vocabulary.tokenizer.tokenize, model.require_senses().classifier.slots
    generator, rows = np.random.default_rng(0), []
    sentences = [sentence for line in lines for sentence in line.split(". ")]
    for name, texts in {"sentences": sentences, "paragraphs": lines}.items():
        uses = [
            (tokens, int(position))
            for tokens in map(tokenize, texts)
            for position in np.flatnonzero(slots[model.vocabulary.encode(tokens)] >= 0)
        ]
        chosen = [uses[index] for index in generator.integers(len(uses), size=_OCCURRENCES)]
        for size in (_OCCURRENCES, 100, 1):
            batches = [
                tuple(zip(*chosen[at : at + size], strict=True))
                for at in range(0, _OCCURRENCES, size)[:1000]
            ]
            seconds = sum(
                _timed(partial(jaxemb.disambiguate, model, *batch))[1] for batch in batches
            )
            rows.append(
                [
                    f"disambiguate, split words in {name}, {size:,} a call",
                    f"{len(batches) * size / seconds:,.0f}",
                ]
            )
    text = "".join(lines)
    _, seconds = _timed(lambda: jaxemb.tag(model, text))
    print()
    print_table(
        ["query", "a second"], [*rows, ["tag, words", f"{len(tokenize(text)) / seconds:,.0f}"]]
    )


if __name__ == "__main__":
    run(main)
