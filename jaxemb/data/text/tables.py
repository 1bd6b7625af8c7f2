"""The one reader of tables: it finds the separator and the header, or names the doubtful line."""

import csv
import io
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from itertools import chain, islice
from typing import Any, NamedTuple

from jaxemb.data.text.files import PathLike, Stream, decode, open_one, split_lines, suffix_of
from jaxemb.errors import JaxembError

WORKBOOKS = ".xlsx", ".xlsm", ".xls", ".ods"
_MAX_CHARACTERS, _TITLE_ROWS, _SAMPLE_LINES = 50_000_000, 10, 1000
_NUMBER = re.compile(r"[-+\u2212]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d{1,2})?")
_LONE_NUMBER = re.compile(r"(?<!\S)\d[\d.,:]*\d(?!\S)")  # 1,000 and 16:9 hold no separator.


class Layout(NamedTuple):
    """What one kind of table looks like. Both tests get a row's cells."""

    is_record: Callable[[list[str]], bool] = lambda _: False
    is_header: Callable[[list[str]], int] = lambda _: 0
    """2 for a row that cannot be data, 1 for one that is a header only above all the data."""
    separators: str = "\t;,|: "
    is_ragged: bool = False
    """Whether a row may be longer than the header."""


class Row(NamedTuple):
    line: int
    cells: list[str]
    """Stripped. Some are filled."""

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""

    def term(self, column: int) -> str:
        """A cell that holds no line break, which would mean that rows have run together."""
        if "\n" in (cell := self.cell(column)):
            raise JaxembError(f"line {self.line} opens a quotation that ends on a later line")
        return cell


class Table(NamedTuple):
    header: Row
    """With no cells, if there is none."""
    rows: Iterator[Row]
    separator: str


def is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell))


def filled(cells: list[str]) -> int:
    return len(cells) - cells.count("")


@contextmanager
def open_table(path: PathLike, layout: Layout) -> Iterator[tuple[Table, str]]:
    """A small table, and its text. Errors inside the block name the file."""
    with open_one(path) as (name, stream):
        text = io.StringIO()
        for part in table_text(name, stream):
            if text.tell() + text.write(part) > _MAX_CHARACTERS:
                raise JaxembError(f"it is too large: the limit is {_MAX_CHARACTERS:,} characters")
        yield read_table([text.getvalue()], layout), text.getvalue()


def table_text(name: str, stream: Stream, encoding: str = "utf-8") -> Iterable[str]:
    """A file's text. A workbook's is its sheet, as it would be saved with tabs."""
    if suffix_of(name) not in WORKBOOKS:
        return decode(stream, encoding)
    from python_calamine import CalamineWorkbook

    book, text = CalamineWorkbook.from_filelike(io.BytesIO(stream.read())), io.StringIO()
    every = (book.get_sheet_by_name(name, load_merged_cells=False) for name in book.sheet_names)
    sheets = [sheet for sheet in every if sheet.height]
    if len(sheets) > 1:
        raise JaxembError(f"it has the sheets {', '.join(s.name for s in sheets)}; save one alone")
    csv.writer(text, delimiter="\t", lineterminator="\n", quoting=csv.QUOTE_ALL).writerows(
        [f"{cell:.15g}" if isinstance(cell, float) else cell for cell in row]
        for sheet in sheets
        for row in sheet.to_python(skip_empty_area=False)
    )
    return [text.getvalue()]


def read_table(parts: Iterable[str], layout: Layout) -> Table:
    """Titles above the header, empty rows and repeats of the header are left out."""
    csv.field_size_limit(2**31 - 1)
    lines = split_lines(parts)
    sample = list(islice(lines, _SAMPLE_LINES))
    separator, header = _find_layout(sample, layout)
    return Table(header, _rows(sample, lines, separator, header, layout), separator)


def _reader(lines: Iterable[str], separator: str, **options: Any) -> Any:
    if separator == " ":
        lines = (re.sub(r"[ \t]+", " ", line).strip() + "\n" for line in lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, **options)


def _cells(line: str, separator: str) -> list[str]:
    return [cell.strip() for cell in next(_reader([line], separator))]


