"""Dictionaries that say in words what each sense means: WordNet's glosses, or a user's table."""

import json
import lzma
import os
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any, NamedTuple

from jaxemb.config.senses import MAX_SENSES
from jaxemb.data.lexicon.wordnet import ENGLISH_TABLE, wordnet_lexicon
from jaxemb.data.text.files import PathLike
from jaxemb.data.text.tables import read_named
from jaxemb.errors import JaxembError

GLOSS_TABLE = ENGLISH_TABLE.with_name("glosses.json.xz")

Inventory = dict[str, dict[str, list[str]]]
"""For each word, each of its senses' keywords, definitions or example sentences."""

_HEADINGS = {
    "word": "word|lemma|target|term",
    "sense": "sense|label|meaning",
    "text": "text|keywords?|sentences?|examples?|context|gloss|definition",
}
# WordNet's rules for finding a word's base form, by part of speech: an ending, and its replacement.
_ENDINGS = {
    "n": "s: ses:s xes:x zes:z ches:ch shes:sh men:man ies:y",
    "v": "s: ies:y es:e es: ed:e ed: ing:e ing:",
    "a": "er: est: er:e est:e",
}
_RULES = [(part, *rule.split(":")) for part, rules in _ENDINGS.items() for rule in rules.split()]
# A gloss is short, so linked synsets add their words to it: these kinds first, and this many.
_LINKS = (
    "hypernyms instance_hypernyms topic_domains member_holonyms part_holonyms substance_holonyms "
    "similar_tos verb_groups also_sees attributes entailments causes derived hyponyms "
    "instance_hyponyms member_meronyms part_meronyms substance_meronyms in_topic_domains"
)
_MAX_LINKS = 12
# nltk takes the examples out of a definition, but leaves the names of their authors.
_SOURCES = re.compile(r"; *[-;].*")


class Entry(NamedTuple):
    """One sense of a word."""

    place: int
    lemma: str
    """As the dictionary spells the word, which may have a capital or lack an ending."""
    uses: int = 0
    """How often the dictionary's makers met it in text."""


@dataclass(frozen=True, eq=False)
class Glosses:
    """The senses of a dictionary, by their places."""

    words: Sequence[Sequence[str]]
    labels: Sequence[str]
    definitions: Sequence[str]
    examples: Sequence[str]
    links: Sequence[Sequence[int]]
    parts_of_speech: str
    """A letter for each: n, v, a or r; or ? if that is not known."""
    uses: Sequence[Sequence[int]]
    """For each of `words`; none if all are zero."""
    irregular: Mapping[str, Sequence[Sequence[str]]] = field(default_factory=dict)
    """The part of speech and the base form of words such as `mice`."""
    is_wordnet: bool = False
    _places: dict[str, list[int]] = field(default_factory=lambda: defaultdict(list), repr=False)

    def __post_init__(self) -> None:
        for place, words in enumerate(self.words):
            for word in words:
                self._places[word.lower()].append(place)

    def entries(self, word: str) -> list[Entry]:
        """The senses of a word and of its base forms, the most used first."""
        word, found = word.lower(), dict[int, Entry]()
        bases = [(part, word[: -len(old)] + new) for part, old, new in _RULES if word.endswith(old)]
        for part, base in [("", word), *self.irregular.get(word, bases)]:
            for place in self._places.get(base, ()):
                if part in ("", self.parts_of_speech[place]):
                    at = [each.lower() for each in self.words[place]].index(base)
                    uses = self.uses[place][at] if self.uses[place] else 0
                    found.setdefault(place, Entry(place, self.words[place][at], uses))
        return sorted(found.values(), key=lambda entry: -entry.uses)

    def text(self, place: int) -> str:
        words = " ".join(self.words[place]).replace("_", " ")
        return " ".join(f"{words} {self.definitions[place]} {self.examples[place]}".split())

    @classmethod
    def of(cls, inventory: Inventory) -> "Glosses":
        rows = [(w, s, texts) for w, senses in inventory.items() for s, texts in senses.items()]
        return cls(
            words=[("_".join(word.split()),) for word, _, _ in rows],
            labels=[label for _, label, _ in rows],
            definitions=[texts[0] for _, _, texts in rows],
            examples=[" ".join(texts[1:]) for _, _, texts in rows],
            links=[()] * len(rows),
            parts_of_speech="?" * len(rows),
            uses=[()] * len(rows),
        )


