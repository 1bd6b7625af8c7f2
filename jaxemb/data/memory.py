"""Give freed memory back to the system."""

import pyarrow as pa

# The C allocator, which NumPy and XLA use too. Arrow's default keeps what finished threads freed.
POOL = pa.system_memory_pool()


def release_freed_memory() -> None:
    """Call between phases: each thread's allocator otherwise keeps its own largest scratch."""
    POOL.release_unused()
