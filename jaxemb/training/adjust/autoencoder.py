"""Compress a model with autoencoders that are trained greedily, layer by layer."""

from dataclasses import asdict, replace

import jax
import numpy as np

from jaxemb.algorithms import autoencoder
from jaxemb.algorithms.layers import Dense, Layer, Normalize
from jaxemb.config.adjust import AutoencoderConfig
from jaxemb.errors import JaxembError
from jaxemb.model.layered import all_vectors, encode_rows, require_layer, with_vectors
from jaxemb.model.model import Model, Sources, Stage
from jaxemb.model.shrink import shrink
from jaxemb.training.adjust.descent import descend
from jaxemb.training.keys import Lottery, key_numbers

_BATCH_SIZE = 512
_STEPS, _PAPER_STEPS = 500, 4000
_RATE, _PAPER_RATE = 3e-4, 2e-3
# The decoder's tanh cannot reach 1.
_MAX_INPUT = 0.9


def train_autoencoder(
    key: jax.Array,
    model: Model,
    config: AutoencoderConfig = AutoencoderConfig(),
    *,
    progress: bool = True,
) -> Model:
    """A model with shorter vectors, for its words, its senses and unseen words."""
    widths = _widths(model.dim, config)
    layers: list[Layer] = [] if config.is_paper else [Normalize()]
    vectors, losses = encode_rows(layers, all_vectors(model)), []
    for index, width in enumerate(widths):
        layer_key = jax.random.fold_in(key, index)
        layer, layer_losses = _train_layer(layer_key, model, vectors, width, config, progress)
        vectors = encode_rows([layer], vectors)
        layers.append(layer)
        losses += layer_losses

    settings = asdict(config) | {
        "widths": list(widths),
        "steps": _steps(config),
        "key": key_numbers(key),
    }
    history = (*model.history, Stage("autoencoder", settings, losses))
    compressed = replace(with_vectors(model, vectors, layers), history=history)
    if config.is_paper:
        return replace(compressed, sources=Sources(all_vectors(model), len(layers)), int8=False)
    return shrink(compressed, config)


def _widths(dim: int, config: AutoencoderConfig) -> tuple[int, ...]:
    usual = max(1, 3 * dim // 4), max(1, dim // 2)
    widths = tuple(config.widths or usual[: 2 if config.is_paper else 1])
    if not config.is_paper and any(np.diff((dim, *widths)) > 0):
        raise JaxembError(
            f"widths must not grow from the model's {dim}, unless the recipe is 'paper'"
        )
    return widths[: require_layer(config.layer, len(widths))]


def _steps(config: AutoencoderConfig) -> int:
    return config.steps or (_PAPER_STEPS if config.is_paper else _STEPS)


def input_scale(vectors: np.ndarray) -> float:
    """One factor that brings every number into tanh's range, and changes no cosine."""
    return _MAX_INPUT / max(float(vectors.max()), -float(vectors.min()), _MAX_INPUT)


def _train_layer(
    key: jax.Array,
    model: Model,
    vectors: np.ndarray,
    width: int,
    config: AutoencoderConfig,
    progress: bool,
) -> tuple[Dense, list[float]]:
    init_key, train_key = jax.random.split(key)
    words, state = vectors[: len(model)], autoencoder.init(init_key, vectors.shape[1], width)
    chances = np.full(len(words), 1 / len(words))
    if not config.is_paper:
        # Most words are rare and noisy, so the directions that are kept follow the frequent ones.
        chances = model.vocabulary.chances(0.5)
        # Near zero, tanh is linear and the principal axes are the best weights.
        axes = np.linalg.eigh((words.T * chances.astype(np.float32)) @ words)[1][:, ::-1]
        state = state._replace(params=state.params | {"weights": axes[:, :width].copy()})
    scale, lottery = input_scale(words), Lottery(chances)

    def draw(generator: np.random.Generator, rate: np.float32) -> autoencoder.Batch:
        return autoencoder.Batch(scale * words[lottery.draw(generator, _BATCH_SIZE)], rate)

    state, losses = descend(
        train_key,
        state,
        autoencoder.step,
        draw,
        steps=_steps(config),
        rate=_PAPER_RATE if config.is_paper else _RATE,
        name=f"compressing to {width}",
        progress=progress,
    )
    weights, bias = autoencoder.encoder(state.params)
    return Dense(scale * weights, bias), losses
