"""The synonym file of Solr, Elasticsearch and OpenSearch, and how those engines see a term."""

import re
from collections.abc import Iterable
from itertools import product
from typing import NamedTuple

import regex

from jaxemb.data.text.files import PathLike, open_text
from jaxemb.errors import JaxembError

STOP_WORDS = frozenset(
    "a an and are as at be but by for if in into is it no not of on or such that the their then "  # noqa: SIM905
    "there these they this to was will with".split()
)
"""Those of Lucene's English analyser."""

_ESCAPED = re.compile(r"\\(.)")
_SPECIAL = re.compile(r"[\\,=#]")
# Unicode's word boundaries, as Lucene's standard tokenizer has them: `3.5mm`, but `usb`, `c`.
_TOKEN = regex.compile(
    r"[\p{Han}\p{Hiragana}]|\w+(?:(?:(?<=\p{L})[.:'’](?=\p{L})|(?<=\d)[.,;'’](?=\d))\w+)*"
)


class Rule(NamedTuple):
    """`typed => searched`. With nothing to search for, each typed term finds all the others."""

    typed: tuple[str, ...]
    searched: tuple[str, ...] = ()

    def __str__(self) -> str:
        sides = (
            ", ".join(_SPECIAL.sub(r"\\\g<0>", term) for term in side) for side in self if side
        )
        return re.sub(r"[\r\n]", " ", " => ".join(sides))


def is_rule(line: str) -> bool:
    return bool(line.strip()) and not line.lstrip().startswith("#")


def parse_rules(text: str) -> list[Rule]:
    rules = []
    for number, line in enumerate(text.split("\n"), 1):
        if not is_rule(line):
            continue
        sides = [_terms(side) for side in _split(line, "=>")]
        if len(sides) > 2 or (len(sides) == 2 and not all(sides)):
            raise JaxembError(f"line {number} needs one => with words on both sides: {line[:80]!r}")
        rules.append(Rule(*sides))
    return rules


def read_rules(path: PathLike) -> list[Rule]:
    with open_text(path) as lines:
        rules = parse_rules("".join(lines))
        if rules and not any(len(rule.typed + rule.searched) > 1 for rule in rules):
            raise JaxembError("it is not a Solr file: no line has a comma or =>")
        if rules and {"synonym", "keep"} <= set(rules[0].typed):
            raise JaxembError("it is a sheet; `jaxemb export --reviewed` makes a Solr file of it")
    return rules


def parse(text: str) -> list[tuple[str, ...]]:
    """The groups of synonyms. `a, b => c` gives the pairs (a, c) and (b, c)."""
    rules = parse_rules(text)
    return [group for rule in rules for group in (product(*rule) if rule.searched else rule[:1])]


def _split(text: str, separator: str) -> list[str]:
    """Split wherever no backslash escapes the separator."""
    cuts = [found for found in re.finditer(rf"\\.|{separator}", text) if found[0] == separator]
    starts, ends = [0, *(cut.end() for cut in cuts)], [*(cut.start() for cut in cuts), len(text)]
    return [text[start:end] for start, end in zip(starts, ends, strict=True)]


def _terms(side: str) -> tuple[str, ...]:
    return tuple(filter(None, (_ESCAPED.sub(r"\1", term).strip() for term in _split(side, ","))))


def format_rules(rules: Iterable[Rule]) -> str:
    """A line for each rule. Rules that share a word stay apart, so pairs form no chains."""
    return "".join(f"{rule}\n" for rule in rules)


def engine_tokens(text: str) -> list[str]:
    """Text as the English analyser has it before it drops stop words and stems."""
    tokens = _TOKEN.findall(text.lower(), concurrent=False)
    return [token[:-2] if token.endswith(("'s", "’s")) else token for token in tokens]


def is_loadable(term: str) -> bool:
    """One term that vanishes, or is left with a hole, makes Lucene refuse the whole file."""
    is_stop = [token in STOP_WORDS for token in engine_tokens(term)]
    return not all(is_stop) and is_stop == sorted(is_stop)


def without_stop_words(term: str) -> str | None:
    """`quality life`, which is what the engine makes of `quality of life`.

    None if that would be another term, as `vitamin` is for `vitamin a`.
    """
    tokens = engine_tokens(term)
    if not tokens or tokens[0] in STOP_WORDS or tokens[-1] in STOP_WORDS:
        return None
    kept = [token for token in tokens if token not in STOP_WORDS]
    return term if kept == tokens else " ".join(kept)
