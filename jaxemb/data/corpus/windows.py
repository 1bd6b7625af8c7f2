"""The words around places in a stream of ids."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

NO_WORD = -1


class Windows:
    """Cuts windows from ids that have -1 at each line's end."""

    def __init__(self, ids: np.ndarray, radius: int, skipped: int = 0) -> None:
        """The first `skipped` words of the vocabulary are dropped; `self.ids` holds the rest."""
        if skipped:
            ids = ids.compress((ids >= skipped) | (ids == NO_WORD))
        padded = np.pad(ids, (radius, radius + 1), constant_values=NO_WORD)
        self.radius = radius
        self._view = sliding_window_view(padded, 2 * radius + 1)
        self.ids = self._view[:-1, radius]

    def at(self, places: np.ndarray) -> np.ndarray:
        """[..., 2 radius + 1] With -1 from the ends of each place's line outwards."""
        windows = self._view[places]
        for half in (windows[..., self.radius :], windows[..., self.radius :: -1]):
            for distance in range(1, self.radius + 1):
                half[..., distance] |= half[..., distance - 1] >> 31  # All ones after a -1.
        return windows


def is_repeat(windows: np.ndarray) -> np.ndarray:
    """[..., n] Which of a word's windows [..., n, width] quote an earlier one, as boilerplate does.

    That is: the same two words on both sides, or the same three on one side.
    """
    center = windows.shape[-1] // 2
    multipliers = np.random.default_rng(0).integers(2**63, size=4)
    repeats = np.zeros(windows.shape[:-1], bool)
    for offsets in ([-2, -1, 1, 2], [-3, -2, -1], [1, 2, 3]):
        words = windows[..., np.clip(center + np.array(offsets), 0, 2 * center)]
        hashes = words @ multipliers[: len(offsets)]
        order = np.argsort(hashes, axis=-1, kind="stable")
        in_order = np.take_along_axis(hashes, order, axis=-1)
        seen = np.zeros_like(repeats)
        np.put_along_axis(seen, order[..., 1:], np.diff(in_order) == 0, axis=-1)
        # Lines that merely start or end alike are no quotation.
        repeats |= seen if len(offsets) == 4 else seen & (words != NO_WORD).all(axis=-1)
    return repeats
