"""Which sense of a word a sentence uses."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from jaxemb.algorithms import contexts
from jaxemb.checks import checked
from jaxemb.data.corpus.joining import breaks_in, join_phrases
from jaxemb.data.corpus.vocabulary import Token
from jaxemb.data.corpus.windows import NO_WORD, Windows
from jaxemb.data.ragged import starts_of
from jaxemb.errors import JaxembError, WrongTypeError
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


@checked
def disambiguate(
    model: Model, token_lists: Iterable[Sequence[Token]], positions: Iterable[int]
) -> Disambiguation:
    """The sense of `token_lists[i][positions[i]]`, for every `i`.

    It is that token's own sense, even inside a phrase. For a phrase's, give it as one token.
    """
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
    lines: list[Sequence[Token]], offsets: list[int], first: int, reach: int
) -> tuple[list[Sequence[Token]], list[int]]:
    """Check each position, and keep only the tokens within reach of it."""
    for index, (tokens, offset) in enumerate(zip(lines, offsets, strict=True)):
        if type(tokens) is not list:
            if isinstance(tokens, str | bytes | Mapping) or not np.iterable(tokens):
                raise WrongTypeError(
                    f"item {first + index} is a {type(tokens).__name__}, not a list of tokens; "
                    "model.vocabulary.tokenizer.tokenize splits a string"
                )
            tokens = lines[index] = list(tokens) if not isinstance(tokens, tuple) else tokens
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
    lines: list[Sequence[Token]],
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
    indices = senses.classifier.split_index[targets]
    if len(split := np.flatnonzero(indices >= 0)):
        line_numbers = np.repeat(np.arange(len(distinct)), lengths)
        probabilities[split] = classify(senses, ids, line_numbers, places[split])
        rows = senses.starts[indices[split], None] + np.arange(probabilities.shape[1])
        stored = np.asarray(senses.vectors).take(rows, axis=0, mode="clip")
        vectors[split] = (probabilities[split, None] @ stored)[:, 0]


def classify(
    senses: Senses, ids: np.ndarray, line_numbers: np.ndarray, places: np.ndarray
) -> np.ndarray:
    """[places, most senses] Probabilities for split words in `ids`, where -1 is an unknown word."""
    classifier, config = senses.classifier, senses.classifier.config
    # As in training, unknown and skipped words are dropped, and a -1 ends each line.
    kept = classifier.is_read[ids] & (ids >= 0)
    new_places = np.cumsum(kept) - 1 + line_numbers
    stream = np.full(len(ids) and new_places[-1] + 1, NO_WORD, np.int32)
    stream[new_places[kept]] = ids[kept]
    windows = Windows(stream, config.radius).at(new_places[places])
    indices = classifier.split_index[ids[places]]

    table, centroids = np.asarray(classifier.table), np.asarray(classifier.centroids)
    priors = np.asarray(classifier.priors)[indices]
    probabilities = np.empty((len(places), senses.counts.shape[1]), np.float32)
    is_blind = np.empty(len(places), bool)
    for part in _slices(len(places), _WINDOWS_AT_ONCE):
        found = contexts.embed(table, windows[part], config, classifier.pool)
        probabilities[part] = contexts.sense_probabilities(
            found, centroids[indices[part]], priors[part], config.concentration
        )
        is_blind[part] = ~found.any(axis=1)

    if not is_blind.any():
        return probabilities
    # With no known word to go by: halfway between the senses' shares and no opinion at all.
    shares = senses.shares[indices[is_blind]]
    probabilities[is_blind] = (shares + (shares > 0) / senses.sizes[indices[is_blind], None]) / 2
    return probabilities


@checked
def tag(model: Model, text: str) -> str:
    """The text with a mark such as `#1` after each word or phrase that has several senses."""
    senses, vocabulary = model.require_senses(), model.vocabulary
    pieces = vocabulary.tokenizer.cut(text)
    ids, gaps = vocabulary.encode(pieces[1::2]), pieces[:-1:2]
    line_numbers = np.cumsum(["\n" in gap or "\r" in gap for gap in gaps], dtype=np.int64)

    def mark(ids: np.ndarray, lines: np.ndarray, is_wanted: Any, last_words: np.ndarray) -> None:
        places = np.flatnonzero((senses.classifier.split_index[ids] >= 0) & is_wanted)
        best = classify(senses, ids, lines, places).argmax(axis=1)
        for place, sense in zip((2 * last_words[places] + 1).tolist(), best.tolist(), strict=True):
            pieces[place] = sense_name(pieces[place], sense)

    is_alone: Any = True
    if len(vocabulary.phrases) and len(ids):
        joined = join_phrases(vocabulary, ids, breaks_in(gaps))
        is_last = np.append(joined.is_start[1:], True)
        is_alone, starts = joined.is_start & is_last, joined.starts
        mark(joined.ids, line_numbers[starts], ~is_alone[starts], np.flatnonzero(is_last))
    mark(ids, line_numbers, is_alone, np.arange(len(ids)))
    return "".join(pieces)
