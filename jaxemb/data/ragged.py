"""Index arithmetic for rows of unequal length that are stored end to end."""

import numpy as np


def starts_of(lengths: np.ndarray) -> np.ndarray:
    """Where each row begins."""
    return np.cumsum(lengths) - lengths


def concatenate_ranges(starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """`arange(start, start + length)` for every pair, joined."""
    return np.repeat(starts - starts_of(lengths), lengths) + np.arange(lengths.sum())
