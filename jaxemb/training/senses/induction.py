"""Find each word's senses in a sample of its occurrences, many words at a time."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from itertools import chain, cycle
from operator import itemgetter
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import joblib
import numpy as np

from jaxemb.algorithms import contexts, senses
from jaxemb.algorithms.arrays import unit
from jaxemb.algorithms.senses import Clusters, Sample, Seeds
from jaxemb.config.senses import ContextConfig, KMeansConfig, SensesConfig
from jaxemb.errors import JaxembError
from jaxemb.model.model import Model
from jaxemb.model.query.occurrences import example_windows, make_reader
from jaxemb.model.senses import Classifier, Name, Reason, Senses
from jaxemb.model.typical import typical_words
from jaxemb.training.progress import track
from jaxemb.training.senses.calibration import fit_concentration, with_pool
from jaxemb.training.senses.plan import Plan
from jaxemb.training.senses.sampling import CUES, MIN_BATCH_WORDS, Sampler, WordBatch
from jaxemb.training.senses.seeding import Dictionary, own_directions
from jaxemb.training.threads import jit_for_one_core, map_in_cache

WINDOWS_IN_CACHE, WORDS_IN_CACHE = 64, 4
# These many words, with this many occurrences if the text has such, show what is usual in it.
_REFERENCE_WORDS, _REFERENCE_COUNT = 128, 200
# The limits are set for this usual cosine between a word's clusters. Where all are nearly equal,
# as in formulaic text, the usual ones are no senses, so the scale is bounded.
_USUAL_COSINE, _COSINE_BOUNDS = 0.385, (0.1, 0.55)
# A cluster joins one of the user's senses from about this cosine on. The text's clusters count
# against this many contexts for the user's own words, which then get this share of the say back.
_OWN_COSINE, _OWN_WEIGHT, _OWN_SHARE = 0.3, 5, 0.5
_MIN_CHOSEN, _MIN_CHOSEN_SHARE = 3, 0.015
# The words on which the table's directions are mapped back to vectors.
_MAPPED_WORDS = 20_000


@partial(jit_for_one_core, static_argnames=("config", "pool"))
def _embed(table: jax.Array, windows: jax.Array, config: ContextConfig, pool: contexts.Pool) -> Any:
    embed = partial(contexts.embed, table, config=config, pool=pool)
    return map_in_cache(embed, windows, WINDOWS_IN_CACHE)


@partial(jit_for_one_core, static_argnames="config")
def _cluster(
    key: jax.Array, words: jax.Array, sample: Sample, seeds: Seeds, config: KMeansConfig
) -> tuple[Clusters, jax.Array]:
    def cluster(each: tuple[jax.Array, Sample, Seeds]) -> tuple[Clusters, jax.Array]:
        word, sample, seeds = each
        sample = sample._replace(passages=sample.passages * sample.contexts.any(axis=1))
        clusters = senses.cluster(jax.random.fold_in(key, word), sample, seeds, config)
        return clusters, senses.mean_cosine(clusters)

    sample = sample._replace(contexts=sample.contexts.reshape(*sample.passages.shape, -1))
    return map_in_cache(cluster, (words, sample, seeds), WORDS_IN_CACHE)


@partial(jit_for_one_core, static_argnames="config")
def _merge(words: tuple[Clusters, jax.Array, Seeds], scale: float, config: SensesConfig) -> Any:
    return map_in_cache(lambda word: senses.merge(*word, jnp.asarray(scale), config), words, None)


class _Clustered(NamedTuple):
    """A batch of words, on the host."""

    windows: np.ndarray
    sample: Any
    seeds: Any
    clusters: Any
    mean_cosines: np.ndarray


class _Split(NamedTuple):
    """Some words that have several senses, with room for the most that any can have."""

    words: np.ndarray
    centroids: np.ndarray
    priors: np.ndarray
    shares: np.ndarray
    typical: np.ndarray
    examples: np.ndarray
    names: np.ndarray


def induce(key: jax.Array, model: Model, plan: Plan, progress: bool) -> Senses:
    """The senses of the plan's words, with vectors that are worked out from their contexts."""
    finder = _Finder(key, model, plan)
    tables = [jax.device_put(finder.reader.table, device) for device in jax.local_devices()]
    threads = plan.config.replicas or max(joblib.cpu_count(), len(tables))
    with ThreadPoolExecutor(threads) as pool:
        # The devices take turns. A program runs where its table lies.
        unseeded = partial(finder.cluster, seeded=False)
        finder.calibrate(list(pool.map(unseeded, finder.reference_batches(), cycle(tables))))
        batches = finder.sampler.batches(finder.examined)
        if not batches:
            raise JaxembError("the sample of the text holds none of the words; raise max_words")
        results = pool.map(finder.split, batches, cycle(tables))
        parts = list(track(results, "clustering", len(batches), visible=progress))
    order = np.argsort(np.concatenate([part.words for part in parts]))
    found = _Split(*(np.concatenate(arrays)[order] for arrays in zip(*parts, strict=True)))

    exists = found.priors > 0
    priors = found.priors[:, None] * np.eye(exists.shape[1], dtype=np.float32)
    words = found.words.astype(np.int32)
    classifier = replace(
        finder.reader,
        config=finder.calibrated,
        words=words,
        centroids=found.centroids,
        priors=priors,
    )
    totals = np.rint(found.shares.cumsum(axis=1) * finder.sampler.counts[words, None])
    counts = -np.sort(-np.diff(totals, prepend=0).astype(np.int64).clip(min=1) * exists, axis=1)
    return Senses(
        classifier,
        counts,
        _sense_vectors(model, classifier, counts, plan.config.spread)[exists],
        found.examples[exists],
        found.typical[exists],
        plan.reasons,
        Senses.pack_names(found.names[exists].tolist()),
    )


