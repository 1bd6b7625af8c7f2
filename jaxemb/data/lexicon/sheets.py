"""The sheet in which mined synonyms are reviewed. Words stay text in a spreadsheet."""

import csv
import io
from collections.abc import Iterable
from typing import NamedTuple

from jaxemb.data.text.writing import guard


class Candidate(NamedTuple):
    """Two words that may be synonyms. The counts are 0 if the model has none."""

    word: str
    synonym: str
    cosine: float
    word_count: int
    synonym_count: int


def format_sheet(candidates: Iterable[Candidate], separator: str = ",") -> str:
    """A table with a `keep` column. Its byte-order mark tells Excel that it is UTF-8."""
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator)
    writer.writerow(["word", "synonym", "keep", *Candidate._fields[2:]])
    for word, synonym, cosine, *counts in candidates:
        writer.writerow([guard(word), guard(synonym), "yes", f"{cosine:.3f}", *counts])
    return "\ufeff" + text.getvalue()
