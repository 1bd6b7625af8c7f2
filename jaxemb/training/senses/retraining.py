"""Give every occurrence of a split word its sense, and train skip-gram with the senses as words."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial

import jax
import joblib
import numpy as np

from jaxemb.algorithms import contexts, skipgram
from jaxemb.config.senses import ContextConfig
from jaxemb.data.corpus.encoding import LINE_END_ID, Corpus, for_training, sample
from jaxemb.data.corpus.vocabulary import Vocabulary
from jaxemb.data.corpus.windows import Windows
from jaxemb.data.memory import release_freed_memory
from jaxemb.data.ragged import starts_of
from jaxemb.model.model import Model
from jaxemb.model.senses import Classifier, Senses
from jaxemb.training.checkpoints import Checkpoint
from jaxemb.training.keys import numpy_generator
from jaxemb.training.pretrain.fit import fit
from jaxemb.training.pretrain.plan import make_plan
from jaxemb.training.pretrain.stage import to_model
from jaxemb.training.pretrain.tables import warm_start
from jaxemb.training.progress import track
from jaxemb.training.senses.induction import WINDOWS_IN_CACHE
from jaxemb.training.senses.plan import Plan
from jaxemb.training.threads import jit_for_one_core, map_in_cache

_OCCURRENCES_PER_BATCH = 16_384
# Imported vectors may be of any length.
_TRAINED_LENGTH = 3.0
# As one row among some twenty, a sense's own would leave it almost where its n-grams put it.
_OWN_WEIGHT = 1


def retrain(
    key: jax.Array,
    model: Model,
    senses: Senses,
    plan: Plan,
    checkpoint: Checkpoint | None,
    progress: bool,
) -> tuple[Model, list[float]]:
    """The model with trained vectors for its senses and its words, and each epoch's loss."""
    config, classifier = plan.request.retraining, senses.classifier
    assert config is not None
    shuffle_key, init_key, train_key = jax.random.split(key, 3)
    corpus = sample(for_training(plan.corpus), plan.max_words)
    words, labels = _label(classifier, corpus, plan, progress)
    if plan.config.random_split:
        at_random = np.argsort(words + numpy_generator(shuffle_key).random(len(words)))
        labels[at_random] = labels[np.argsort(words, kind="stable")]
    sense_corpus, origins = _as_corpus(corpus, senses, labels)
    is_sense = classifier.split_index[origins] >= 0
    del words, labels
    release_freed_memory()

    training, scale = make_plan(sense_corpus, config, own_weights=_OWN_WEIGHT * is_sense), 1.0
    if plan.config.resolved.from_scratch:
        state = skipgram.init(init_key, training.layout, training.config)
    else:
        if model.outputs is None and model.subwords is None:
            scale = _TRAINED_LENGTH * float(np.median(model.inverse_norms[corpus.counts > 0]))
        state = warm_start(replace(model, vectors=scale * model.vectors), training, origins)
    state, losses = fit(train_key, state, training, checkpoint=checkpoint, progress=progress)
    trained = to_model(key, state.params, training, losses)
    assert trained.outputs is not None

    shares = np.ones((len(origins), 1), np.float32)
    shares[is_sense, 0] = senses.shares[senses.counts > 0]
    by_word = partial(np.add.reduceat, indices=starts_of(np.bincount(origins)))
    vectors = trained.vectors / scale
    return replace(
        model,
        vectors=by_word(vectors * shares),
        subwords=trained.subwords,
        outputs=by_word(trained.outputs * shares) if scale == 1 else None,
        senses=replace(senses, vectors=vectors[is_sense]),
    ), losses


@partial(jit_for_one_core, static_argnames=("config", "pool"))
def _classify(
    arrays: tuple[jax.Array, ...],
    windows: jax.Array,
    words: jax.Array,
    config: ContextConfig,
    pool: contexts.Pool,
) -> jax.Array:
    table, centroids, priors = arrays

    def classify(occurrence: tuple[jax.Array, jax.Array]) -> jax.Array:
        window, word = occurrence
        found = contexts.embed(table, window, config, pool)
        return contexts.sense_probabilities(
            found, centroids[word], priors[word], config.concentration
        )

    return map_in_cache(classify, (windows, words), WINDOWS_IN_CACHE).argmax(axis=1)


def _label(
    classifier: Classifier, corpus: Corpus, plan: Plan, progress: bool
) -> tuple[np.ndarray, np.ndarray]:
    """For each occurrence of a split word: its index among those, and its most probable sense."""
    text = Windows(corpus.ids.compress(classifier.is_read[corpus.ids]), classifier.config.radius)
    places = np.flatnonzero((classifier.split_index >= 0)[text.ids])
    words = classifier.split_index[text.ids[places]]
    labels = np.empty(len(words), np.int8)
    arrays = jax.device_put((classifier.table, classifier.centroids, classifier.priors))

    def run(start: int) -> None:
        part = slice(start, start + _OCCURRENCES_PER_BATCH)
        windows = text.at(np.resize(places[part], _OCCURRENCES_PER_BATCH))
        padded = np.resize(words[part], _OCCURRENCES_PER_BATCH)
        found = _classify(arrays, windows, padded, classifier.config, classifier.pool)
        labels[part] = np.asarray(found)[: len(words[part])]

    starts = range(0, len(places), _OCCURRENCES_PER_BATCH)
    with ThreadPoolExecutor(plan.config.replicas or joblib.cpu_count()) as pool:
        list(track(pool.map(run, starts), "labelling", len(starts), visible=progress))
    return words, labels


def _as_corpus(corpus: Corpus, senses: Senses, labels: np.ndarray) -> tuple[Corpus, np.ndarray]:
    """The text with each sense as a word of the same spelling, and the word that each came from."""
    sizes = np.ones(len(corpus.vocabulary), np.int32)
    sizes[senses.classifier.words] = senses.sizes
    origins = np.repeat(np.arange(len(sizes)), sizes)
    ids = np.append(starts_of(sizes), LINE_END_ID).astype(np.int32)[corpus.ids]
    ids[(senses.classifier.split_index >= 0)[corpus.ids]] += labels

    # The model may know words that this text lacks, and training divides by the counts.
    counts = np.zeros(len(origins) + 1, np.int64)
    np.add.at(counts, ids, 1)
    words = tuple(corpus.vocabulary.words[origin] for origin in origins.tolist())
    phrases = np.flatnonzero(corpus.vocabulary.is_phrase[origins]).astype(np.int32)
    vocabulary = Vocabulary(words, counts[:-1].clip(min=1), phrases=phrases)
    return Corpus(vocabulary, ids, corpus.total_words, corpus.min_count), origins
