"""Each word's occurrences in the groups, and what they show."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from jaxemb.algorithms import contexts
from jaxemb.algorithms.arrays import unit
from jaxemb.config.senses import SensesConfig
from jaxemb.data.corpus.counting import LINE_END_ID, renumbering
from jaxemb.data.corpus.joining import join_phrases
from jaxemb.data.corpus.marks import BREAK
from jaxemb.data.corpus.windows import Windows
from jaxemb.data.ragged import sum_rows
from jaxemb.errors import JaxembError
from jaxemb.evaluation.comparison.groups import Groups
from jaxemb.evaluation.comparison.statistics import Trials, differences
from jaxemb.model.model import Model
from jaxemb.model.query import occurrences
from jaxemb.model.query.senses import passage
from jaxemb.model.senses import Reason
from jaxemb.model.typical import typical_words

_MIN_KNOWN_SHARE = 0.25
_WINDOWS_IN_CACHE = 128
# About the correlation between a word's contexts in one document.
_LIKENESS = 0.5


@dataclass(frozen=True)
class Change:
    """How one word's use differs between the groups. Each dict has an entry for each group."""

    word: str
    score: float
    """The size of the difference, lowered by a high `q_value`: about 0 if only chance differs,
    and 1 or more for wholly different meanings."""
    interval: tuple[float, float]
    """95%, from resampling documents. The low end is lowered as the score is."""
    p_value: float
    """How often shuffling the documents between the groups gives as great a difference."""
    q_value: float
    """The share of false alarms to expect among the words with as low a `p_value`."""
    counts: dict[str, int]
    shares: dict[str, list[float]]
    """Of the senses that `list_senses` gives. Zeros in a group that lacks the word."""
    typical: dict[str, list[str]]
    """The words that mark its contexts."""
    examples: dict[str, list[str]]
    """Passages, if any were asked for."""


