"""What counts as a word: the one definition behind corpora, queries and benchmarks."""

import unicodedata
from dataclasses import dataclass
from typing import Literal

import regex

from jaxemb.errors import require_one_of

# Stands for a line's end in a stream of tokens. Sources refuse text that holds it.
LINE_END = "\0"

# Soft hyphens, direction marks and word joiners are invisible, so they must not change a word.
_INVISIBLE = "\u00ad\u200e\u200f\u2060\ufeff"
_RESPELLINGS = dict.fromkeys(_INVISIBLE, "") | {"\u2019": "'", "\u2010": "-", "\u2011": "-"}

# The pattern also knows those characters, so that it finds the same words before they are respelt.
_RUN = rf"[\p{{L}}\p{{N}}][\p{{L}}\p{{N}}\p{{M}}{_INVISIBLE}]*+"
_SUFFIX = r"(?:\+\+\d*+|[+#](?![\p{L}\p{N}]))?"  # c++, c++11, cd4+, c#; but a+b is two words
# usb-c, 3.5mm, don't, at&t, 1,000
_JOINER = r"(?:[-.'&\u200c\u200d\u2019\u2010\u2011]|_++|(?<=\d),(?=\d))"
_PATTERNS = {
    "words": regex.compile(rf"{_RUN}{_SUFFIX}(?:{_JOINER}{_RUN}{_SUFFIX})*+|\0"),
    "spaces": regex.compile(r"[^ \t\n\r\v\f]+"),
}
_SPLITTERS = {name: regex.compile(f"({pattern.pattern})") for name, pattern in _PATTERNS.items()}


@dataclass(frozen=True)
class Tokenizer:
    """How text becomes words. A model stores this and applies it to every query."""

    lowercase: bool = True
    """Fold upper case to lower."""
    split: Literal["words", "spaces"] = "words"
    """'words' drops the punctuation around words; 'spaces' splits on ASCII white space only."""
    respell: bool = True
    """Use Unicode form NFC and plain apostrophes and hyphens, and drop invisible marks."""

    def __post_init__(self) -> None:
        require_one_of(list(_PATTERNS), split=self.split)

    def normalize(self, text: str) -> str:
        """Spell text as the vocabulary does, without splitting it."""
        respell = self.respell and not text.isascii()
        for old, new in _RESPELLINGS.items() if respell else ():
            text = text.replace(old, new)
        text = text.lower() if self.lowercase else text
        return unicodedata.normalize("NFC", text) if respell else text

    def tokenize(self, text: str) -> list[str]:
        """Normalise text and split it into words."""
        # Letting go of the interpreter at every match costs more than other threads gain.
        return _PATTERNS[self.split].findall(self.normalize(text), concurrent=False)

    def cut(self, text: str) -> list[str]:
        """Text in pieces, unchanged: its words at the odd places, and the rest between them."""
        return _SPLITTERS[self.split].split(text)
