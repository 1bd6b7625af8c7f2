"""Read a binary file whose header may be wrong about its size."""

import io
import math
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import numpy as np

from jaxemb.data.text.files import open_one
from jaxemb.errors import JaxembError

BLOCK_BYTES = 1 << 22
MAX_DIM = 1 << 16
_MAX_WORD_BYTES = 1 << 16
FLORET_MESSAGE = "it is a floret model, whose hashing jaxemb lacks; use the .vec file beside it"


class Reader:
    """A stream of bytes. It takes memory only for bytes that have really arrived."""

    def __init__(self, stream: IO[bytes], size: int | None) -> None:
        self._stream, self._size = stream, size
        self._buffer, self._place = b"", 0

    def peek(self, size: int) -> bytes:
        """The next bytes, or as many as are left."""
        if (lacking := size - (len(self._buffer) - self._place)) > 0:
            more = self._stream.read(max(lacking, 1 << 16))
            self._buffer, self._place = self._buffer[self._place :] + more, 0
        return self._buffer[self._place : self._place + size]

    def read(self, size: int) -> bytes:
        found = self.peek(size)
        self._place += len(found)
        return found

    def exactly(self, size: int) -> bytes:
        if len(found := self.read(size)) < size:
            raise JaxembError("the file is cut short")
        return found

    def unpack(self, layout: str) -> tuple[Any, ...]:
        return struct.unpack(layout, self.exactly(struct.calcsize(layout)))

    def word(self, end: bytes) -> bytes:
        """The bytes before the next `end`, which is passed over."""
        if (stop := self._buffer.find(end, self._place)) < 0:
            ahead = self.peek(_MAX_WORD_BYTES)
            if (stop := self._buffer.find(end, self._place)) < 0:
                cause = "is cut short" if len(ahead) < _MAX_WORD_BYTES else "has an endless word"
                raise JaxembError(f"the file {cause}")
        found, self._place = self._buffer[self._place : stop], stop + 1
        return found

    def require(self, size: int, what: str) -> None:
        """Refuse at once a claim that the whole file is too small for."""
        if size < 0 or (self._size is not None and size > self._size):
            raise JaxembError(f"the file is cut short, or its header is wrong: it claims {what}")

    def floats(self, *shape: int) -> np.ndarray:
        size = 4 * math.prod(shape)
        self.require(size, " by ".join(f"{length:,}" for length in shape) + " numbers")
        found = np.empty(size if self._size else 0, np.uint8)  # Faster to fill than to grow.
        for start in range(0, size, BLOCK_BYTES):
            part = np.frombuffer(self.exactly(min(BLOCK_BYTES, size - start)), np.uint8)
            found.resize(max(len(found), start + len(part)), refcheck=False)
            found[start : start + len(part)] = part
        return found.view("<f4").reshape(shape)


@contextmanager
def open_reader(path: Path) -> Iterator[Reader]:
    with open_one(path) as (_, stream):
        is_plain = type(stream) is io.BufferedReader and stream.seekable()
        yield Reader(stream, path.stat().st_size if is_plain else None)


def require_dim(dim: int) -> None:
    if not 0 < dim <= MAX_DIM:
        raise JaxembError(f"it claims {dim:,} dimensions; the limits are 1 and {MAX_DIM:,}")


def decode(word: bytes) -> str:
    """Words cut in mid-character keep their stray bytes as `\\xe9`, and so stay distinct."""
    return word.decode(errors="backslashreplace")
