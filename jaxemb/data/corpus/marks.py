"""What is kept of punctuation and capitals: a byte of these bits beside each token's id."""

from collections.abc import Sequence
from functools import lru_cache, reduce
from operator import or_

import numpy as np
import regex

# What stands before the token.
SENTENCE = np.uint8(1)
CLAUSE = np.uint8(2)
"""A comma, colon, semicolon or dash, or a sentence's end."""
OPEN = np.uint8(4)
CLOSE = np.uint8(8)
SYMBOL = np.uint8(16)
"""Any other sign, such as a quotation mark, a slash or %."""
RARE = np.uint8(32)
"""A word that was left out."""
BREAK = SENTENCE | CLAUSE | OPEN | CLOSE | SYMBOL | RARE

# How the token is written.
CAPITAL = np.uint8(64)
UPPER = np.uint8(128)
"""It has a capital after its first character, as CT and mRNA do."""

_SIGN = regex.compile(
    r"(\p{Sentence_Terminal})|([\p{Terminal_Punctuation}\p{Pd}\n\r])|(\p{Ps})|(\p{Pe})|([^\s\p{Cf}])"
)
_SIGN_MARKS = dict(enumerate([SENTENCE | CLAUSE, CLAUSE, OPEN, CLOSE, SYMBOL], 1))


@lru_cache(4096)
def _marks_of(gap: str) -> int:
    return reduce(or_, (int(_SIGN_MARKS[s.lastindex or 0]) for s in _SIGN.finditer(gap)), 0)


def marks_in(gaps: Sequence[str]) -> np.ndarray:
    """[gaps] The marks of the text between words, as `Tokenizer.cut` gives it."""
    return np.fromiter(map(_marks_of, gaps), np.uint8, len(gaps))


def leave_out(marks: np.ndarray, is_gone: np.ndarray) -> np.ndarray:
    """[kept + 1] The kept tokens' marks, each with the breaks of those left out just before it."""
    gone = np.flatnonzero(is_gone)
    kept = np.append(marks[~is_gone], np.uint8(0))
    np.bitwise_or.at(kept, gone - np.arange(len(gone)), marks[gone] & BREAK | RARE)
    return kept
