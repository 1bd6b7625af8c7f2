"""Arrays that are written to disk as they come, and so take no memory."""

import tempfile
from collections.abc import Iterable
from typing import IO

import numpy as np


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
