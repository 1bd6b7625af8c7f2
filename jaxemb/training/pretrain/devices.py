"""Run `skipgram.step` on the devices of every host, with a replica on each."""

from collections.abc import Iterator
from functools import partial
from itertools import zip_longest
from typing import Any, TypeVar

import jax
import numpy as np
from jax.experimental import multihost_utils
from jax.sharding import Mesh, NamedSharding, PartitionSpec

from jaxemb.algorithms import skipgram
from jaxemb.algorithms.skipgram import Params, State
from jaxemb.algorithms.skipgram.objective import TileLoss
from jaxemb.algorithms.skipgram.rounds import Info
from jaxemb.algorithms.skipgram.subwords import Layout
from jaxemb.algorithms.skipgram.tiles import Batch
from jaxemb.errors import JaxembError
from jaxemb.training.pretrain.plan import Plan

Tree = TypeVar("Tree")
_AXIS = "replicas"
_HEARTBEAT_SECONDS = 60


def join_hosts(coordinator: str, processes: int, process_id: int) -> None:
    """Connect to the other hosts. Process 0 listens at `coordinator`, and on no other address."""
    if (host := coordinator.rpartition(":")[0]) in ("127.0.0.1", "localhost"):
        # Gloo would listen at the host's public address, and JAX has no setting for that.
        from jaxlib import _jax

        _jax.make_gloo_tcp_collectives = partial(_jax.make_gloo_tcp_collectives, hostname=host)
    jax.distributed.initialize(
        coordinator,
        processes,
        process_id,
        coordinator_bind_address=coordinator,
        cluster_detection_method="deactivate",
        heartbeat_timeout_seconds=_HEARTBEAT_SECONDS,
    )


def from_first_host(tree: Tree) -> Tree:
    return multihost_utils.broadcast_one_to_all(tree) if jax.process_count() > 1 else tree


def on_any_host(flag: bool) -> bool:
    return bool(multihost_utils.process_allgather(flag).any()) if jax.process_count() > 1 else flag


def require_same_on_all_hosts(what: str, checksum: int) -> None:
    if on_any_host(bool(from_first_host(np.uint32(checksum)) != checksum)):
        raise JaxembError(f"the hosts do not all have the same {what}")


class Devices:
    """Each device holds all the tables, trains on its part of a batch, and makes the same merge."""

    def __init__(self, plan: Plan, loss: TileLoss | None) -> None:
        # The hosts take turns, so that each has a replica even if some devices are not needed.
        by_host = (jax.local_devices(host) for host in range(jax.process_count()))
        in_turns = [device for turn in zip_longest(*by_host) for device in turn if device]
        mesh, whole = Mesh(np.array(in_turns[: plan.replicas]), (_AXIS,)), PartitionSpec()
        self._local_devices = mesh.local_devices

        def step(
            key: jax.Array, params: Params, layout: Layout, batch: Batch
        ) -> tuple[Params, Info]:
            state, info = skipgram.step(key, State(params, layout), batch, plan.config, loss, _AXIS)
            return state.params, info

        mapped = jax.shard_map(step, mesh=mesh, in_specs=whole, out_specs=whole, check_vma=False)
        self._sharding = NamedSharding(mesh, whole)
        self._step = jax.jit(mapped, donate_argnums=1)

    def open(self, state: State) -> State:
        return self._everywhere(state)

    def close(self, state: State) -> State:
        """The state on one of this host's devices."""
        return jax.tree.map(lambda array: array.addressable_data(0), state)

    def run_round(
        self, key: np.ndarray, state: State, batch: Batch, upcoming: Iterator[Batch]
    ) -> tuple[State, Info, Batch | None]:
        """Train on a batch, using up `state`, and read the next while the devices work."""
        try:
            params, info = self._step(self._everywhere(key), *state, self._everywhere(batch))
            next_batch = next(upcoming, None)
            # An unbounded queue of collectives can hang, so each round is waited for.
            return (
                State(jax.block_until_ready(params), state.layout),
                jax.device_get(info),
                next_batch,
            )
        except (jax.errors.JaxRuntimeError, ValueError) as error:
            if jax.process_count() == 1:
                raise
            raise JaxembError(f"a round failed; has another host stopped? {error!s:.300}") from None

    def _everywhere(self, tree: Any) -> Any:
        def copies(array: Any) -> jax.Array:
            parts = [jax.device_put(array, device) for device in self._local_devices]
            return jax.make_array_from_single_device_arrays(array.shape, self._sharding, parts)

        return jax.tree.map(copies, tree)
