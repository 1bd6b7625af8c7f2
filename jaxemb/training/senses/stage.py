"""Liu and Jiang's Algorithm 1: cluster contexts, relabel the text, and train skip-gram again."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, replace

import jax
import joblib
import numpy as np

from jaxemb.algorithms import skipgram
from jaxemb.checks import checked
from jaxemb.config.senses import SensesConfig
from jaxemb.config.skipgram import SkipgramConfig
from jaxemb.data.corpus.encoding import Corpus, in_vocabulary, sample
from jaxemb.data.corpus.windows import Windows
from jaxemb.data.memory import release_freed_memory
from jaxemb.data.ragged import starts_of
from jaxemb.model.model import Model, Stage
from jaxemb.model.senses import Classifier, Senses
from jaxemb.training.checkpoints import Checkpoints, Slot, fingerprint
from jaxemb.training.keys import Key, key_numbers, numpy_generator
from jaxemb.training.pretrain.fit import fit
from jaxemb.training.pretrain.plan import make_plan
from jaxemb.training.pretrain.stage import to_model
from jaxemb.training.pretrain.tables import warm_start
from jaxemb.training.senses import induction, relabel
from jaxemb.training.senses.recipes import make_contexts, retraining_config, splittable_counts

# Imported vectors may be of any length.
_TRAINED_LENGTH = 3.0
# As one row among some twenty, a sense's own would leave it almost where its n-grams put it.
_OWN_WEIGHT = 1
# The stage takes about 30 bytes for each word of text, and clusters only samples anyway.
_MAX_WORDS = 60_000_000
_CLASSIFIER_PARTS = "table", "words", "centroids", "priors"


@checked
def train_senses(
    key: Key,
    model: Model,
    corpus: Corpus,
    config: SensesConfig = SensesConfig(),
    *,
    checkpoints: Checkpoints | None = None,
    progress: bool = True,
) -> Model:
    """A model with the same words, in which the ambiguous ones have a vector for each sense."""
    retraining = retraining_config(model, config)
    corpus, trained, scale = in_vocabulary(corpus, model.vocabulary), model, 1.0
    identity = asdict(replace(config, replicas=None)) | {"the seed's key": key_numbers(key)}
    if checkpoints is not None:
        identity |= {"the text": fingerprint(corpus), "the start": fingerprint(model)}
    corpus = sample(
        corpus, config.max_words or (len(corpus.ids) if config.is_paper else _MAX_WORDS)
    )
    if not model.vocabulary.counts.any():
        trained = replace(trained, vocabulary=corpus.vocabulary)
    if model.outputs is None and model.subwords is None:
        scale = _TRAINED_LENGTH * float(
            np.median(model.inverse_norms[corpus.vocabulary.counts > 0])
        )
        trained = replace(trained, vectors=scale * model.vectors)
    for repeat in range(config.repeats):
        round_key = jax.random.fold_in(key, repeat)
        names = f"clusters-{repeat}", f"senses-{repeat}"
        slots = [checkpoints.slot(name, identity) if checkpoints else None for name in names]
        trained = _split_and_retrain(
            round_key, trained, corpus, config, retraining, slots, progress
        )
    if config.is_paper:
        return trained

    # Retraining gains the plain words little, and other text would shift them. So they stay as
    # they were, and each word's senses are centred on its old vector.
    senses = trained.require_senses()
    words = np.repeat(senses.classifier.words, senses.sizes)
    differences = (senses.vectors - trained.vectors[words]) / scale
    senses = replace(senses, vectors=model.vectors[words] + differences)
    return replace(model, history=trained.history, senses=senses)


def _split_and_retrain(
    key: jax.Array,
    model: Model,
    corpus: Corpus,
    config: SensesConfig,
    retraining: SkipgramConfig,
    slots: list[Slot | None],
    progress: bool,
) -> Model:
    split_key, init_key, train_key = jax.random.split(key, 3)
    classifier, labels, counts = _split(split_key, model, corpus, config, slots[0], progress)
    sense_corpus, origins = relabel.as_corpus(corpus, classifier, labels, counts)
    is_sense = classifier.slots[origins] >= 0
    examples = relabel.pick_examples(corpus, classifier, labels, counts, config.examples)
    del labels
    release_freed_memory()

    plan = make_plan(sense_corpus, retraining, own_weights=_OWN_WEIGHT * is_sense)
    if config.is_paper:
        state = skipgram.init(init_key, plan.layout, retraining)
    else:
        state = warm_start(model, plan, origins)
    state, losses = fit(train_key, state, plan, checkpoint=slots[1], progress=progress)
    trained = to_model(key, state.params, plan, losses)
    assert trained.outputs is not None

    settings = asdict(config) | {"corpus_words": corpus.total_words, "key": key_numbers(key)}
    settings |= {"dim": retraining.dim, "epochs": retraining.epochs, "replicas": plan.replicas}
    return Model(
        model.vocabulary,
        _mean_by_word(trained.vectors, origins, sense_corpus),
        trained.subwords,
        _mean_by_word(trained.outputs, origins, sense_corpus),
        (*model.history, Stage("senses", settings, losses)),
        Senses(classifier, counts, trained.vectors[is_sense], examples),
        thesaurus=model.thesaurus,
    )


def _split(
    key: jax.Array,
    model: Model,
    corpus: Corpus,
    config: SensesConfig,
    slot: Slot | None,
    progress: bool,
) -> tuple[Classifier, relabel.Labels, np.ndarray]:
    sample_key, cluster_key, shuffle_key = jax.random.split(key, 3)
    context, table = make_contexts(model, config)
    text = Windows(corpus.ids, context.radius, context.skipped)
    with ThreadPoolExecutor(max(joblib.cpu_count(), jax.local_device_count())) as pool:
        if saved := slot and slot.load():
            classifier = Classifier(context, **{n: np.array(a) for n, a in saved[1].items()})
        else:
            wanted = splittable_counts(model, corpus, config)
            batches = induction.word_batches(sample_key, text.ids, wanted)
            found = induction.cluster_words(
                cluster_key, context, table, text, batches, config, pool, progress
            )
            classifier = induction.make_classifier(context, table, *found, config)
            if slot:
                slot.save({}, {name: getattr(classifier, name) for name in _CLASSIFIER_PARTS})
        labels = relabel.label(classifier, text, pool, progress)
    if config.random_split:
        labels = relabel.shuffle(numpy_generator(shuffle_key), labels)
    return relabel.order_by_count(classifier, labels)


def _mean_by_word(vectors: np.ndarray, origins: np.ndarray, corpus: Corpus) -> np.ndarray:
    """Each word's senses, weighted by their counts."""
    counts = corpus.vocabulary.counts
    shares = (counts / np.bincount(origins, counts)[origins]).astype(np.float32)
    return np.add.reduceat(vectors * shares[:, None], starts_of(np.bincount(origins)))
