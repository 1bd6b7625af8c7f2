"""Count the frequent runs of words in a text, and what stands around them, in bounded memory.

A run can be frequent only where the two shorter runs inside it are, so each length is counted at
the places that the length before left. What grows with the text waits in scratch files.
"""

from collections.abc import Iterable, Iterator
from typing import IO, NamedTuple

import numpy as np
import pyarrow as pa

from jaxemb.data.corpus.counting import LINE_END_ID, Part, Text, matching, renumbering
from jaxemb.data.corpus.marks import BREAK, CAPITAL, CLAUSE, CLOSE, OPEN
from jaxemb.data.corpus.matching import Table, extend
from jaxemb.data.memory import scratch_file

# Words with this share of the text are common. In prose they are mostly function words.
COMMON_SHARE = 1e-3
_KEYS_AT_ONCE = 1 << 21
_NOTES = 5


class Runs(NamedTuple):
    """The frequent runs of one length. None holds a break."""

    words: np.ndarray
    """[runs, length]"""
    counts: np.ndarray
    heads: np.ndarray
    """[runs] The run without its last word, among the runs of the length before."""
    tails: np.ndarray
    """[runs] The same without its first word."""
    repeated: np.ndarray
    """[runs] About the chance that two occurrences have the same words on both sides."""
    # The shares of each run's occurrences that:
    ends_clause: np.ndarray
    precedes_common: np.ndarray
    starts_clause: np.ndarray
    follows_common: np.ndarray
    has_capital: np.ndarray
    """Inside a clause."""


class _Places(NamedTuple):
    """Occurrences in one part of the text, each of two shorter runs that overlap."""

    starts: np.ndarray
    heads: np.ndarray
    tails: np.ndarray

    @property
    def keys(self) -> np.ndarray:
        return extend(self.heads.astype(np.uint64) << np.uint64(32), self.tails)


def count_runs(text: Text, min_count: int, longest: int) -> list[Runs]:
    """The runs that occur this often, for each length from 1."""
    counts = text.counts[text.counts >= min_count]
    words = np.arange(len(counts), dtype=np.int32)[:, None]
    levels, table = list[Runs](), None
    with scratch_file() as file, scratch_file() as other:
        for length in range(1, longest + 1):
            source, target = (file, other) if length % 2 else (other, file)
            if length > 1:
                keys, counts = _frequent((each.keys for each in _saved(source)), min_count)
                table = Table(keys)
            heads, tails = np.zeros((2, len(counts)), np.int32)
            tally, saved = _Surroundings(text, counts, length), _saved(source)
            target.seek(0)
            for ids, marks in _parts(text, min_count):
                if table is None:
                    starts = np.flatnonzero((ids >= 0) & (ids < len(counts))).astype(np.int32)
                    runs = ids[starts]
                else:
                    which, runs = table.find((places := next(saved)).keys)
                    starts, heads[runs], tails[runs] = (each[which] for each in places)
                if length < longest:  # The longest only tell which of the others go on.
                    tally.add(ids, marks, starts, runs)
                    goes_on = (np.diff(starts) == 1) & (marks[starts[1:]] & BREAK == 0)
                    at = np.flatnonzero(goes_on)
                    np.save(target, np.stack([starts[at], runs[at], runs[at + 1]]))
            target.truncate()
            if length > 1:
                words = np.column_stack([words[heads], words[tails, -1]])
            levels.append(Runs(words, counts, heads, tails, *tally.shares()))
    return levels


def is_sign(tokens: pa.Array) -> np.ndarray:
    """Among ready tokens, punctuation stands as a word."""
    return ~matching(tokens, r"[\pL\pN]")


def _parts(text: Text, min_count: int) -> Iterator[Part]:
    """With a line's end in the place of each frequent sign."""
    signs = np.flatnonzero(is_sign(text.tokens[: np.count_nonzero(text.counts >= min_count)]))
    new_ids = renumbering(np.arange(len(text.counts)))
    new_ids[signs] = LINE_END_ID
    return ((new_ids.take(ids) if len(signs) else ids, marks) for ids, marks in text.parts())


