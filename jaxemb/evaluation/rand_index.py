"""How well two groupings of the same items agree."""

import numpy as np
from numpy.typing import ArrayLike


def adjusted_rand_index(first: ArrayLike, second: ArrayLike) -> float:
    """1 for equal groupings, and 0 on average for independent ones."""
    rows, columns = (np.unique(labels, return_inverse=True)[1] for labels in (first, second))

    def pairs_within(groups: np.ndarray) -> float:
        sizes = np.bincount(groups).astype(float)
        return float(sizes @ (sizes - 1)) / 2

    in_first, in_second = pairs_within(rows), pairs_within(columns)
    in_both = pairs_within(rows * (columns.max() + 1) + columns)
    if in_both == in_first == in_second:
        return 1.0
    expected = in_first * in_second / pairs_within(np.zeros_like(rows))
    return (in_both - expected) / ((in_first + in_second) / 2 - expected)
