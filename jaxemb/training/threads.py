"""Compile for one core, so that Python threads can run a program on each."""

from functools import partial

import jax

# Each operation takes microseconds, so XLA loses time by splitting one among its own threads.
_ONE_THREAD = {
    "xla_cpu_multi_thread_eigen": False,
    "xla_disable_hlo_passes": "cpu-parallel-task-assigner",
    "xla_cpu_prefer_vector_width": 512,
    "xla_backend_optimization_level": 1,  # Compiles a fifth sooner, and runs as fast.
}
jit_for_one_core = partial(jax.jit, compiler_options=_ONE_THREAD)
