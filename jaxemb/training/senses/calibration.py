"""Fit the way that contexts are read to one text, without labels."""

from dataclasses import replace

import numpy as np

from jaxemb.algorithms import contexts
from jaxemb.algorithms.arrays import Array, unit
from jaxemb.config.senses import ContextConfig
from jaxemb.data.corpus.windows import Windows
from jaxemb.model.senses import Classifier

# How many occurrences each of the two words gives: real senses are seldom equally common.
_SIZES = (300, 100)
_CHOICES = np.arange(2, 40.5, 0.5)
_CENTRING_WINDOWS = 2048


def with_pool(reader: Classifier, pool: contexts.Pool, text: Windows) -> Classifier:
    """With a user's pooling, centred as the table is: all maxima, for one, would look alike."""
    places = np.linspace(0, len(text.ids) - 1, _CENTRING_WINDOWS).astype(int)
    whole = replace(reader.config, target_removed=0)
    found = np.asarray(
        contexts.embed(reader.table, text.at(places[text.ids[places] >= 0]), whole, pool)
    )
    centre = found.mean(axis=0)

    def centred(vectors: Array, weights: Array) -> Array:
        return (unit(pool(vectors, weights)) - centre) * (weights > 0).any(axis=-1, keepdims=True)

    return replace(reader, pool=centred)


def fit_concentration(reader: Classifier, samples: list[np.ndarray]) -> float:
    """The concentration at which held-out occurrences get the best Brier score.

    `samples` holds some words' windows [n, width], in reading order. Each two of them are taken for
    one pseudo-word, of which the true sense of every occurrence is then known.
    """
    cosine_leads, prior_leads = [], []
    samples = [windows for windows in samples if len(windows) > 1]
    for whole in zip(samples[::2], samples[1::2], strict=False):
        pair = tuple(each[:: -(-len(each) // n)] for each, n in zip(whole, _SIZES, strict=True))
        sizes = np.array(list(map(len, pair)))
        found = np.split(_as_one_word(reader, pair, sizes), sizes[:1])
        # Whole halves of the text are held out, since near occurrences share their context words.
        centroids = unit(np.array([each[: len(each) // 2].sum(axis=0) for each in found]))
        for own, each in enumerate(found):
            leads = each[len(each) // 2 :] @ (centroids[own] - centroids[1 - own])
            cosine_leads.append(leads)
            prior_leads.append(np.full(len(leads), np.log(sizes[own] / sizes[1 - own])))
    if not cosine_leads:
        return ContextConfig.concentration
    log_odds = _CHOICES[:, None] * np.concatenate(cosine_leads) + np.concatenate(prior_leads)
    errors = (1 - np.tanh(log_odds / 2)) / 2
    return float(_CHOICES[np.square(errors).sum(axis=1).argmin()])


def _as_one_word(reader: Classifier, pair: tuple[np.ndarray, ...], sizes: np.ndarray) -> np.ndarray:
    """[all the pair's windows, dim] Their contexts, if one word had stood for both."""
    words = [windows[0, reader.config.radius] for windows in pair]
    windows = np.concatenate(pair)
    used, ids = np.unique(np.where(windows == words[1], words[0], windows), return_inverse=True)
    table = reader.table[used]
    table[used == words[0]] = unit(np.sqrt(sizes, dtype=np.float32) @ reader.table[words])
    ids = np.where(windows < 0, windows, ids.reshape(windows.shape))
    return np.asarray(contexts.embed(table, ids, reader.config, reader.pool))
