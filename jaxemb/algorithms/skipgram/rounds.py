"""A round: compose a batch's words once, train them as plain vectors, and merge the changes back.

fastText redoes the n-gram work for every pair; here it is done once for each word of a round.
`run` is the whole sequence, and a `Team` says who does its tasks: one program, threads or devices.

The work is cut in three ways. *Replicas* train on separate parts of the batch, from the same
start. The tables are held as *strips* of columns, which are read and written side by side. The
replicas' changes are added up in *pieces* of the batch's words. Only the first alters the result.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial, reduce
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
from jax import lax

from jaxemb.algorithms.skipgram import bounds, subwords, tiles
from jaxemb.algorithms.skipgram.objective import Params, Table, TileLoss, descend, tile_loss
from jaxemb.algorithms.skipgram.subwords import CHUNK, Layout, add, chunks, on_cpu, take
from jaxemb.algorithms.skipgram.tiles import Batch
from jaxemb.config.skipgram import SkipgramConfig

Index = jax.Array | int
_MOMENT_SAMPLE = 2048


class State(NamedTuple):
    params: Params
    layout: Layout


class Info(NamedTuple):
    """Sums over the pairs that were trained on. `loss / pairs` is the mean loss."""

    loss: jax.Array
    pairs: jax.Array


@jax.tree_util.register_static
@dataclass(frozen=True)
class Rules:
    """What is the same in every round of a run."""

    shape: tiles.Shape
    loss: TileLoss | None = None
    replicas: int = 1
    pieces: int = 1


class Trained(NamedTuple):
    """What a replica learnt. The first three are pairs, for the inputs and the outputs."""

    vectors: Params
    """[n, width] The words' new vectors."""
    loads: Params
    """[n] The total load of their steps. After `Axis.pool`, [replicas, n]."""
    moments: Params
    """[width, width] Second moments of the other table's vectors, which give the curvature."""
    info: Info


class Team:
    """Who does a round's tasks. This one does them all in turn, for one replica and one strip."""

    def own_replicas(self) -> Sequence[Index]:
        return [0]

    def own_strips(self) -> Sequence[Index]:
        return [0]

    def map[Result](
        self, task: Callable[..., Result], items: Sequence[Any], *shared: Any
    ) -> Iterable[Result]:
        """`task(item, *shared)` for each item. They may be running until they are iterated over."""
        return [task(item, *shared) for item in items]

    def update(
        self, task: Callable[..., Params], strips: Sequence[Params], *shared: Any
    ) -> list[Params]:
        """`task(strip, its number, *shared)` for each strip, which it may use up."""
        return [task(*strip, *shared) for strip in zip(strips, self.own_strips(), strict=True)]

    def all_strips(self, own: Iterable[Params]) -> list[Params]:
        return list(own)

    def pool(self, own: Iterable[Trained], start: Sequence[Params]) -> list[Trained]:
        """What all the replicas learnt."""
        return list(own)


@dataclass(frozen=True)
class Axis(Team):
    """A replica for each member of a mapped axis, which holds one strip or else all the columns."""

    name: str
    has_strips: bool = False

    def own_replicas(self) -> Sequence[Index]:
        return [lax.axis_index(self.name)]

    def own_strips(self) -> Sequence[Index]:
        return self.own_replicas() if self.has_strips else [0]

    def all_strips(self, own: Iterable[Params]) -> list[Params]:
        [strip] = own
        return [lax.all_gather(strip, self.name, axis=1, tiled=True) if self.has_strips else strip]

    def pool(self, own: Iterable[Trained], start: Sequence[Params]) -> list[Trained]:
        """As one replica, which merges as their list would."""
        [(vectors, loads, moments, info)] = own
        moved = jax.tree.map(lambda new, old: old + lax.psum(new - old, self.name), vectors, *start)
        moments, info = lax.psum((moments, info), self.name)
        return [Trained(moved, lax.all_gather(loads, self.name), moments, info)]


