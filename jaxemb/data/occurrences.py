"""Words in context with human judgements: what `eval.senses` scores a model on."""

from typing import NamedTuple

import numpy as np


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
