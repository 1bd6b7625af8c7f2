"""Find given phrases in a stream of word ids, and choose between those that overlap."""

from typing import NamedTuple

import numpy as np

_MIX = np.uint64(0x9E3779B97F4A7C15)


def extend(keys: np.ndarray, words: np.ndarray) -> np.ndarray:
    """uint64 hashes of runs of words, from those of the runs without their last word.

    The empty run's is 0. Two of n runs share a hash with a chance of about n**2 / 2**65.
    """
    mixed = keys ^ (keys >> np.uint64(29))
    mixed += words.view(np.uint32)
    mixed += np.uint64(1)
    mixed *= _MIX
    return mixed


class Table:
    """Finds hashes among sorted ones."""

    def __init__(self, keys: np.ndarray) -> None:
        # The hashes are spread evenly, so their first bits lead almost straight to their places.
        bits = len(keys).bit_length() + 2
        self._shift = np.uint64(64 - bits)
        sizes = np.bincount((keys >> self._shift).view(np.int64), minlength=1 << bits)
        self._firsts = np.where(sizes, np.cumsum(sizes) - sizes, -1).astype(np.int32)
        self._keys = np.append(keys, np.uint64(2**64 - 1))

    def find(self, keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Which of `keys` are here, as ascending indices, and their places."""
        places = self._firsts.take((keys >> self._shift).view(np.int64))
        which = np.flatnonzero(places >= 0)
        places, keys = places[which], keys[which]
        found = self._keys.take(places)
        behind = np.flatnonzero(found < keys)
        while len(behind):
            places[behind] += 1
            found[behind] = self._keys.take(places[behind])
            behind = behind[found[behind] < keys[behind]]
        is_here = found == keys
        return which[is_here], places[is_here]


class Matches(NamedTuple):
    """One entry for each occurrence of a phrase."""

    starts: np.ndarray
    lengths: np.ndarray
    phrases: np.ndarray
    """Rows of the matcher's `parts`."""

    def where(self, is_kept: np.ndarray) -> "Matches":
        return Matches(*(each[is_kept] for each in self))


class Matcher:
    """Finds the phrases whose word ids are the rows of `parts`, which -1 pads."""

    def __init__(self, parts: np.ndarray) -> None:
        lengths = (parts >= 0).sum(axis=1)
        self._levels: list[tuple[Table, np.ndarray]] = []
        keys = extend(np.zeros(len(parts), np.uint64), parts[:, 0])
        for length in range(2, lengths.max(initial=0) + 1):
            keys = extend(keys, parts[:, length - 1])
            beginnings, ends = np.unique(keys[lengths >= length]), np.flatnonzero(lengths == length)
            phrases = np.full(len(beginnings), -1, np.int32)
            phrases[np.searchsorted(beginnings, keys[ends])] = ends
            self._levels.append((Table(beginnings), phrases))

    def find(self, ids: np.ndarray, breaks: np.ndarray | None = None) -> Matches:
        """Every occurrence. None holds a negative id, or has one of `breaks` inside it."""
        ids = np.asarray(ids, np.int32)
        goes_on = np.append(ids >= 0 if breaks is None else (ids >= 0) & ~breaks, False)
        starts = np.flatnonzero((ids >= 0) & goes_on[1:])
        keys = extend(np.zeros(len(starts), np.uint64), ids[starts])
        found = [(starts[:0],) * 3]
        for length, (table, phrases) in enumerate(self._levels, 2):
            which, places = table.find(keys := extend(keys, ids[starts + length - 1]))
            starts, keys, ending = starts[which], keys[which], phrases[places]
            ends = np.flatnonzero(ending >= 0)
            found.append((starts[ends], np.full(len(ends), length), ending[ends]))
            longer = goes_on[starts + length]
            starts, keys = starts[longer], keys[longer]
        return Matches(*map(np.concatenate, zip(*found, strict=True)))


def winners(matches: Matches) -> np.ndarray:
    """[matches] Which of them get their words: the longer first, and then the earlier phrase."""
    has_won = np.zeros(len(matches.starts), bool)
    undecided = np.argsort(matches.starts, kind="stable")
    while len(undecided):
        starts, lengths, phrases = matches.where(undecided)
        # A phrase overlaps itself in `ha ha ha`. The last bits settle that in a few rounds.
        strengths, ends = (lengths << 40) - (phrases << 6) - (starts & 63), starts + lengths
        overlaps = []
        for step in range(1, len(starts)):
            if not len(firsts := np.flatnonzero(starts[step:] < ends[:-step])):
                break
            overlaps.append((firsts, firsts + step))
        is_best = np.ones(len(starts), bool)
        for first, second in overlaps:
            is_best[np.where(strengths[first] < strengths[second], first, second)] = False
        is_open = ~is_best
        for first, second in overlaps:
            is_open[first[is_best[second]]] = is_open[second[is_best[first]]] = False
        has_won[undecided[is_best]], undecided = True, undecided[is_open]
    return has_won