def run(
    team: Team, key: jax.Array, strips: Sequence[Params], layout: Layout, batch: Batch, rules: Rules
) -> tuple[list[Params], list[Info]]:
    """The tables' strips after one round, and the replicas' losses."""
    words = batch.words
    start = team.all_strips(team.map(_compose, strips, layout, words))
    trained = team.pool(team.map(_train, team.own_replicas(), key, start, batch, rules), start)

    vectors, loads, moments, infos = zip(*trained, strict=True)
    by_table = list(zip(zip(*loads, strict=True), zip(*moments, strict=True), strict=True))
    inputs, outputs = team.map(_weigh, by_table)
    scaling = team.map(subwords.row_scales, [inputs.loads], layout, words)
    changes = list(team.map(_add_up, range(rules.pieces), start, vectors, inputs, outputs, rules))

    [row_scales], stiffest = scaling, inputs.bands.stiffest
    return team.update(_merge, strips, layout, words, changes, stiffest, row_scales), list(infos)


def _compose(strip: Params, layout: Layout, words: jax.Array) -> Params:
    """[n, columns] The vectors that a round's words start from."""
    return Params(subwords.compose(strip.inputs, layout, words), take(strip.outputs, words))


def side_by_side(strips: Sequence[Params]) -> Params:
    """The whole tables."""
    return jax.tree.map(lambda *columns: jnp.concatenate(columns, axis=1), *strips)


def _train(
    replica: Index, key: jax.Array, start: Sequence[Params], batch: Batch, rules: Rules
) -> Trained:
    """Take the steps for one replica's part of the batch."""
    schedule = tiles.schedule(key, batch, rules.shape, replica, rules.replicas)
    Carry = tuple[Table, Table, Info]

    def take_step(index: jax.Array, carry: Carry) -> Carry:
        inputs, outputs, info = carry
        cut = tiles.cut(batch, schedule.starts[index], schedule.draws[index], rules.shape)
        inputs, outputs, total = descend(
            inputs, outputs, batch.words, cut, batch.rate, rules.loss or tile_loss
        )
        return inputs, outputs, Info(info.loss + total, info.pairs + cut.pairs)

    # An accelerator takes the empty steps too, or the host would have to ask it when to stop.
    steps = schedule.steps if on_cpu() else len(schedule.starts)
    no_loads, zero = jnp.zeros(len(batch.words)), jnp.zeros(())
    inputs, outputs = (Table(vectors, no_loads) for vectors in side_by_side(start))
    inputs, outputs, info = lax.fori_loop(0, steps, take_step, (inputs, outputs, Info(zero, zero)))

    sample = tiles.tokens_at(batch, jnp.arange(_MOMENT_SAMPLE) / _MOMENT_SAMPLE)
    partners = take(outputs.vectors, sample), take(inputs.vectors, sample)
    moments = Params(*(lax.optimization_barrier(vectors.T) @ vectors for vectors in partners))
    loads = Params(inputs.loads, outputs.loads)
    return Trained(Params(inputs.vectors, outputs.vectors), loads, moments, info)


class Weights(NamedTuple):
    """How much of the replicas' summed changes one table can take."""

    bands: bounds.Bands
    scales: jax.Array
    """[n, 3]"""
    loads: jax.Array
    """[n, 3] Once scaled."""


def _weigh(table: tuple[Sequence[jax.Array], Sequence[jax.Array]]) -> Weights:
    """From each replica's loads and moments."""
    step_loads, moments = jnp.vstack(table[0]), table[1]
    bands = bounds.find_bands(reduce(jnp.add, moments))
    loads = bounds.round_loads(step_loads, bands).sum(axis=0)
    scales = bounds.replica_scale(loads, len(step_loads))
    return Weights(bands, scales, scales * loads)


class Changes(NamedTuple):
    """[chunks, words of a chunk, ...] The scaled sum of the replicas' changes."""

    inputs: bounds.Split
    outputs: jax.Array


