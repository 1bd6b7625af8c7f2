"""Spearman's rank correlation, with a bootstrap interval."""

from functools import cached_property
from typing import Any

import numpy as np

_RESAMPLES = 1000


class Correlation:
    """Tied values share their mean rank. `None` stands for undefined: one side is constant."""

    def __init__(self, first: np.ndarray, second: np.ndarray) -> None:
        self._levels = [np.unique(values, return_inverse=True)[1] for values in (first, second)]
        self.spearman, self.pairs = _of_levels(*self._levels), len(first)

    @cached_property
    def interval(self) -> tuple[float, float] | None:
        """95%, from resampling the pairs, in the same way each time."""
        if self.spearman is None:
            return None
        generator, (first, second) = np.random.default_rng(0), self._levels
        draws = (generator.integers(self.pairs, size=self.pairs) for _ in range(_RESAMPLES))
        resampled = (_of_levels(first[draw], second[draw]) for draw in draws)
        low, high = np.percentile([value for value in resampled if value is not None], [2.5, 97.5])
        return float(low), float(high)

    def _asdict(self) -> dict[str, Any]:
        return {"spearman": self.spearman, "interval": self.interval, "pairs": self.pairs}

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Correlation) and self._asdict() == other._asdict()

    def __repr__(self) -> str:
        return f"Correlation({', '.join(f'{name}={x}' for name, x in self._asdict().items())})"


def _of_levels(first: np.ndarray, second: np.ndarray) -> float | None:
    first, second = _centred_ranks(first), _centred_ranks(second)
    spread = np.sqrt((first @ first) * (second @ second))
    return float(first @ second / spread) if spread else None


def _centred_ranks(levels: np.ndarray) -> np.ndarray:
    counts = np.bincount(levels)
    return (np.cumsum(counts) - counts / 2 - len(levels) / 2)[levels]
