"""Read a user's synonyms and antonyms: tables, Solr files and reviewed sheets."""

import os
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from jaxemb.checks import check, checked
from jaxemb.data.lexicon import solr
from jaxemb.data.lexicon.relations import Lexicon
from jaxemb.data.text.files import PathLike, suffix_of
from jaxemb.data.text.tables import WORKBOOKS, Layout, Row, Table, filled, is_number, open_table
from jaxemb.data.text.writing import unguard
from jaxemb.errors import JaxembError

Files = PathLike | Iterable[PathLike]

_HEADINGS = {
    "word": r"(head|key)?words?|terms?|lemma|query|w(?=\d)|wort|begriff|mot|terme|palabra|término",
    "synonym": r"synonyme?s?",
    "antonym": r"antonyme?s?|opposites?",
    "verdict": r"(keep|accept|approve|verdict).*|relation",
    "direction": r"direction",
    "proposal": r"cosine|evidence",  # Only a sheet of pairs that wait for a verdict has these.
    "other": r"id|kind|score|similarity|weight|pos|notes?|comments?|(\w+[_ -]?)?count",
}
_VERDICTS = {
    **dict.fromkeys(["synonym", "synonyms", "syn"], "synonym"),
    **dict.fromkeys(["antonym", "antonyms", "ant", "opposite"], "antonym"),
    **dict.fromkeys(["yes", "y", "true", "1", "keep"], "kept"),
    **dict.fromkeys(["no", "n", "false", "0", "drop"], "rejected"),
    "": "undecided",
}


class Entry(NamedTuple):
    kind: str
    """synonym, antonym, rejected, or undecided for an empty `keep`."""
    words: tuple[str, ...]
    one_way: bool = False
    """Whether a sheet's `direction` says so."""


@checked
def read_lexicon(synonyms: Files = (), antonyms: Files = ()) -> Lexicon:
    """One lexicon from files of synonyms and files of antonyms. See docs/tuning.md."""
    entries = [
        entry
        for kind, files in (("synonym", synonyms), ("antonym", antonyms))
        for path in ([files] if isinstance(files, str | os.PathLike) else files)
        for entry in read_entries(check(f"{kind}s", path, PathLike), kind)
    ]
    opposites = (entry.words for entry in entries if entry.kind == "antonym")
    return Lexicon(
        synsets=tuple(entry.words for entry in entries if entry.kind == "synonym"),
        antonyms=tuple((first, other) for first, *others in opposites for other in others),
    )


def read_entries(path: PathLike, kind: str = "synonym") -> list[Entry]:
    """Each row's words, and what it says of them. `kind` is for rows that say nothing."""
    with open_table(path, _LAYOUT) as (table, text):
        is_solr = _is_solr(path, table, text)
        found = list(
            (Entry(kind, words) for words in solr.parse(text)) if is_solr else _parse(table, kind)
        )
        distinct = (e._replace(words=tuple(filter(None, dict.fromkeys(e.words)))) for e in found)
        entries = [entry for entry in distinct if len(entry.words) > 1]
        if not entries and (found or not table.header.cells):
            raise JaxembError("found no line with two words; put a comma or a tab between them")
    return entries


def is_solr_file(path: PathLike) -> bool:
    with open_table(path, _LAYOUT) as (table, text):
        return _is_solr(path, table, text)


def _is_solr(path: PathLike, table: Table, text: str) -> bool:
    """Solr's lines have no header or quotation marks, and only commas between their terms."""
    if table.header.cells or suffix_of(path) in WORKBOOKS:
        return False
    rules = "\n".join(filter(solr.is_rule, text.split("\n")))
    is_table = suffix_of(path) in (".csv", ".tsv", ".tab") or re.search(r'(?m)(^|,) *"', rules)
    return "=>" in rules or (table.separator == "," and not is_table)


def _role(heading: str) -> str | None:
    pattern = r"(?i)\W*({})[\W_]*(\d+|(?<=[\W_])[ab])?\W*"
    return next(
        (r for r, name in _HEADINGS.items() if re.fullmatch(pattern.format(name), heading)), None
    )


