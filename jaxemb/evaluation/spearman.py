"""Spearman's rank correlation, with a bootstrap interval."""

from typing import NamedTuple

import numpy as np

_RESAMPLES = 1000


class Correlation(NamedTuple):
    """`None` stands for undefined: fewer than two different values on one side."""

    spearman: float | None
    interval: tuple[float, float] | None
    """95%, from resampling the pairs."""
    pairs: int


def correlate(first: np.ndarray, second: np.ndarray) -> Correlation:
    """Tied values share their mean rank. The resamples are the same in every call."""
    size = len(first)
    levels = [np.unique(values, return_inverse=True)[1] for values in (first, second)]
    spearman = _of_levels(*levels)
    if spearman is None:
        return Correlation(None, None, size)
    generator = np.random.default_rng(0)
    draws = (generator.integers(size, size=size) for _ in range(_RESAMPLES))
    resampled = (_of_levels(levels[0][draw], levels[1][draw]) for draw in draws)
    low, high = np.percentile([value for value in resampled if value is not None], [2.5, 97.5])
    return Correlation(spearman, (float(low), float(high)), size)


def _of_levels(first: np.ndarray, second: np.ndarray) -> float | None:
    first, second = _centred_ranks(first), _centred_ranks(second)
    spread = np.sqrt((first @ first) * (second @ second))
    return float(first @ second / spread) if spread else None


def _centred_ranks(levels: np.ndarray) -> np.ndarray:
    counts = np.bincount(levels)
    return (np.cumsum(counts) - counts / 2 - len(levels) / 2)[levels]
