"""Which sense of a word a sentence uses."""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from jaxemb.algorithms import contexts
from jaxemb.data.ragged import starts_of
from jaxemb.data.windows import NO_WORD, Windows
from jaxemb.errors import JaxembError
from jaxemb.model.model import Model
from jaxemb.model.query import look_up
from jaxemb.model.senses import Senses

_WINDOWS_IN_CACHE = 128
# A long token list is cut to this many windows' widths; words in between may be dropped.
_REACH = 4


class Disambiguation(NamedTuple):
    """One row for each occurrence."""

    senses: np.ndarray
    """[n] The most probable sense: 0 if the word has one, and -1 if it is unknown."""
    probabilities: np.ndarray
    """[n, most senses] Zero past the word's last sense."""
    vectors: np.ndarray
    """[n, dim] The senses' vectors, mixed by their probabilities. Zeros for an unknown word."""


def disambiguate(
    model: Model, token_lists: Iterable[Sequence[str]], positions: Iterable[int]
) -> Disambiguation:
    """The sense of `token_lists[i][positions[i]]`, for every `i`."""
    senses = model.require_senses()
    lines, offsets = _cut(
        list(token_lists), list(positions), _REACH * senses.classifier.config.radius
    )
    lengths = np.fromiter(map(len, lines), np.int64, len(lines))
    ids = model.vocabulary.encode(chain.from_iterable(lines))
    places = starts_of(lengths) + np.array(offsets, np.int64)
    targets = ids[places]
    slots = senses.classifier.slots[targets]
    split = np.flatnonzero(slots >= 0)

    vectors = np.asarray(model.vectors).take(targets, axis=0)
    probabilities = np.zeros((len(lines), senses.counts.shape[1]), np.float32)
    probabilities[:, 0] = 1
    if len(unseen := np.flatnonzero(targets < 0)):
        found = look_up(model, [lines[index][offsets[index]] for index in unseen])
        vectors[unseen], probabilities[unseen, 0] = found.vectors, found.known

    line_numbers = np.repeat(np.arange(len(lines)), lengths)
    probabilities[split] = classify(senses, ids, line_numbers, places[split])
    vectors[split] = _mix(senses, slots[split], probabilities[split])
    best = np.where(probabilities.any(axis=1), probabilities.argmax(axis=1), -1)
    return Disambiguation(best, probabilities, vectors)


def _cut(
    token_lists: list[Sequence[str]], positions: list[int], reach: int
) -> tuple[list[Sequence[str]], list[int]]:
    """Check each position, and keep only the tokens within reach of it."""
    if len(token_lists) != len(positions):
        raise JaxembError(
            f"there are {len(token_lists)} token lists but {len(positions)} positions"
        )
    for index, (tokens, position) in enumerate(zip(token_lists, positions, strict=True)):
        if isinstance(tokens, str):
            raise JaxembError(
                f"item {index} is a string, not a list of tokens; split it with "
                "model.vocabulary.tokenizer.tokenize"
            )
        if not isinstance(position, int | np.integer) or not 0 <= position < len(tokens):
            raise JaxembError(
                f"position {position!r} is out of range: list {index} has {len(tokens)} tokens"
            )
        if len(tokens) > reach:
            start = max(0, position - reach)
            token_lists[index], positions[index] = (
                tokens[start : position + reach + 1],
                position - start,
            )
    return token_lists, positions


def classify(
    senses: Senses, ids: np.ndarray, line_numbers: np.ndarray, places: np.ndarray
) -> np.ndarray:
    """[places, most senses] Probabilities for split words in `ids`, where -1 is an unknown word."""
    classifier, config = senses.classifier, senses.classifier.config
    # As in training, unknown and skipped words are dropped, and a -1 ends each line.
    kept = ids >= config.skipped
    new_places = np.cumsum(kept) - 1 + line_numbers
    stream = np.full(len(ids) and new_places[-1] + 1, NO_WORD, np.int32)
    stream[new_places[kept]] = ids[kept]
    windows, slots = (
        Windows(stream, config.radius).at(new_places[places]),
        classifier.slots[ids[places]],
    )

    table, centroids, priors = map(
        np.asarray, (classifier.table, classifier.centroids, classifier.priors)
    )
    probabilities = np.empty((len(places), senses.counts.shape[1]), np.float32)
    is_blind = np.empty(len(places), bool)
    for start in range(0, len(places), _WINDOWS_IN_CACHE):
        part = slice(start, start + _WINDOWS_IN_CACHE)
        vectors = contexts.embed(table, windows[part], weighted=config.weighted)
        probabilities[part] = contexts.sense_probabilities(
            vectors, centroids[slots[part]], priors[slots[part]]
        )
        is_blind[part] = ~vectors.any(axis=1)

    # With no known word to go by: halfway between the senses' shares and no opinion at all.
    shares = senses.shares[slots[is_blind]]
    probabilities[is_blind] = (shares + (shares > 0) / senses.sizes[slots[is_blind], None]) / 2
    return probabilities


def _mix(senses: Senses, slots: np.ndarray, probabilities: np.ndarray) -> np.ndarray:
    table = np.asarray(senses.vectors)
    rows = senses.starts[slots, None] + np.arange(probabilities.shape[1])
    mixed = np.empty((len(slots), table.shape[1]), np.float32)
    for start in range(0, len(slots), _WINDOWS_IN_CACHE):
        part = slice(start, start + _WINDOWS_IN_CACHE)
        mixed[part] = (probabilities[part, None] @ table.take(rows[part], axis=0, mode="clip"))[
            :, 0
        ]
    return mixed
