"""Skip-gram and CBOW, with negative sampling and subwords (Bojanowski et al., 2017)."""

from functools import partial
from typing import NamedTuple

import jax
import jax.numpy as jnp
from jax import lax

from jaxemb.algorithms.skipgram import rounds, subwords, tiles
from jaxemb.algorithms.skipgram.objective import TileLoss
from jaxemb.algorithms.skipgram.rounds import Info
from jaxemb.algorithms.skipgram.subwords import Layout
from jaxemb.algorithms.skipgram.tiles import Batch, Tiles
from jaxemb.config.skipgram import SkipgramConfig

# Zero is a saddle point. From fastText's smaller start, a short run is slow to leave it.
_SPREAD = 5


class Params(NamedTuple):
    """The trained tables. Columns past `dim` are zero and stay so; whole cache lines are faster."""

    inputs: jax.Array
    """[rows, width] Words' own rows, then the rows of shared n-grams."""
    outputs: jax.Array
    """[words, width]"""


class State(NamedTuple):
    params: Params
    layout: Layout


def padded_width(dim: int) -> int:
    """The columns of the tables in `Params`."""
    return dim + -dim % tiles.SIMD_WIDTH


@partial(jax.jit, static_argnames="config")
def init(key: jax.Array, layout: Layout, config: SkipgramConfig) -> State:
    """Small random inputs and zero outputs."""
    words, width = len(layout.sizes), padded_width(config.dim)
    # Random bytes are fine enough, and take a quarter of the time and scratch memory of floats.
    bits = jax.random.bits(key, (words, width // 4), jnp.uint32)
    levels = lax.bitcast_convert_type(bits, jnp.int8).reshape(words, width)[:, : config.dim]
    uniform = (levels.astype(jnp.float32) + 0.5) / 128
    # A word's own row stands for the sum of all its rows in fastText.
    spread = 1 if config.is_paper else _SPREAD
    own_rows = spread * uniform * jnp.sqrt(layout.sizes)[:, None] / config.dim
    inputs = jnp.pad(own_rows, [(0, len(layout.copies) - words), (0, width - config.dim)])
    return State(Params(inputs, jnp.zeros((words, width))), layout)


@partial(jax.jit, static_argnames="config")
def make_tiles(key: jax.Array, batch: Batch, config: SkipgramConfig) -> Tiles:
    """The input of `loss`: the pairs that `step` trains on with this key, in vocabulary ids."""
    shape = tiles.Shape.of(config)
    _, starts, draws = tiles.schedule(key, batch, shape)
    cut = jax.vmap(lambda starts, draws: tiles.cut(batch, starts, draws, shape))(starts, draws)
    return Tiles(
        centers=lax.collapse(batch.words[cut.centers], 0, 2),
        targets=lax.collapse(batch.words[cut.targets], 0, 2),
        weights=lax.collapse(cut.weights, 0, 2),
        signs=cut.signs[0],
        pairs=cut.pairs.sum(),
        shift=shape.shift,
        pooling=None if cut.pooling is None else lax.collapse(cut.pooling, 0, 2),
    )


def tile_loss(centers: jax.Array, targets: jax.Array, tiles: Tiles) -> jax.Array:
    """The weighted sum of -log σ(±score), for vectors [tiles, centers or targets, width]."""
    return -jnp.sum(tiles.weights * jax.nn.log_sigmoid(tiles.margins(centers, targets)))


@jax.jit
def loss(params: Params, layout: Layout, tiles: Tiles) -> jax.Array:
    """The mean over pairs (w, c) of -log σ(u_w · v_c - s) - Σ_negatives log σ(s - u_w · v_n).

    u_w is the mean of the word's own vector and its n-grams' vectors. In CBOW it is the mean of
    those over a context, and c is the word in its middle. The paper's shift s is 0.
    """
    centers = tiles.pool(subwords.mean_of_rows(params.inputs, layout, tiles.centers))
    total = tile_loss(centers, params.outputs[tiles.targets], tiles)
    return total / jnp.where(tiles.pairs > 0, tiles.pairs, 1)


@jax.jit
def working_set(state: State, words: jax.Array) -> tuple[jax.Array, jax.Array]:
    """The composed input vectors and the output vectors [n, width] of some words."""
    return subwords.compose(state.params.inputs, state.layout, words), state.params.outputs[words]


@partial(jax.jit, static_argnames=("config", "loss", "axis_name"))
def step(
    key: jax.Array,
    state: State,
    batch: Batch,
    config: SkipgramConfig,
    loss: TileLoss | None = None,
    axis_name: str | None = None,
) -> tuple[State, Info]:
    """One round on one replica. `training.replicas` runs the same parts on several threads.

    A `loss` of your own, in place of `tile_loss`, gets the same scaling and bounds. Under
    `shard_map` or `vmap`, `axis_name` makes each member of that axis a replica.
    """
    params, layout = state
    inputs, outputs = working_set(state, batch.words)
    shape = tiles.Shape.of(config)
    replica, replicas = (
        (lax.axis_index(axis_name), lax.axis_size(axis_name)) if axis_name else (0, 1)
    )
    new_inputs, new_outputs, info = rounds.train(
        key, inputs, outputs, batch, replica, shape=shape, replicas=replicas, loss=loss
    )
    if axis_name:
        new_inputs = rounds.pool(new_inputs, inputs, axis_name)
        new_outputs, info = rounds.pool(new_outputs, outputs, axis_name), lax.psum(info, axis_name)
    params = Params(
        rounds.merge_inputs(params.inputs, layout, batch.words, inputs, [new_inputs]),
        rounds.merge_outputs(params.outputs, batch.words, outputs, [new_outputs]),
    )
    return State(params, layout), info