class _Finder:
    """What all the batches of one run share."""

    def __init__(self, key: jax.Array, model: Model, plan: Plan) -> None:
        sample_key, self.key = jax.random.split(key)
        self.plan, self.config, self.scale = plan, plan.config, 1.0
        self.reader = make_reader(model, plan.config)
        self.sampler = Sampler(sample_key, plan, self.reader.config.radius)
        if plan.request.pool is not self.reader.pool:
            self.reader = with_pool(self.reader, plan.request.pool, self.sampler.text)
        self.own = {
            word: own_directions(word, texts, model.vocabulary, self.reader)
            for word, texts in plan.request.own_senses.items()
        }
        most = self.config.resolved.senses or self.config.max_senses
        self.width = max(most, 2, *map(len, self.own.values()))
        self.examined = np.flatnonzero(plan.reasons == Reason.NONE_FOUND)
        self.dictionary = Dictionary(plan, self.examined)
        counts = self.sampler.counts * (np.arange(len(model)) >= plan.skipped)
        self.frequencies = (counts + 1) / counts.sum()

    def reference_batches(self) -> list[WordBatch]:
        """The same words whichever are listed, so that a word's senses do not depend on that."""
        usable = self.plan.splittable & ~self.plan.start.vocabulary.is_phrase
        frequent = usable & (self.sampler.counts >= _REFERENCE_COUNT)
        words = np.flatnonzero(frequent if frequent.sum() >= _REFERENCE_WORDS else usable)
        picks = np.linspace(0, len(words), _REFERENCE_WORDS, endpoint=False).astype(int)
        return self.sampler.batches(np.unique(words[picks]), same_size=True) if len(words) else []

    def calibrate(self, reference: list[_Clustered]) -> None:
        """Set the scale of cosines, and how sharp the probabilities are."""
        cosines = [each for part in reference for each in part.mean_cosines if np.isfinite(each)]
        if cosines:
            self.scale = _USUAL_COSINE / float(np.clip(np.median(cosines), *_COSINE_BOUNDS))
        if (concentration := self.config.concentration) is None:
            pairs = (zip(part.windows, part.sample.passages, strict=True) for part in reference)
            samples = [windows[passages > 0] for windows, passages in chain(*pairs)]
            concentration = fit_concentration(self.reader, samples)
        self.calibrated = replace(self.reader.config, concentration=concentration)

    def cluster(self, batch: WordBatch, table: jax.Array, seeded: bool = True) -> _Clustered:
        windows, passages = self.sampler.read(batch)
        seeds = self.dictionary.seeds(batch.words if seeded else 0 * batch.words - 1, self.reader)
        flat = windows.reshape(-1, windows.shape[-1])
        points = _embed(table, flat, self.reader.config, self.reader.pool)
        sample = Sample(points, passages, self.reader.table[batch.words])  # type: ignore[arg-type]
        clusters, cosines = _cluster(self.key, batch.words, sample, seeds, self.config.kmeans)
        sample = sample._replace(contexts=np.asarray(points).reshape(*passages.shape, -1))  # type: ignore[arg-type]
        return _Clustered(windows, sample, seeds, *jax.device_get((clusters, cosines)))

    def split(self, batch: WordBatch, table: jax.Array) -> _Split:
        found = self.cluster(batch, table)
        centroids, priors = self._merge(batch, found)
        rows = np.flatnonzero(np.count_nonzero(priors, axis=1) > 1)
        words, centroids, priors = batch.words[rows], centroids[rows], priors[rows]

        points = found.sample.contexts[rows]
        is_used = (found.sample.passages[rows] > 0) & points.any(axis=2)
        diagonal = priors[:, None, None] * np.eye(self.width, dtype=np.float32)
        chances = contexts.sense_probabilities(
            points, centroids[:, None], diagonal, self.calibrated.concentration
        )
        members = (chances.argmax(axis=2)[..., None] == np.arange(self.width)) & is_used[..., None]
        sizes = members.sum(axis=1)
        # A sense that hardly any occurrence chooses goes, unless the user asked for it.
        least = np.maximum(_MIN_CHOSEN, _MIN_CHOSEN_SHARE * sizes.sum(axis=1, keepdims=True))
        is_asked = np.isin(words, list(self.own))[:, None] | bool(self.config.resolved.senses)
        sizes = np.where(is_asked, sizes + 1e-3 * (priors > 0), sizes * (sizes >= least))
        order = np.argsort(-sizes, axis=1, kind="stable")

        groups = (chances.argmax(axis=2) + self.width * np.arange(len(rows))[:, None])[is_used]
        windows, passages = found.windows[rows][is_used], batch.passages[rows][is_used]
        described = (
            centroids,
            priors * (sizes > 0),
            sizes / sizes.sum(axis=1, keepdims=True).clip(min=1e-9),
            self._typical(windows, groups, passages, centroids),
            self._examples(batch.places[rows][is_used], groups, chances.max(axis=2)[is_used], rows),
            self._names(batch, found, rows, members),
        )
        is_split: np.ndarray = (sizes > 0).sum(axis=1) > 1
        in_order = np.flatnonzero(is_split)[:, None], order[is_split]
        return _Split(words[is_split], *(each[in_order] for each in described))

    def _merge(self, batch: WordBatch, found: _Clustered) -> tuple[np.ndarray, np.ndarray]:
        """Each sense's centroid [b, senses, dim], and its prior [b, senses] or zero."""
        clusters, inputs = found.clusters, (found.clusters, found.sample.target, found.seeds)
        starts = range(0, len(batch.words), MIN_BATCH_WORDS)
        parts = (jax.tree.map(itemgetter(slice(at, at + MIN_BATCH_WORDS)), inputs) for at in starts)
        groups = np.concatenate([_merge(part, self.scale, self.config) for part in parts])
        weights = (groups[:, None] == np.arange(self.width)[:, None]) * clusters.sizes[:, None]
        centroids, priors = unit(weights @ clusters.centroids), weights.sum(axis=2)

        for row in np.flatnonzero(np.isin(batch.words, list(self.own))):
            given = self.own[batch.words[row]]
            leads = self.scale * given @ clusters.centroids[row].T - _OWN_COSINE
            odds = np.exp(self.config.matching.sharpness * leads.astype(float))
            joined = clusters.sizes[row] * odds / (1 + odds.sum(axis=0))
            learnt = unit(joined @ clusters.centroids[row] + _OWN_WEIGHT * given)
            centroids[row] = priors[row] = 0
            centroids[row, : len(given)] = unit(learnt + _OWN_SHARE * given)
            priors[row, : len(given)] = joined.sum(axis=1) + _OWN_WEIGHT
        # Equal priors give each occurrence to its nearest centroid, as the paper does.
        return centroids, np.sign(priors) if self.config.resolved.plain_kmeans else priors

    def _typical(
        self, windows: np.ndarray, groups: np.ndarray, passages: np.ndarray, centroids: np.ndarray
    ) -> np.ndarray:
        flat = centroids.reshape(-1, centroids.shape[2])
        best = typical_words(windows, groups, passages, flat, self.reader.table, self.frequencies)
        return best.reshape(*centroids.shape[:2], best.shape[1])

    def _examples(
        self, places: np.ndarray, groups: np.ndarray, chances: np.ndarray, rows: np.ndarray
    ) -> np.ndarray:
        size, number = len(rows) * self.width, self.config.examples
        windows = example_windows(self.sampler.quote, places, groups, chances, size, number)
        return windows.reshape(len(rows), self.width, *windows.shape[1:])

    def _names(
        self, batch: WordBatch, found: _Clustered, rows: np.ndarray, members: np.ndarray
    ) -> np.ndarray:
        """[rows, senses] A `Name` or None for each. `members` is [rows, occurrences, senses]."""
        members = members.swapaxes(1, 2).astype(np.float32)
        sizes = members.sum(axis=2, keepdims=True).clip(min=1)
        # The contexts alone decide, since a centroid leans towards the gloss that it came from.
        directions = unit(members @ found.sample.contexts[rows])
        scores = self.scale * directions @ found.seeds.vectors[rows].swapaxes(1, 2)
        scores += found.seeds.priors[rows, None] - self.config.matching.doubt / np.sqrt(sizes)
        cues = members @ (self.sampler.cues[batch.places[rows], None] & CUES > 0) / sizes
        if not self.sampler.has_case:
            cues[..., 0] = np.nan
        names = np.full(members.shape[:2], None)
        for row, word in enumerate(batch.words[rows].tolist()):
            own = [Name(label, "", [], -1) for label in self.plan.request.own_senses.get(word, ())]
            for sense, name in enumerate(
                own or self.dictionary.names(word, scores[row], cues[row])
            ):
                names[row, sense] = name
        return names


def _sense_vectors(
    model: Model, classifier: Classifier, counts: np.ndarray, spread: float
) -> np.ndarray:
    """[split, most senses, dim] A word's vector, moved as each sense's contexts differ from all.

    Skip-gram on the relabelled text moves them the same way, at many times the cost.
    """
    rows = slice(classifier.config.skipped, _MAPPED_WORDS)
    units = unit(model.vectors[rows]).astype(float)
    table = classifier.table[rows].astype(float)
    table /= np.linalg.norm(table, axis=1).mean()
    back = np.linalg.lstsq(table.T @ table, table.T @ (units - units.mean(axis=0)), 1e-6)[0]
    shares = (counts / counts.sum(axis=1, keepdims=True)).astype(np.float32)
    moves = (classifier.centroids - shares[:, None] @ classifier.centroids) @ back.astype(
        np.float32
    )
    plain = np.asarray(model.vectors[classifier.words, None], np.float32)
    return plain + np.float32(spread) * np.linalg.norm(plain, axis=2, keepdims=True) * moves
