"""Run `rounds.run` on the cores of a CPU, or on the devices of every host.

Both teams `split` the tables into strips, `run_round` on those, and `join` them again.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache, partial
from itertools import zip_longest
from typing import Any

import jax
import jax.numpy as jnp
import joblib
import numpy as np
from jax.sharding import Mesh, NamedSharding, PartitionSpec

from jaxemb.algorithms.skipgram import Batch, Params, padded_width, rounds
from jaxemb.algorithms.skipgram.rounds import Rules, Trained
from jaxemb.algorithms.skipgram.subwords import on_cpu
from jaxemb.algorithms.skipgram.tiles import SIMD_WIDTH, Shape
from jaxemb.errors import JaxembError
from jaxemb.training.pretrain.plan import Plan, uses_threads
from jaxemb.training.threads import jit_for_one_core

_AXIS = "replicas"
_MAX_PIECES = 16


@contextmanager
def team_for(plan: Plan, batches: Iterator[Batch]) -> Iterator["Threads | Devices"]:
    """The team that suits this machine. Each round takes the next of `batches`."""
    if uses_threads():
        with ThreadPoolExecutor(cores := joblib.cpu_count()) as pool:
            yield (threads := Threads(plan, batches, pool, cores))
        threads.spent.clear()
    else:
        yield Devices(plan, batches)


@cache
def _programs(task: Callable[..., Any]) -> tuple[Any, Any]:
    """A task that is only traced; and one that writes its results over its last ones.

    Fresh memory costs page faults, and the allocator keeps much of what each thread frees.
    """
    traced = jax.jit(task)

    def recycling(spent: Any, *arguments: Any) -> Any:
        return traced(*arguments)

    recycling.__name__ = task.__name__
    return traced, jit_for_one_core(recycling, donate_argnums=0, keep_unused=True)


@cache
def _in_place(task: Callable[..., Any]) -> Any:
    return jit_for_one_core(task, donate_argnums=0)


@partial(jax.jit, static_argnums=1)
def _split(table: jax.Array, strips: int) -> list[jax.Array]:
    return jnp.split(table, strips, axis=1)


class Threads(rounds.Team):
    """Each task is a program for one core, and a pool of threads runs them.

    Threads, because JAX cannot add CPU devices once it has started, which it has if a key exists.
    """

    def __init__(
        self, plan: Plan, batches: Iterator[Batch], pool: ThreadPoolExecutor, cores: int
    ) -> None:
        width = padded_width(plan.config.dim)
        # Narrower than a cache line, a strip would be no quicker to read.
        most = min(cores, width // SIMD_WIDTH)
        self._strips = max(count for count in range(1, most + 1) if width % count == 0)
        pieces = min(2 * cores - 1, _MAX_PIECES)
        self._rules = Rules(Shape.of(plan.config), plan.loss, plan.replicas, pieces)
        self._layout, self._batches, self._pool = plan.layout, batches, pool
        self._next_batch = pool.submit(next, batches, None)
        self._batch_shape: tuple[int, ...] = ()
        self._compiled: dict[Any, Future[Any]] = {}
        self.spent: dict[Any, list[Any]] = {}
        self._is_rehearsal = False

    def split(self, params: Params) -> list[Params]:
        """Uses up `params`."""
        tables = []
        for table in map(jnp.asarray, params):
            if self._strips == 1:
                tables.append([table])
            else:
                tables.append(jax.block_until_ready(_split(table, self._strips)))
                table.delete()
        return list(map(Params, *tables))

    def join(self, strips: list[Params]) -> Params:
        return rounds.side_by_side(strips) if self._strips > 1 else strips[0]

    def run_round(self, key: Any, strips: list[Params]) -> tuple[list[Params], Any]:
        """The strips after a round, which uses them up; and its summed loss and pairs."""
        batch = self._next_batch.result()
        assert batch is not None
        arguments = key, strips, self._layout, batch, self._rules
        if self._batch_shape != (shape := (len(batch.words), len(batch.tokens))):
            # A round that runs nothing finds all the programs, so that they compile side by side.
            self._batch_shape, self._is_rehearsal, self.spent = shape, True, {}
            rounds.run(self, *arguments)
            self._is_rehearsal = False
        strips, infos = rounds.run(self, *arguments)
        return strips, np.sum(jax.device_get(infos), axis=0)

    def own_replicas(self) -> Sequence[int]:
        return range(self._rules.replicas)

    def own_strips(self) -> Sequence[int]:
        return range(self._strips)

    def map[Result](
        self, task: Callable[..., Result], items: Sequence[Any], *shared: Any
    ) -> Iterable[Result]:
        if self._is_rehearsal:
            traced, program = _programs(task)
            shapes = traced.eval_shape(items[0], *shared)
            spent = self.spent[task] = [jax.tree.map(_blank, shapes) for _ in items]
            lowered = program.lower(spent[0], items[0], *shared)
            self._compiled[task] = self._pool.submit(lowered.compile)
            return spent
        spent = self.spent[task]

        def run(index: int) -> Result:
            spent[index] = self.call(task, spent[index], items[index], *shared)
            return spent[index]

        return self._pool.map(run, range(len(items)))

    def update(
        self, task: Callable[..., Params], strips: Sequence[Params], *shared: Any
    ) -> list[Params]:
        if self._is_rehearsal:
            lowered = _in_place(task).lower(strips[0], 0, *shared)
            self._compiled[task] = self._pool.submit(lowered.compile)
            return list(strips)
        numbers = self.own_strips()
        return list(self._pool.map(lambda n: self.call(task, strips[n], n, *shared), numbers))

    def pool(self, own: Iterable[Trained], start: Sequence[Params]) -> list[Trained]:
        if not self._is_rehearsal:  # Queued behind the replicas, for the first core that is free.
            self._next_batch = self._pool.submit(next, self._batches, None)
        return list(own)

    def call[Result](self, task: Callable[..., Result], *arguments: Any) -> Result:
        """Run one task to its end."""
        return jax.block_until_ready(self._compiled[task].result()(*arguments))


def _blank(like: jax.ShapeDtypeStruct) -> jax.Array:
    return jax.device_put(np.zeros(like.shape, like.dtype))


class Devices:
    """A round is one program. Each device has a replica, and one strip of the tables."""

    def __init__(self, plan: Plan, batches: Iterator[Batch]) -> None:
        # The hosts take turns, so that each has a replica even if some devices are not needed.
        by_host = (jax.local_devices(host) for host in range(jax.process_count()))
        in_turns = [device for turn in zip_longest(*by_host) for device in turn if device]
        self._mesh = mesh = Mesh(np.array(in_turns[: plan.replicas]), (_AXIS,))
        whole, by_strip = PartitionSpec(), PartitionSpec(None, _AXIS)
        self._whole, self._by_strip = NamedSharding(mesh, whole), NamedSharding(mesh, by_strip)

        team = rounds.Axis(_AXIS, has_strips=True)
        rules = Rules(Shape.of(plan.config), plan.loss, plan.replicas)
        mapped = jax.shard_map(
            lambda *arguments: rounds.run_traced(team, *arguments, rules),  # type: ignore[call-arg]
            mesh=mesh,
            in_specs=(whole, by_strip, whole, whole),
            out_specs=(by_strip, whole),
            check_vma=False,
        )
        self.program = jax.jit(mapped, donate_argnums=1)
        self._width = width = padded_width(plan.config.dim)
        self._join = jax.jit(lambda table: table[:, :width], out_shardings=self._whole)
        self._layout, self._batches = self._everywhere(plan.layout), batches
        self._next_batch = next(batches, None)

    def split(self, params: Params) -> Params:
        """Uses up `params`."""

        def split(table: jax.Array) -> jax.Array:
            padded = np.pad(table, [(0, 0), (0, -self._width % self._mesh.size)])
            jnp.asarray(table).delete()
            return jax.make_array_from_callback(padded.shape, self._by_strip, padded.__getitem__)

        return jax.tree.map(split, params)

    def join(self, strips: Params) -> Params:
        """The tables on one of this host's devices. Every host must ask at once."""
        return jax.tree.map(lambda table: self._join(table).addressable_data(0), strips)

    def run_round(self, key: Any, strips: Params) -> tuple[Params, Any]:
        """The strips after a round, which uses them up; and its summed loss and pairs.

        One host's accelerators may still be working on them.
        """
        try:
            key, batch = self._everywhere((key, self._next_batch))
            strips, info = self.program(key, strips, self._layout, batch)
            self._next_batch = next(self._batches, None)
            if on_cpu() or jax.process_count() > 1:  # Collectives that overlap there can hang.
                jax.block_until_ready(strips)
            return strips, info
        except (jax.errors.JaxRuntimeError, ValueError) as error:
            if jax.process_count() == 1:
                raise
            raise JaxembError(f"a round failed; has another host stopped? {error!s:.300}") from None

    def _everywhere(self, tree: Any) -> Any:
        def copies(array: Any) -> jax.Array:
            parts = [jax.device_put(array, device) for device in self._mesh.local_devices]
            return jax.make_array_from_single_device_arrays(array.shape, self._whole, parts)

        return jax.tree.map(copies, tree)
