"""python -m benchmarks.thesaurus.weights --corpora FILE...

Makes the ranker's weights that ship, from WordNet and public English text.
"""

from collections.abc import Iterator, Sequence
from functools import cache, partial
from pathlib import Path

import jax
import numpy as np
from nltk.corpus import wordnet

import jaxemb
from jaxemb.algorithms import ranker
from jaxemb.algorithms.ranking import OTHER, SYNONYM
from jaxemb.commands.runner import run
from jaxemb.data.lexicon.relations import fold_positions
from jaxemb.model.mining.dictionary import UNJUDGED
from jaxemb.model.mining.evidence import Evidence
from jaxemb.model.mining.judging import Survey
from jaxemb.model.mining.ranker import OPTIONAL_SOURCES, SHIPPED, Weights
from jaxemb.training.adjust.descent import descend, optimizer_for
from jaxemb.training.thesaurus.fitting import BATCH_SIZE, SYNONYM_BOOST, harms
from jaxemb.training.thesaurus.stage import gather

WIDTH, STEPS, RATE, PULL = 48, 3000, 0.004, 3e-4
FUNCTION_WORDS, SMALL_LINES = 1000, 70_000
# How often each source is hidden, so that the ranker can do without it.
HIDDEN = {"capitals": 0.4, "lists": 0.2}

Lesson = tuple[Evidence, np.ndarray]
"""Of the judged pairs of one survey: their evidence and their relations."""


@cache
def _lemma(word: str) -> tuple[str, str]:
    """The word's lemma, and its part of speech if it is inflected. nltk knows irregular forms."""
    found = ((lemma, pos) for pos in "vna" for lemma in wordnet._morphy(word, pos) if lemma != word)
    return next(found, (word, ""))


def lesson_of(found: Survey, is_held: np.ndarray) -> Lesson:
    """Inflected words are judged by their lemmas, which other languages have most need of."""
    terms, pairs, dictionary = found.terms, found.candidates.pairs, found.dictionary
    lemmas, forms = map(np.array, zip(*map(_lemma, terms.spelt), strict=True))
    ids = np.array([terms.ids.get(lemma, at) for at, lemma in enumerate(lemmas)])
    relations, by_lemma = dictionary.judge(pairs), dictionary.judge(ids[pairs])
    endings = np.array([term[-1] == "s" or 2 * (term[-3:] == "ing") for term in terms.spelt])
    is_alike = (forms[pairs[:, 0]] == "") == (forms[pairs[:, 1]] == "")
    is_alike &= endings[pairs[:, 0]] == endings[pairs[:, 1]]
    by_lemma[~is_alike & (by_lemma != UNJUDGED)] = OTHER
    relations = np.where((relations == UNJUDGED) | (by_lemma == SYNONYM), by_lemma, relations)
    relations[found.is_name[pairs].any(axis=1) | (np.diff(ids[pairs])[:, 0] == 0)] = OTHER
    # WordNet has no pronouns or auxiliaries, and no two of them are synonyms.
    relations[(relations == UNJUDGED) & (pairs.max(axis=1) < FUNCTION_WORDS)] = OTHER
    relations[is_held[pairs].any(axis=1) | is_held[ids[pairs]].any(axis=1)] = UNJUDGED
    rows = np.flatnonzero(found.candidates.is_found & (relations != UNJUDGED))
    return {name: values[rows] for name, values in found.evidence.items()}, relations[rows]


def learn(key: jax.Array, lessons: Sequence[Lesson]) -> Weights:
    names = np.array(sorted({name for evidence, _ in lessons for name in evidence}))
    columns = [np.concatenate([e[name] for e, _ in lessons if name in e]) for name in names]
    means, scales = (np.array([f(each) for each in columns]) for f in (np.mean, np.std))
    weights = Weights(names, means, scales.clip(min=0.01), {})
    inputs = np.concatenate([weights.inputs(e, np.arange(len(r))) for e, r in lessons])
    relations = np.concatenate([r for _, r in lessons]).astype(np.int32)
    boosts = np.where(relations == SYNONYM, SYNONYM_BOOST, 1).astype(np.float32)
    bounds, sources = (
        np.cumsum(boosts * harms(relations), dtype=float),
        np.array([n.split()[0] for n in names]),
    )
    state = ranker.init(key, inputs.shape[1], WIDTH, optimizer_for(None, RATE, STEPS))
    zeros = jax.tree.map(np.zeros_like, state.params)

    def draw(generator: np.random.Generator) -> ranker.Batch:
        at = np.searchsorted(bounds, generator.random(BATCH_SIZE) * bounds[-1])
        batch = inputs[at]
        for source, chance in HIDDEN.items():
            rows = np.flatnonzero(generator.random(BATCH_SIZE) < chance)
            batch[rows[:, None], np.flatnonzero(sources == source)] = 0
            batch[rows, len(names) + OPTIONAL_SOURCES.index(source)] = 1
        shares = np.float32(bounds[-1] / len(bounds)) / boosts[at]
        return ranker.Batch(batch, relations[at], shares, zeros, np.float32(PULL))

    state, _ = descend(key, state, ranker.step, draw, steps=STEPS, name="", progress=False)
    return weights._replace(params=state.params)


def write(weights: Weights, out: Path) -> None:
    arrays = {"names": weights.names, "means": weights.means, "scales": weights.scales}
    np.savez_compressed(out, **arrays, **weights.params)  # type: ignore[arg-type]


def surveys(corpora: Sequence[Path]) -> Iterator[tuple[Survey, np.ndarray]]:
    """Of models of several sizes, with their text and without; and their terms' fold positions."""
    phrases = jaxemb.PhrasesConfig(lexicon=tuple(sorted(jaxemb.wordnet_lexicon().words)))
    encoders = [partial(jaxemb.encode_corpus, path, phrases=phrases) for path in corpora]
    encoders.append(partial(jaxemb.encode_corpus, corpora[-1], max_documents=SMALL_LINES))
    encoders.append(partial(jaxemb.encode_corpus, jaxemb.builtin_corpus(), phrases=phrases))
    for encode in encoders:
        model = jaxemb.pretrain(0, corpus := encode())
        for text in corpus, None:
            found = gather(model, text, jaxemb.ThesaurusConfig()).survey
            yield found, fold_positions(model.vocabulary)


def main(corpora: tuple[Path, ...], out: Path = SHIPPED, hold_out: float = 0) -> None:
    """Train a model on each corpus, and the ranker on their pairs.

    Args:
        corpora: Files of English text. The start of the last, and the built-in corpus, are added.
        out: Where to write the weights.
        hold_out: Learn from no pair that holds a word of this share, to score on those words.
    """
    lessons = [lesson_of(found, folds < hold_out) for found, folds in surveys(corpora)]
    write(learn(jax.random.key(0), lessons), out)


if __name__ == "__main__":
    run(main)
