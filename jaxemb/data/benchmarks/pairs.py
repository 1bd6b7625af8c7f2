"""Read word pairs with human scores, as published or as a spreadsheet saves them."""

import re
from typing import Any, NamedTuple

import numpy as np

from jaxemb.checks import checked
from jaxemb.data.benchmarks.downloads import locate
from jaxemb.data.text.files import PathLike
from jaxemb.data.text.tables import Layout, Row, filled, is_number, open_table
from jaxemb.errors import JaxembError

# A cell that was meant as a score is no heading: `N/A`, `#DIV/0!`, `7.3x`.
_HEADING = re.compile(r"(?i)(?!(n/?a|nan|null|none|inf)$)\(?[^\W\d_]")
_WORD_HEADING = re.compile(r"(?i)\W*(word|wort|term|w)[\W_]*[12ab]$")
_SCORE_HEADINGS = (
    re.compile(r"(?i)(?<![a-z])(mean|average|avg)(?![a-z])|^simlex"),
    re.compile(r"(?i)(?<![a-z])(score|sim|similarity|relatedness|gold|value|rating)(?![a-z])"),
)
_TAGGED = re.compile(r".+-[nvj]")  # MEN's lemma files write `sun-n`.


class Pairs(NamedTuple):
    """Word pairs, in the file's order and spelling."""

    first: list[str]
    second: list[str]
    scores: np.ndarray


@checked
def read_pairs(name_or_path: PathLike) -> Pairs:
    """Read a benchmark by name, or any table with two columns of words and one of scores."""
    with open_table(locate(name_or_path), Layout(_is_record, _is_header)) as (table, _):
        pairs = _parse(table.header, [row for row in table.rows if not _is_comment(row.cells)])
    if all(_TAGGED.fullmatch(word) for word in pairs.first + pairs.second):
        return Pairs([w[:-2] for w in pairs.first], [w[:-2] for w in pairs.second], pairs.scores)
    return pairs


def _number(cell: str) -> float:
    return float(cell.replace(",", ".").replace("\u2212", "-"))


def _is_comment(cells: list[str]) -> bool:
    return cells[0].startswith("#")


def _is_record(cells: list[str]) -> bool:
    return filled(cells) >= 3 and any(map(is_number, cells)) and not _is_comment(cells)


def _is_header(cells: list[str]) -> int:
    if filled(cells) >= 3 and sum(bool(_WORD_HEADING.match(cell)) for cell in cells) >= 2:
        return 2 if all(_HEADING.match(cell) or not cell for cell in cells[-1:]) else 1
    return filled(cells) >= 3 and all(_HEADING.match(cell) for cell in cells[2:] if cell)


def _parse(header: Row, rows: list[Row]) -> Pairs:
    records = [row for row in rows if _is_record(row.cells)]
    texts, numbers = list[int](), list[int]()
    for column in range(max((len(row.cells) for row in records), default=0)):
        if cells := [row.cell(column) for row in records if row.cell(column)]:
            (numbers if 2 * sum(map(is_number, cells)) > len(cells) else texts).append(column)
    if len(texts) < 2 or not numbers:
        raise JaxembError("found no rows with two words and a score")
    named = [column for column in texts if _WORD_HEADING.match(header.cell(column))]
    first, second = named if len(named) == 2 else texts[:2]
    score, pairs = _score_column(header, numbers, second, records), list[Any]()
    for row in rows:
        words = row.term(first), row.term(second)
        if all(words) and is_number(row.cell(score)):
            pairs.append((*words, _number(row.cell(score))))
        elif pairs or header.cells or all(words):  # Else it is a title.
            shown = " | ".join(row.cells)[:80]
            raise JaxembError(f"line {row.line} is not two words and a score: {shown!r}")
    if not pairs:
        raise JaxembError("found no rows with two words and a score")
    firsts, seconds, scores = zip(*pairs, strict=True)
    return Pairs(list(firsts), list(seconds), np.array(scores))


def _score_column(header: Row, columns: list[int], last_word: int, data: list[Row]) -> int:
    """The column that the header names; else the only one; else the mean among whole ratings."""
    after_words = [column for column in columns if column > last_word] or columns
    with_fractions = [
        column
        for column in after_words
        if any(is_number(cell := row.cell(column)) and _number(cell) % 1 for row in data)
    ]
    named = ([c for c in columns if name.search(header.cell(c))] for name in _SCORE_HEADINGS)
    for candidates in (*named, after_words, [] if header.cells else with_fractions):
        if len(candidates) == 1:
            return candidates[0]
    listed = ", ".join(str(column + 1) for column in columns)
    raise JaxembError(f"columns {listed} all hold numbers; head the one to use 'score'")
