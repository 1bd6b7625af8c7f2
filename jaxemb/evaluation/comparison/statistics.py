"""How far a word's use differs between groups, and how far it would by chance."""

from typing import NamedTuple

import numpy as np

_RESAMPLES = 100
# Words share the shuffles, so their false alarms come together. This margin allows for that.
_MARGIN = 1.06
# Beyond the greatest shuffle, chance falls by this power of e for each standard deviation. A normal
# tail would fall faster, but these have heavy ones.
_TAIL = 2.0
_TINY = 1e-9


class Trials(NamedTuple):
    """Ways to put the bundles of documents in groups."""

    weights: np.ndarray
    """[1 + shuffles + resamples, groups, bundles] The true way is first."""
    shuffles: int


class Differences(NamedTuple):
    """One entry for each word."""

    sizes: np.ndarray
    intervals: np.ndarray
    p_values: np.ndarray


def make_trials(generator: np.random.Generator, bundle_groups: np.ndarray, shuffles: int) -> Trials:
    true = bundle_groups == np.arange(bundle_groups.max() + 1)[:, None]
    shuffled = [true[:, generator.permutation(len(bundle_groups))] for _ in range(shuffles)]
    # The Bayesian bootstrap, in which no resample loses a word altogether.
    resampled = true * generator.exponential(size=(_RESAMPLES, 1, len(bundle_groups)))
    return Trials(np.concatenate([[true], shuffled, resampled], dtype=np.float32), shuffles)


def differences(trials: Trials, contexts: np.ndarray, senses: np.ndarray) -> Differences:
    """From the sums of each word's contexts [words, bundles, dim] and senses [words, bundles, any].

    A difference is the distance between the groups' mean contexts, less what the shuffles give,
    plus the Jensen-Shannon distance between their shares of senses.
    """
    shape, flat = (len(contexts), *trials.weights.shape[:2], -1), np.concatenate(trials.weights)
    amounts = senses.sum(axis=2, keepdims=True)
    contexts = contexts - amounts * (contexts.sum(axis=1) / amounts.sum(axis=1))[:, None]
    scatter = np.vecdot(contexts, contexts)[..., None]
    sums, counts, scatter = ((flat @ each).reshape(shape) for each in (contexts, senses, scatter))
    sizes = counts.sum(axis=3) + _TINY
    totals, whole = sizes.sum(axis=2), sums.sum(axis=2)

    # Neither of these depends, by chance, on how a word's occurrences divide between the groups.
    # So a change in its frequency alone looks like none.
    squares = (np.vecdot(sums, sums) / sizes).sum(axis=2) - np.vecdot(whole, whole) / totals
    expected = sizes[..., None] * counts.sum(axis=2, keepdims=True) / totals[..., None, None]
    surprise = (counts * np.log((counts + _TINY) / (expected + _TINY))).sum(axis=(2, 3))

    shuffled, resampled = slice(1, 1 + trials.shuffles), slice(1 + trials.shuffles, None)
    noise = (scatter[..., 0] / sizes * (1 - sizes / totals[..., None])).sum(axis=2)
    ratios = squares.clip(min=_TINY) / noise.clip(min=_TINY)
    p_values = _p_values(ratios[:, 0] / _MARGIN, ratios[:, shuffled])

    pairs = (totals - np.vecdot(sizes, sizes) / totals).clip(min=_TINY)
    by_contexts, by_senses = 2 * squares / pairs, surprise.clip(min=0) / pairs / 2
    by_contexts[:, resampled] -= (
        by_contexts[:, resampled].mean(1, keepdims=True) - by_contexts[:, :1]
    )
    by_contexts -= 2 * squares[:, shuffled].mean(axis=1, keepdims=True) / pairs[:, :1]
    found = np.sqrt(by_contexts.clip(min=0)) + np.sqrt(by_senses)
    spread = found[:, resampled] - np.median(found[:, resampled], axis=1, keepdims=True)
    intervals = found[:, :1] + np.quantile(spread, [0.025, 0.975], axis=1).T
    return Differences(found[:, 0], intervals.clip(min=0), p_values)


def _p_values(true: np.ndarray, shuffled: np.ndarray) -> np.ndarray:
    """Counting alone gives none low enough for a few changed words to stand out of thousands."""
    reached = (shuffled >= true[:, None]).sum(axis=1)
    counted = (1 + reached) / (1 + shuffled.shape[1])
    roots = np.cbrt(shuffled)  # Of a sum of squares, these are nearly normal.
    steps = (np.cbrt(true) - roots.max(axis=1)) / (roots.std(axis=1) + _TINY)
    return counted * np.exp(-_TAIL * steps.clip(0, 20))


def q_values(p_values: np.ndarray) -> np.ndarray:
    """Benjamini and Hochberg's false discovery rates."""
    falling, found = np.argsort(-p_values), np.empty(len(p_values))
    adjusted = p_values[falling] * len(p_values) / np.arange(len(p_values), 0, -1)
    found[falling] = np.minimum.accumulate(adjusted)
    return found
