"""Tables at one byte a number, with a scale for each row."""

import numpy as np


def quantize(table: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The int8 levels [..., dim] and their float32 scales [...]."""
    # Scales of float16's precision make 127 x scale exact, so a second rounding changes nothing.
    fractions, exponents = np.frexp(np.abs(table).max(axis=-1, initial=0) / np.float32(127))
    scales = np.ldexp(fractions.astype(np.float16).astype(np.float32), exponents)
    return np.rint(table / np.where(scales > 0, scales, 1)[..., None]).astype(np.int8), scales


def dequantize(levels: np.ndarray, scales: np.ndarray) -> np.ndarray:
    return np.asarray(levels) * np.asarray(scales)[..., None]


def rounded(table: np.ndarray) -> np.ndarray:
    """The table as it will be after it is stored."""
    return dequantize(*quantize(table))
