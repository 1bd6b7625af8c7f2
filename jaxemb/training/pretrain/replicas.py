"""Run the parts of `skipgram.step` on threads, with a replica to a core.

Threads, because JAX cannot add CPU devices once it has started, which it has if a key exists.
"""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from jaxemb.algorithms import skipgram
from jaxemb.algorithms.skipgram import Params, State, rounds, tiles
from jaxemb.algorithms.skipgram.objective import TileLoss
from jaxemb.algorithms.skipgram.rounds import Info, Trained
from jaxemb.algorithms.skipgram.tiles import Batch
from jaxemb.training.pretrain.plan import Plan
from jaxemb.training.threads import jit_for_one_core

_train = jit_for_one_core(
    rounds.train, static_argnames=("shape", "replicas", "loss"), donate_argnums=(1, 2)
)
_merge_inputs = jit_for_one_core(rounds.merge_inputs, donate_argnums=0)
_merge_outputs = jit_for_one_core(rounds.merge_outputs, donate_argnums=0)

# `spent` is the last round's result, whose memory is given to this one's. Fresh memory costs page
# faults, and the allocator keeps much of what each thread frees.
_RECYCLING: dict[str, Any] = {"donate_argnames": "spent", "keep_unused": True}


@partial(jax.jit, **_RECYCLING)
def _open(spent: Any, state: State, words: jax.Array) -> tuple[jax.Array, jax.Array]:
    return skipgram.working_set(state, words)


@partial(jit_for_one_core, **_RECYCLING)
def _copy(spent: Any, tables: tuple[jax.Array, jax.Array]) -> tuple[jax.Array, jax.Array]:
    return jax.tree.map(jnp.copy, tables)


class Replicas:
    """The threads and the scratch memory of one run."""

    def __init__(self, plan: Plan, pool: ThreadPoolExecutor, loss: TileLoss | None) -> None:
        self._pool = pool
        self._count = plan.replicas
        shape = tiles.Shape.of(plan.config)
        self._train = partial(_train, shape=shape, replicas=plan.replicas, loss=loss)
        self._spent: list[list[jax.Array]] = []

    def open(self, state: State) -> State:
        return State(Params(*map(jnp.asarray, state.params)), state.layout)

    def close(self, state: State) -> State:
        return state

    def run_round(
        self, key: np.ndarray, state: State, batch: Batch, upcoming: Iterator[Batch]
    ) -> tuple[State, Info, Batch | None]:
        """Train on a batch, using up `state`, and draw the next while the n-grams are updated."""
        params, layout = state
        size = len(batch.words), params.inputs.shape[1]
        if not self._spent or self._spent[0][0].shape != size:
            self._spent = [[jnp.empty(size), jnp.empty(size)] for _ in range(self._count + 1)]
        start = jax.block_until_ready(_open(self._spent[-1], state, batch.words))

        def train(replica: int) -> tuple[Trained, Trained, Info]:
            tables = _copy(self._spent[replica], start)
            return jax.block_until_ready(self._train(key, *tables, batch, replica))

        results = list(self._pool.map(train, range(self._count)))
        new_inputs, new_outputs, infos = zip(*results, strict=True)
        self._spent = [[a.vectors, b.vectors] for a, b, _ in results] + [list(start)]

        merging = self._pool.submit(
            _merge_inputs, params.inputs, layout, batch.words, start[0], new_inputs
        )
        outputs = _merge_outputs(params.outputs, batch.words, start[1], new_outputs)
        next_batch = next(upcoming, None)
        params = jax.block_until_ready(Params(merging.result(), outputs))
        return State(params, layout), Info(*np.sum(jax.device_get(infos), axis=0)), next_batch
