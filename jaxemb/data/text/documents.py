"""The rows of CSV, JSON, Parquet and Excel files, of records and of data frames."""

import io
import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import chain
from typing import Any

from jaxemb.data.text import tables
from jaxemb.data.text.files import Stream, decode, split_lines, suffix_of
from jaxemb.errors import JaxembError, naming

Wanted = Sequence[str | None]
"""Columns by name. `None` is the one that holds the text."""
Rows = Iterator[Sequence[Any]]

SEPARATED = ".csv", ".tsv", *tables.WORKBOOKS
TABLES = *SEPARATED, ".jsonl", ".ndjson", ".json", ".parquet", ".arrow"
_USUAL_COLUMNS, _ROWS_AT_ONCE = ("text", "content", "body"), 1000
_ODD_ESCAPE = re.compile(r"\\u(0000|[dD][89a-fA-F])")


def choose_columns(names: Sequence[Any], wanted: Wanted) -> list[Any]:
    """Those asked for, in any case. The text's has a usual name, or else is the only one."""
    folded, chosen = {str(name).strip().lower(): name for name in reversed(names)}, []
    for column in wanted:
        options = _USUAL_COLUMNS if column is None else [column.strip().lower()]
        found = [column] if column in names else [folded[n] for n in options if n in folded]
        if not found and (column is not None or len(names) != 1):
            raise JaxembError(
                f"found no column {column or 'text'!r} in {', '.join(map(str, names))[:200]!r}; "
                "choose one with --column (column= in Python). Plain text has no columns, and "
                "needs a suffix such as .txt"
            )
        chosen.append([*found, *names][0])
    return chosen


def read_records(records: Iterable[Any], wanted: Wanted) -> Rows:
    names, keys = list[Any](), None
    for record in records:
        if not isinstance(record, Mapping):
            record = {"text": record}
        if keys != record.keys():
            keys, before, names = record.keys(), names, choose_columns(list(record), wanted)
            if before and str(before).lower() != str(names).lower():
                raise JaxembError(f"the text was under {before}, and is now under {names}")
        yield [record[name] for name in names]


def read_frame(frame: Any, wanted: Wanted) -> Rows:
    """A frame of pandas, Polars or Arrow, or a Hugging Face data set."""
    if (names := getattr(frame, "column_names", getattr(frame, "columns", None))) is None:
        return read_records(frame, wanted)  # Some streams know them only from their rows.
    names = choose_columns(list(names), wanted)
    if not hasattr(frame, "select_columns"):
        columns = (frame[name] for name in names)
        return zip(*(c.to_pylist() if hasattr(c, "to_pylist") else c for c in columns), strict=True)
    batches = frame.select_columns(list(set(names))).with_format(None).iter(_ROWS_AT_ONCE)
    return chain.from_iterable(zip(*map(batch.get, names), strict=True) for batch in batches)


def read_file(name: str, stream: Stream, suffix: str, wanted: Wanted, encoding: str) -> Rows:
    """A table in the format that `suffix` stands for."""
    if suffix in SEPARATED:
        return _read_separated(tables.table_text(name, stream, encoding), wanted)
    if suffix in (".parquet", ".arrow"):
        return _read_arrow(name, stream, wanted)
    if stream.peek(100).lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"["):
        return _read_json(["".join(decode(stream, encoding))], wanted)
    return _read_json(split_lines(decode(stream, encoding)), wanted)


def _read_separated(text: Iterable[str], wanted: Wanted) -> Rows:
    seen: list[list[str]] = []

    def is_header(cells: list[str]) -> int:
        seen.append(cells)
        with suppress(JaxembError):  # The added name keeps a title from being the only column.
            return 2 * bool(choose_columns([*cells, "\0"], wanted))
        return 0

    header, rows, _ = tables.read_table(
        text, tables.Layout(is_header=is_header, separators="\t,;|")
    )
    if seen:
        names = header.cells or [*seen[0], "..."]
        places = list(map(names.index, choose_columns(names, wanted)))
        for line, cells in rows:
            if len(cells) <= max(places):
                raise JaxembError(
                    f"line {line} has {len(cells)} cells, and the header {len(names)}"
                )
            yield [cells[place] for place in places]


def _read_json(lines: Iterable[str], wanted: Wanted) -> Rows:
    """Each line is a record, or a list of them."""
    number, is_odd = 0, False

    def records() -> Iterator[Any]:
        nonlocal number, is_odd
        for number, line in enumerate(lines, 1):  # noqa: B007
            if line.strip():
                value, is_odd = json.loads(line, strict=False), bool(_ODD_ESCAPE.search(line))
                yield from value if isinstance(value, list) else [value]

    try:
        for row in read_records(records(), wanted):
            if is_odd and re.search(r"(?<!\\)\\(ud[89a-f]|x00)", repr(row)):
                raise JaxembError("it has an escape for NUL, or for half of a character")
            yield row
    except json.JSONDecodeError as error:
        number += error.doc.rstrip().count("\n", 0, error.pos)
        raise JaxembError(f"line {number} is not a whole JSON record: {error.msg}") from None
    except (JaxembError, RecursionError) as error:
        has_place = str(error).startswith("line ")
        raise JaxembError(str(error) if has_place else f"line {number}: {error}") from None


def _read_arrow(name: str, stream: Stream, wanted: Wanted) -> Rows:
    import pyarrow as pa
    import pyarrow.parquet as pq

    with naming("it is not a whole Parquet or Arrow file", pa.ArrowException):
        if suffix_of(name) == ".arrow":
            batches = pa.ipc.open_stream(stream)
        else:
            is_file = type(stream) is io.BufferedReader and stream.seekable()
            file = pq.ParquetFile(stream if is_file else io.BytesIO(stream.read()))
            wanted = choose_columns(file.schema_arrow.names, wanted)
            batches = file.iter_batches(_ROWS_AT_ONCE, columns=list(set(wanted)))
        for batch in batches:
            yield from read_frame(pa.table(batch), wanted)


def list_hub_files(name: str) -> list[str]:
    """The files of `hf:OWNER/NAME[:CONFIG[:SPLIT]]` or of `hf://datasets/OWNER/NAME[/FILE]`."""
    import datasets  # Slow to import.

    name, options = name.replace("\\", "/"), {}
    if url := re.fullmatch(r"hf:/+datasets/([^/]+/[^/@:]+)(?:@([^/]+))?(?:/(.+))?/?", name):
        name, options = url[1], {"revision": url[2], "data_files": url[3]}
    path, config, split, *_ = *name.removeprefix("hf:").split(":"), "", ""
    with naming(f"cannot open the data set {name}", OSError, ValueError, RuntimeError):
        splits = datasets.load_dataset_builder(path, config or None, **options).config.data_files
        if (split := split or "train") not in splits:
            raise ValueError(f"it has no split {split!r}, only {', '.join(map(str, splits))}")
        return list(splits[split])


def open_url(url: str) -> Stream:
    import fsspec

    with naming(f"cannot open {url}", OSError):
        return io.BufferedReader(fsspec.open(url, expand=False).open())
