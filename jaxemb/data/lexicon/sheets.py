"""The sheet in which mined synonyms are reviewed. Words stay text in a spreadsheet."""

import csv
import io
import re
from collections.abc import Iterable
from typing import NamedTuple

# What a spreadsheet would take for a formula, a number, a date or a truth value.
_NOT_TEXT = re.compile(r"(?i)'*([=+\-@#.\t\r]|\d|(true|false)$|[a-z]{3,9}[-/ ]?\d+$)")


class Candidate(NamedTuple):
    """Two words that may be synonyms. The counts are 0 if the model has none."""

    word: str
    synonym: str
    cosine: float
    word_count: int
    synonym_count: int


def guard(word: str) -> str:
    return f"'{word}" if _NOT_TEXT.match(word) else word


def unguard(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _NOT_TEXT.match(cell) else cell


def format_sheet(candidates: Iterable[Candidate], separator: str = ",") -> str:
    """A table with a `keep` column. Its byte-order mark tells Excel that it is UTF-8."""
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator)
    writer.writerow(["word", "synonym", "keep", *Candidate._fields[2:]])
    for word, synonym, cosine, *counts in candidates:
        writer.writerow([guard(word), guard(synonym), "yes", f"{cosine:.3f}", *counts])
    return "\ufeff" + text.getvalue()
