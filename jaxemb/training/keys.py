"""Random numbers on the host, from a JAX key."""

import jax
import numpy as np


def key_numbers(key: jax.Array) -> list[int]:
    """A key, as a model's history stores it."""
    return np.asarray(jax.random.key_data(key)).tolist()


def numpy_generator(key: jax.Array, *more_seeds: int) -> np.random.Generator:
    return np.random.default_rng([*key_numbers(key), *more_seeds])


def raw_keys(generator: np.random.Generator, count: int) -> np.ndarray:
    """[count, 2] Keys for jitted steps. `jax.random.split` would compile for each count."""
    return generator.integers(2**32, size=(count, 2), dtype=np.uint32)


class Lottery:
    """Draws places in proportion to their chances. `Generator.choice` would sum them each time."""

    def __init__(self, chances: np.ndarray) -> None:
        self._bounds = np.cumsum(chances, dtype=np.float64)[:-1] / chances.sum(dtype=np.float64)

    def draw(self, generator: np.random.Generator, size: int) -> np.ndarray:
        """In ascending order, which is quicker to find and to look up."""
        return np.searchsorted(self._bounds, np.sort(generator.random(size)))
