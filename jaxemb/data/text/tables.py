"""Split a text table into cells, whichever separator it was saved with."""

import csv
import re
from collections.abc import Callable
from typing import NamedTuple

from jaxemb.data.text.files import PathLike, open_text
from jaxemb.errors import JaxembError, naming

SEPARATORS = "\t;,|: "
_MAX_CHARACTERS = 50_000_000
_SAMPLE_LINES = 500
# Split at its spaces, a heading such as `Word 1<tab>Word 2` passes for a record. So a separator
# later in the list must win by more lines than this.
_HEADING_LINES = 3
_END = "\0"
_NUMBER = re.compile(r"[-+\u2212]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d{1,2})?")


class Row(NamedTuple):
    """A line that is not empty."""

    line: int
    cells: list[str]
    """Stripped, and without the empty ones at the end."""

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""


def read_rows(path: PathLike, is_record: Callable[[list[str]], bool]) -> list[Row]:
    """The rows of a file; see `split_rows`."""
    text = read_table_text(path)
    with naming(path):
        return split_rows(text, is_record)


def is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell))


def read_table_text(path: PathLike) -> str:
    with open_text(path) as stream:
        text = stream.read(_MAX_CHARACTERS + 1)
    if len(text) > _MAX_CHARACTERS:
        raise JaxembError(f"{path} is too large: the limit is {_MAX_CHARACTERS:,} characters")
    if "\0" in text:
        raise JaxembError(f"{path} holds NUL bytes, so it is not UTF-8 text; save it as UTF-8")
    return text


def split_rows(
    text: str, is_record: Callable[[list[str]], bool], separators: str = SEPARATORS
) -> list[Row]:
    """The rows, split by the first separator under which about the most lines pass `is_record`."""
    lines = [(number, line) for number, line in enumerate(text.split("\n"), 1) if line.strip()]

    def records(separator: str) -> int:
        return sum(is_record(_split(line, separator)) for _, line in lines[:_SAMPLE_LINES])

    try:
        # Those that the text lacks all leave its lines whole, so the first stands for them.
        absent = [each for each in separators if each not in text and each != " "]
        counts = {each: records(each) for each in separators if each not in absent[1:]}
        enough = max(max(counts.values()) - _HEADING_LINES, max(counts.values()) / 2)
        separator = next(each for each, count in counts.items() if count >= enough)
        rows = [Row(number, _split(line, separator)) for number, line in lines]
    except csv.Error as error:
        raise JaxembError(f"it is not a table: {error}") from None
    for row in rows:
        if row.cells[-1:] and row.cells[-1].endswith(_END) and not row.cells[0].startswith("#"):
            raise JaxembError(f"line {row.line} opens a quotation and does not close it")
    return [row for row in rows if row.cells]


def _split(line: str, separator: str) -> list[str]:
    if separator == " ":
        line = re.sub(r"[ \t]+", " ", line.strip())
    # A line at a time, so that a stray quotation mark cannot swallow the rows after it.
    # The reader goes on to `_END` only from inside a quotation.
    reader = csv.reader([line, _END], delimiter=separator, skipinitialspace=True)
    cells = [cell.strip() for cell in next(reader)]
    while cells and not cells[-1]:
        cells.pop()
    return cells
