"""word2vec's text and binary formats. GloVe's files and fastText's `.vec` are its text."""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile
from statistics import multimode
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from jaxemb.data.memory import map_ahead
from jaxemb.data.text.tables import is_number
from jaxemb.errors import JaxembError
from jaxemb.model.formats.reading import BLOCK_BYTES, FLORET_MESSAGE, Reader, decode, require_dim

Table = tuple[list[str], np.ndarray]

_HEADER = re.compile(rb"\s*(\d{1,18})[ \t]+(\d{1,18})[ \t]*(\r\n?|\n)")
# No text has these, and 4,000 bytes of floats almost surely do.
_CONTROL = re.compile(rb"[\0-\x08\x0e-\x1a]")
_FLORET = re.compile(rb"(\d+ ){6}< >")
_MORE_WORD = re.compile(rb"[^\0- ]{1,200} ")
_SAMPLE_BYTES = 4000
_ROWS_AT_ONCE = 4096


def read(reader: Reader) -> Table:
    """The words and their vectors, from either format."""
    if reader.peek(3) == b"\xef\xbb\xbf":
        reader.read(3)
    start = reader.peek(BLOCK_BYTES)
    if not (header := _HEADER.match(start)):
        if _FLORET.match(start):
            raise JaxembError(FLORET_MESSAGE)
        # A word may end in a number, as `route 66` does, so several lines have a vote.
        lines = filter(None, map(bytes.split, start[:1_000_000].splitlines()[:20]))
        widths = (len([*takewhile(_is_float, fields[:0:-1])]) for fields in lines)
        dim = min(multimode(filter(None, widths)), default=0)
        if dim < 1 or b"\0" in start[:_SAMPLE_BYTES]:
            raise JaxembError(
                "it is not a word2vec, GloVe or fastText file: it should start with a header, or "
                "with a word and its numbers, in UTF-8 with spaces between them"
            )
        return _read_text(reader, dim, 1)

    count, dim = int(header[1]), int(header[2])
    require_dim(dim)
    reader.require(2 * count * dim, f"{count:,} vectors of {dim:,} numbers")
    reader.read(header.end())
    body = start[header.end() :]
    first = _first_fields(body)
    is_text = len(first) > dim and all(map(_is_float, first[-dim:]))
    sample = body[:_SAMPLE_BYTES]
    if not is_text and (_CONTROL.search(sample) or "\\x" in decode(sample)[:-12] or len(first) < 3):
        return _read_binary(reader, count, dim)
    words, vectors = _read_text(reader, dim, 1 + header[0].count(b"\n"))
    if len(words) != count:
        raise JaxembError(
            f"the file is cut short, or its header is wrong: it claims {count:,} vectors "
            f"and holds {len(words):,}"
        )
    return words, vectors


def _first_fields(text: bytes) -> list[bytes]:
    return re.split(rb"[\r\n]", text.lstrip(), maxsplit=1)[0].split()


def _is_float(field: bytes) -> bool:
    return is_number(decode(field)) or field.lower().lstrip(b"+-") in (b"nan", b"inf")


def _read_binary(reader: Reader, count: int, dim: int) -> Table:
    reader.require(4 * count * dim, f"{count:,} vectors of {dim:,} numbers")
    words, numbers = [], bytearray()
    for _ in range(count):
        word, vector = reader.word(b" ").lstrip(b"\n"), reader.exactly(4 * dim)
        # The format has no way to hold `new york`, but gensim writes it all the same.
        while (more := _MORE_WORD.match(vector)) and not _is_plausible(vector):
            if not more[0].decode(errors="surrogateescape").isprintable():
                break
            word, vector = (
                word + b" " + more[0][:-1],
                vector[more.end() :] + reader.exactly(more.end()),
            )
        words.append(decode(word))
        numbers += vector
    if reader.read(16).strip():
        raise JaxembError(f"it holds more than the {count:,} vectors that its header claims")
    return words, np.frombuffer(numbers, "<f4").reshape(count, dim)


def _is_plausible(vector: bytes) -> bool:
    """Letters, or floats that are read out of step, make numbers of any size at all."""
    sizes = np.abs(np.frombuffer(vector, "<f4"))
    return bool(((sizes == 0) | ((sizes > 1e-12) & (sizes < 1e6))).all())


