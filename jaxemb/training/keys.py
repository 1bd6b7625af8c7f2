"""Random numbers on the host, from a JAX key."""

from typing import Annotated, Any

import jax
import jax.numpy as jnp
import numpy as np

from jaxemb.checks import Seed, check
from jaxemb.errors import WrongTypeError


def _as_key(name: str, value: Any) -> jax.Array:
    if isinstance(value, jax.Array | np.ndarray):
        if jnp.issubdtype(value.dtype, jax.dtypes.prng_key) and value.shape == ():
            return jnp.asarray(value)
        if value.dtype == np.uint32 and value.shape == (2,):
            return jax.random.wrap_key_data(jnp.asarray(value))
    try:
        return jax.random.key(check(name, value, Seed))
    except WrongTypeError:
        raise WrongTypeError(f"{name} must be one JAX key or a seed, not {value!r:.60}") from None


Key = Annotated[Any, _as_key]
"""A JAX key, or an integer seed that `checked` makes into one."""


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