class Uses:
    """The groups in a model's ids: first word by word, and then with its phrases joined."""

    def __init__(self, model: Model, groups: Groups, listed: np.ndarray) -> None:
        vocabulary, self.groups, size = model.vocabulary, groups, len(groups.names)
        ids = renumbering(groups.text.ids_in(vocabulary))[groups.text.ids]
        if (known := np.count_nonzero(ids >= 0) / groups.text.total_words) < _MIN_KNOWN_SHARE:
            raise JaxembError(f"the model knows only {known:.0%} of the groups' text")
        readings = [ids]
        if len(vocabulary.phrases):
            readings.append(join_phrases(vocabulary, ids, groups.text.marks & BREAK > 0).ids)
        if not vocabulary.counts.any():
            counts = np.bincount(ids[ids >= 0], minlength=len(model))
            model = replace(model, vocabulary=replace(vocabulary, counts=counts))
        self.model, config = model, SensesConfig()
        self.reader = (
            model.senses.classifier if model.senses else occurrences.make_reader(model, config)
        )

        if len(listed):
            self.is_wanted = np.isin(np.arange(len(model)), listed)
        else:
            reasons = occurrences.reasons_for_one_sense(model, config.resolved.skipped_share)
            self.is_wanted = (reasons == Reason.NONE_FOUND) & self.reader.is_read[:-1]
        # The last two entries are for the ids -2, an unknown word, and -1, a line's end.
        self._readings = readings
        self._is_kept = np.append(self.reader.is_read[:-1] | self.is_wanted, (False, True))
        kept = [each.compress(self._is_kept[each]) for each in readings]
        self.windows = Windows(np.concatenate(kept), self.reader.config.radius)
        self._line_ends = np.flatnonzero(self.windows.ids == LINE_END_ID)

        # A cell is a word in a group. A phrase's are in the second reading, and no other word's.
        line_groups = np.tile(groups.bundle_groups.astype(np.int32)[groups.bundles], len(readings))
        token_groups = np.repeat(line_groups, np.diff(self._line_ends, prepend=-1))
        self._cells = np.where(self.windows.ids < 0, -1, self.windows.ids * size + token_groups)
        self._cells[len(kept[0]) :][~vocabulary.is_phrase[self.windows.ids[len(kept[0]) :]]] = -1
        self.counts = np.bincount(self._cells + 1, minlength=len(model) * size + 1)[1:].reshape(
            -1, size
        )
        self._frequencies = (self.counts.sum(axis=1) + 1) / self.counts.sum()

    def with_skipped(self) -> tuple[np.ndarray, np.ndarray]:
        """The ids with the commonest words in their places, and which are in `windows`."""
        ids = np.concatenate([each[each >= LINE_END_ID] for each in self._readings])
        return ids, self._is_kept[ids]

    def draw(
        self, generator: np.random.Generator, chances: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Cells, ascending, and places: each occurrence by its chance [words, groups]."""
        return occurrences.draw_places(generator, self._cells, chances.ravel())

    def _embed(self, windows: np.ndarray) -> np.ndarray:
        reader, table = self.reader, np.asarray(self.reader.table)
        parts = np.split(windows, range(_WINDOWS_IN_CACHE, len(windows), _WINDOWS_IN_CACHE))
        return np.concatenate([contexts.embed(table, p, reader.config, reader.pool) for p in parts])

    def _senses(self, words: np.ndarray, points: np.ndarray, sizes: np.ndarray) -> np.ndarray:
        """[occurrences] The most probable sense of each. `sizes` of them are each word's."""
        reader, found = self.reader, []
        indices = reader.split_index[words].tolist()
        for index, own in zip(indices, np.split(points, np.cumsum(sizes)[:-1]), strict=True):
            if index < 0:
                found.append(np.zeros(len(own), int))
                continue
            mixture = reader.centroids[index], reader.priors[index], reader.config.concentration
            found.append(contexts.sense_probabilities(own, *mixture).argmax(axis=1))
        return np.concatenate(found)

    def changes(
        self,
        cells: np.ndarray,
        places: np.ndarray,
        trials: Trials,
        quote: occurrences.Quote | None,
        examples: int,
    ) -> list[Change]:
        """For the sampled occurrences of some words."""
        names, bundle_count = self.groups.names, len(self.groups.bundle_groups)
        words, rows, sizes = np.unique(cells // len(names), return_inverse=True, return_counts=True)
        groups, lines = cells % len(names), np.searchsorted(self._line_ends, places)
        lines %= len(self.groups.bundles)
        windows = self.windows.at(places)
        points = self._embed(windows)
        senses, width = self._senses(words, points, sizes), self.reader.priors.shape[2]

        # One document that repeats a word says little more of it than one that does not.
        is_new = (np.diff(cells, prepend=-1) != 0) | (
            np.diff(self.groups.documents[lines], prepend=-1) != 0
        )
        documents = np.cumsum(is_new)
        weights = (1 / (1 + _LIKENESS * (np.bincount(documents)[documents] - 1))).astype(np.float32)
        shape, keys = (
            (len(words), bundle_count, -1),
            rows * bundle_count + self.groups.bundles[lines],
        )
        lengths = np.bincount(keys, minlength=len(words) * bundle_count)
        sums = sum_rows(points * weights[:, None], np.argsort(keys), lengths).reshape(shape)
        amounts = np.bincount(keys * width + senses, weights, len(lengths) * width).reshape(shape)
        found = differences(trials, sums, amounts.astype(np.float32))

        # A group's uses are shown by what sets them apart from the other groups'.
        means = unit(trials.weights[0] @ sums)
        directions = unit(2 * means - unit(means.sum(axis=1, keepdims=True)))
        flat, cells = directions.reshape(-1, directions.shape[2]), rows * len(names) + groups
        passages = np.cumsum(np.diff(places // occurrences.PASSAGE_LENGTH, prepend=-1) != 0)
        typical = typical_words(
            windows, cells, passages, flat, self.reader.table, self._frequencies
        )
        fits = np.vecdot(points, flat[cells])
        quoted = occurrences.example_windows(quote, places, cells, fits, len(flat), examples)
        counts = np.bincount(cells * width + senses, minlength=len(flat) * width)
        counts = counts.reshape(len(words), len(names), width)
        shares = counts / counts.sum(axis=2, keepdims=True).clip(min=1)

        def spelt(ids: list[int]) -> list[str]:
            return [self.model.words[each] for each in ids if each >= 0]

        def passages_of(windows: list[list[int]]) -> list[str]:
            return list(filter(None, (passage(self.model, ids) for ids in windows)))

        def by_group(values: Iterable[Any]) -> dict[str, Any]:
            return dict(zip(names, values, strict=True))

        changes = []
        for row, word in enumerate(words.tolist()):
            own = slice(row * len(names), (row + 1) * len(names))
            sense_count = max(1, len(self.model.senses.rows(word))) if self.model.senses else 1
            changes.append(
                Change(
                    self.model.words[word],
                    float(found.sizes[row]),
                    tuple(found.intervals[row].tolist()),
                    float(found.p_values[row]),
                    1.0,
                    by_group(self.counts[word].tolist()),
                    by_group(shares[row, :, :sense_count].tolist()),
                    by_group(map(spelt, typical[own].tolist())),
                    by_group(map(passages_of, quoted[own].tolist())),
                )
            )
        return changes
