"""The loop that trains the dense networks."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

import jax
import numpy as np
import optax

from jaxemb.algorithms.descent import Info, State
from jaxemb.checks import check
from jaxemb.errors import JaxembError, naming
from jaxemb.training.keys import numpy_generator, raw_keys
from jaxemb.training.progress import track

type Optimizer = optax.GradientTransformation | Callable[[float, int], optax.GradientTransformation]
"""Any optax optimiser, or a function that makes one from a network's usual rate and its steps."""

_REPORTED_LOSSES = 5
# The host draws this many batches ahead of the device, and no more, to bound their memory.
_STEPS_AHEAD = 4


@lru_cache  # A step is compiled again for each new optimiser.
def _falling_adam(rate: float, steps: int, decay: float) -> optax.GradientTransformation:
    return optax.adamw(optax.linear_schedule(rate, 0, steps), weight_decay=decay)


def optimizer_for(optimizer: Optimizer | None, rate: float, steps: int, decay: float = 0) -> Any:
    """The user's; else Adam, at a rate that falls to zero and with this decay of its weights."""
    if optimizer is None:
        return _falling_adam(rate, steps, decay)
    with naming("optimizer must be optax's, or make one from a rate and the steps", TypeError):
        made = optimizer(rate, steps) if callable(optimizer) else optimizer
        return check("optimizer", made, optax.GradientTransformation)


def descend[Batch](
    key: jax.Array,
    state: State,
    step: Callable[[jax.Array, State, Batch], tuple[State, Info]],
    draw: Callable[[np.random.Generator], Batch],
    *,
    steps: int,
    name: str,
    progress: bool,
) -> tuple[State, list[float]]:
    """Take steps on the batches that `draw` gives. Returns the state and each fifth's mean loss."""
    generator, losses = numpy_generator(key), []
    for step_key in track(raw_keys(generator, steps), name, steps, visible=progress):
        state, info = step(step_key, state, draw(generator))
        losses.append(info.loss)
        losses[-min(len(losses), _STEPS_AHEAD)].block_until_ready()
    if not np.isfinite(values := np.array(jax.device_get(losses))).all():
        raise JaxembError(f"{name} diverged: the loss is not finite")
    parts = np.array_split(values, min(steps, _REPORTED_LOSSES))
    return jax.device_get(state), [float(part.mean()) for part in parts]
