"""Read a user's synonyms and antonyms: tables, Solr files and reviewed sheets."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from jaxemb.data.lexicon import solr
from jaxemb.data.lexicon.relations import Lexicon
from jaxemb.data.text.files import PathLike
from jaxemb.data.text.tables import SEPARATORS, Row, is_number, read_table_text, split_rows
from jaxemb.data.text.writing import unguard
from jaxemb.errors import JaxembError, naming

Files = PathLike | Iterable[PathLike]

_HEADINGS = {
    "word": r"(head)?words?|terms?|lemma|query|w(?=\d)",
    "synonym": r"synonyms?",
    "antonym": r"antonyms?|opposites?",
    "verdict": r"keep|accept(ed)?|approved?|relation|verdict",
    "other": r"id|cosine|score|similarity|weight|pos|notes?|comments?|(\w+[_ -]?)?count",
}
_VERDICTS = {
    "synonym": {"synonym", "synonyms", "syn"},
    "antonym": {"antonym", "antonyms", "ant", "opposite"},
    "kept": {"yes", "y", "true", "1", "keep"},
    "dropped": {"no", "n", "false", "0", "drop", ""},
}
_TITLE_LINES = 10


class Entry(NamedTuple):
    kind: str
    """synonym, antonym or dropped."""
    words: tuple[str, ...]


def read_lexicon(synonyms: Files = (), antonyms: Files = ()) -> Lexicon:
    """One lexicon from files of synonyms and files of antonyms. See docs/synonyms.md."""
    entries = [
        entry
        for kind, files in (("synonym", synonyms), ("antonym", antonyms))
        for path in (
            files if isinstance(files, Iterable) and not isinstance(files, str) else [files]
        )
        for entry in _read_file(path, kind)
    ]
    opposites = (words for kind, words in entries if kind == "antonym")
    return Lexicon(
        synsets=tuple(words for kind, words in entries if kind == "synonym"),
        antonyms=tuple((first, other) for first, *others in opposites for other in others),
    )


def is_solr_file(path: PathLike, text: str) -> bool:
    """Solr's lines have no header or quotation marks, and only commas between their terms."""
    rules = [line.strip() for line in text.split("\n") if solr.is_rule(line)]
    if _header_separator(text):
        return False
    if any("=>" in rule for rule in rules):
        return True
    is_named_table = {".csv", ".tsv", ".tab"} & {each.lower() for each in Path(path).suffixes}
    as_table = sum(bool(re.search(r'[\t;|]|(^|,) *"', rule)) for rule in rules)
    return not is_named_table and 2 * as_table < sum("," in rule for rule in rules)


def _read_file(path: PathLike, kind: str) -> list[Entry]:
    text = read_table_text(path)
    with naming(path):
        if is_solr_file(path, text):
            found = [Entry(kind, words) for words in solr.parse(text)]
        else:
            found = list(
                _read_table(
                    split_rows(text, _has_two_cells, _header_separator(text) or SEPARATORS), kind
                )
            )
        distinct = (Entry(each, tuple(filter(None, dict.fromkeys(words)))) for each, words in found)
        if not (entries := [entry for entry in distinct if len(entry.words) > 1]):
            raise JaxembError("found no line with two words; put a comma or a tab between them")
    return entries


def _header_separator(text: str) -> str | None:
    lines = [line for line in text.split("\n") if solr.is_rule(line)][:_TITLE_LINES]
    found = (
        each for line in lines for each in SEPARATORS.strip(" ") if _is_header(line.split(each))
    )
    return next(found, None)


def _has_two_cells(cells: list[str]) -> bool:
    return sum(map(bool, cells)) >= 2 and not cells[0].startswith("#")


def _role(heading: str) -> str | None:
    names = _HEADINGS.items()
    pattern = r"(?i)\W*({})[\W_]*(\d+|(?<=[\W_])[ab])?\W*"
    return next((role for role, name in names if re.fullmatch(pattern.format(name), heading)), None)


def _is_header(cells: list[str]) -> bool:
    """Two known headings, or a second cell that heads synonyms or antonyms."""
    roles = [_role(cell) for cell in cells if cell.strip()]
    return sum(map(bool, roles)) >= 2 or roles[1:2] in (["synonym"], ["antonym"])


def _verdict(cell: str) -> str | None:
    return next((name for name, marks in _VERDICTS.items() if cell.lower() in marks), None)


def _read_table(rows: list[Row], kind: str) -> Iterator[Entry]:
    start = next((at for at, row in enumerate(rows[:_TITLE_LINES]) if _is_header(row.cells)), -1)
    header = rows[start] if start >= 0 else Row(0, [])
    rows = [row for row in rows[start + 1 :] if row.cells != header.cells]
    # Under a header, `#1,first` is a row. Otherwise it cannot be told from a comment.
    rows = [row for row in rows if not re.match("#( |$)" if header.cells else "#", row.cells[0])]
    roles = _column_roles(header, [row for row in rows if sum(map(bool, row.cells)) >= 2])
    for row in rows:
        cells: dict[str, list[str]] = {role: [] for role in _HEADINGS}
        for column, role in enumerate(roles):
            is_list = role != "word" and header.cell(column).lower().endswith("s")
            parts = re.split(r"\s*[,;|]\s*", row.cell(column)) if is_list else [row.cell(column)]
            cells[role] += map(unguard, parts)
        verdict = _verdict(cells["verdict"][0]) if cells["verdict"] else "kept"
        if verdict is None:
            raise JaxembError(f"line {row.line}: {cells['verdict'][0]!r} is not yes, no or antonym")
        if cells["antonym"]:
            opposites = (*cells["word"][:1], *cells["antonym"])
            yield Entry("dropped" if verdict == "dropped" else "antonym", opposites)
        plain = "synonym" if cells["synonym"] else kind
        yield Entry(plain if verdict == "kept" else verdict, (*cells["word"], *cells["synonym"]))


def _column_roles(header: Row, rows: list[Row]) -> list[str]:
    """By its heading, or else by what it holds: words, scores, or marks such as `antonym`."""
    width = max(len(row.cells) for row in [header, *rows])
    roles = [_role(header.cell(column)) for column in range(width)]
    has_named_words = "word" in roles and sum(role in list(_HEADINGS)[:3] for role in roles) >= 2
    columns = [[cell for row in rows if (cell := row.cell(column))] for column in range(width)]
    is_text = [not all(map(is_number, cells)) for cells in columns]

    def guess(column: int) -> str:
        cells = columns[column]
        if sum(is_text[:column]) >= 2 and {_verdict(cell) for cell in cells} <= {
            "synonym",
            "antonym",
        }:
            return "verdict" if cells else "other"
        if has_named_words and header.cell(column):
            return "other"
        return "word" if is_text[column] or (sum(is_text) < 2 and cells) else "other"

    return [role or guess(column) for column, role in enumerate(roles)]
