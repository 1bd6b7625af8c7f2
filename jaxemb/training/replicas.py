"""Run the parts of `skipgram.step` on threads, with a replica to a core.

Threads, because JAX cannot add CPU devices once it has started, which it has if a key exists.
"""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import jax
import numpy as np

from jaxemb.algorithms import indexing, rounds, subwords, tiles
from jaxemb.algorithms.rounds import Change, Info
from jaxemb.algorithms.skipgram import Params, State
from jaxemb.algorithms.tiles import Batch
from jaxemb.training.plan import Plan

# Each operation here takes microseconds, so XLA loses time by splitting one among its own threads.
_ONE_THREAD = {
    "xla_cpu_multi_thread_eigen": False,
    "xla_disable_hlo_passes": "cpu-parallel-task-assigner",
    "xla_cpu_prefer_vector_width": 512,
}


def _blocking_jit(function: Callable[..., Any], **options: Any) -> Callable[..., Any]:
    compiled = jax.jit(function, compiler_options=_ONE_THREAD, **options)
    return lambda *arguments: jax.block_until_ready(compiled(*arguments))


_take = _blocking_jit(indexing.take)
_train = _blocking_jit(rounds.train, static_argnames=("shape", "replicas"))
_merge_inputs = _blocking_jit(rounds.merge_inputs, donate_argnums=0)
_merge_outputs = _blocking_jit(rounds.merge_outputs, donate_argnums=0)


def run_round(
    key: jax.Array,
    state: State,
    batch: Batch,
    upcoming: Iterator[Batch],
    plan: Plan,
    pool: ThreadPoolExecutor,
) -> tuple[State, Info, Batch | None]:
    """Train on a batch, using up `state`, and draw the next while the n-grams are updated."""
    params, layout = state
    shape = tiles.Shape(plan.config.window, plan.config.negatives)
    outputs = _take(params.outputs, batch.words)
    inputs = subwords.compose(params.inputs, layout, batch.words).block_until_ready()

    def train(replica: int) -> tuple[Change, Change, Info]:
        return _train(key, inputs, outputs, batch, shape, replica, plan.replicas)

    input_changes, output_changes, infos = zip(*pool.map(train, range(plan.replicas)), strict=True)

    new_inputs = pool.submit(_merge_inputs, params.inputs, layout, batch.words, input_changes)
    new_outputs = _merge_outputs(params.outputs, batch.words, output_changes)
    next_batch = next(upcoming, None)
    info = Info(*np.sum(jax.device_get(infos), axis=0))
    return State(Params(new_inputs.result(), new_outputs), layout), info, next_batch
