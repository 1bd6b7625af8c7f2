"""Count how a text uses each term: what stands beside it, and which terms it is listed with."""

from collections.abc import Iterable, Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from functools import partial
from itertools import islice
from typing import Any

import numpy as np
from scipy import sparse

from jaxemb.algorithms.arrays import unit
from jaxemb.data.corpus import marks
from jaxemb.data.corpus.counting import LINE_END_ID, Part, Text, renumbering
from jaxemb.data.corpus.joining import join_phrases
from jaxemb.data.corpus.vocabulary import Vocabulary
from jaxemb.model.mining.candidates import row_products
from jaxemb.model.mining.evidence import Usage
from jaxemb.model.mining.terms import MAX_TERMS, Terms

# The text becomes a stream of 16-bit tokens, in which punctuation has tokens of its own.
LINE, SENTENCE, CLAUSE, OPEN, CLOSE, SYMBOL, RARE, NUMBER = range(MAX_TERMS, MAX_TERMS + 8)
_SIZE = 1 << 16
_MAX_TOKENS = 60_000_000
_CONTEXT_DIM, _MAX_CONTEXTS = 96, 30_000
_GRAMMAR_WORDS = 100
_MAX_PROFILE = 2000
_PASSAGES = {"line": 64, "stretch": 1024}
# Capitals tell names from other words in English prose, but not in German, nor in titles.
_CAPITAL_SHARES = 0.01, 0.27
_MIN_CONJUNCTION_SHARE = 0.01


