"""Compress a model with autoencoders that are trained greedily, layer by layer."""

from dataclasses import asdict, dataclass, replace
from functools import partial
from typing import Any

import jax
import numpy as np

from jaxemb.algorithms import autoencoder, descent
from jaxemb.algorithms.layers import ACTIVATIONS, Activation, Dense, Layer, Normalize
from jaxemb.checks import checked
from jaxemb.config.adjust import AutoencoderConfig
from jaxemb.errors import JaxembError
from jaxemb.model.layered import all_vectors, encode_rows, with_vectors
from jaxemb.model.model import Model, Sources, Stage
from jaxemb.model.shrink import shrink
from jaxemb.training.adjust.descent import Optimizer, descend, optimizer_for
from jaxemb.training.keys import Key, Lottery, key_numbers

_BATCH_SIZE = 512
# The decoder's tanh cannot reach 1.
_MAX_INPUT = 0.9
# Without the principal axes to start from, the recipe's rate would get nowhere.
_COLD_RATE = 1e-2


@checked
def train_autoencoder(
    key: Key,
    model: Model,
    config: AutoencoderConfig = AutoencoderConfig(),
    *,
    activation: Activation = "tanh",
    optimizer: Optimizer | None = None,
    progress: bool = True,
) -> Model:
    """A model with shorter vectors, for its words, its senses and unseen words.

    `activation` is tanh, relu, sigmoid or linear, by name or as JAX's function. Any other function
    works too, but its model cannot be saved.
    """
    stack = begin(model, config, activation, optimizer)
    for width in stack.config.widths:
        stack = add_layer(key, stack, width, progress)
    return to_model(key, stack)


@dataclass(frozen=True)
class Stack:
    """The layers that have been trained so far."""

    model: Model
    config: Any
    """An `AutoencoderConfig`, resolved."""
    activation: Activation
    optimizer: Optimizer | None
    layers: tuple[Layer, ...]
    vectors: np.ndarray
    """The layers' output, for `all_vectors`."""
    losses: tuple[float, ...] = ()


def begin(
    model: Model,
    config: AutoencoderConfig,
    activation: Activation = "tanh",
    optimizer: Optimizer | None = None,
) -> Stack:
    named = {getattr(jax.nn, name): name for name in ("tanh", "relu", "sigmoid")}
    if (
        isinstance(activation := named.get(activation, activation), str)
        and activation not in ACTIVATIONS
    ):
        raise JaxembError(f"activation must be a function, or one of {', '.join(ACTIVATIONS)}")
    if activation not in ("tanh", "linear") and config.rate is None:
        config = replace(config, rate=_COLD_RATE)
    resolved = config.resolved(model.dim)
    layers = (Normalize(),) if resolved.prepared else ()
    return Stack(
        model, resolved, activation, optimizer, layers, encode_rows(layers, all_vectors(model))
    )


def add_layer(key: jax.Array, stack: Stack, width: int, progress: bool) -> Stack:
    """Train one autoencoder on the output of the stack, and put its encoder on top."""
    init_key, train_key = jax.random.split(jax.random.fold_in(key, len(stack.layers)))
    config, words = stack.config, stack.vectors[: len(stack.model)]
    chances = stack.model.vocabulary.chances(config.count_power)
    optimizer = optimizer_for(stack.optimizer, config.rate, config.steps)
    state = autoencoder.init(init_key, words.shape[1], width, optimizer)
    if config.prepared and stack.activation in ("tanh", "linear"):
        # Near zero, tanh is linear and the principal axes are the best weights.
        axes = np.linalg.eigh((words.T * chances.astype(np.float32)) @ words)[1][:, ::-1]
        state = descent.init(state.params | {"weights": axes[:, :width].copy()}, optimizer)

    scale, lottery = input_scale(words), Lottery(chances)
    state, losses = descend(
        train_key,
        state,
        partial(autoencoder.step, activation=stack.activation),
        lambda generator: scale * words[lottery.draw(generator, _BATCH_SIZE)],
        steps=config.steps,
        name=f"compressing to {width}",
        progress=progress,
    )
    layer = Dense(scale * state.params["weights"], state.params["bias"], stack.activation)
    vectors = encode_rows([layer], stack.vectors)
    return replace(
        stack, layers=(*stack.layers, layer), vectors=vectors, losses=(*stack.losses, *losses)
    )


def input_scale(vectors: np.ndarray) -> float:
    """One factor that brings every number into tanh's range, and changes no cosine."""
    return _MAX_INPUT / max(float(vectors.max()), -float(vectors.min()), _MAX_INPUT)


def to_model(key: jax.Array, stack: Stack) -> Model:
    model, config = stack.model, stack.config
    settings = asdict(config) | {
        "widths": list(config.widths),
        "shares": list(config.shares),
        "activation": stack.activation if isinstance(stack.activation, str) else "custom",
        "optimizer": "custom" if stack.optimizer else "adam",
        "key": key_numbers(key),
    }
    history = (*model.history, Stage("autoencoder", settings, list(stack.losses)))
    compressed = replace(with_vectors(model, stack.vectors, stack.layers), history=history)
    if config.shrink:
        return shrink(compressed, config)
    return replace(compressed, sources=Sources(all_vectors(model), len(stack.layers)), int8=False)
