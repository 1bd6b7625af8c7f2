"""Skip-gram with negative sampling and subwords (Bojanowski et al., 2017)."""

from functools import partial
from typing import NamedTuple

import jax
import jax.numpy as jnp

from jaxemb.algorithms import rounds, subwords, tiles
from jaxemb.algorithms.rounds import Info
from jaxemb.algorithms.subwords import Layout
from jaxemb.algorithms.tiles import Batch, Tiles
from jaxemb.config import SkipgramConfig


class Params(NamedTuple):
    """The trained tables. Columns past `dim` are zero and stay so; whole cache lines are faster."""

    inputs: jax.Array
    """[rows, width] Words' own rows, then the rows of shared n-grams."""
    outputs: jax.Array
    """[words, width]"""


class State(NamedTuple):
    params: Params
    layout: Layout


@partial(jax.jit, static_argnames="config")
def init(key: jax.Array, layout: Layout, config: SkipgramConfig) -> State:
    """Small random inputs and zero outputs."""
    words, width = len(layout.sizes), config.dim + -config.dim % tiles.SIMD_WIDTH
    # A word's own row gets the spread of the sum of all its rows in fastText.
    noise = jax.random.uniform(key, (words, config.dim), minval=-1, maxval=1) / config.dim
    own_rows = noise * jnp.sqrt(layout.sizes)[:, None]
    inputs = jnp.pad(own_rows, [(0, len(layout.copies) - words), (0, width - config.dim)])
    return State(Params(inputs, jnp.zeros((words, width))), layout)


@partial(jax.jit, static_argnames="config")
def make_tiles(key: jax.Array, batch: Batch, config: SkipgramConfig) -> Tiles:
    """All of a batch's pairs, with fresh negatives, in vocabulary ids: the input of `loss`."""
    shape = tiles.Shape(config.window, config.negatives)
    starts = jnp.arange(0, len(batch.tokens), tiles.CENTERS)
    draws = jax.random.uniform(key, (len(starts), shape.shared_negatives))
    cut = tiles.cut(batch, starts, tiles.tokens_at(batch, draws), shape)
    return cut._replace(centers=batch.words[cut.centers], targets=batch.words[cut.targets])


@jax.jit
def loss(params: Params, layout: Layout, tiles: Tiles) -> jax.Array:
    """The mean over pairs (w, c) of -log σ(u_w · v_c) - Σ_negatives log σ(-u_w · v_n).

    u_w is the mean of the word's own vector and its n-grams' vectors.
    """
    centers = subwords.mean_of_rows(params.inputs, layout, tiles.centers)
    scores = jnp.einsum("bcd,btd->bct", centers, params.outputs[tiles.targets])
    total = -jnp.sum(tiles.weights * jax.nn.log_sigmoid(tiles.signs * scores))
    return total / jnp.where(tiles.pairs > 0, tiles.pairs, 1)


@partial(jax.jit, static_argnames="config")
def step(key: jax.Array, state: State, batch: Batch, config: SkipgramConfig) -> tuple[State, Info]:
    """One round on one replica. `training.replicas` runs the same parts on several threads."""
    params, layout = state
    inputs = subwords.compose(params.inputs, layout, batch.words)
    outputs = params.outputs[batch.words]
    shape = tiles.Shape(config.window, config.negatives)
    input_change, output_change, info = rounds.train(key, inputs, outputs, batch, shape)
    params = Params(
        rounds.merge_inputs(params.inputs, layout, batch.words, [input_change]),
        rounds.merge_outputs(params.outputs, batch.words, [output_change]),
    )
    return State(params, layout), info
