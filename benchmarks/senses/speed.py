"""python -m benchmarks.senses.speed"""

from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import islice
from pathlib import Path

import jax
import joblib
import numpy as np
from sklearn.cluster import KMeans

import jaxemb
from benchmarks.timing import timed
from jaxemb.algorithms import kmeans
from jaxemb.commands.output import print_table
from jaxemb.commands.runner import run
from jaxemb.config.senses import KMeansConfig
from jaxemb.data.corpus.windows import Windows
from jaxemb.data.text.files import open_text
from jaxemb.training.senses import induction
from jaxemb.training.senses.recipes import splittable_counts
from jaxemb.training.threads import jit_for_one_core

_WORD_BATCHES = 60


def main(corpus: Path, model: Path) -> None:
    """Time k-means beside scikit-learn's, and `disambiguate` and `tag`.

    Args:
        corpus: One file of raw text.
        model: A model with senses.
    """
    loaded = jaxemb.load(model)
    _race_kmeans(loaded, jaxemb.encode_corpus(corpus, vocabulary=loaded.vocabulary))
    with open_text(corpus) as stream:
        lines = list(islice(stream, 50_000))
    _time_queries(loaded, lines)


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
    embed = partial(
        induction.embed_windows, jax.device_put(classifier.table), context=classifier.config
    )
    batches = [
        kmeans.Batch(
            embed(text.at(each.places.ravel())).reshape(*each.mask.shape, -1),
            jax.device_put(each.mask),
        )
        for each in words[:: max(1, len(words) // _WORD_BATCHES)]
    ]
    unpadded = [(p, m) for batch in jax.device_get(batches) for p, m in zip(*batch, strict=True)]
    samples = [points[mask] for points, mask in unpadded if mask.any()]

    def fit_all() -> list[np.ndarray]:
        with ThreadPoolExecutor(joblib.cpu_count()) as pool:
            return list(pool.map(lambda batch: np.asarray(_fit(key, batch)), batches))

    (cold, _), (warm, labels) = timed(fit_all), timed(fit_all)
    rows = (row for batch in labels for row in batch)
    ours = [row[mask] for row, (_, mask) in zip(rows, unpadded, strict=True) if mask.any()]
    peer = KMeans(KMeansConfig().clusters, n_init=1, random_state=0)
    seconds, theirs = timed(lambda: [peer.fit_predict(points) for points in samples])

    def objectives(labellings: list[np.ndarray]) -> list[str]:
        """Squared distances to the clusters' unit centroids (ours), and to their means (theirs)."""
        groups = [
            p[own == label]
            for p, own in zip(samples, labellings, strict=True)
            for label in set(own)
        ]
        to_unit = sum(
            2 * len(group) - 2 * float(np.linalg.norm(group.sum(axis=0))) for group in groups
        )
        to_mean = sum(float(np.square(group - group.mean(axis=0)).sum()) for group in groups)
        return [f"{to_unit:.0f}", f"{to_mean:.0f}"]

    print_table(
        [f"k-means on {len(samples):,} words", "seconds", "speed", "spherical loss", "inertia"],
        [
            ["scikit-learn", f"{seconds:.2f}", "1.0x", *objectives(theirs)],
            ["jaxemb", f"{warm:.2f}", f"{seconds / warm:.1f}x", *objectives(ours)],
            ["with compiling", f"{cold:.2f}", f"{seconds / cold:.1f}x"],
        ],
    )


def _time_queries(model: jaxemb.Model, lines: list[str]) -> None:
    tokenize, slots = model.vocabulary.tokenizer.tokenize, model.require_senses().classifier.slots
    sentences = [tokenize(sentence) for line in lines for sentence in line.split(". ")]
    split = [
        (s, np.flatnonzero(slots[model.vocabulary.encode(s)] >= 0).tolist()) for s in sentences
    ]
    one_each = [(tokens, places[len(places) // 2]) for tokens, places in split if places]
    every = [(tokens, place) for tokens, places in split for place in places]

    def rate(uses: list[tuple[list[str], int]], size: int) -> float:
        starts = range(0, len(uses) - size + 1, size)[:1000]
        calls = [tuple(zip(*uses[start : start + size], strict=True)) for start in starts]
        seconds, _ = timed(
            lambda: [len(jaxemb.disambiguate(model, *call).senses) for call in calls]
        )
        return len(calls) * size / seconds

    text = "".join(lines)
    rates = {
        "every split word of each sentence": rate(every, len(every)),
        "one split word in each sentence": rate(one_each, len(one_each)),
        "the same, 100 in a call": rate(one_each, 100),
        "the same, 1 in a call": rate(one_each, 1),
        "tag, all words": len(tokenize(text)) / timed(lambda: jaxemb.tag(model, text))[0],
    }
    print()
    print_table(
        ["occurrences", "a second"], ([name, f"{each:,.0f}"] for name, each in rates.items())
    )


if __name__ == "__main__":
    run(main)
