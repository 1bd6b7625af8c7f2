"""Spearman's rank correlation, with a bootstrap interval."""

import warnings
from functools import cached_property
from typing import Any

import numpy as np

_RESAMPLES, _VALUES_AT_ONCE = 1000, 1 << 20


class Correlation:
    """Tied values share their mean rank. `None` stands for undefined: one side is constant."""

    def __init__(self, first: np.ndarray, second: np.ndarray) -> None:
        from scipy.stats import spearmanr  # Slow to import.

        self._sides, self.pairs = (first, second), len(first)
        is_defined = self.pairs and np.ptp(first) and np.ptp(second)
        self.spearman = float(spearmanr(first, second).statistic) if is_defined else None

    @cached_property
    def interval(self) -> tuple[float, float] | None:
        """95%, from resampling the pairs, in the same way each time."""
        from scipy import stats

        def spearman(*sides: np.ndarray, axis: int) -> np.ndarray:
            return stats.pearsonr(*(stats.rankdata(s, axis=axis) for s in sides), axis=axis)[0]

        if self.spearman is None:
            return None
        options = {"n_resamples": _RESAMPLES, "batch": 1 + _VALUES_AT_ONCE // self.pairs}
        with warnings.catch_warnings(action="ignore"):  # A few pairs may be drawn all alike.
            found = stats.bootstrap(
                self._sides, spearman, paired=True, method="percentile", rng=0, **options
            )
        low, high = np.nanpercentile(found.bootstrap_distribution, [2.5, 97.5])
        return float(low), float(high)

    def _asdict(self) -> dict[str, Any]:
        return {"spearman": self.spearman, "interval": self.interval, "pairs": self.pairs}

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Correlation) and self._asdict() == other._asdict()

    def __repr__(self) -> str:
        return f"Correlation({', '.join(f'{name}={x}' for name, x in self._asdict().items())})"
