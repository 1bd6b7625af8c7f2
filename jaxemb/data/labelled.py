"""Read a user's table of sentences, each with a word and the label of its sense there."""

import re

from jaxemb.data.occurrences import Labelled, Occurrence
from jaxemb.data.tables import read_rows
from jaxemb.data.text_files import PathLike
from jaxemb.data.tokens import Tokenizer
from jaxemb.errors import JaxembError

_HEADINGS = ("word", "lemma", "target"), ("sense", "label"), ("sentence", "text", "context")
_MARKED = re.compile(r"(?i)<b>.*?</b>")
_TOKENIZER = Tokenizer()


def read_labelled(path: PathLike) -> Labelled:
    """The target is marked `<b>thus</b>`, or else is the word's first place in its sentence."""
    rows = read_rows(path, _is_record)
    header = next((row for row in rows if _columns(row.cells)), None)
    if header is None:
        raise JaxembError(f"{path} needs a header row with the columns word, sense and sentence")
    columns, labelled = _columns(header.cells), Labelled()
    for row in rows:
        if row.line <= header.line or row.cells == header.cells:
            continue
        word, label, sentence = map(row.cell, columns)
        if len(row.cells) > len(header.cells):
            raise JaxembError(f"{path}: line {row.line} has too many cells; quote its text")
        if not (word and label and sentence):
            raise JaxembError(f"{path}: line {row.line} lacks a word, a sense or a sentence")
        if (occurrence := _find(word, sentence)) is None:
            raise JaxembError(
                f"{path}: line {row.line} does not hold {word!r}; mark its form as <b>form</b>"
            )
        labelled.setdefault(_TOKENIZER.normalize(word), []).append((occurrence, label.casefold()))
    if not labelled:
        raise JaxembError(f"{path} holds no sentences")
    return labelled


def _is_record(cells: list[str]) -> bool:
    return bool(_columns(cells)) or (len(cells) >= 3 and any(" " in cell for cell in cells))


def _columns(cells: list[str]) -> list[int]:
    """The places of the word, the sense and the sentence, if this row names them all."""
    cells = [cell.lower() for cell in cells]
    found = [[cells.index(name) for name in names if name in cells] for names in _HEADINGS]
    return [places[0] for places in found] if all(found) else []


def _find(word: str, sentence: str) -> Occurrence | None:
    if marked := _MARKED.search(sentence):
        return Occurrence(sentence[: marked.start()], word, sentence[marked.end() :])
    pieces = _TOKENIZER.cut(sentence)
    for index in range(1, len(pieces), 2):
        if _TOKENIZER.normalize(pieces[index]) == _TOKENIZER.normalize(word):
            return Occurrence("".join(pieces[:index]), word, "".join(pieces[index + 1 :]))
    return None
