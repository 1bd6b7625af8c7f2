"""Lexicons from WordNet."""

import json
import lzma
import re
from functools import cache
from pathlib import Path
from typing import Any

from jaxemb.checks import checked
from jaxemb.data.lexicon.relations import Lexicon
from jaxemb.errors import JaxembError, WrongTypeError

ENGLISH_TABLE = Path(__file__).parents[1] / "files" / "wordnet.json.xz"


@checked
def wordnet_lexicon(reader: Any = None, language: str = "eng") -> Lexicon:
    """The lexicon of an nltk WordNet reader, in one of its languages, such as `fra`.

    With no reader, English is the table of WordNet 3.0 that ships, and other languages come from
    `nltk.corpus.wordnet`.
    """
    if reader is None and language == "eng":
        return _english()
    from nltk.corpus import wordnet  # Slow to import.
    from nltk.corpus.reader.wordnet import WordNetError

    try:
        if reader is not None and not hasattr(reader, "all_synsets"):
            raise WrongTypeError(
                f"reader must be one of nltk's WordNet readers, not {reader!r:.60}"
            )
        return _from_reader(wordnet if reader is None else reader, language)
    except LookupError as error:
        # Which edition of the other languages it wants depends on nltk's version.
        wanted = [*re.findall(r"omw-[\d.]+\d", str(error)), "wordnet"][0]
        raise JaxembError(f"nltk lacks data; run `python -m nltk.downloader {wanted}`") from None
    except WordNetError as error:
        raise JaxembError(f"WordNet cannot be read in {language!r}: {error}") from None


def _from_reader(reader: Any, language: str) -> Lexicon:
    names = {synset: synset.lemma_names(language) for synset in reader.all_synsets()}
    places = {synset: place for place, synset in enumerate(filter(names.get, names))}
    antonyms, related, opposed = set(), set(), set()
    for synset, place in places.items():
        close = synset.hypernyms() + synset.similar_tos() + synset.also_sees()
        related |= {
            (place, places[other]) for other in close + synset.verb_groups() if other in places
        }
        # Only English lemmas have antonyms. Other languages get those of their synsets.
        for lemma in synset.lemmas():
            for antonym in filter(lambda each: each.synset() in places, lemma.antonyms()):
                opposed.add((place, places[antonym.synset()]))
                firsts = names[synset][0], names[antonym.synset()][0]
                antonyms.add((lemma.name(), antonym.name()) if language == "eng" else firsts)

    def once(pairs: set[tuple[Any, Any]]) -> tuple[tuple[Any, Any], ...]:
        return tuple(sorted({(min(pair), max(pair)) for pair in pairs}))

    synsets = tuple(tuple(names[synset]) for synset in places)
    return Lexicon(synsets, once(antonyms), once(related), once(opposed))


@cache
def _english() -> Lexicon:
    table = json.loads(lzma.decompress(ENGLISH_TABLE.read_bytes()))
    return Lexicon(**{name: tuple(map(tuple, rows)) for name, rows in table.items()})


def write_english_table() -> None:
    """Make the table that ships again, from nltk's data."""
    from nltk.corpus import wordnet

    table = json.dumps(vars(wordnet_lexicon(wordnet)), separators=(",", ":"))
    ENGLISH_TABLE.write_bytes(lzma.compress(table.encode()))
