"""Which sense of a word a sentence uses."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from jaxemb.algorithms import contexts
from jaxemb.data.corpus.windows import NO_WORD, Windows
from jaxemb.data.ragged import starts_of
from jaxemb.errors import JaxembError
from jaxemb.model.model import Model
from jaxemb.model.query.senses import sense_name
from jaxemb.model.query.vectors import look_up
from jaxemb.model.senses import Senses

# The first bounds the scratch memory, and the second keeps the windows' vectors in the cache.
_LISTS_AT_ONCE, _WINDOWS_AT_ONCE = 8192, 128
# A long token list is cut this many radii from its target, which allows for dropped words.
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
    senses, lines, offsets = model.require_senses(), list(token_lists), list(positions)
    if len(lines) != len(offsets):
        raise JaxembError(f"there are {len(lines)} token lists but {len(offsets)} positions")
    probabilities = np.zeros((len(lines), senses.counts.shape[1]), np.float32)
    vectors = np.empty((len(lines), model.dim), np.float32)
    for part in _slices(len(lines), _LISTS_AT_ONCE):
        cut = _cut(lines[part], offsets[part], part.start, _REACH * senses.classifier.config.radius)
        _fill(model, *cut, probabilities[part], vectors[part])
    best = np.where(probabilities.any(axis=1), probabilities.argmax(axis=1), -1)
    return Disambiguation(best, probabilities, vectors)


def _slices(total: int, size: int) -> Iterator[slice]:
    return (slice(start, start + size) for start in range(0, total, size))


def _cut(
    lines: list[Sequence[str]], offsets: list[int], first: int, reach: int
) -> tuple[list[Sequence[str]], list[int]]:
    """Check each position, and keep only the tokens within reach of it."""
    for index, (tokens, offset) in enumerate(zip(lines, offsets, strict=True)):
        if isinstance(tokens, str):
            raise JaxembError(
                f"item {first + index} is a string, not a list of tokens; split it with "
                "model.vocabulary.tokenizer.tokenize"
            )
        if not isinstance(offset, (int, np.integer)) or not 0 <= offset < len(tokens):
            raise JaxembError(
                f"position {offset!r} is out of range: list {first + index} has {len(tokens)} items"
            )
        if len(tokens) > reach:
            start = max(0, offset - reach)
            lines[index], offsets[index] = tokens[start : offset + reach + 1], offset - start
    return lines, offsets


def _fill(
    model: Model,
    lines: list[Sequence[str]],
    offsets: list[int],
    probabilities: np.ndarray,
    vectors: np.ndarray,
) -> None:
    senses = model.require_senses()
    # A list that is given for several of its positions is read once.
    _, firsts, owners = np.unique(list(map(id, lines)), return_index=True, return_inverse=True)
    distinct = [lines[index] for index in firsts.tolist()]
    lengths = np.array(list(map(len, distinct)))
    ids = model.vocabulary.encode(list(chain.from_iterable(distinct)))
    places = starts_of(lengths)[owners] + np.array(offsets, np.int64)
    targets = ids[places]

    vectors[:], probabilities[:, 0] = np.asarray(model.vectors)[targets], 1
    if len(unseen := np.flatnonzero(targets < 0)):
        found = look_up(model, [lines[index][offsets[index]] for index in unseen])
        vectors[unseen], probabilities[unseen, 0] = found.vectors, found.known
    slots = senses.classifier.split_index[targets]
    if len(split := np.flatnonzero(slots >= 0)):
        line_numbers = np.repeat(np.arange(len(distinct)), lengths)
        probabilities[split] = classify(senses, ids, line_numbers, places[split])
        rows = senses.starts[slots[split], None] + np.arange(probabilities.shape[1])
        stored = np.asarray(senses.vectors).take(rows, axis=0, mode="clip")
        vectors[split] = (probabilities[split, None] @ stored)[:, 0]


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
    windows = Windows(stream, config.radius).at(new_places[places])
    slots = classifier.split_index[ids[places]]

    table, centroids = np.asarray(classifier.table), np.asarray(classifier.centroids)
    priors = np.asarray(classifier.priors)[slots]
    probabilities = np.empty((len(places), senses.counts.shape[1]), np.float32)
    is_blind = np.empty(len(places), bool)
    for part in _slices(len(places), _WINDOWS_AT_ONCE):
        found = contexts.embed(table, windows[part], config, classifier.pool)
        probabilities[part] = contexts.sense_probabilities(
            found, centroids[slots[part]], priors[part], config.concentration
        )
        is_blind[part] = ~found.any(axis=1)

    # With no known word to go by: halfway between the senses' shares and no opinion at all.
    shares = senses.shares[slots[is_blind]]
    probabilities[is_blind] = (shares + (shares > 0) / senses.sizes[slots[is_blind], None]) / 2
    return probabilities


def tag(model: Model, text: str) -> str:
    """The text with a mark such as `#1` after each word that has several senses."""
    senses = model.require_senses()
    pieces = model.vocabulary.tokenizer.cut(text)
    ids = model.vocabulary.encode(pieces[1::2])
    starts_line = ["\n" in gap or "\r" in gap for gap in pieces[:-1:2]]
    places = np.flatnonzero(senses.classifier.split_index[ids] >= 0)
    best = classify(senses, ids, np.cumsum(starts_line, dtype=np.int64), places).argmax(axis=1)
    for place, sense in zip((2 * places + 1).tolist(), best.tolist(), strict=True):
        pieces[place] = sense_name(pieces[place], sense)
    return "".join(pieces)
