"""Read a search collection, and a log of queries."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from jaxemb.checks import Count, check
from jaxemb.config.text import Reading
from jaxemb.data.text.documents import SEPARATED
from jaxemb.data.text.files import PathLike, suffix_of
from jaxemb.data.text.sources import Block, Source, read_fields, read_texts
from jaxemb.data.text.tables import Layout, filled, is_number, open_table, read_named
from jaxemb.errors import JaxembError

_LOG_HEADINGS = {
    "query": r"(search[ _-]?)?(quer(y|ies)|terms?|keywords?)|text|search|q",
    "count": r"(\w+[ _-])?(count|searches|frequency|freq|hits|times|volume)|n",
}
_JUDGEMENTS = Layout(
    lambda cells: filled(cells) in (3, 4) and is_number(cells[filled(cells) - 1]),
    lambda cells: filled(cells) in (3, 4) and not any(map(is_number, cells)),
)


class Collection(NamedTuple):
    """Documents, and the queries for which some are judged relevant."""

    documents: list[str]
    queries: list[str]
    gains: list[dict[int, float]]
    """For each query, by the documents' places."""


def read_collection(
    documents: PathLike,
    queries: PathLike,
    judgements: PathLike,
    reading: Reading = Reading(),
    id_column: str = "id",
) -> Collection:
    """Two tables of ids and texts, and rows of a query's id, a document's id and a gain.

    `reading` is for the documents. TREC's judgements, which have a second column, are read too.
    """
    texts, asked = _by_id(documents, id_column, reading), _by_id(queries, id_column, Reading())
    places = {name: place for place, name in enumerate(texts)}
    gains: dict[str, dict[int, float]] = defaultdict(dict)
    with open_table(judgements, _JUDGEMENTS) as (table, _):
        for line, cells in table.rows:
            if not _JUDGEMENTS.is_record(cells):
                raise JaxembError(f"line {line} needs a query's id, a document's id and a gain")
            query, *_, document, cell = filter(None, cells)
            if (gain := _number(cell)) > 0 and query in asked and document in places:
                gains[query][places[document]] = gain
        if not gains:
            raise JaxembError(f"no row has a gain, an id of {queries} and then one of {documents}")
    return Collection(list(texts.values()), [asked[name] for name in gains], list(gains.values()))


def _by_id(path: PathLike, id_column: str, reading: Reading) -> dict[str, str]:
    found: dict[str, str] = {}
    for text, name in read_fields(path, [id_column], reading):
        if found.setdefault(str(name), _as_string(text)) != _as_string(text):
            raise JaxembError(f"{path}: the id {name!r} has two texts")
    return found


def _as_string(text: Block) -> str:
    return text if isinstance(text, str) else " ".join(text)


def _number(cell: str) -> float:
    return float(cell.replace(",", ".").replace("\u2212", "-"))


def read_log(source: Source | Mapping[str, int], column: str | None = None) -> Counter[str]:
    """How often each query was typed: a line or a row for each time, or a table with counts."""
    log = Counter[str]()
    if isinstance(source, Mapping):
        log.update(
            {check("a query", q, str): check("a count", n, Count) for q, n in source.items()}
        )
    elif isinstance(source, str | os.PathLike) and suffix_of(source) in SEPARATED:
        headings = _LOG_HEADINGS | ({"query": re.escape(column)} if column else {})
        for line, cells in read_named(source, headings, ["query"]):
            if re.fullmatch(r"[1-9]\d{0,2}([,.'\s]\d{3})+", count := cells.get("count", "1")):
                count = re.sub(r"\D", "", count)
            if not is_number(count) or _number(count) < 0 or _number(count) % 1:
                raise JaxembError(f"{source}: line {line}: {count!r} is not a count")
            log[cells["query"]] += int(_number(count))
    else:
        for text in read_texts(source, Reading(column=(column,) if column else ())):
            log.update(map(str.strip, _as_string(text).split("\n")))
    del log[""]
    if not log:
        raise JaxembError("the log holds no queries")
    return log