def read_usage(terms: Terms, text: Text, vocabulary: Vocabulary) -> Usage:
    """Of a very large text, an even sample is read."""
    is_phrase = np.pad(vocabulary.is_phrase[: len(terms)], (0, _SIZE - len(terms)))
    is_plain = np.pad(terms.is_plain, (0, _SIZE - len(terms)))
    families = np.append(terms.families, np.arange(len(terms), _SIZE)).astype(np.uint16)
    word_ids, step = renumbering(text.ids_in(vocabulary)), -(-len(text.ids) // _MAX_TOKENS)

    def words() -> Iterator[Part]:
        return ((word_ids.take(ids), marked) for ids, marked in islice(text.parts(), 0, None, step))

    def joined() -> Iterator[Part]:
        for ids, marked in words():
            found = join_phrases(vocabulary, ids, marked & marks.BREAK > 0)
            yield found.ids, marked[found.is_start]

    def beside(distance: int) -> tuple[Any, list[Any], list[Any]]:
        pairs = [reading.pairs(distance) for reading in readings]
        sides = _sides(pairs, parts, is_phrase)
        return sum(pairs[1:], pairs[0]), sides, list(map(_profiles, sides))

    # Words are counted inside phrases too. Phrases are counted in a second reading.
    sources = [(words(), ~is_phrase), (joined(), is_phrase)][: 1 + int(is_phrase.any())]
    parts = vocabulary.parts[: len(terms)]
    with ThreadPoolExecutor(2) as pool:
        readings = list(pool.map(lambda source: Reading(terms, *source), sources))
        (adjacent, (left, right), near), (apart, _, far) = pool.map(beside, (1, 2))
        contexts = _reduce(sparse.hstack([*near, *(each / 2**0.5 for each in far)], "csr"), pool)
        passages = pool.map(partial(_holders, readings, is_plain, families), _PASSAGES.values())
        conjunctions = _conjunctions(terms, readings[0].tokens, is_plain)

    occurrences = right.sum(axis=1)

    def share(side: Any, *tokens: int) -> np.ndarray:
        return side[:, list(tokens)].sum(axis=1) / (occurrences + 1)

    tallies = {name: sum(r.tallies[name] for r in readings) for name in readings[0].tallies}
    seen, inside, capital, upper, dotted = (each[: len(terms)] for each in tallies.values())  # type: ignore[index]
    traits = {
        "repeated": np.maximum(0, 1 - occurrences / seen.clip(min=1)),
        "dotted": dotted / (seen + 1),
        "numbered": share(left, NUMBER) + share(right, NUMBER),
        "opening": share(left, LINE, SENTENCE),
        "left_variety": np.diff(left.indptr) / (occurrences + 1),
        "right_variety": np.diff(right.indptr) / (occurrences + 1),
    }
    if _CAPITAL_SHARES[0] < capital.sum() / max(1, inside.sum()) < _CAPITAL_SHARES[1]:
        traits |= {"capital": capital / (inside + 0.5), "upper": upper / (seen + 0.5)}
    links = {"next": adjacent, "near": apart}
    middles = {"comma": CLAUSE, "bracket": OPEN, "slash": SYMBOL} | conjunctions
    for name, middle in middles.items() if conjunctions else ():
        links[name] = sum(reading.linked(middle, is_plain, families) for reading in readings)
    return Usage(
        occurrences,
        np.bincount(terms.families, occurrences, len(terms)),
        dict(zip(("left", "right"), near, strict=True)),
        {"left": _grammar(left), "right": _grammar(right)},
        contexts,
        links,
        dict(zip(_PASSAGES, passages, strict=True)),
        traits,
    )


class Reading:
    """A text as a stream of tokens, of which those that are `counted` are its concern."""

    def __init__(self, terms: Terms, parts: Iterable[Part], counted: np.ndarray) -> None:
        self.counted = counted
        names = np.full(len(terms) + 3, RARE, np.uint16)
        names[: len(terms)] = [
            NUMBER if t[:1].isdigit() else at for at, t in enumerate(terms.spelt)
        ]
        names[LINE_END_ID] = LINE
        # Where several things lie between two words, the last of these stands for them.
        breaks = np.zeros(256, np.uint16)
        bits = marks.SYMBOL, marks.CLAUSE, marks.CLOSE, marks.SENTENCE, marks.OPEN
        for bit, token in zip(bits, (SYMBOL, CLAUSE, CLOSE, SENTENCE, OPEN), strict=True):
            breaks[np.arange(256) & bit > 0] = token

        self.tallies = {
            n: np.zeros(_SIZE) for n in ("seen", "inside", "capital", "upper", "dotted")
        }
        pieces = []
        for ids, marked in parts:
            words = names.take(np.minimum(ids, len(terms)))
            self._tally(words, marked)
            before = breaks[marked]
            places = np.flatnonzero(before)
            pieces.append(np.append(np.insert(words, places, before[places]), names[LINE_END_ID]))
        # The full stop of `qt.` ends no sentence.
        is_dotted = self.tallies["dotted"] > 0.7 * self.tallies["seen"] + 1
        for at, piece in enumerate(pieces):
            stops = np.flatnonzero(piece == SENTENCE)
            pieces[at] = np.delete(piece, stops[is_dotted[piece[stops - 1]]])
        self.tokens = np.concatenate(pieces)
        self.is_fresh = np.concatenate(list(map(_is_fresh, pieces)))

    def _tally(self, words: np.ndarray, marked: np.ndarray) -> None:
        is_inside = (marked & marks.SENTENCE == 0) & (np.roll(words, 1) != LINE)
        seen = np.bincount(words, minlength=_SIZE)
        self.tallies["seen"] += seen * self.counted
        self.tallies["inside"] += seen * self.counted
        for name, sign, chosen in (
            ("inside", -1, ~is_inside),
            ("capital", 1, is_inside & (marked & marks.CAPITAL > 0)),
            ("upper", 1, marked & marks.UPPER > 0),
            ("dotted", 1, np.roll(marked, -1) & marks.SENTENCE > 0),
        ):
            self.tallies[name] += sign * np.bincount(words[chosen], minlength=_SIZE) * self.counted

    def pairs(self, distance: int) -> Any:
        """[token, token] How often the second stands this far after the first."""
        first, second = self.tokens[:-distance], self.tokens[distance:]
        kept = self.is_fresh[:-distance] & self.is_fresh[distance:]
        if not self.counted[LINE]:
            is_counted = self.counted[self.tokens]
            kept &= is_counted[:-distance] | is_counted[distance:]
        return _count(first[kept], second[kept])

    def linked(self, middle: int, is_plain: np.ndarray, families: np.ndarray) -> Any:
        """The same, for plain terms with this token between them."""
        places = np.flatnonzero((self.tokens[1:-2] == middle) & self.is_fresh[1:-2])
        if middle == OPEN:
            places = places[self.tokens[places + 3] == CLOSE]
        first, second = self.tokens[places], self.tokens[places + 2]
        kept = is_plain[first] & is_plain[second] & (self.counted[first] | self.counted[second])
        return _count(families[first[kept]], families[second[kept]])


def _is_fresh(tokens: np.ndarray) -> np.ndarray:
    """False for all but one of the tokens that have the same two on either side.

    Templates and boilerplate would otherwise make brands, sizes and colours look interchangeable.
    """
    hashes = np.zeros(len(tokens), np.uint32)
    for shift in range(-2, 3):
        hashes = (hashes + np.roll(tokens, shift)) * np.uint32(0x9E3779B1)
    buckets, places = (hashes >> 10).astype(np.intp), np.arange(len(tokens), dtype=np.int32)
    last = np.empty(1 << 22, np.int32)
    last[buckets] = places
    winners = last[buckets]
    return (winners == places) | (hashes[winners] != hashes)


def _count(rows: np.ndarray, columns: np.ndarray) -> Any:
    """NumPy sorts 32-bit numbers several times as fast as SciPy sums a matrix's duplicates."""
    keys = rows.astype(np.uint32)
    keys <<= 16
    keys |= columns
    keys.sort()
    ends = np.flatnonzero(np.append(keys[1:] != keys[:-1], len(keys) > 0)).astype(np.int32)
    keys, counts = keys[ends], np.diff(ends, prepend=-1).astype(np.float32)
    starts = np.append(np.searchsorted(keys, np.arange(_SIZE, dtype=np.uint32) << 16), len(keys))
    arrays = counts, (keys & 0xFFFF).astype(np.int32), starts.astype(np.int32)
    return sparse.csr_array(arrays, shape=(_SIZE, _SIZE))


def _sides(pairs: list[Any], parts: np.ndarray, is_phrase: np.ndarray) -> list[Any]:
    """[terms, token] Counts of what stands to the left, and to the right.

    A phrase that stands there counts as its nearest word.
    """
    size, sides = len(parts), [pairs[0].T.tocsr(), pairs[0]]
    edges = parts[np.arange(size), (parts >= 0).sum(axis=1) - 1], parts[:, 0]
    for side, edge in enumerate(edges if len(pairs) > 1 else ()):
        found = (pairs[1] if side else pairs[1].T).tocoo()
        words = np.append(np.where(edge < size, edge, RARE), np.arange(size, _SIZE)).astype(
            np.int32
        )
        columns = np.where(is_phrase[found.col], words[found.col], found.col)
        kept = is_phrase[found.row]
        entries = found.data[kept], (found.row[kept], columns[kept])
        sides[side] = sides[side] + sparse.csr_array(entries, shape=found.shape)
    return [side[:size] for side in sides]


def _profiles(counts: Any) -> Any:
    """Unit rows of PPMI, with contexts smoothed as in Levy, Goldberg and Dagan (2015)."""
    totals, contexts = counts.sum(axis=1), counts.sum(axis=0) ** 0.75
    lengths = np.diff(counts.indptr)
    shares = counts.data / np.repeat(totals, lengths)
    lifts = shares * contexts.sum() / contexts[counts.indices]
    # A very common term has met nearly every word, and the chance meetings only take time.
    values = (
        np.log(lifts)
        * ((lifts > 1) & (shares * _MAX_PROFILE > 0.5))
        * np.sqrt(counts.data / (counts.data + 1))
    )
    found = sparse.csr_array((values, counts.indices, counts.indptr), counts.shape, copy=True)
    found.eliminate_zeros()
    found.data /= np.repeat(np.sqrt(found.power(2).sum(axis=1)), np.diff(found.indptr))
    return found


def _reduce(profiles: Any, pool: Executor) -> np.ndarray:
    """Two rounds of subspace iteration find the main axes well enough to compare rows."""
    shape = profiles.shape[0], _CONTEXT_DIM
    reduced = np.random.default_rng(0).standard_normal(shape, np.float32)
    # The rarer contexts are most of the columns, and say little about the main axes.
    holders = np.bincount(profiles.indices, minlength=1)
    profiles = profiles[:, np.sort(np.argsort(-holders, kind="stable")[:_MAX_CONTEXTS])]
    for power in (0.5, 0.4):
        halves = np.hsplit(reduced - reduced.mean(axis=0), 2)
        reduced = np.hstack(list(pool.map(lambda half: profiles @ (profiles.T @ half), halves)))
        reduced -= reduced.mean(axis=0)
        squares, axes = np.linalg.eigh((reduced.T @ reduced).astype(np.float64))
        reduced @= (axes / (squares + 1e-6 * squares[-1] + 1e-30) ** power).astype(np.float32)
    return unit(reduced)


def _grammar(counts: Any) -> np.ndarray:
    """Articles and prepositions show a term's part of speech, number and tense."""
    commonest = np.argsort(-counts.sum(axis=0), kind="stable")[:_GRAMMAR_WORDS]
    found = counts[:, commonest].toarray()
    others = (counts.sum(axis=1) - found.sum(axis=1)).clip(min=0)
    return unit(np.sqrt(np.column_stack([found, others])))


def _holders(readings: list[Reading], is_plain: np.ndarray, families: np.ndarray, size: int) -> Any:
    """[token, passage] Ones. A line is cut into passages of `size`; a stretch is many lines."""
    found: list[Any] = []
    for reading in readings:
        is_kept = is_plain & reading.counted
        is_kept[LINE] = True
        tokens = families[reading.tokens[is_kept[reading.tokens]]]
        ends = np.flatnonzero(tokens == LINE) + 1
        if not found:  # Both readings have the same lines, and cut each into as many passages.
            lengths = np.diff(ends, prepend=0)
            bounds = np.interp(
                np.arange(0, len(tokens), size), np.append(0, ends), np.arange(len(ends) + 1)
            )
            if size < _PASSAGES["stretch"]:
                is_long = lengths[bounds.astype(int).clip(max=len(ends) - 1)] > size
                bounds = np.union1d(bounds[is_long], np.arange(len(ends)))
        starts = np.interp(bounds, np.arange(len(ends) + 1), np.append(0, ends)).astype(np.int32)
        arrays = np.ones(len(tokens), bool), tokens, np.append(starts, np.int32(len(tokens)))
        found.append(sparse.csr_array(arrays, shape=(len(bounds), _SIZE)).T.tocsr())
        found[-1].sum_duplicates()
    return sum(found[1:], found[0])


def _conjunctions(terms: Terms, tokens: np.ndarray, is_plain: np.ndarray) -> dict[str, int]:
    """`and` and `or` in any language: the common words that most often stand between like terms."""
    places = np.arange(1, len(tokens) - 1, 1 + len(tokens) // 4_000_000)
    places = places[tokens[places] < _GRAMMAR_WORDS * 2]
    counts = np.bincount(tokens[places], minlength=2) * (1 + len(tokens) // 4_000_000)
    pairs = np.stack([tokens[places - 1], tokens[places + 1]], axis=1)
    kept = is_plain[pairs].all(axis=1) & (pairs[:, 0] != pairs[:, 1])
    is_alike = row_products(terms.vectors, pairs[kept]) > 0.6
    alike = np.bincount(tokens[places[kept]], is_alike, len(counts))
    first, second = np.argsort(-(alike**2) / (counts + 1), kind="stable")[:2].tolist()
    return (
        {"and": first, "or": second} if counts[first] > _MIN_CONJUNCTION_SHARE * len(tokens) else {}
    )
