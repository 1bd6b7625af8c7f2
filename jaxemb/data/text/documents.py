"""The texts in one column of JSONL, CSV, TSV or Parquet files, or of a Hugging Face data set."""

import csv
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path
from typing import Any

from jaxemb.data.text.files import OPENERS, open_text
from jaxemb.errors import JaxembError, naming

HUB_PREFIX = "hf:"
_USUAL_COLUMNS = ("text", "content", "body")
_TITLE_LINES, _SAMPLE_LINES = 10, 1000
_ROWS_AT_ONCE = 1000
_MAX_CELL = 2**31 - 1


def table_suffix(path: Path) -> str | None:
    """The suffix of a file that holds a table, less any for compression."""
    suffix = (Path(path.stem) if path.suffix.lower() in OPENERS else path).suffix.lower()
    return suffix if suffix in (".jsonl", ".ndjson", ".csv", ".tsv", ".parquet") else None


def read_table(path: Path, column: str | None) -> Iterator[Any]:
    """Each row's cell: a text, a list of tokens, a number or None."""
    if table_suffix(path) == ".parquet":
        with naming(path):
            yield from _read_parquet(path, column)
        return
    read = _read_separated if table_suffix(path) in (".csv", ".tsv") else _read_json_lines
    with open_text(path) as stream, naming(path):
        yield from read(stream, column)


def choose_column(names: Sequence[Any], column: str | None) -> Any:
    """The one asked for, in any case; else the one with a usual name; else the only one."""
    if column in names:
        return column
    folded = {str(name).strip().lower(): name for name in reversed(names)}
    for wanted in _USUAL_COLUMNS if column is None else [column.strip().lower()]:
        if wanted in folded:
            return folded[wanted]
    if column is None and len(names) == 1:
        return names[0]
    raise _no_column(", ".join(map(str, names)), column)


def _no_column(found: str, column: str | None) -> JaxembError:
    return JaxembError(
        f"found no column {column or 'text'!r} in {found[:200]!r}; choose one with --column "
        "(column= in Python). Plain text needs another suffix, such as .txt"
    )


def read_records(records: Iterable[Mapping[str, Any]], column: str | None) -> Iterator[Any]:
    first, names = None, None
    for record in records:
        if names != record.keys():
            names, name = record.keys(), choose_column(list(record), column)
            if (first := first or str(name).lower()) != str(name).lower():
                raise JaxembError(f"the text was under {first!r}, and is now under {name!r}")
        yield record[name]


def _read_json_lines(lines: Iterable[str], column: str | None) -> Iterator[Any]:
    number = 0

    def records() -> Iterator[dict[str, Any]]:
        nonlocal number
        for number, line in enumerate(lines, 1):  # noqa: B007
            if line.strip():
                if not isinstance(record := json.loads(line, strict=False), dict):
                    raise JaxembError("it is not a JSON object")
                yield record

    try:
        yield from read_records(records(), column)
    except (JaxembError, json.JSONDecodeError, RecursionError) as error:
        cause = (
            f"it is not JSON ({error.msg})" if isinstance(error, json.JSONDecodeError) else error
        )
        raise JaxembError(f"line {number}: {cause}") from None


def _read_parquet(path: Path, column: str | None) -> Iterator[Any]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        with pq.ParquetFile(path) as file:
            name = choose_column(file.schema_arrow.names, column)
            for batch in file.iter_batches(_ROWS_AT_ONCE, columns=[name]):
                yield from batch[0].to_pylist()
    except pa.ArrowException as error:
        raise JaxembError(f"it is not a whole Parquet file: {error}") from None


def _read_separated(stream: Iterator[str], column: str | None) -> Iterator[str]:
    csv.field_size_limit(_MAX_CELL)
    sample = list(islice(stream, _SAMPLE_LINES))
    if not any(line.strip() for line in sample):
        return
    start, separator, header, index = _find_header(sample, column)
    body = sample[start + 1 :]
    # Tab-separated files mostly have no quoting, and then a quotation mark is part of the text.
    is_bare = separator == "\t" and all(
        line.count("\t") == len(header) - 1 for line in body if line.strip()
    )
    quoting: Any = csv.QUOTE_NONE if is_bare else csv.QUOTE_MINIMAL
    rows = csv.reader(chain(body, stream), delimiter=separator, quoting=quoting, strict=True)
    line = start + 2
    try:
        for row in rows:
            if "".join(row).strip() and row != header:
                if len(row) <= index or "".join(row[len(header) :]).strip():
                    raise csv.Error(f"it has {len(row)} cells, and the header {len(header)}")
                if not is_bare and separator == "\t" and _hides_rows(row, len(header)):
                    raise csv.Error("a quotation mark joins it to the next lines")
                yield _unquoted(row[index]) if is_bare else row[index]
            line = start + 2 + rows.line_num
    except csv.Error as error:
        raise JaxembError(f"line {line}: {error}; check its quotation marks") from None


def _hides_rows(row: list[str], width: int) -> bool:
    return width > 1 and any("\n" in cell and cell.count("\t") >= width - 1 for cell in row)


def _unquoted(cell: str) -> str:
    is_quoted = (
        len(cell) > 1 and cell[0] == cell[-1] == '"' and '"' not in cell[1:-1].replace('""', "")
    )
    return cell[1:-1].replace('""', '"') if is_quoted else cell


def _find_header(lines: list[str], column: str | None) -> tuple[int, str, list[str], int]:
    """Its place among the lines, its separator, its cells and the text's column."""
    filled = [(at, line) for at, line in enumerate(lines) if line.strip(' \t\n,;"')]
    for at, line in filled[:_TITLE_LINES]:
        splits = {each: next(csv.reader([line], delimiter=each)) for each in "\t,;|"}
        for separator, cells in sorted(splits.items(), key=lambda item: -len(item[1])):
            with suppress(JaxembError):
                # The added name keeps a title from passing for the only column.
                return at, separator, cells, cells.index(choose_column([*cells, "\0"], column))
    raise _no_column(filled[0][1].strip() if filled else "", column)


def is_dataset(source: object) -> bool:
    """A `datasets` object, told without importing that package."""
    return hasattr(source, "column_names") and hasattr(source, "select_columns")


def read_dataset(dataset: Any, column: str | None) -> Iterator[Any]:
    if isinstance(dataset, Mapping):
        raise JaxembError(f"choose one of the data set's splits: {', '.join(map(str, dataset))}")
    if dataset.column_names is None:  # Some streams know them only from their rows.
        return read_records(dataset, column)
    name = choose_column(dataset.column_names, column)
    batches = dataset.select_columns([name]).with_format(None).iter(_ROWS_AT_ONCE)
    return chain.from_iterable(batch[name] for batch in batches)


def read_hub(name: str, column: str | None) -> Iterator[Any]:
    """Stream `hf:OWNER/NAME[:CONFIG[:SPLIT]]`. A local folder may stand for the name."""
    import datasets  # Slow to import.

    path, config, split, *_ = *name.removeprefix(HUB_PREFIX).split(":"), "", ""
    with naming(name):
        try:
            dataset = datasets.load_dataset(
                path, config or None, split=split or "train", streaming=True
            )
        except (OSError, ValueError, RuntimeError) as error:
            raise JaxembError(f"cannot open the data set: {error}") from None
        yield from read_dataset(dataset, column)