def _find_layout(sample: list[str], layout: Layout) -> tuple[str, Row]:
    lines = [(number, line) for number, line in enumerate(sample, 1) if line.strip(' \t\n,;"')]
    text, found = "".join(sample), {}
    for separator in [each for each in layout.separators if each in text + "\t"]:
        rows = [Row(number, _cells(line, separator)) for number, line in lines[:_TITLE_ROWS]]
        masked = ((n, _cells(_LONE_NUMBER.sub("0", line), separator)) for n, line in lines[:100])
        records = [number for number, cells in masked if layout.is_record(cells)]
        sureness = [layout.is_header(row.cells) for row in rows]
        sure = [row for row, level in zip(rows, sureness, strict=True) if level == 2]
        first = records[0] if records else 0
        weak = [
            row for row, level in zip(rows, sureness, strict=True) if level and row.line < first
        ]
        found[separator] = records, [*sure, *weak, Row(0, [])][0], rows

    def merit(separator: str) -> tuple[float, int]:
        # Terms and titles hold spaces, so spaces separate only what little else does.
        records, header, _ = found[separator]
        return (len(records) + bool(header.line)) / (1 + (separator == " ")), len(header.cells)

    records, header, rows = found[separator := max(found, key=merit)]
    for row in rows:
        is_above = row.line < header.line and not layout.is_header(row.cells)
        if is_above and filled(row.cells) >= max(2, filled(header.cells)):
            raise JaxembError(
                f"line {header.line} reads as a header, but line {row.line} above it reads as "
                "data; put the header first, or remove the title"
            )
    start, known = records[0] if records else len(sample), set(records)
    for other, (theirs, _, _) in found.items():
        if other != " " and (odd := [n for n in theirs if n > start and n not in known]):
            raise JaxembError(f"line {odd[0]} is separated by {other!r}, others by {separator!r}")
    return separator, header


def _rows(
    sample: list[str], rest: Iterator[str], separator: str, header: Row, layout: Layout
) -> Iterator[Row]:
    body, width, line = sample[header.line :], len(header.cells), header.line + 1
    # Tab-separated files mostly have no quoting, and then a quotation mark is part of the text.
    is_bare = separator == "\t" and all(
        each.count("\t") == width - 1 and (width > 1 or each.count('"') % 2 == 0)
        for each in filter(str.strip, body)
    )
    quoting = csv.QUOTE_NONE if is_bare else csv.QUOTE_MINIMAL
    reader = _reader(chain(body, rest), separator, quoting=quoting, strict=True)
    is_fixed = width and not layout.is_ragged and not header.cells[0].startswith("#")
    try:
        for raw in reader:
            cells = [_unquoted(c) if is_bare and c[:1] == '"' else c.strip() for c in raw]
            if any(cells) and cells != header.cells:
                if is_fixed and len(cells) > width and any(cells[width:]):
                    raise JaxembError(f"line {line} has too many cells; quote its text")
                is_long = header.line + reader.line_num > line
                if is_long and separator == "\t" and any("\n" in c and "\t" in c for c in cells):
                    raise csv.Error("it joins the next lines")
                yield Row(line, cells)
            line = header.line + reader.line_num + 1
    except csv.Error as error:
        raise JaxembError(f"line {line} opens a quotation that is not closed: {error}") from None


def _unquoted(cell: str) -> str:
    is_quoted = len(cell) > 1 and cell[-1] == '"' and '"' not in cell[1:-1].replace('""', "")
    return (cell[1:-1].replace('""', '"') if is_quoted else cell).strip()


def read_named(
    path: PathLike, headings: Mapping[str, str], required: Collection[str]
) -> list[tuple[int, dict[str, str]]]:
    """Each row's line, and its cells by role. `headings` has a pattern for each role's heading."""

    def columns(cells: list[str]) -> dict[str, int]:
        named = ((role, at) for role in headings for at in reversed(range(len(cells))))
        return {role: at for role, at in named if re.fullmatch(headings[role], cells[at], re.I)}

    layout = Layout(
        is_header=lambda row: 2 * (columns(row).keys() >= set(required)), separators="\t;,|"
    )
    with open_table(path, layout) as (table, _):
        if not (places := columns(table.header.cells)):
            raise JaxembError(f"it needs a header row with the columns {', '.join(required)}")
        return [
            (row.line, {role: row.cell(at) for role, at in places.items()}) for row in table.rows
        ]
