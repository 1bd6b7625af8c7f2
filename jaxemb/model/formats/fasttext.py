"""fastText's `.bin`, with its n-grams."""

import struct
from collections.abc import Sequence
from typing import IO, Any, NamedTuple

import numpy as np

from jaxemb.config.skipgram import NgramConfig, SkipgramConfig
from jaxemb.data.corpus.ngrams import hash_ngrams
from jaxemb.data.ragged import sum_rows
from jaxemb.errors import JaxembError
from jaxemb.model.formats.reading import FLORET_MESSAGE, Reader, decode, require_dim
from jaxemb.model.model import Model, Subwords

_MAGIC, _VERSION = 793712314, 12
_SETTINGS, _DICTIONARY, _ENTRY = "<12id", "<3iq", "<qb"
_NEGATIVE_SAMPLING, _CBOW, _SKIPGRAM, _SUPERVISED = 2, 1, 2, 3
_LINE_END = "</s>"  # The one word that has no n-grams.
_MAX_NGRAM = 100
_WORDS_AT_ONCE = 16_384


class _Settings(NamedTuple):
    dim: int
    window: int
    epochs: int
    min_count: int
    negatives: int
    word_ngrams: int
    loss: int
    model: int
    buckets: int
    min_ngram: int
    max_ngram: int
    update_rate: int
    subsample: float


class Contents(NamedTuple):
    words: list[str]
    vectors: np.ndarray
    counts: np.ndarray
    subwords: Subwords | None
    outputs: np.ndarray | None
    settings: dict[str, Any]


def recognizes(start: bytes) -> bool:
    """By the magic number, or for older files by settings that make sense."""
    if len(start) < struct.calcsize(_SETTINGS):
        return start.startswith(struct.pack("<i", _MAGIC))
    old = _Settings(*struct.unpack_from(_SETTINGS, start))
    return old.dim == _MAGIC or (1 <= old.loss <= 4 and 1 <= old.model <= 3 and old.dim > 0)


def read(reader: Reader) -> Contents:
    version = reader.unpack("<2i")[1] if reader.peek(4) == struct.pack("<i", _MAGIC) else 0
    if version > _VERSION:
        raise JaxembError(f"it is fastText's version {version}; jaxemb reads up to {_VERSION}")
    settings = _Settings(*reader.unpack(_SETTINGS))
    require_dim(settings.dim)
    if 0 < settings.subsample < 1e-300:  # Its two more settings push whole numbers into this place.
        raise JaxembError(FLORET_MESSAGE)
    entries, size, _, tokens = reader.unpack(_DICTIONARY)
    pruned = reader.unpack("<q")[0] if version else -1
    if not 0 <= size <= entries or settings.buckets < 0 or settings.max_ngram > _MAX_NGRAM:
        raise JaxembError("its fastText header is damaged")
    reader.require(10 * entries, f"{entries:,} words")
    listed = [(reader.word(b"\0"), reader.unpack(_ENTRY)[0]) for _ in range(entries)][:size]
    if pruned >= 0 or (version and reader.exactly(1) != b"\0"):
        raise JaxembError("it is a quantised fastText model (.ftz); use the full .bin")
    inputs = _read_matrix(reader, size + settings.buckets, settings.dim)
    outputs = None
    if settings.model != _SUPERVISED:
        reader.exactly(1 if version else 0)
        outputs = _read_matrix(reader, size, settings.dim)

    words, subwords = [decode(word) for word, _ in listed], None
    has_ngrams = settings.buckets and settings.max_ngram >= max(1, settings.min_ngram)
    if has_ngrams and not (version == 11 and settings.model == _SUPERVISED):
        lengths = {"min_ngram": max(1, settings.min_ngram), "max_ngram": settings.max_ngram}
        buckets = np.arange(settings.buckets, dtype=np.int32)
        config = NgramConfig(buckets=settings.buckets, **lengths)
        subwords = Subwords(config, buckets.view(np.uint32), buckets, inputs[size:], by_bucket=True)
    # Only gensim still opens files with no version, and it hashes stray bytes as their escapes.
    spellings: Sequence[str | bytes] = [word for word, _ in listed] if version else words
    for start in range(0, size, _WORDS_AT_ONCE):
        part = slice(start, min(size, start + _WORDS_AT_ONCE))
        totals, numbers = _ngram_sums(subwords, spellings[part])
        inputs[part] = (inputs[part] + totals) / (numbers + 1)

    kept = {
        name: getattr(settings, name) for name in ("window", "epochs", "negatives", "subsample")
    }
    kept |= {
        "architecture": "cbow" if settings.model == _CBOW else "skipgram",
        "corpus_words": tokens,
    }
    counts = np.array([count for _, count in listed], np.int64).clip(min=1)
    outputs = outputs if settings.loss == _NEGATIVE_SAMPLING else None
    return Contents(words, inputs[:size], counts, subwords, outputs, kept)


