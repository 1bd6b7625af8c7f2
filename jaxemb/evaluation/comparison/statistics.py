"""How far a word's use differs between groups, and how far it would by chance."""

from typing import NamedTuple

import numpy as np

_RESAMPLES = 100
# A difference this small is of no interest, however sure it is.
_NEGLIGIBLE = 0.005


class Trials(NamedTuple):
    """Ways to put the bundles in groups. Each is [groups, bundles], of weights."""

    weights: np.ndarray
    """[1 + shuffles + resamples, groups, bundles] The true way is first."""
    shuffles: int


class Differences(NamedTuple):
    """One entry for each word."""

    scores: np.ndarray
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

    The difference is the distance between the groups' mean contexts, plus the Jensen-Shannon
    distance between their shares of senses. The score is its excess over the shuffles' mean.
    """
    shape = len(contexts), *trials.weights.shape[:2], -1
    flat = trials.weights.reshape(-1, trials.weights.shape[2])
    sums, counts = ((flat @ each).reshape(shape) for each in (contexts, senses))
    sizes, totals = counts.sum(axis=3) + 1e-9, counts.sum(axis=(2, 3))

    # These two sums do not depend, by chance, on how a word's occurrences divide between the
    # groups. So a change in its frequency alone looks like none.
    whole = sums.sum(axis=2)
    squares = (np.vecdot(sums, sums) / sizes).sum(axis=2) - np.vecdot(whole, whole) / totals
    expected = sizes[..., None] * counts.sum(axis=2, keepdims=True) / totals[..., None, None]
    surprise = (counts * np.log((counts + 1e-9) / (expected + 1e-9))).sum(axis=(2, 3))
    pairs = totals - np.vecdot(sizes, sizes) / totals + 1e-9
    pairs[:, 1 : 1 + trials.shuffles] = pairs[:, :1]
    found = np.sqrt(2 * squares.clip(min=0) / pairs) + np.sqrt(surprise.clip(min=0) / pairs / 2)

    true, shuffled, resampled = np.split(found, [1, 1 + trials.shuffles], axis=1)
    scores = true - shuffled.mean(axis=1, keepdims=True)
    spread = np.quantile(resampled - np.median(resampled, 1, keepdims=True), [0.025, 0.975], axis=1)
    p_values = (1 + (shuffled >= true - _NEGLIGIBLE).sum(axis=1)) / (1 + trials.shuffles)
    return Differences(scores[:, 0], scores + spread.T, p_values)
