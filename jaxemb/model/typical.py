"""The words that mark some groups of contexts. They show a use without quoting the text."""

from collections.abc import Callable

import numpy as np

TYPICAL_WORDS = 8
# Further words are the topic's more than the use's.
_RADIUS = 10
NEAR_WORDS = 2 * _RADIUS
# A word that only one passage holds tells of that passage alone.
_MIN_PASSAGES = 2

Score = Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]
"""For some groups, word ids and counts: how telling each is. Those not above zero are left out."""


def typical_words(
    windows: np.ndarray, groups: np.ndarray, passages: np.ndarray, size: int, score: Score
) -> np.ndarray:
    """[size, TYPICAL_WORDS] Each group's best word ids, or -1. A passage counts once for a word.

    `windows` is [n, width], `groups` [n] is below `size`, and `passages` [n] holds small numbers.
    """
    center = windows.shape[1] // 2
    near = windows[:, max(0, center - _RADIUS) : center + _RADIUS + 1]
    word_bits, passage_bits = (int(each.max(initial=0)).bit_length() for each in (near, passages))
    keys = (groups[:, None].astype(np.int64) << word_bits | near) << passage_bits | passages[
        :, None
    ]
    keys = np.sort(keys[(near >= 0) & (near != windows[:, center, None])])
    keys = keys[np.diff(keys, prepend=-1) > 0] >> passage_bits
    starts = np.flatnonzero(np.diff(keys, prepend=-1))
    counts = np.diff(starts, append=len(keys))
    keys, counts = keys[starts[counts >= _MIN_PASSAGES]], counts[counts >= _MIN_PASSAGES]

    owners, words = keys >> word_bits, keys & (1 << word_bits) - 1
    scores = score(owners, words, counts)
    order = np.flatnonzero(scores > 0)
    order = order[np.argsort(owners[order] + 1 / (1 + scores[order]), kind="stable")]
    owners, words = owners[order], words[order]
    ranks = np.arange(len(owners)) - np.searchsorted(owners, owners)
    best = np.full((size, TYPICAL_WORDS), -1, np.int32)
    is_best = ranks < TYPICAL_WORDS
    best[owners[is_best], ranks[is_best]] = words[is_best]
    return best
