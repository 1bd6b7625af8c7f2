"""Words in context with human judgements: published benchmarks, and a table of your own."""

import re
from itertools import islice
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np

from jaxemb.checks import checked
from jaxemb.data.benchmarks.downloads import locate_folder
from jaxemb.data.text.files import PathLike, open_text, suffix_of
from jaxemb.data.text.tables import WORKBOOKS, read_named
from jaxemb.data.text.tokens import Tokenizer
from jaxemb.errors import JaxembError


class Occurrence(NamedTuple):
    """A word, and the raw text on each side of it."""

    before: str
    word: str
    after: str


class OccurrencePairs(NamedTuple):
    """Pairs with a similarity rating, as in SCWS, or with whether they have the same sense."""

    first: list[Occurrence]
    second: list[Occurrence]
    gold: np.ndarray


class SameSenseTask(NamedTuple):
    """As WiC."""

    train: OccurrencePairs
    dev: OccurrencePairs


Labelled = dict[str, list[tuple[Occurrence, str]]]
"""Each word's occurrences, with their senses' labels."""

Task = OccurrencePairs | SameSenseTask | Labelled


_HEADINGS = {
    "word": "word|lemma|target",
    "sense": "sense|label",
    "sentence": "sentence|text|context",
}
_MARKED = re.compile(r"(?i)<b>.*?</b>")
_TOKENIZER = Tokenizer()


def read_labelled(path: PathLike) -> Labelled:
    """The target is marked `<b>thus</b>`, or else is the word's first place in its sentence."""
    labelled = Labelled()
    for line, cells in read_named(path, _HEADINGS, _HEADINGS):
        word, label, sentence = cells.values()
        if not (word and label and sentence):
            raise JaxembError(f"{path}: line {line} lacks a word, a sense or a sentence")
        if (occurrence := _find(word, sentence)) is None:
            raise JaxembError(
                f"{path}: line {line} does not hold {word!r}; mark its form as <b>form</b>"
            )
        labelled.setdefault(_TOKENIZER.normalize(word), []).append((occurrence, label.casefold()))
    if not labelled:
        raise JaxembError(f"{path} holds no sentences")
    return labelled


def _find(word: str, sentence: str) -> Occurrence | None:
    if marked := _MARKED.search(sentence):
        return Occurrence(sentence[: marked.start()], word, sentence[marked.end() :])
    pieces = _TOKENIZER.cut(sentence)
    for index in range(1, len(pieces), 2):
        if _TOKENIZER.normalize(pieces[index]) == _TOKENIZER.normalize(word):
            return Occurrence("".join(pieces[:index]), word, "".join(pieces[index + 1 :]))
    return None


_SCWS_LINE = re.compile(r"\d+\t([^\t]+\t){4}([^\t]*<b>[^\t]*\t){2}\d")


@checked
def read_sense_task(name_or_path: PathLike, split: Literal["train", "test"] = "test") -> Task:
    """Read a benchmark by name or from a copy, or a table of labelled sentences.

    `split` chooses among CoarseWSD's files.
    """
    path = locate_folder(name_or_path)
    try:
        if (path / "ratings.txt").is_file():
            return _read_scws(path / "ratings.txt")
        if not path.is_dir():
            with open_text(path) as stream:
                is_scws = suffix_of(path) not in WORKBOOKS and _SCWS_LINE.match(next(stream, ""))
            return _read_scws(path) if is_scws else read_labelled(path)
        if (path / "dev" / "dev.data.txt").is_file():
            return SameSenseTask(
                _read_wic(path / "train" / "train"), _read_wic(path / "dev" / "dev")
            )
        if (path / "key.txt").is_file():
            return _read_semeval(path)
        if files := sorted([*path.glob(f"{split}.data.txt"), *path.glob(f"*/{split}.data.txt")]):
            return {file.resolve().parent.name: _read_coarse(file.parent / split) for file in files}
    except JaxembError:
        raise
    except (ValueError, LookupError) as error:
        raise JaxembError(f"{path} is not in its benchmark's published layout: {error!r}") from None
    raise JaxembError(f"{path} holds none of SCWS, WiC, CoarseWSD and SemEval-2010")


def _rows(path: PathLike) -> list[list[str]]:
    with open_text(path) as stream:
        return [line.rstrip("\n").split("\t") for line in stream if line != "\n"]


def _with_gold(stem: Path) -> list[tuple[list[str], str]]:
    rows, gold = _rows(f"{stem}.data.txt"), _rows(f"{stem}.gold.txt")
    return [(row, label) for row, [label] in zip(rows, gold, strict=True)]


def _at(sentence: str, position: str, word: str | None = None) -> Occurrence:
    tokens, index = sentence.split(" "), int(position)
    return Occurrence(
        " ".join(tokens[:index]), word or tokens[index], " ".join(tokens[index + 1 :])
    )


def _read_scws(path: Path) -> OccurrencePairs:
    def marked(word: str, text: str) -> Occurrence:
        before, after = re.split("<b>.*?</b>", text, maxsplit=1)
        return Occurrence(before, word, after)

    rows = _rows(path)
    return OccurrencePairs(
        [marked(row[1], row[5]) for row in rows],
        [marked(row[3], row[6]) for row in rows],
        np.array([float(row[7]) for row in rows]),
    )


def _read_wic(stem: Path) -> OccurrencePairs:
    """The lemma stands in for its forms, so that both sides choose among the same senses."""
    rows = _with_gold(stem)
    first, second = (
        [_at(row[3 + side], row[2].split("-")[side], row[0]) for row, _ in rows] for side in (0, 1)
    )
    return OccurrencePairs(first, second, np.array([{"T": True, "F": False}[g] for _, g in rows]))


def _read_coarse(stem: Path) -> list[tuple[Occurrence, str]]:
    return [(_at(sentence, position), label) for (position, sentence), label in _with_gold(stem)]


def _read_semeval(folder: Path) -> Labelled:
    key = dict(line.split()[1:] for [line] in _rows(folder / "key.txt"))
    rows, labelled = iter(_rows(folder / "dataset.txt")), {}
    for [heading] in rows:
        name, count = heading.split()
        labelled[name] = [
            (Occurrence(before, name.rpartition(".")[0], after), key[f"{name}.{number}"])
            for number, (before, after) in enumerate(islice(rows, int(count)), 1)
        ]
    return labelled
