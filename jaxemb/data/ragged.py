"""Index arithmetic for rows of unequal length that are stored end to end."""

import numpy as np

_ROWS_AT_ONCE = 2048


def starts_of(lengths: np.ndarray) -> np.ndarray:
    """Where each row begins."""
    return np.cumsum(lengths) - lengths


def concatenate_ranges(starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """`arange(start, start + length)` for every pair, joined."""
    return np.repeat(starts - starts_of(lengths), lengths) + np.arange(lengths.sum())


def sum_rows(table: np.ndarray, rows: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """[len(lengths), dim] The sum of each run of `table[rows]`. An empty run gives zeros."""
    table, starts = np.asarray(table), starts_of(lengths)
    totals = np.zeros((len(lengths), table.shape[1]), table.dtype)
    # Runs of one length make a block, which is several times as fast as `np.add.reduceat`.
    for length in np.unique(lengths[lengths > 0]).tolist():
        runs, at_once = np.flatnonzero(lengths == length), max(1, _ROWS_AT_ONCE // length)
        for part in np.split(runs, range(at_once, len(runs), at_once)):
            totals[part] = table[rows[starts[part] + np.arange(length)[:, None]]].sum(axis=0)
    return totals
