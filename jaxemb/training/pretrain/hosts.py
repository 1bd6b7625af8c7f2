"""What the hosts of one run tell each other, outside its rounds."""

import signal

import jax
import numpy as np
from jax.experimental import multihost_utils

from jaxemb.errors import JaxembError

_HEARTBEAT_SECONDS = 60


def join_hosts(coordinator: str, processes: int, process_id: int) -> None:
    """Connect to the other hosts. Process 0 waits for them at `coordinator`."""
    on_terminate = signal.getsignal(signal.SIGTERM)
    jax.distributed.initialize(
        coordinator,
        processes,
        process_id,
        coordinator_bind_address=coordinator,
        cluster_detection_method="deactivate",
        heartbeat_timeout_seconds=_HEARTBEAT_SECONDS,
    )
    # JAX's preemption service has taken the signal, and would only make a note of it.
    signal.signal(signal.SIGTERM, on_terminate or signal.SIG_DFL)


def from_first_host[Tree](tree: Tree) -> Tree:
    return multihost_utils.broadcast_one_to_all(tree) if jax.process_count() > 1 else tree


def on_any_host(*flags: bool) -> list[bool]:
    """For each flag, whether some host has it set."""
    if jax.process_count() == 1:
        return list(flags)
    return multihost_utils.process_allgather(np.array(flags)).any(axis=0).tolist()


def require_same_on_all_hosts(what: str, checksum: int) -> None:
    if any(on_any_host(bool(from_first_host(np.uint32(checksum)) != checksum))):
        raise JaxembError(f"the hosts do not all have the same {what}")
