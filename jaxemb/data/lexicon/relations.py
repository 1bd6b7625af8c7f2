"""Which words are synonyms or antonyms, and the same as pairs of a vocabulary's ids."""

import zlib
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from itertools import chain
from numbers import Integral
from typing import NamedTuple

import numpy as np

from jaxemb.data.corpus.vocabulary import Vocabulary
from jaxemb.data.ragged import concatenate_ranges, starts_of
from jaxemb.errors import JaxembError, UnsuitableError, WrongTypeError

# A large lexicon must hold this share of the common words, and a small one be this well known.
_MIN_OVERLAP, _COMMON_WORDS = 0.25, 5000
MAX_SYNSET = 500


@dataclass(frozen=True)
class Lexicon:
    """Groups of synonyms, and pairs of antonyms. Two groups that share a word are not joined."""

    synsets: tuple[tuple[str, ...], ...] = field(default=(), repr=False)
    antonyms: tuple[tuple[str, str], ...] = field(default=(), repr=False)
    related: tuple[tuple[int, int], ...] = field(default=(), repr=False)
    """Synsets, by their places, that are close in meaning: *stroll* and *walk*."""
    opposed: tuple[tuple[int, int], ...] = field(default=(), repr=False)
    """Synsets of opposite meanings."""

    def __post_init__(self) -> None:
        for name, kind in {"synsets": str, "antonyms": str, "related": int, "opposed": int}.items():
            try:
                given = list(getattr(self, name))
                groups = tuple(map(tuple, given))
                is_sound = str not in set(map(type, given)) and all(
                    issubclass(each, kind if kind is str else Integral)
                    for each in set(map(type, chain(*groups)))
                )
            except TypeError:
                is_sound = False
            if not is_sound or (name != "synsets" and not set(map(len, groups)) <= {2}):
                what = "tuples of words" if name == "synsets" else f"pairs of {kind.__name__}"
                raise WrongTypeError(
                    f"{name} must be a list of {what}, not one string or other things"
                )
            object.__setattr__(self, name, groups)
        if not all(0 <= at < len(self.synsets) for at in set(chain(*self.related, *self.opposed))):
            raise JaxembError("related and opposed must hold places in synsets")
        if len(largest := max(self.synsets, key=len, default=())) > MAX_SYNSET:
            raise JaxembError(
                f"the group of {largest[0]!r} has {len(largest):,} words; the limit is {MAX_SYNSET}"
            )

    def __add__(self, other: "Lexicon") -> "Lexicon":
        def shifted(links: tuple[tuple[int, int], ...]) -> Iterable[tuple[int, int]]:
            return ((a + len(self.synsets), b + len(self.synsets)) for a, b in links)

        return Lexicon(
            (*self.synsets, *other.synsets),
            (*self.antonyms, *other.antonyms),
            (*self.related, *shifted(other.related)),
            (*self.opposed, *shifted(other.opposed)),
        )

    @property
    def words(self) -> set[str]:
        return set(chain(*self.synsets, *self.antonyms))

    def without(self, words: Iterable[str]) -> "Lexicon":
        """The lexicon less these words, in any case."""
        folded = set(map(str.casefold, words))
        gone = {word for word in self.words if word.casefold() in folded}
        return replace(
            self,
            synsets=tuple(tuple(w for w in synset if w not in gone) for synset in self.synsets),
            antonyms=tuple(pair for pair in self.antonyms if gone.isdisjoint(pair)),
        )


class Relations(NamedTuple):
    """Pairs [n, 2] of word ids, sorted, each in both orders. No pair is of two kinds."""

    synonyms: np.ndarray
    antonyms: np.ndarray
    related: np.ndarray
    opposed: np.ndarray

    def without(self, is_gone: np.ndarray) -> "Relations":
        """The pairs in which neither word is marked."""
        return Relations(*(pairs[~is_gone[pairs].any(axis=1)] for pairs in self))


def pair_keys(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """One number for each pair of ids, in the pairs' order."""
    return first.astype(np.int64) << 32 | second


def relate(lexicon: Lexicon, vocabulary: Vocabulary) -> Relations:
    """The lexicon's pairs of vocabulary words. A pair that is listed as antonyms is no other."""
    ids = vocabulary.encode(list(chain(*lexicon.synsets)))
    owners = np.repeat(np.arange(len(lexicon.synsets)), list(map(len, lexicon.synsets)))
    members, sizes = ids[ids >= 0], np.bincount(owners[ids >= 0], minlength=len(lexicon.synsets))

    def across(links: object) -> np.ndarray:
        """Every word of one synset, with every word of the other."""
        left, right = np.array(links, np.int64).reshape(-1, 2).T
        first = members[concatenate_ranges(starts_of(sizes)[left], sizes[left])]
        right = np.repeat(right, sizes[left])
        second = members[concatenate_ranges(starts_of(sizes)[right], sizes[right])]
        return np.stack([np.repeat(first, sizes[right]), second], axis=1)

    kinds = {
        "antonyms": vocabulary.encode(list(chain(*lexicon.antonyms))).reshape(-1, 2),
        "synonyms": across(np.arange(len(sizes)).repeat(2)),
        "opposed": across(lexicon.opposed),
        "related": across(lexicon.related),
    }
    taken = np.empty(0, np.int64)
    for name, pairs in kinds.items():
        first, second = pairs[(pairs >= 0).all(axis=1) & (pairs[:, 0] != pairs[:, 1])].T
        keys = np.unique(np.concatenate([pair_keys(first, second), pair_keys(second, first)]))
        keys = keys[~np.isin(keys, taken, assume_unique=True)]
        kinds[name] = np.stack([keys >> 32, keys & 0xFFFFFFFF], axis=1).astype(np.int32)
        taken = np.concatenate([taken, keys])
    return Relations(**kinds)


def relate_enough(lexicon: Lexicon, vocabulary: Vocabulary) -> Relations:
    """As `relate`, but a lexicon that barely overlaps the vocabulary is refused."""
    relations = relate(lexicon, vocabulary)
    # Few of any lexicon's phrases are frequent enough to be in a model.
    ids = vocabulary.encode(
        [w for w in lexicon.words if " " not in w and "_" not in w] or [*lexicon.words]
    )
    common = min(_COMMON_WORDS, len(vocabulary))
    known = np.count_nonzero(ids >= 0) / max(1, len(ids))
    covered = len(np.unique(ids[(ids >= 0) & (ids < common)])) / common
    pairs = (len(relations.synonyms) + len(relations.antonyms)) // 2
    if max(known, covered) < _MIN_OVERLAP or not pairs:
        raise UnsuitableError(
            f"the lexicon barely overlaps the vocabulary: the model has {known:.0%} of its words, "
            f"in {pairs:,} pairs, and it has {covered:.0%} of the model's common words. "
            "Use a lexicon for this language and field"
        )
    return relations


def fold_positions(vocabulary: Vocabulary) -> np.ndarray:
    """[words] A place from 0 to 1 that is as good as random, and the same in every model."""
    hashes = [zlib.crc32(word.casefold().encode(errors="replace")) for word in vocabulary.words]
    return np.array(hashes) / 2**32