@cache
def wordnet_glosses() -> Glosses:
    """WordNet 3.0, with the places that its synsets have in `wordnet_lexicon()`."""
    table, synsets = (
        json.loads(lzma.decompress(GLOSS_TABLE.read_bytes())),
        wordnet_lexicon().synsets,
    )
    labels = [f"{w[0].lower()}.{kind}" for w, kind in zip(synsets, table.pop("kinds"), strict=True)]
    links = [[at + step for step in steps] for at, steps in enumerate(table.pop("link_steps"))]
    return Glosses(synsets, labels, links=links, is_wordnet=True, **table)


def write_gloss_table() -> None:
    """Make the table that ships again, from nltk's data."""
    from nltk.corpus import wordnet

    places = {synset: place for place, synset in enumerate(wordnet.all_synsets())}
    if [tuple(synset.lemma_names()) for synset in places] != list(wordnet_lexicon().synsets):
        raise JaxembError("nltk's WordNet is not the one that `wordnet.json.xz` was made from")

    def linked(synset: Any, kind: str) -> list[int]:
        if kind != "derived":
            return sorted(map(places.__getitem__, getattr(synset, kind)()))
        forms = (
            each.derivationally_related_forms() + each.pertainyms() for each in synset.lemmas()
        )
        return sorted(places[form.synset()] for some in forms for form in some)

    def link_steps(synset: Any) -> list[int]:
        """Most links lead to a near place, so their differences compress well."""
        links = dict.fromkeys(place for kind in _LINKS.split() for place in linked(synset, kind))
        return [place - places[synset] for place in links][:_MAX_LINKS]

    irregular = defaultdict[str, list[tuple[str, str]]](list)
    for part, name in {"n": "noun", "v": "verb", "a": "adj"}.items():
        for form, *bases in map(str.split, wordnet.raw(f"{name}.exc").splitlines()):
            irregular[form] += [(part, base) for base in bases]
    uses = ([lemma.count() for lemma in synset.lemmas()] for synset in places)
    table = {
        "kinds": [".".join(synset.name().split(".")[-2:]) for synset in places],
        "parts_of_speech": "".join(synset.pos() for synset in places).replace("s", "a"),
        "definitions": [_SOURCES.sub("", synset.definition()) for synset in places],
        "examples": [" ".join(synset.examples()) for synset in places],
        "link_steps": list(map(link_steps, places)),
        "uses": [counts if any(counts) else [] for counts in uses],
        "irregular": irregular,
    }
    packed = json.dumps(table, separators=(",", ":")).encode()
    GLOSS_TABLE.write_bytes(lzma.compress(packed, preset=9 | lzma.PRESET_EXTREME))


def read_inventory(source: PathLike | Mapping[str, Any]) -> Inventory:
    """From a table with the columns word, sense and text, or from `{word: {sense: texts}}`."""
    if isinstance(source, str | os.PathLike):
        named = read_named(source, _HEADINGS, tuple(_HEADINGS))
        rows = [(f"{source}: line {line}", *map(cells.get, _HEADINGS)) for line, cells in named]
    else:
        rows = [
            (f"the sense {label!r:.40} of {word!r:.40}", word, label, text)
            for word, senses in source.items()
            for label, texts in (senses.items() if isinstance(senses, Mapping) else [("", "")])
            for text in (list(texts) or [""] if _is_list(texts) else [texts])
        ]
    inventory: Inventory = {}
    for where, *cells in rows:
        word, label, text = (cell.strip() if isinstance(cell, str) else "" for cell in cells)
        if not (word and label and text):
            raise JaxembError(
                f"{where} needs a word, a sense's name and some text, all strings, as in "
                "{'bank': {'river': ['shore water'], 'money': ['The bank made a loan.']}}"
            )
        inventory.setdefault(word, {}).setdefault(label, []).append(text)
        if len(inventory[word]) > MAX_SENSES:
            raise JaxembError(f"{where}: {word!r} has more than {MAX_SENSES} senses")
    if not inventory:
        raise JaxembError(f"{source!s:.200} holds no senses")
    return inventory


def _is_list(texts: object) -> bool:
    return isinstance(texts, Iterable) and not isinstance(texts, str)
