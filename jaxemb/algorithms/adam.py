"""The state and the update that the dense networks share."""

from collections.abc import Callable
from typing import Any, NamedTuple

import jax
import optax

Params = dict[str, Any]
"""A Flax module's parameters."""


class State(NamedTuple):
    params: Params
    moments: optax.OptState


class Info(NamedTuple):
    loss: jax.Array
    """The batch's mean loss, before the step."""


def init(params: Params) -> State:
    return State(params, optax.adam(1.0).init(params))


def update(
    state: State, loss: Callable[[Params], jax.Array], rate: jax.Array
) -> tuple[State, Info]:
    """One step of Adam down `loss`."""
    value, gradient = jax.value_and_grad(loss)(state.params)
    updates, moments = optax.adam(rate).update(gradient, state.moments)
    return State(optax.apply_updates(state.params, updates), moments), Info(value)
