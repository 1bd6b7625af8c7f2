"""Rank the words whose use differs most between groups of text, such as periods or parties."""

import os
import warnings
from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from jaxemb.checks import Count, Seed, checked
from jaxemb.config.senses import Examples, Occurrences, Shuffles
from jaxemb.config.text import Columns, MaxDocuments, Reading
from jaxemb.data.corpus.vocabulary import Token
from jaxemb.data.text.sources import Source
from jaxemb.errors import JaxembError
from jaxemb.evaluation.comparison.groups import read_groups
from jaxemb.evaluation.comparison.statistics import make_trials, q_values
from jaxemb.evaluation.comparison.uses import Change, Uses
from jaxemb.model.model import Model
from jaxemb.model.query import occurrences

# These bound a batch's memory.
_OCCURRENCES_AT_ONCE, _SUMS_AT_ONCE = 16_384, 30_000
# A q-value is a mean over all the surer words, so a word's own chance of being false is greater.
_DOUBT = 6


@checked
def compare(
    model: Model,
    groups: Mapping[Any, Source] | Source,
    *,
    by: str | None = None,
    cuts: tuple[float, ...] = (),
    words: str | Iterable[Token] | None = None,
    min_occurrences: Count | None = None,
    max_occurrences: Occurrences = 300,
    shuffles: Shuffles = 200,
    examples: Examples = 0,
    seed: Seed = 0,
    column: Columns = None,
    max_documents: MaxDocuments = None,
    encoding: str = "utf-8",
) -> list[Change]:
    """The words whose use differs most between the groups, first.

    `groups` is `{name: texts}`, with whatever `encode_corpus` reads as texts; or one table, whose
    column `by` names each row's group. `cuts` divide a column of numbers, such as years.

    A word needs `min_occurrences` in each of two groups: by default 20, or 2 if it is among
    `words`, which are then the only ones. Up to `max_occurrences` in each group are read.
    """
    named = [words] if isinstance(words, str) else None if words is None else list(words)
    listed = model.vocabulary.encode(named or [])
    if named is not None and not (listed >= 0).any():
        raise JaxembError(f"the model has none of the words {named!r:.100}")
    reading = Reading.of(column, max_documents, encoding)
    uses = Uses(model, read_groups(groups, by, cuts, model.vocabulary.tokenizer, reading), listed)

    least = min_occurrences or (20 if named is None else 2)
    is_chosen = uses.is_wanted & ((uses.counts >= least).sum(axis=1) > 1)
    if not is_chosen.any():
        raise JaxembError(f"no word to compare occurs {least} times in each of two groups")
    if absent := [
        w for w, at in zip(named or [], listed, strict=True) if at < 0 or not is_chosen[at]
    ]:
        warnings.warn(
            f"left out as unknown, or too rare in the groups: {absent!r:.500}", stacklevel=3
        )

    generator = np.random.default_rng(seed)
    trials = make_trials(generator, uses.groups.bundle_groups, shuffles)
    chances = is_chosen[:, None] * max_occurrences / uses.counts.clip(min=1)
    cells, places = uses.draw(generator, chances)
    quote = occurrences.quoter(*uses.with_skipped()) if examples else None

    def run(part: slice) -> list[Change]:
        return uses.changes(cells[part], places[part], trials, quote, examples)

    most_words = max(1, _SUMS_AT_ONCE // trials.weights[..., 0].size)
    # BLAS would start threads of its own in each of ours.
    with ThreadPoolExecutor(min(8, os.cpu_count() or 1)) as pool, threadpool_limits(1):
        parts = pool.map(run, _batches(cells // len(uses.groups.names), most_words))
        return _ranked([change for part in parts for change in part])


def _batches(words: np.ndarray, most_words: int) -> list[slice]:
    """Slices of the sorted occurrences that part no word."""
    starts = np.flatnonzero(np.diff(words, prepend=-1))
    numbers = starts // _OCCURRENCES_AT_ONCE + np.arange(len(starts)) // most_words
    bounds = [*starts[np.diff(numbers, prepend=-1) > 0].tolist(), len(words)]
    return list(map(slice, bounds, bounds[1:]))


def _ranked(changes: list[Change]) -> list[Change]:
    """Of thousands of words some differ greatly by chance, so each counts as far as it is sure."""
    rates = q_values(np.array([change.p_value for change in changes])).tolist()

    def discounted(change: Change, rate: float) -> Change:
        low, high = change.interval
        sure = (1 - rate) ** _DOUBT
        return replace(change, score=change.score * sure, interval=(low * sure, high), q_value=rate)

    return sorted(map(discounted, changes, rates), key=lambda each: (-each.score, each.p_value))
