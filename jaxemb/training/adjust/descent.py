"""The loop that trains the dense networks."""

from collections.abc import Callable
from typing import TypeVar

import jax
import numpy as np

from jaxemb.algorithms.adam import Info, State
from jaxemb.errors import JaxembError
from jaxemb.training.keys import numpy_generator, raw_keys
from jaxemb.training.progress import track

Batch = TypeVar("Batch")
_REPORTED_LOSSES = 5


def descend(
    key: jax.Array,
    state: State,
    step: Callable[[jax.Array, State, Batch], tuple[State, Info]],
    draw: Callable[[np.random.Generator, np.float32], Batch],
    *,
    steps: int,
    rate: float,
    name: str,
    progress: bool,
) -> tuple[State, list[float]]:
    """Take steps at a rate that falls to zero. Returns the state and each fifth's mean loss."""
    generator, losses = numpy_generator(key), []
    rates = np.linspace(rate, 0, steps, endpoint=False, dtype=np.float32)
    keys = raw_keys(generator, steps)
    batch = draw(generator, rates[0])
    for index in track(range(steps), name, steps, visible=progress):
        state, info = step(keys[index], state, batch)
        batch = draw(generator, rates[(index + 1) % steps])  # While the step runs.
        losses.append(float(info.loss))
    if not np.isfinite(losses).all():
        raise JaxembError(f"{name} diverged: the loss is not finite")
    parts = np.array_split(losses, min(steps, _REPORTED_LOSSES))
    return jax.device_get(state), [float(part.mean()) for part in parts]