def _saved(file: IO[bytes]) -> Iterator[_Places]:
    end = file.seek(0, 2)
    file.seek(0)
    while file.tell() < end:
        yield _Places(*np.load(file))


class _Surroundings:
    """Counts what stands on each side of the runs of one length."""

    def __init__(self, text: Text, counts: np.ndarray, length: int) -> None:
        self._counts, self._length = counts, length
        self._common = np.count_nonzero(text.counts > COMMON_SHARE * text.total_words)
        self._notes = np.zeros(len(counts) << _NOTES, np.int32)
        self._arrows = np.zeros(len(counts), np.complex64)
        self._directions = np.exp(2j * np.pi * np.arange(256) / 256).astype(np.complex64)

    def add(self, ids: np.ndarray, marks: np.ndarray, starts: np.ndarray, runs: np.ndarray) -> None:
        # Entry i is about the gap before token i.
        padded = np.pad(ids, 1, constant_values=LINE_END_ID)
        is_edge = (padded[:-1] == LINE_END_ID) | (padded[1:] == LINE_END_ID)
        is_edge[:-1] |= marks & (CLAUSE | OPEN | CLOSE) > 0
        is_common = padded.view(np.uint32) < self._common
        has_capital = np.append(marks & CAPITAL > 0, False)
        on_right = _bit(is_edge, 0) | _bit(is_common[1:] & ~is_edge, 1)
        on_left = _bit(is_edge, 2) | _bit(is_common[:-1] & ~is_edge, 3)
        on_left |= _bit(has_capital & ~is_edge, 4)
        notes = on_left.take(starts) | on_right[self._length :].take(starts)
        np.add.at(self._notes, runs.astype(np.intp) << _NOTES | notes, np.int32(1))
        if self._length > 1:
            # Each pair of neighbours points some way, so a run's arrows add up only if they repeat.
            # A line that is repeated whole, as a query is, does not count.
            before, after = padded.take(starts), padded[self._length + 1 :].take(starts)
            before = np.where(before == LINE_END_ID, starts * (after == LINE_END_ID), before + 1)
            hashes = extend(before.astype(np.uint64) << np.uint64(32), after)
            np.add.at(self._arrows, runs, self._directions.take(hashes >> np.uint64(56)))

    def shares(self) -> list[np.ndarray]:
        counts, patterns = self._counts, np.arange(1 << _NOTES, dtype=np.int32)
        noted = self._notes.reshape(-1, len(patterns)) @ (
            patterns[:, None] >> np.arange(_NOTES) & 1
        )
        repeated = (np.abs(self._arrows) ** 2 - counts) / (counts * (counts - 1.0))
        return [repeated.clip(0, 1), *(noted.T / counts)]


def _bit(is_set: np.ndarray, place: int) -> np.ndarray:
    return is_set.view(np.uint8) * np.uint8(1 << place)


def _frequent(parts: Iterable[np.ndarray], min_count: int) -> tuple[np.ndarray, np.ndarray]:
    """The hashes that occur this often, ascending, and their counts: a sort by way of a file."""
    edges = np.arange(256, dtype=np.uint64) << np.uint64(56)
    with scratch_file() as file:
        places, total = [], 0
        for keys in parts:
            keys.sort()
            places.append(total + np.append(np.searchsorted(keys, edges), len(keys)))
            total += file.write(keys.data) // 8
        step = int(np.clip(len(edges) * _KEYS_AT_ONCE // max(total, 1), 1, len(edges)))
        found = []
        for low in range(0, len(edges), step):
            high = min(low + step, len(edges))
            keys = np.concatenate([_read_keys(file, each[low], each[high]) for each in places])
            keys.sort()
            firsts = np.flatnonzero(np.append(True, keys[1:] != keys[:-1]))
            counts = np.diff(firsts, append=len(keys))
            found.append((keys[firsts[counts >= min_count]], counts[counts >= min_count]))
    keys, counts = map(np.concatenate, zip(*found, strict=True))
    return keys, counts


def _read_keys(file: IO[bytes], start: int, end: int) -> np.ndarray:
    file.seek(8 * start)
    return np.frombuffer(file.read(8 * (end - start)), np.uint64)
