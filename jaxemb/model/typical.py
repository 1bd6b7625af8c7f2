"""The words that mark some groups of contexts. They show a use without quoting the text."""

import numpy as np

from jaxemb.algorithms.arrays import unit

TYPICAL_WORDS = 8
# Further words are the topic's more than the use's.
_RADIUS = 10
# A word that only one passage holds tells of that passage alone.
_MIN_PASSAGES = 2


def typical_words(
    windows: np.ndarray,
    groups: np.ndarray,
    passages: np.ndarray,
    directions: np.ndarray,
    table: np.ndarray,
    frequencies: np.ndarray,
) -> np.ndarray:
    """[len(directions), TYPICAL_WORDS] Each group's best word ids, or -1.

    They are far commoner in its `windows` [n, width] than their `frequencies` in the whole text,
    and lie along its direction in the table. Each of the `passages` [n] counts once for a word.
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
    expected = near.shape[1] * np.bincount(groups)[owners] * frequencies[words]
    fits = np.vecdot(unit(table[words]), directions[owners]).clip(min=0)
    scores = np.sqrt(counts) * np.log(counts / expected) * fits
    order = np.flatnonzero(scores > 0)
    order = order[np.argsort(owners[order] + 1 / (1 + scores[order]), kind="stable")]
    owners, words = owners[order], words[order]
    ranks = np.arange(len(owners)) - np.searchsorted(owners, owners)
    best = np.full((len(directions), TYPICAL_WORDS), -1, np.int32)
    is_best = ranks < TYPICAL_WORDS
    best[owners[is_best], ranks[is_best]] = words[is_best]
    return best
