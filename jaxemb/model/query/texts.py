"""Ask a model about whole texts, from any source that can be trained on."""

import os
from collections.abc import Iterator
from itertools import islice
from typing import Any, Literal, overload

import numpy as np

from jaxemb.algorithms.arrays import unit
from jaxemb.checks import checked
from jaxemb.config.text import Columns, MaxDocuments, Reading
from jaxemb.data.corpus.joining import split_terms
from jaxemb.data.ragged import sum_rows
from jaxemb.data.text.sources import FILE_NAME, Block, Source, read_texts
from jaxemb.errors import JaxembError
from jaxemb.model.model import Model
from jaxemb.model.query import disambiguation
from jaxemb.model.query.vectors import look_up

Weighting = Literal["equal", "rarity"]
# A word that makes up this share of the training text counts half (Arora, Liang and Ma, 2017).
_HALF_SHARE = 1e-3
_TEXTS_AT_ONCE = 100_000


@checked
def embed_texts(
    model: Model,
    texts: Source,
    *,
    weighting: Weighting = "equal",
    column: Columns = None,
    max_documents: MaxDocuments = None,
    encoding: str = "utf-8",
) -> np.ndarray:
    """[documents, dim], or [dim] for one string: the mean of each one's unit word vectors.

    `texts` is what `encode_corpus` takes, but a string is always a text: name a file by a `Path`.
    Under `weighting="rarity"`, common words count less. Unknown words are left out, and a text of
    them alone is zeros.
    """
    found = [np.empty((0, model.dim), np.float32)]
    for some in _batches(texts, Reading.of(column, max_documents, encoding)):
        terms = split_terms(model.vocabulary, some)
        words = look_up(model, terms.distinct)
        weights = words.known.astype(np.float32)
        if weighting == "rarity":
            shares = np.append(model.vocabulary.chances(1), 0)[
                model.vocabulary.encode(terms.distinct)
            ]
            weights *= _HALF_SHARE / (_HALF_SHARE + shares)
        # The last column sums the weights.
        table = np.column_stack([unit(words.vectors), np.ones_like(weights)]) * weights[:, None]
        totals = sum_rows(table, terms.ids, terms.lengths)
        found.append(totals[:, :-1] / totals[:, -1:].clip(min=1e-30))
    return found[1][0] if isinstance(texts, str) else np.concatenate(found)


@overload
def tag(model: Model, text: str) -> str: ...
@overload
def tag(
    model: Model,
    text: Source,
    *,
    column: Columns = None,
    max_documents: int | None = None,
    encoding: str = "utf-8",
) -> Any: ...
@checked
def tag(
    model: Model,
    text: Source,
    *,
    column: Columns = None,
    max_documents: MaxDocuments = None,
    encoding: str = "utf-8",
) -> Any:
    """The text with a mark such as `#1` after each word that has several senses.

    Any other source that `embed_texts` takes gives a list, with a string for each document.
    """
    model.require_senses()
    tagged = []
    for some in _batches(text, Reading.of(column, max_documents, encoding)):
        texts = [each if isinstance(each, str) else " ".join(each) for each in some]
        # No context crosses a line's end, so one call serves them all.
        lines = iter(disambiguation.tag(model, "\n".join(texts)).split("\n"))
        tagged += ["\n".join(islice(lines, each.count("\n") + 1)) for each in texts]
    return tagged[0] if isinstance(text, str) else tagged


def _batches(source: Source, reading: Reading) -> Iterator[list[Block]]:
    """Strings may come from strangers, as queries do, so they never open a file."""
    if isinstance(source, str):
        source = iter([source])
    elif isinstance(source, list | tuple):
        names = [
            each for each in source[:100] if isinstance(each, str) and FILE_NAME.fullmatch(each)
        ]
        if len(names) == len(source[:100]) and any(map(os.path.isfile, names)):
            raise JaxembError(f"{names[0]!r} is a file's name; to read files, give each as a Path")
        source = iter(source)
    documents = read_texts(source, reading, verbatim=True)
    return iter(lambda: list(islice(documents, _TEXTS_AT_ONCE)), [])