def _add_up(
    piece: Index,
    start: Sequence[Params],
    replicas: Sequence[Params],
    inputs: Weights,
    outputs: Weights,
    rules: Rules,
) -> Changes:
    """The changes for one piece of the words. Places past the last word get none."""
    words = len(inputs.scales)
    size = -(-words // (rules.pieces * CHUNK)) * CHUNK if on_cpu() else words

    def add_up_chunk(places: jax.Array) -> Changes:
        is_word, places = (places < words)[:, None], jnp.minimum(places, words - 1)
        olds, news = jax.tree.map(lambda table: take(table, places), (start, replicas))
        total = jax.tree.map(
            lambda old, *news: reduce(jnp.add, (new - old for new in news)),
            side_by_side(olds),
            *news,
        )
        for_inputs, for_outputs = (
            bounds.split(change, weights.bands, is_word * take(weights.scales, places))
            for change, weights in zip(total, (inputs, outputs), strict=True)
        )
        joined = bounds.join(for_outputs, outputs.bands.stiffest, jnp.ones((1, 3)))
        return Changes(for_inputs, joined)

    return lax.map(add_up_chunk, chunks(piece * size + jnp.arange(size)))


def _merge(
    strip: Params,
    number: Index,
    layout: Layout,
    words: jax.Array,
    pieces: Sequence[Changes],
    stiffest: jax.Array,
    row_scales: jax.Array,
) -> Params:
    """One strip of the tables, with the words' changes added to all their rows."""
    width, per_piece, by_chunk = strip.inputs.shape[1], len(pieces[0].outputs), chunks(words)

    def own_columns(array: jax.Array) -> jax.Array:
        if array.shape[-1] == 1:
            return array
        return lax.dynamic_slice_in_dim(array, number * width, width, array.ndim - 1)

    def read(piece: Changes, chunk: jax.Array) -> Changes:
        return jax.tree.map(lambda array: own_columns(array[chunk]), piece)

    def merge_chunk(chunk: jax.Array, strip: Params) -> Params:
        # Joining the pieces first would copy them all.
        readers = [partial(read, piece) for piece in pieces]
        change, words = lax.switch(chunk // per_piece, readers, chunk % per_piece), by_chunk[chunk]
        inputs = subwords.spread(
            strip.inputs, layout, words, change.inputs, own_columns(stiffest), row_scales
        )
        return Params(inputs, add(strip.outputs, words, change.outputs))

    return lax.fori_loop(0, len(by_chunk), merge_chunk, strip)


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
    own_rows = config.values.start_scale * uniform * jnp.sqrt(layout.sizes)[:, None] / config.dim
    inputs = jnp.pad(own_rows, [(0, len(layout.copies) - words), (0, width - config.dim)])
    return State(Params(inputs, jnp.zeros((words, width))), layout)


def run_traced(
    team: Team, key: jax.Array, params: Params, layout: Layout, batch: Batch, rules: Rules
) -> tuple[Params, Info]:
    """A round as one program, for a team in which each member has one replica and one strip."""
    with subwords.full_precision():  # Or the bands would be no projections.
        [params], [info] = run(team, key, [params], layout, batch, rules)
    return params, info


_RUN = {
    donate: jax.jit(run_traced, static_argnums=0, donate_argnums=(2,) * donate)
    for donate in (False, True)
}
_ALONE = Team()


def step(
    key: jax.Array,
    state: State,
    batch: Batch,
    config: SkipgramConfig,
    loss: TileLoss | None = None,
    axis_name: str | None = None,
    *,
    donate: bool = False,
) -> tuple[State, Info]:
    """One round, as one jitted program.

    A `loss` of your own, in place of `tile_loss`, gets the same scaling and bounds. Under
    `shard_map` or `vmap`, `axis_name` makes each member of that axis a replica. With `donate`,
    the tables of `state` are used up, which saves copying them.
    """
    team, replicas = (Axis(axis_name), lax.axis_size(axis_name)) if axis_name else (_ALONE, 1)
    rules = Rules(tiles.Shape.of(config), loss, replicas)
    params, info = _RUN[donate](team, key, *state, batch, rules)
    return State(params, state.layout), info
