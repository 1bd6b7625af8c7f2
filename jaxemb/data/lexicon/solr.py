"""The synonym file of Solr, Elasticsearch and OpenSearch."""

import re
from collections.abc import Iterable, Sequence
from itertools import product

from jaxemb.errors import JaxembError

_ESCAPED = re.compile(r"\\(.)")
_SPECIAL = re.compile(r"[\\,=#]")


def is_rule(line: str) -> bool:
    return bool(line.strip()) and not line.lstrip().startswith("#")


def parse(text: str) -> list[tuple[str, ...]]:
    """The groups of synonyms. `a, b => c` gives the pairs (a, c) and (b, c)."""
    groups: list[tuple[str, ...]] = []
    for number, line in enumerate(text.split("\n"), 1):
        if not is_rule(line):
            continue
        sides = [_terms(side) for side in _split(line, "=>")]
        if len(sides) > 2 or (len(sides) == 2 and not all(sides)):
            raise JaxembError(f"line {number} needs one => with words on both sides: {line[:80]!r}")
        groups += product(*sides) if len(sides) == 2 else sides
    return groups


def _split(text: str, separator: str) -> list[str]:
    """Split wherever no backslash escapes the separator."""
    cuts = [found for found in re.finditer(rf"\\.|{separator}", text) if found[0] == separator]
    starts, ends = [0, *(cut.end() for cut in cuts)], [*(cut.start() for cut in cuts), len(text)]
    return [text[start:end] for start, end in zip(starts, ends, strict=True)]


def _terms(side: str) -> tuple[str, ...]:
    return tuple(filter(None, (_ESCAPED.sub(r"\1", term).strip() for term in _split(side, ","))))


def format_groups(groups: Iterable[Sequence[str]]) -> str:
    """A line for each group. Groups that share a word stay apart, so pairs form no chains."""
    lines = (", ".join(_SPECIAL.sub(r"\\\g<0>", word) for word in group) for group in groups)
    return "".join(re.sub(r"[\r\n]", " ", line) + "\n" for line in lines)
