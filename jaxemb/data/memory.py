"""Work on text of any size in bounded memory."""

import tempfile
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import IO

import numpy as np
import pyarrow as pa

# The C allocator, which NumPy and XLA use too. Arrow's default keeps what finished threads freed.
POOL = pa.system_memory_pool()


def release_freed_memory() -> None:
    """Call between phases: each thread's allocator otherwise keeps its own largest scratch."""
    POOL.release_unused()


def scratch_file() -> IO[bytes]:
    """A file with no name, in the system's temporary folder. It goes when it is closed."""
    return tempfile.TemporaryFile(prefix="jaxemb-")


def spool(parts: Iterable[np.ndarray]) -> np.ndarray:
    """The int32 parts, joined, as a read-only memory map."""
    with scratch_file() as file:
        for part in parts:
            file.write(np.ascontiguousarray(part, np.int32).data)
        file.flush()
        return np.memmap(file, np.int32, "r") if file.tell() else np.empty(0, np.int32)


def map_ahead[Item, Result](
    work: Callable[[Item], Result], items: Iterable[Item], threads: int
) -> Iterator[Result]:
    """As `Executor.map`, which would read all the items first."""
    with ThreadPoolExecutor(threads) as pool:
        pending: deque[Future[Result]] = deque()
        for item in items:
            pending.append(pool.submit(work, item))
            if len(pending) > threads:
                yield pending.popleft().result()
        yield from (future.result() for future in pending)
