"""Read groups of documents as one text, and deal the documents into bundles to shuffle."""

import math
import warnings
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping
from itertools import pairwise
from os import PathLike
from typing import Any, NamedTuple

import numpy as np

from jaxemb.config.text import Reading
from jaxemb.data.corpus.counting import LINE_END_ID, Text, read_text
from jaxemb.data.ragged import starts_of
from jaxemb.data.text.sources import Block, Source, read_fields, read_texts
from jaxemb.data.text.tokens import Tokenizer
from jaxemb.errors import JaxembError, naming

MAX_GROUPS = 32
# Shuffling a few bundles is as fair a test as shuffling every document, and far quicker.
_MIN_BUNDLES, _MAX_BUNDLES = 128, 1024
# With fewer documents than this, no shuffle of a group could be surprising, so they are cut up.
_MIN_DOCUMENTS = 8
# Neighbouring short documents are often parts of one, so this share of the text stays together.
_RUN_SHARE = 1 / 4096


class Groups(NamedTuple):
    names: list[str]
    text: Text
    documents: np.ndarray
    """[lines] Each line's document. Short ones that follow each other count as one."""
    bundles: np.ndarray
    """[lines] Each line's bundle. No document is parted, and all bundles are about as long."""
    bundle_groups: np.ndarray
    """[bundles]"""


def read_groups(
    source: Mapping[Any, Source] | Source,
    by: str | None,
    cuts: tuple[float, ...],
    tokenizer: Tokenizer,
    reading: Reading,
) -> Groups:
    """`source` maps names to sources, or is a table whose column `by` names each row's group."""
    if isinstance(source, Mapping) == (by is not None):
        raise JaxembError(
            "give the groups as {name: texts}, or give one table and the column to group it `by`"
        )
    if cuts and (by is None or not all(map(math.isfinite, cuts)) or sorted(set(cuts)) != [*cuts]):
        raise JaxembError("cuts are rising numbers, which divide the column that `by` names")
    names: dict[str, int] = {}
    if isinstance(source, Mapping):
        names = {str(name): at for at, name in enumerate(source)}
        _require_groups(list(names) if len(names) == len(source) else [])
        documents = _named_documents(source, reading)
    else:
        documents = _table_documents(source, str(by), cuts, reading)
    owners: list[tuple[int, int]] = []

    def texts() -> Iterator[Block]:
        for name, text in documents:
            if name not in names:
                names[name] = len(names)
                _require_groups([*names], least=1)
            if isinstance(text, str):
                text = text.strip() and f"{text.strip()}\n"
            owners.append((names[name], text.count("\n") if isinstance(text, str) else bool(text)))
            if text:
                yield text

    text = read_text(texts(), tokenizer)
    _require_groups(list(names))
    order = list(names) if by is None else sorted(names, key=lambda name: _sort_key(name, cuts))
    groups, lines = np.array(owners).T
    groups = np.array([order.index(name) for name in names])[groups]
    lengths = np.diff(np.flatnonzero(text.ids == LINE_END_ID), prepend=-1) - 1
    sizes = np.bincount(np.repeat(groups, lines), lengths, len(names))
    if not sizes.all():
        raise JaxembError(f"the group {order[sizes.argmin()]!r} holds no words")
    return Groups(order, text, *_deal(groups, lines, lengths, sizes, blanks_divide=by is None))


def _require_groups(names: list[str], least: int = 2) -> None:
    if len(names) > MAX_GROUPS:
        raise JaxembError(
            f"there are more than {MAX_GROUPS} groups, such as {names[-1]!r:.40}; "
            "cuts can divide a column of numbers into a few"
        )
    if len(names) < least:
        raise JaxembError("a comparison needs two groups or more, with different names")


def _named_documents(groups: Mapping[Any, Source], reading: Reading) -> Iterator[tuple[str, Block]]:
    for name, source in groups.items():
        with naming(f"the group {name!r:.40}"):
            if not isinstance(source, Iterable | PathLike):
                raise JaxembError(f"it must be texts or a path, not {source!r:.40}")
            yield from ((str(name), text) for text in read_texts(source, reading))


def _table_documents(
    source: Source, by: str, cuts: tuple[float, ...], reading: Reading
) -> Iterator[tuple[str, Block]]:
    missing, spans = 0, _span_names(cuts)
    for text, cell in read_fields(source, [by], reading):
        name = str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell).strip()
        if not name or (not isinstance(cell, str) and name in ("None", "nan", "<NA>", "NaT")):
            missing += 1
        elif not cuts:
            yield name, text
        elif math.isnan(number := _as_number(name)):
            raise JaxembError(f"cuts need numbers, and the column {by!r} holds {name!r:.40}")
        else:
            yield spans[bisect_right(cuts, number)], text
    if missing:
        warnings.warn(f"rows left out for having no {by}: {missing:,}", stacklevel=2)


def _span_names(cuts: tuple[float, ...]) -> list[str]:
    """A cut belongs to the span that it starts."""
    ends = [f"{cut:.12g}" for cut in cuts]
    return ends and [f"before {ends[0]}", *map(" to ".join, pairwise(ends)), f"from {ends[-1]}"]


def _as_number(name: str) -> float:
    try:
        return float(name)
    except ValueError:
        return math.nan


def _sort_key(name: str, cuts: tuple[float, ...]) -> tuple[float, str]:
    number = _span_names(cuts).index(name) if cuts else _as_number(name)
    return math.inf if math.isnan(number) else number, name


def _deal(
    groups: np.ndarray,
    lines: np.ndarray,
    lengths: np.ndarray,
    sizes: np.ndarray,
    blanks_divide: bool,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The arrays of `Groups`, from each document's group and number of lines."""
    total = np.clip(_MIN_DOCUMENTS * sizes.sum() / sizes.min(), _MIN_BUNDLES, _MAX_BUNDLES)
    line_groups, (all_runs, bundles) = np.repeat(groups, lines), np.empty((2, len(lengths)), int)
    bundle_groups: list[int] = []
    for group, size in enumerate(sizes):
        own, words = lines[groups == group], lengths[line_groups == group]
        # In plain text, blank lines mark where the true documents end.
        choices = [np.cumsum(own == 0)] * blanks_divide + [np.arange(len(own))]
        documents = next(
            (np.repeat(c, own) for c in choices if len(np.unique(c[own > 0])) >= _MIN_DOCUMENTS),
            starts_of(words) * 4 * _MIN_DOCUMENTS // size,
        )
        starts = starts_of(words)[np.searchsorted(documents, documents)]
        runs = np.unique(starts // (_RUN_SHARE * sizes.sum()), return_inverse=True)[1]
        count = int(np.clip(round(total * size / sizes.sum()), 1, runs.max() + 1))
        bundles[line_groups == group] = len(bundle_groups) + runs % count
        all_runs[line_groups == group] = runs * len(sizes) + group
        bundle_groups += [group] * count
    return all_runs, bundles, np.array(bundle_groups)
