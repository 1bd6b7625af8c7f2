"""python -m benchmarks.senses.pseudowords"""

from dataclasses import replace
from pathlib import Path

import jax
import numpy as np
from sklearn.metrics import adjusted_rand_score

import jaxemb
from jaxemb.algorithms.arrays import unit
from jaxemb.commands.output import format_score, print_table
from jaxemb.commands.runner import run
from jaxemb.model.query.disambiguation import classify

_PAIRS = 20
# The commoner word's count, by the ratio of the two counts.
_COUNTS = {1: (200, 2000), 9: (900, 6000)}
_MAX_COSINE = 0.15


def main(corpus: list[Path], model: Path, wordnet: bool = True, seed: int = 0) -> None:
    """Merge pairs of unrelated words, train from scratch, and see whether senses part them again.

    Args:
        corpus: Raw text.
        model: A model of that text, which tells unrelated words.
        wordnet: Also draw pairs of words that have one WordNet sense each.
        seed: For the pairs and the training.
    """
    known, generator = jaxemb.load(model), np.random.default_rng(seed)
    text = jaxemb.encode_corpus(corpus, vocabulary=known.vocabulary)
    counts, words = text.vocabulary.counts.copy(), list(known.words)
    is_free = np.array([word.isalpha() for word in words])
    pools = {"any": is_free.copy()}
    if wordnet:
        from benchmarks.wordnet import with_one_meaning

        pools["one WordNet sense"] = with_one_meaning(words, counts >= 50)
    units = unit(known.vectors - known.vectors.mean(axis=0))

    def draw(pool: np.ndarray, ratio: int) -> tuple[int, int]:
        low, high = _COUNTS[ratio]
        for first in generator.permutation(
            np.flatnonzero(pool & is_free & (low <= counts) & (counts <= high))
        ):
            fits = (np.abs(counts * ratio / counts[first] - 1) < 0.1) & (
                units @ units[first] < _MAX_COSINE
            )
            if len(seconds := np.flatnonzero(pool & is_free & fits)):
                second = generator.choice(seconds)
                is_free[[first, second]] = False
                return first, second
        raise jaxemb.JaxembError("the corpus has too few frequent words")

    groups = {
        (name, ratio): [draw(pool, ratio) for _ in range(_PAIRS)]
        for name, pool in pools.items()
        for ratio in _COUNTS
    }
    new_ids = np.append(np.arange(len(words)), -1).astype(np.int32)
    for first, second in (pair for pairs in groups.values() for pair in pairs):
        new_ids[second], words[first] = first, f"{words[first]}_{words[second]}"
        counts[first], counts[second] = counts[first] + counts[second], 1
    vocabulary = replace(text.vocabulary, words=tuple(words), counts=counts)
    merged = replace(text, vocabulary=vocabulary, ids=new_ids[text.ids])

    pretrain_key, senses_key = jax.random.split(jax.random.key(seed))
    senses = jaxemb.train_senses(
        senses_key, jaxemb.pretrain(pretrain_key, merged), merged
    ).require_senses()
    firsts = [first for pairs in groups.values() for first, _ in pairs]
    places = np.flatnonzero(np.isin(merged.ids, np.intersect1d(firsts, senses.classifier.words)))
    found = classify(senses, merged.ids, np.cumsum(merged.ids < 0), places).argmax(axis=1)

    def score(word: int) -> float:
        own = merged.ids[places] == word
        return adjusted_rand_score(text.ids[places[own]], found[own]) if own.any() else 0

    rows = []
    for (name, ratio), pairs in groups.items():
        scores = [score(first) for first, _ in pairs]
        split = sum(senses.classifier.split_index[first] >= 0 for first, _ in pairs)
        rows.append([name, f"{ratio}:1", f"{split}/{_PAIRS}", format_score(float(np.mean(scores)))])
    print_table(["words", "ratio", "split", "Rand index"], rows)


if __name__ == "__main__":
    run(main)
