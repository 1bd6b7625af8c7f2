"""The state and the update that the dense networks share."""

from collections.abc import Callable
from typing import Any, NamedTuple

import jax
import optax
from flax import struct

Params = dict[str, Any]
"""A Flax module's parameters."""


class State(struct.PyTreeNode):
    params: Params
    moments: optax.OptState
    optimizer: optax.GradientTransformationExtraArgs = struct.field(pytree_node=False)


class Info(NamedTuple):
    loss: jax.Array
    """The batch's mean loss, before the step."""


ADAM = optax.adam(1e-3)


def init(params: Params, optimizer: optax.GradientTransformation = ADAM) -> State:
    return State(params, optimizer.init(params), optimizer)


def update(state: State, loss: Callable[[Params], jax.Array]) -> tuple[State, Info]:
    """One step of the state's optimiser down `loss`."""
    value, gradient = jax.value_and_grad(loss)(state.params)
    updates, moments = optax.with_extra_args_support(state.optimizer).update(
        gradient, state.moments, state.params, value=value, grad=gradient, value_fn=loss
    )
    return State(optax.apply_updates(state.params, updates), moments, state.optimizer), Info(value)
