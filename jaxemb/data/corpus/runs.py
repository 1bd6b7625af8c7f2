"""Count the frequent runs of words in a text, and what stands around them, in bounded memory.

A run can be frequent only where the two shorter runs inside it are, so each length is counted at
the places that the length before left. What grows with the text waits in scratch files.
"""

from collections.abc import Iterable, Iterator
from typing import IO, NamedTuple

import numpy as np

from jaxemb.data.corpus.counting import Text
from jaxemb.data.corpus.marks import BREAK, CAPITAL, CLAUSE, CLOSE, OPEN
from jaxemb.data.corpus.matching import Table, extend
from jaxemb.data.memory import scratch_file

_KEYS_AT_ONCE = 1 << 21

# What is noted about the two sides of each occurrence.
ENDS_CLAUSE, BEFORE_COMMON, STARTS_CLAUSE, AFTER_COMMON, IS_NAME = range(5)


class Runs(NamedTuple):
    """The frequent runs of one length. No run holds a break."""

    words: np.ndarray
    """[runs, length]"""
    counts: np.ndarray
    heads: np.ndarray
    """[runs] The run without its last word, among those of the length before."""
    tails: np.ndarray
    """[runs] The same without its first word."""
    sides: np.ndarray
    """[runs, 5] The share of its occurrences of which each note is true."""


def count_runs(text: Text, min_count: int, longest: int, is_common: np.ndarray) -> list[Runs]:
    """The runs of each length from 1, of the words that `is_common` covers: the frequent ones."""
    words = np.arange(size := len(is_common), dtype=np.int32)
    is_common = np.append(is_common, False)
    levels: list[Runs] = []
    files = [scratch_file(), scratch_file()]
    with files[0], files[1]:
        table, counts = None, text.counts[:size]
        for length in range(1, longest + 1):
            shorter, file = files[length % 2 - 1], files[length % 2]
            if length > 1:
                keys, counts = _frequent((each[-1] for each in _candidates(shorter)), min_count)
                table = Table(keys)
            notes = np.zeros(len(counts) << 5, np.int64)
            heads, tails = np.zeros((2, len(counts)), np.int32)
            file.seek(0)
            file.truncate()
            found = _candidates(shorter)
            for ids, marks in text.parts():
                if table is None:
                    starts = np.flatnonzero(ids.view(np.uint32) < size).astype(np.int32)
                    runs = ids[starts]
                else:
                    starts, head, tail, keys = next(found)
                    which, runs = table.find(keys)
                    starts = starts[which]
                    heads[runs], tails[runs] = head[which], tail[which]
                before, after = _sides(ids, marks, is_common)
                np.add.at(notes, runs << 5 | before[starts] | after[length - 1 :][starts], 1)
                goes_on = np.diff(starts) == 1
                if length == 1:
                    goes_on &= marks[starts[1:]] & BREAK == 0
                at = np.flatnonzero(goes_on)
                np.save(file, np.stack([starts[at], runs[at], runs[at + 1]]))
            np.save(file, np.empty(0))
            if table is not None:
                spelt = np.column_stack([levels[-1].words[heads], levels[-1].words[tails, -1]])
            else:
                spelt = words[:, None]
            sides = notes.reshape(-1, 32) @ (np.arange(32)[:, None] >> np.arange(5) & 1)
            levels.append(Runs(spelt, counts, heads, tails, sides / counts[:, None]))
    return levels


def _candidates(file: IO[bytes]) -> Iterator[tuple[np.ndarray, ...]]:
    """For each part of the text: where two frequent runs overlap, which they are, and a hash."""
    file.seek(0)
    while (saved := np.load(file)).ndim == 2:
        starts, heads, tails = saved
        yield starts, heads, tails, extend(heads.astype(np.uint64) << np.uint64(32), tails)


def _sides(ids: np.ndarray, marks: np.ndarray, is_common: np.ndarray) -> tuple[np.ndarray, ...]:
    """[ids] The notes of a run that starts with each token, and of one that ends with it."""
    is_edge = np.append((marks & (CLAUSE | OPEN | CLOSE) > 0) | (ids == -1), True)
    common = is_common.take(ids.view(np.uint32), mode="clip")
    starts_clause = is_edge[:-1] | np.append(True, ids[:-1] == -1)
    after_common = np.append(False, common[:-1]) & ~starts_clause
    before_common = np.append(common[1:], False) & ~is_edge[1:]
    is_name = marks & CAPITAL > 0
    before = _bit(starts_clause, STARTS_CLAUSE) | _bit(after_common, AFTER_COMMON)
    after = _bit(is_edge[1:], ENDS_CLAUSE) | _bit(before_common, BEFORE_COMMON)
    return before | _bit(is_name & ~starts_clause, IS_NAME), after


def _bit(is_set: np.ndarray, place: int) -> np.ndarray:
    return is_set.view(np.uint8) * np.uint8(1 << place)


def _frequent(parts: Iterable[np.ndarray], min_count: int) -> tuple[np.ndarray, np.ndarray]:
    """The hashes that occur this often, ascending, and their counts: a sort by way of a file."""
    with scratch_file() as file:
        edges = np.arange(256, dtype=np.uint64) << np.uint64(56)
        places, total = [], 0
        for keys in parts:
            keys.sort()
            places.append(total + np.append(np.searchsorted(keys, edges), len(keys)))
            total += file.write(keys.data) // 8
        step = int(np.clip(256 * _KEYS_AT_ONCE // max(total, 1), 1, 256))
        found = []
        for low in range(0, 256, step):
            ranges = [(each[low], each[min(low + step, 256)]) for each in places]
            keys = np.concatenate([_read_keys(file, start, end) for start, end in ranges])
            keys.sort()
            firsts = np.flatnonzero(np.append(True, keys[1:] != keys[:-1]))
            counts = np.diff(firsts, append=len(keys))
            found.append((keys[firsts[counts >= min_count]], counts[counts >= min_count]))
    keys, counts = map(np.concatenate, zip(*found, strict=True))
    return keys, counts


def _read_keys(file: IO[bytes], start: int, end: int) -> np.ndarray:
    file.seek(8 * start)
    return np.frombuffer(file.read(8 * (end - start)), np.uint64)
