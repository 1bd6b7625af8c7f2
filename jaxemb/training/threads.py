"""Compile for one core, so that Python threads can run a program on each."""

from collections.abc import Callable
from functools import partial
from typing import Any

import jax

from jaxemb.algorithms.skipgram.subwords import full_precision, on_cpu

# Each operation takes microseconds, so XLA loses time by splitting one among its own threads.
_ONE_THREAD = {
    "xla_cpu_multi_thread_eigen": False,
    "xla_disable_hlo_passes": "cpu-parallel-task-assigner",
    "xla_cpu_prefer_vector_width": 512,
    "xla_backend_optimization_level": 1,  # Compiles a fifth sooner, and runs as fast.
}
jit_for_one_core = partial(jax.jit, compiler_options=_ONE_THREAD)


def map_in_cache(function: Callable[[Any], Any], values: Any, at_once: int | None) -> Any:
    """`vmap`. A CPU takes `at_once` values at a time, so that its cache holds their work."""
    with full_precision():  # To agree with the queries, which run in NumPy.
        if at_once and on_cpu():
            return jax.lax.map(function, values, batch_size=at_once)
        return jax.vmap(function)(values)