def _read_matrix(reader: Reader, *shape: int) -> np.ndarray:
    if (found := reader.unpack("<2q")) != shape:
        raise JaxembError(f"it is damaged: a table has the shape {found} where {shape} is needed")
    return reader.floats(*shape)


def _ngram_sums(subwords: Subwords | None, words: Sequence[str | bytes]) -> tuple[Any, Any]:
    """The sum [words, dim] of each word's n-gram rows, and their number [words, 1]."""
    if subwords is None:
        return 0, 0
    ngrams = hash_ngrams(words, subwords.config)
    is_line_end = np.array([word in (_LINE_END, _LINE_END.encode()) for word in words])
    hashes, owners = (each[~is_line_end[ngrams.words]] for each in ngrams)
    rows = subwords.rows_of(hashes)
    lengths = np.bincount(owners[rows >= 0], minlength=len(words))
    numbers = np.bincount(owners, minlength=len(words)).astype(np.float32)
    return sum_rows(subwords.table, rows[rows >= 0], lengths), numbers[:, None]


def write(stream: IO[bytes], model: Model, words: Sequence[str], config: SkipgramConfig) -> None:
    """`words` spells the model's words for the file. Its n-grams must need no layers."""
    subwords, size, dim = model.subwords, len(model), model.dim
    ngrams = subwords and subwords.config
    buckets, *lengths = (
        (ngrams.buckets, ngrams.min_ngram, ngrams.max_ngram) if ngrams else (0, 0, 0)
    )
    kind = _CBOW if config.architecture == "cbow" else _SKIPGRAM
    counts = model.vocabulary.counts if model.vocabulary.counts.any() else np.arange(size, 0, -1)
    training = config.window, config.epochs, 1, config.negatives, 1, _NEGATIVE_SAMPLING, kind
    stream.write(struct.pack("<2i", _MAGIC, _VERSION))
    stream.write(struct.pack(_SETTINGS, dim, *training, buckets, *lengths, 100, config.subsample))
    stream.write(struct.pack(_DICTIONARY + "q", size, size, 0, int(counts.sum()), -1))
    for word, count in zip(words, counts.tolist(), strict=True):
        stream.write(word.encode() + b"\0" + struct.pack(_ENTRY, count, 0))

    stream.write(struct.pack("<b2q", 0, size + buckets, dim))
    for start in range(0, size, _WORDS_AT_ONCE):
        part = slice(start, start + _WORDS_AT_ONCE)
        totals, numbers = _ngram_sums(subwords, words[part])
        stream.write(np.asarray((numbers + 1) * model.vectors[part] - totals, "<f4").tobytes())
    for start in range(0, buckets, _WORDS_AT_ONCE):
        assert subwords is not None
        rows = subwords.rows_of(np.arange(start, min(buckets, start + _WORDS_AT_ONCE)))
        block = np.zeros((len(rows), dim), "<f4")
        block[rows >= 0] = subwords.table[rows[rows >= 0]]
        stream.write(block.data)
    stream.write(struct.pack("<b2q", 0, size, dim))
    outputs = np.zeros((size, dim), "<f4") if model.outputs is None else model.outputs
    stream.write(np.ascontiguousarray(outputs, "<f4").tobytes())
