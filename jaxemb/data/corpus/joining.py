"""Read running text as a vocabulary's words, with its phrases joined."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain, count
from typing import NamedTuple

import numpy as np

from jaxemb.data.corpus.marks import marks_in
from jaxemb.data.corpus.matching import Matches, winners
from jaxemb.data.corpus.vocabulary import Token, Vocabulary, as_word
from jaxemb.data.ragged import concatenate_ranges, starts_of
from jaxemb.errors import WrongTypeError

_PUNCTUATION = ".,;:!?\"'()[]{}\u2018\u2019\u201c\u201d\u00ab\u00bb\u2026"


class Joined(NamedTuple):
    """A stream of ids in which each phrase is one token."""

    ids: np.ndarray
    is_start: np.ndarray
    """[tokens before joining] False for the later words of each phrase."""

    @property
    def starts(self) -> np.ndarray:
        """[ids] The position of each one's first word, before joining."""
        return np.flatnonzero(self.is_start)

    @property
    def places(self) -> np.ndarray:
        """[tokens before joining] Where each one is in `ids`."""
        return np.cumsum(self.is_start) - 1


def join_phrases(
    vocabulary: Vocabulary, ids: np.ndarray, breaks: np.ndarray | None = None
) -> Joined:
    """No phrase holds a negative id, or goes on into a token that `breaks` marks."""
    if not len(vocabulary.phrases):
        return Joined(ids, np.ones(len(ids), bool))
    matches = vocabulary.matcher.find(ids, breaks)
    return join_matches(vocabulary, ids, matches.where(winners(matches)))


def join_matches(vocabulary: Vocabulary, ids: np.ndarray, matches: Matches) -> Joined:
    """The matches must not overlap."""
    starts, lengths, phrases = matches
    ids, is_start = np.array(ids), np.ones(len(ids), bool)
    ids[starts] = vocabulary.phrases[phrases]
    is_start[concatenate_ranges(starts + 1, lengths - 1)] = False
    return Joined(ids[is_start], is_start)


def breaks_in(gaps: Sequence[str]) -> np.ndarray:
    """[gaps] Which of the texts between words hold punctuation or a line's end."""
    return marks_in(gaps) > 0


class Terms(NamedTuple):
    """The words and phrases of some texts, known to the vocabulary or not."""

    distinct: list[str]
    ids: np.ndarray
    """Places in `distinct`, text after text."""
    lengths: np.ndarray
    """[texts]"""


def split_terms(vocabulary: Vocabulary, texts: Iterable[str | Iterable[Token]]) -> Terms:
    """Each text is a string, or a list of ready tokens."""
    # Text is split at its spaces, and only the distinct pieces go through the tokenizer.
    pieces: dict[str | tuple[str], int] = defaultdict(count().__next__)
    lines = [list(map(pieces.__getitem__, _pieces_of(vocabulary, text))) for text in texts]
    piece_ids = np.fromiter(chain.from_iterable(lines), np.int64)
    cuts = [_cut(vocabulary, piece) for piece in pieces]
    places: dict[str, int] = defaultdict(count().__next__)
    words = np.array([places[word] for cut in cuts for word in cut[1::2]], np.int64)
    sizes = np.array([len(cut) // 2 for cut in cuts], np.int64)

    picks = concatenate_ranges(starts_of(sizes)[piece_ids], sizes[piece_ids])
    ids, distinct, ends = words[picks], list(places), np.append(0, np.cumsum(sizes[piece_ids]))
    text_ends = ends[np.cumsum([0, *map(len, lines)])]
    if not len(vocabulary.phrases):
        return Terms(distinct, ids, np.diff(text_ends))

    breaks = np.append(breaks_in([gap for cut in cuts for gap in cut[:-1:2]])[picks], True)
    breaks[ends[1:][breaks_in([cut[-1] for cut in cuts])[piece_ids]]] = breaks[text_ends] = True
    known = vocabulary.encode(distinct)[ids]
    joined = join_phrases(vocabulary, known, breaks[:-1])
    is_new, ids = joined.ids != known[joined.is_start], ids[joined.is_start]
    phrases, numbers = np.unique(joined.ids[is_new], return_inverse=True)
    ids[is_new] = np.array([places[vocabulary.words[at]] for at in phrases], np.int64)[numbers]
    return Terms(list(places), ids, np.diff(np.append(0, np.cumsum(joined.is_start))[text_ends]))


def _pieces_of(vocabulary: Vocabulary, text: str | Iterable[Token]) -> Iterable[str | tuple[str]]:
    if isinstance(text, str):
        text = vocabulary.tokenizer.normalize(text)
        for space in () if text.isprintable() else "\t\n\r\v\f":
            text = text.replace(space, f" {space} ")
        return text.split(" ")
    if isinstance(text, bytes) or not isinstance(text, Iterable):
        raise WrongTypeError(f"a text is a string or a list of tokens, not {text!r:.60}")
    return ((as_word(token),) for token in text)


def _cut(vocabulary: Vocabulary, piece: str | tuple[str]) -> tuple[str, ...]:
    """As `Tokenizer.cut`, but a word of the vocabulary stays whole, as `#win` or `:)`."""
    tokenizer = vocabulary.tokenizer
    if isinstance(piece, tuple):
        return "", piece[0], ""
    if tokenizer.split == "spaces":
        return tuple(tokenizer.cut(piece))
    word = piece.strip(_PUNCTUATION) or (piece if len(set(piece)) > 1 else "")
    if word.isascii() and word.isalnum():
        return piece.partition(word)
    cut = tuple(tokenizer.cut(piece))
    is_odd = tokenizer.rules > 1 and word and cut[1::2] != (word,)
    return piece.partition(word) if is_odd and vocabulary.find(word) is not None else cut
