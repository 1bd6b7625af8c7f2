"""Read SCWS, WiC, CoarseWSD and SemEval-2010 in their published layouts."""

import re
from itertools import islice
from pathlib import Path
from typing import Literal

import numpy as np

from jaxemb.data.benchmarks import locate_folder
from jaxemb.data.labelled import read_labelled
from jaxemb.data.occurrences import Labelled, Occurrence, OccurrencePairs, SameSenseTask, Task
from jaxemb.data.text_files import PathLike, open_text
from jaxemb.errors import JaxembError

_SCWS_LINE = re.compile(r"\d+\t([^\t]+\t){4}([^\t]*<b>[^\t]*\t){2}\d")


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
                is_scws = _SCWS_LINE.match(stream.readline(100_000))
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
