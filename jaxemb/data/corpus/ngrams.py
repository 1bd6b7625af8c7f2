"""fastText's character n-grams and their hashes, for many words at once."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from jaxemb.config.skipgram import NgramConfig

_FNV_OFFSET = np.uint32(2166136261)
_FNV_PRIME = np.uint32(16777619)
_WORDS_AT_ONCE = 8192
# Rarer words add little to the count of an n-gram.
_WORDS_COUNTED = 300_000


class Ngrams(NamedTuple):
    """One entry for each n-gram, ordered by word, then start, then length."""

    hashes: np.ndarray
    words: np.ndarray


def hash_ngrams(words: Sequence[str | bytes], config: NgramConfig) -> Ngrams:
    """The 32-bit FNV-1a hash of every n-gram of every `<word>`, as fastText computes it."""
    starts = range(0, max(1, len(words)), _WORDS_AT_ONCE)
    parts = [_hash_some(words[start : start + _WORDS_AT_ONCE], start, config) for start in starts]
    return Ngrams(*map(np.concatenate, zip(*parts, strict=True)))


def _hash_some(words: Sequence[str | bytes], first: int, config: NgramConfig) -> Ngrams:
    spelt = [word.encode(errors="replace") if isinstance(word, str) else word for word in words]
    text = np.frombuffer(b"<%b>" % b"><".join(spelt) if spelt else b"", np.int8)
    # Offsets of the characters: every byte that is not a UTF-8 continuation, 10xxxxxx.
    offsets = np.flatnonzero(text >= -64)
    widths = np.diff(offsets, append=len(text))
    signed_bytes = text.astype(np.uint32)  # fastText sign-extends, unlike the textbook.
    ends = np.cumsum(np.fromiter(map(len, spelt), np.int64, len(spelt)) + 2)
    sizes = np.diff(np.searchsorted(offsets, ends), prepend=0)
    owner = np.repeat(np.arange(len(words), dtype=np.int32), sizes)
    starts = np.arange(len(offsets))
    remaining = np.cumsum(sizes)[owner] - starts

    lengths = np.arange(1, min(config.max_ngram, int(sizes.max(initial=0))) + 1)
    hashes = np.empty((len(starts), len(lengths)), np.uint32)
    running = np.full(len(starts), _FNV_OFFSET)
    for length in lengths:
        last = np.minimum(starts + length - 1, len(starts) - 1)
        for byte in range(widths.max()):
            has_byte = np.flatnonzero(widths[last] > byte) if byte else slice(None)
            mixed = running[has_byte] ^ signed_bytes[offsets[last[has_byte]] + byte]
            running[has_byte] = mixed * _FNV_PRIME
        hashes[:, length - 1] = running

    wanted = (lengths >= config.min_ngram) & (lengths <= remaining[:, None])
    is_bracket = (remaining == 1) | (remaining == sizes[owner])
    wanted[is_bracket, :1] = False
    return Ngrams(hashes[wanted], np.repeat(first + owner, wanted.sum(axis=1)))


def bucket_keys(hashes: np.ndarray, config: NgramConfig) -> np.ndarray:
    """64-bit keys with the bucket in the high half and the hash in the low half."""
    return (hashes % np.uint32(config.buckets)).astype(np.uint64) << 32 | hashes


def first_of_each_bucket(hashes: np.ndarray, config: NgramConfig) -> np.ndarray:
    """The place of one hash for each bucket, by ascending bucket."""
    return np.unique(hashes % np.uint32(config.buckets), return_index=True)[1]


def bucket_uses(words: Sequence[str], weights: np.ndarray, config: NgramConfig) -> np.ndarray:
    """[buckets] The total weight of the words that hold each. The frequent words come first."""
    ngrams = hash_ngrams(words[:_WORDS_COUNTED], config)
    return np.bincount(ngrams.hashes % config.buckets, weights[ngrams.words], config.buckets)
