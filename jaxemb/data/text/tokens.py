"""What counts as a word: the one definition behind corpora, queries and benchmarks."""

import unicodedata
from dataclasses import dataclass
from functools import cache
from typing import Annotated, Literal

import regex

from jaxemb.checks import ADVANCED, Range, Settings

# Stands for a line's end in a stream of tokens. Sources refuse text that holds it.
LINE_END = "\0"
# A longer token is debris, whose n-grams could take gigabytes. It counts as unknown.
MAX_CHARACTERS = 10_000

# Each edition of the rules adds to the one before, which stored models keep.
# Soft hyphens, direction marks and the like are invisible, so they must not change a word.
_INVISIBLE = {1: "\u00ad\u200e\u200f\u2060\ufeff"}
_INVISIBLE[2] = _INVISIBLE[1] + "\u061c\u202a\u202b\u202c\u2066\u2067\u2068\u2069\ufe0e\ufe0f"
_PLAIN = {1: {"\u2019": "'", "\u2010": "-", "\u2011": "-"}}
_PLAIN[2] = _PLAIN[1] | {"\u2018": "'", "\u05f3": "'", "\u05f4": '"', "\u05be": "-", "\u058a": "-"}
_RESPELLINGS = {rules: dict.fromkeys(_INVISIBLE[rules], "") | _PLAIN[rules] for rules in _PLAIN}
# What lower case makes of the Turkish İ.
_DOTTED_I = regex.compile("i\u0307+")

_SUFFIX = r"(?:\+\+\d*+|[+#](?![\p{L}\p{N}]))?"  # c++, c++11, cd4+, c#; but a+b is two words
# usb-c, 3.5mm, don't, at&t, 1,000
_JOINER = r"[-.'&\u200c\u200d\u2019\u2010\u2011]|_++|(?<=\d),(?=\d)"
# The Catalan dot, Uzbek and Hebrew apostrophes, Hebrew abbreviations, Hebrew and Armenian hyphens,
# Armenian stress and question marks, Arabic number separators, and Mongolian suffixes.
_SCRIPTS_JOINER = (
    r"[\u00b7\u2018\u05f3\u05f4\u05be\u058a\u055a-\u055c\u055e\u066b\u066c\u180e]"
    r'|"(?<=\p{Hebrew}")(?=\p{Hebrew})|\u202f(?=\p{Mongolian})'
)
# Signs such as ©, ™ and small arrows are pictographs too, but text uses them as punctuation.
_PICTURE = r"(?![\0-\u22ff\u25a0-\u25ff])\p{Extended_Pictographic}"
_STYLE = r"[\p{Emoji_Modifier}\ufe0e\ufe0f\U000e0020-\U000e007f]*+"
_EMOJI = rf"{_PICTURE}{_STYLE}(?:\u200d{_PICTURE}{_STYLE})*+|\p{{Regional_Indicator}}{{2}}"


@cache
def _pattern(split: str, rules: int) -> regex.Pattern[str]:
    """It knows the characters that are respelt, so it finds the same words before that is done."""
    if split == "spaces":
        return regex.compile(r"([^ \t\n\r\v\f]+)")
    part = rf"[\p{{L}}\p{{N}}][\p{{L}}\p{{N}}\p{{M}}{_INVISIBLE[rules]}]*+{_SUFFIX}"
    if rules == 1:
        return regex.compile(rf"({part}(?:(?:{_JOINER}){part})*+|\0)")
    return regex.compile(rf"({part}(?:(?:{_JOINER}|{_SCRIPTS_JOINER}){part})*+|\0|{_EMOJI})")


@dataclass(frozen=True)
class Tokenizer(Settings):
    """How text becomes words. A model stores this and applies it to every query."""

    lowercase: bool = True
    """Fold upper case to lower."""
    split: Literal["words", "spaces"] = "words"
    """'words' drops the punctuation around words; 'spaces' splits on ASCII white space only."""
    respell: bool = True
    """Use Unicode form NFC and plain apostrophes and hyphens, and drop invisible marks."""
    rules: Annotated[int, Range(1, 2), ADVANCED] = 2
    """The edition of the rules. 1 has no emoji, and reads a query with spaces as one word."""

    def normalize(self, text: str) -> str:
        """Spell text as the vocabulary does, without splitting it."""
        respell = self.respell and not text.isascii()
        for old, new in _RESPELLINGS[self.rules].items() if respell else ():
            text = text.replace(old, new)
        text = text.lower() if self.lowercase else text
        if respell and self.lowercase and self.rules > 1 and "\u0307" in text:
            text = _DOTTED_I.sub("i", unicodedata.normalize("NFC", text))
        return unicodedata.normalize("NFC", text) if respell else text

    def tokenize(self, text: str) -> list[str]:
        """Normalise text and split it into words."""
        # Letting go of the interpreter at every match costs more than other threads gain.
        return _pattern(self.split, self.rules).findall(self.normalize(text), concurrent=False)

    def cut(self, text: str) -> list[str]:
        """Text in pieces, unchanged: its words at the odd places, and the rest between them."""
        return _pattern(self.split, self.rules).split(text, concurrent=False)