def _read_text(reader: Reader, dim: int, first_line: int) -> Table:
    words, numbers = [], bytearray()
    blocks = _whole_lines(reader, first_line)
    for some, vectors in map_ahead(lambda each: _parse_lines(*each, dim), blocks, pa.cpu_count()):
        words += some
        numbers += vectors.data
    return words, np.frombuffer(numbers, np.float32).reshape(-1, dim)


def _whole_lines(reader: Reader, line: int) -> Iterator[tuple[bytes, int]]:
    """Blocks of lines, each with its first line's number."""
    while len(ahead := reader.peek(BLOCK_BYTES)) == BLOCK_BYTES:
        if not (size := ahead.rfind(b"\n") + 1 or ahead.rfind(b"\r") + 1):
            raise JaxembError(f"it has a line of more than {BLOCK_BYTES:,} bytes")
        yield (block := reader.read(size)), line
        line += block.count(b"\n")
    yield reader.read(BLOCK_BYTES), line


def _parse_lines(block: bytes, first_line: int, dim: int) -> Table:
    """Lines are split from the right, because some of GloVe's words hold spaces."""
    lines = [line.strip() for line in block.splitlines()]
    texts = pa.array(list(filter(None, lines)), pa.binary()).view(pa.string())
    fields = pc.ascii_split_whitespace(texts, max_splits=dim, reverse=True).flatten()
    try:
        if len(fields) != len(texts) * (dim + 1):
            raise ValueError
        words = fields.take(np.arange(0, len(fields), dim + 1)).view(pa.binary()).to_pylist()
        spaced = (
            line for word, line in zip(words, filter(None, lines), strict=True) if b" " in word
        )
        if any(_is_long(line.split(), dim) for line in spaced):
            raise ValueError
        # With the words marked as missing, one cast reads all the numbers where they lie.
        is_number = np.tile(np.arange(dim + 1) > 0, len(texts))
        marks = pa.py_buffer(np.packbits(is_number, bitorder="little"))
        marked = pa.Array.from_buffers(pa.string(), len(fields), [marks, *fields.buffers()[1:]])
        numbers = np.frombuffer(marked.cast(pa.float32()).buffers()[1], np.float32, len(fields))
    except ValueError:
        raise JaxembError(_first_fault(lines, dim, first_line)) from None
    return list(map(decode, words)), numbers.reshape(-1, dim + 1)[:, 1:].flatten()


def _is_long(fields: list[bytes], dim: int) -> bool:
    """Whether there is a number too many. That of `route 66` has fewer decimals than a vector's."""
    if len(fields) <= dim + 1 or not _is_float(fields[-dim - 1]):
        return False
    own, *others = (len(field.partition(b".")[2]) for field in fields[-dim - 1 :])
    return own >= min(3, max(others))


def _first_fault(lines: list[bytes], dim: int, first_line: int) -> str:
    for number, line in enumerate(lines, first_line):
        fields = line.split()
        if fields and (len(fields) <= dim or _is_long(fields, dim)):
            return f"line {number} has {len(fields) - 1} numbers after its word, not {dim}"
        try:
            pa.array(fields[-dim:], pa.binary()).cast(pa.float32())
        except ValueError as error:
            return f"line {number} holds something that is not a number: {error!s:.100}"
    raise AssertionError("a block failed to parse, but each of its lines did")


def write_text(stream: IO[bytes], words: Sequence[str], vectors: np.ndarray) -> None:
    """With the fewest digits that read back to the same floats."""
    for start in range(0, len(words), _ROWS_AT_ONCE):
        part = slice(start, start + _ROWS_AT_ONCE)
        digits = pa.array(np.asarray(vectors[part]).ravel()).cast(pa.string())
        rows = pa.ListArray.from_arrays(np.arange(0, len(digits) + 1, vectors.shape[1]), digits)
        lines = zip(words[part], pc.binary_join(rows, " ").to_pylist(), strict=True)
        stream.write("".join(f"{word} {numbers}\n" for word, numbers in lines).encode())


def write_binary(stream: IO[bytes], words: Sequence[str], vectors: np.ndarray) -> None:
    """With a line end after each vector, as the C tool writes."""
    for word, vector in zip(words, np.asarray(vectors, "<f4"), strict=True):
        stream.write(b"%b %b\n" % (word.encode(), vector.tobytes()))
