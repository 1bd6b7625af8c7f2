"""Read word pairs with human scores, as published or as a spreadsheet saves them."""

import re
from typing import NamedTuple

import numpy as np

from jaxemb.data.benchmarks.downloads import locate
from jaxemb.data.text.files import PathLike
from jaxemb.data.text.tables import Row, is_number, read_rows
from jaxemb.errors import JaxembError, naming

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


def read_pairs(name_or_path: PathLike) -> Pairs:
    """Read a benchmark by name, or any table with two columns of words and one of scores."""
    path = locate(name_or_path)
    rows = read_rows(path, _is_record)
    with naming(path):
        pairs = _parse(rows)
    if all(_TAGGED.fullmatch(word) for word in pairs.first + pairs.second):
        return Pairs([w[:-2] for w in pairs.first], [w[:-2] for w in pairs.second], pairs.scores)
    return pairs


def _number(cell: str) -> float:
    return float(cell.replace(",", ".").replace("\u2212", "-"))


def _is_comment(cells: list[str]) -> bool:
    return cells[0].startswith("#")


def _is_record(cells: list[str]) -> bool:
    filled = [cell for cell in cells if cell]
    return len(filled) >= 3 and any(map(is_number, filled)) and not _is_comment(cells)


def _parse(rows: list[Row]) -> Pairs:
    records = [row for row in rows if _is_record(row.cells)]
    text_columns, number_columns = _classify_columns(records)
    if len(text_columns) < 2 or not number_columns:
        raise JaxembError("found no rows with two words and a score")

    def is_data(row: Row) -> bool:
        return _is_record(row.cells) and all(is_number(row.cell(c) or "0") for c in number_columns)

    start = next((index for index, row in enumerate(rows) if is_data(row)), 0)
    headers = [row for row in rows[:start] if _is_header(row, text_columns, number_columns)]
    # Known headings come first: a bad first pair, such as `a,b,high`, looks like a header too.
    header = max(reversed(headers), key=_names_words, default=Row(0, []))
    named = [column for column in text_columns if _WORD_HEADING.match(header.cell(column))]
    first, second = named if len(named) == 2 else text_columns[:2]
    score = _score_column(header, number_columns, second, list(filter(is_data, rows[start:])))

    # A comment may be a remark, not the header, so only a real header fixes the width.
    fixes_width = headers and not _is_comment(header.cells)
    pairs = []
    for index, row in enumerate(rows):
        words = row.cell(first), row.cell(second)
        is_title = row.line <= header.line or (index < start and not all(words))
        if is_title or _is_comment(row.cells) or row.cells == header.cells:
            continue
        if not all(words) or not is_number(row.cell(score)):
            raise JaxembError(f"line {row.line} is not two words and a score: {_show(row)}")
        if fixes_width and len(row.cells) > len(header.cells):
            raise JaxembError(f"line {row.line} has more cells than the header: {_show(row)}")
        pairs.append((*words, _number(row.cell(score))))
    firsts, seconds, scores = zip(*pairs, strict=True)
    return Pairs(list(firsts), list(seconds), np.array(scores))


def _show(row: Row) -> str:
    return repr(" | ".join(row.cells)[:80])


def _classify_columns(records: list[Row]) -> tuple[list[int], list[int]]:
    """The columns that hold mostly text, and those that hold mostly numbers."""
    text_columns: list[int] = []
    number_columns: list[int] = []
    for column in range(max((len(row.cells) for row in records), default=0)):
        if cells := [row.cell(column) for row in records if row.cell(column)]:
            is_numeric = 2 * sum(map(is_number, cells)) > len(cells)
            (number_columns if is_numeric else text_columns).append(column)
    return text_columns, number_columns


def _is_header(row: Row, text_columns: list[int], number_columns: list[int]) -> bool:
    return bool(row.cell(text_columns[0])) and any(
        _HEADING.match(row.cell(column)) for column in number_columns
    )


def _names_words(row: Row) -> bool:
    return sum(bool(_WORD_HEADING.match(cell)) for cell in row.cells) >= 2


def _score_column(header: Row, columns: list[int], last_word: int, data: list[Row]) -> int:
    """The column that the header names; else the only one; else the mean among whole ratings."""
    after_words = [column for column in columns if column > last_word] or columns
    with_fractions = [
        column
        for column in after_words
        if any(_number(row.cell(column) or "0") % 1 for row in data)
    ]
    named = ([c for c in columns if name.search(header.cell(c))] for name in _SCORE_HEADINGS)
    for candidates in (*named, after_words, [] if header.cells else with_fractions):
        if len(candidates) == 1:
            return candidates[0]
    listed = ", ".join(str(column + 1) for column in columns)
    raise JaxembError(f"columns {listed} all hold numbers; head the one to use 'score'")
