"""Read a binary file whose header may be wrong about its size."""

import bz2
import gzip
import lzma
import math
import struct
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any

import numpy as np

from jaxemb.errors import JaxembError

BLOCK_BYTES = 1 << 22
MAX_DIM = 1 << 16
_MAX_WORD_BYTES = 1 << 16
_DECOMPRESSORS: dict[bytes, Any] = {b"\x1f\x8b": gzip, b"BZh": bz2, b"\xfd7zXZ": lzma}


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
    """A file's bytes, decompressed if its first bytes say that it is gzip, bzip2, xz or zip."""
    try:
        with ExitStack() as stack:
            stream: IO[bytes] = stack.enter_context(path.open("rb"))
            start, size = stream.peek(8), None  # type: ignore[attr-defined]
            if start.startswith(b"PK\3\4"):
                stream = _only_member(stack.enter_context(zipfile.ZipFile(stream)))
            elif magic := next(filter(start.startswith, _DECOMPRESSORS), None):
                stream = _DECOMPRESSORS[magic].open(stream)
            elif path.is_file():
                size = path.stat().st_size
            yield Reader(stream, size)
    except (EOFError, OSError, lzma.LZMAError, zlib.error, zipfile.BadZipFile) as error:
        raise JaxembError(f"cannot read it: {error}") from None


def _only_member(archive: zipfile.ZipFile) -> IO[bytes]:
    names = [
        name for name in archive.namelist() if not name.startswith("__MACOSX") and name[-1] != "/"
    ]
    if len(names) != 1:
        raise JaxembError(f"the archive holds {', '.join(names):.200}; unpack the file you want")
    return archive.open(names[0])


def require_dim(dim: int) -> None:
    if not 0 < dim <= MAX_DIM:
        raise JaxembError(f"it claims {dim:,} dimensions; the limits are 1 and {MAX_DIM:,}")


def decode(word: bytes) -> str:
    """Words cut in mid-character keep their stray bytes as `\\xe9`, and so stay distinct."""
    return word.decode(errors="backslashreplace")