def _is_header(cells: list[str]) -> int:
    """It must name two columns of terms. `word, term` and `reverse, opposite` are synonyms."""
    terms = [cell for cell in cells if _role(cell) in ("word", "synonym", "antonym")]
    numbered = [cell for cell in terms if re.search(r"(?i)(\d|[\W_][ab])\W*$", cell)]
    roles = set(map(_role, terms))
    marks = set(map(_role, cells[1:]))
    has_verdict = (terms and "verdict" in map(_role, cells[2:])) or marks >= {"verdict", "proposal"}
    is_sure = len(numbered) > 1 or has_verdict or len(roles) > 1
    return 2 * bool(is_sure)


_LAYOUT = Layout(
    lambda cells: filled(cells) > 1 and cells[0][:1] != "#", _is_header, is_ragged=True
)


def _parse(table: Table, kind: str) -> Iterator[Entry]:
    # Under a header, `#1,first` is a row. Otherwise it cannot be told from a comment.
    header, comment = table.header, re.compile("#( |$)" if table.header.cells else "#")
    rows = [row for row in table.rows if filled(row.cells) > 1 and not comment.match(row.cells[0])]
    if rows and not header.cells and re.fullmatch("(?i)(syn|ant)onyms?", rows[0].cell(1)):
        raise JaxembError(
            f"line {rows[0].line} may be a header or a pair; head its first column 'word'"
        )
    roles = _column_roles(header, rows)
    lists = {at for at, name in enumerate(header.cells) if re.search("(?i)(onyme?|ite)s$", name)}
    for row in rows:
        cells: dict[str, list[str]] = {role: [] for role in _HEADINGS}
        for column, role in enumerate(roles):
            cell = unguard(row.cell(column) if role == "other" else row.term(column))
            cells[role] += re.split(r"\s*[,;|]\s*", cell) if column in lists else [cell]
        mark = [*cells["verdict"], "yes"][0] or ("" if header.cells else "yes")
        if (verdict := _VERDICTS.get(mark.lower())) is None:
            raise JaxembError(f"line {row.line}: {mark!r} is not yes, no or antonym")
        if cells["antonym"]:
            opposites = (*cells["word"][:1], *cells["antonym"])
            yield Entry(verdict if verdict in ("rejected", "undecided") else "antonym", opposites)
        plain, words = "synonym" if cells["synonym"] else kind, (*cells["word"], *cells["synonym"])
        is_one_way = any(cell.lower().startswith("one") for cell in cells["direction"])
        yield Entry(plain if verdict == "kept" else verdict, words, is_one_way)


def _column_roles(header: Row, rows: list[Row]) -> list[str]:
    """By its heading, or else by what it holds: words, scores, or marks such as `antonym`."""
    width, roles = max(len(row.cells) for row in [header, *rows]), list[str]()
    columns = [{row.cell(column).lower() for row in rows} - {""} for column in range(width)]
    is_text = [not all(map(is_number, cells)) for cells in columns]
    named = list(map(_role, header.cells))
    for column, cells in enumerate(columns):
        last = ["", *filter(None, header.cells[:column])][-1]
        is_marks = is_text[column] and sum(is_text[:column]) > 1 and cells <= _VERDICTS.keys()
        # In `reverse, inverse, opposite`, the last is a word.
        is_marks &= bool(
            header.cells
            or cells <= {"synonym", "antonym"}
            or all(row.cell(column) for row in rows)
            and len(rows) > len(cells)
        )
        if role := _role(header.cell(column)):
            roles.append(role)
        elif is_marks and "verdict" not in named:
            roles.append("verdict")
        elif (
            header.cell(column)
            or "verdict" in named
            or not (is_text[column] or (cells and sum(is_text) < 2))
        ):
            roles.append("other")
        elif (
            "verdict" in roles
            or (column > 2 and not header.cells and not columns[2])
            or (last and not last.lower().endswith("s"))
        ):
            line = next(row.line for row in rows if row.cell(column))
            raise JaxembError(f"line {line} has text in column {column + 1}, which has no heading")
        else:
            roles.append(_role(last) or ("other" if header.cells else "word"))
    if roles.count("verdict") > 1 or ("proposal" in roles and "verdict" not in roles):
        raise JaxembError("a sheet needs one column headed 'keep', with yes or no for each pair")
    return roles
