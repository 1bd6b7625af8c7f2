"""Liu and Jiang's Algorithm 1: cluster contexts, relabel the text, and train skip-gram again."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, fields, replace

import jax
import joblib
import numpy as np

from jaxemb.algorithms import contexts, skipgram
from jaxemb.config import ContextConfig, SensesConfig, SkipgramConfig
from jaxemb.data.corpus import Corpus, in_vocabulary
from jaxemb.data.memory import release_freed_memory
from jaxemb.data.ragged import starts_of
from jaxemb.data.vocabulary import Vocabulary
from jaxemb.data.windows import NO_WORD, Windows
from jaxemb.errors import JaxembError
from jaxemb.model.model import Model, Stage
from jaxemb.model.senses import Classifier, Senses
from jaxemb.training import induction, relabel
from jaxemb.training.keys import key_numbers, numpy_generator
from jaxemb.training.plan import make_plan
from jaxemb.training.pretrain import fit, to_model
from jaxemb.training.warm_start import warm_start

# Words above these shares of the text say little as context, and would be split by topic alone.
_SKIPPED_SHARE, _UNSPLIT_SHARE = 2e-3, 5e-4
_WINDOW, _PAPER_WINDOW, _PAPER_DIM = 20, 5, 50
_WARM_EPOCHS, _WARM_RATE = 2, 0.5
# As one row among some twenty, a sense's own would leave it almost where its n-grams put it.
_OWN_WEIGHT = 2
_EXAMPLE_RADIUS = 8


def train_senses(
    key: jax.Array,
    model: Model,
    corpus: Corpus,
    config: SensesConfig = SensesConfig(),
    *,
    progress: bool = True,
) -> Model:
    """A model with the same words, in which the ambiguous ones have a vector for each sense."""
    retraining = retraining_config(model, config)
    corpus = in_vocabulary(corpus, model.vocabulary)
    for repeat in range(config.repeats):
        split_key, train_key = jax.random.split(jax.random.fold_in(key, repeat))
        classifier, labels, counts = _split(split_key, model, corpus, config, progress)
        sense_corpus, origins = _sense_corpus(corpus, classifier, labels, counts)
        is_sense = classifier.slots[origins] >= 0
        examples = _examples(corpus, classifier, labels, counts, config.examples)
        del labels
        release_freed_memory()

        plan = make_plan(sense_corpus, retraining, own_weights=_OWN_WEIGHT * is_sense)
        init_key, train_key = jax.random.split(train_key)
        if config.is_paper:
            state = skipgram.init(init_key, plan.layout, retraining)
        else:
            state = warm_start(model, plan, origins)
        state, losses = fit(train_key, state, plan, progress=progress)
        trained = to_model(key, state.params, plan, losses)

        settings = asdict(config) | {"corpus_words": corpus.total_words, "key": key_numbers(key)}
        settings |= {"dim": retraining.dim, "epochs": retraining.epochs, "replicas": plan.replicas}
        assert trained.outputs is not None
        model = Model(
            model.vocabulary,
            _mean_by_word(trained.vectors, origins, sense_corpus),
            trained.subwords,
            _mean_by_word(trained.outputs, origins, sense_corpus),
            (*model.history, Stage("senses", settings, losses)),
            Senses(classifier, counts, trained.vectors[is_sense], examples),
        )
    return model


def retraining_config(model: Model, config: SensesConfig) -> SkipgramConfig:
    """The settings that made the model, with the recipe's changes."""
    made_by = next((stage.settings for stage in model.history if stage.name == "pretrain"), None)
    if model.outputs is None or made_by is None:
        raise JaxembError("senses need a model's output vectors; start from `jaxemb pretrain`'s")
    first = SkipgramConfig(**{field.name: made_by[field.name] for field in fields(SkipgramConfig)})
    first = replace(first, replicas=config.replicas)
    if config.is_paper:
        return replace(first, dim=config.dim or _PAPER_DIM, epochs=config.epochs or first.epochs)
    if config.dim not in (None, model.dim):
        raise JaxembError(f"dim must be the model's {model.dim}, unless the recipe is 'paper'")
    rate = first.learning_rate * _WARM_RATE
    return replace(first, dim=model.dim, epochs=config.epochs or _WARM_EPOCHS, learning_rate=rate)


def make_contexts(model: Model, config: SensesConfig) -> tuple[ContextConfig, np.ndarray]:
    """The recipe's contexts, and the table that they are built from."""
    if config.is_paper:
        context = ContextConfig(radius=config.window or _PAPER_WINDOW, skipped=0, weighted=False)
        return context, np.array(model.vectors)
    skipped = _count_common(model, _SKIPPED_SHARE)
    counts = model.vocabulary.counts * (np.arange(len(model)) >= skipped)
    shares = (counts / counts.sum()).astype(np.float32)
    table = contexts.make_table(np.asarray(model.vectors), np.asarray(model.outputs), shares)
    return ContextConfig(radius=config.window or _WINDOW, skipped=skipped, weighted=True), table


def _count_common(model: Model, share: float) -> int:
    """How many words are above a share of the text. In a tiny vocabulary, that is not enough."""
    counts = model.vocabulary.counts
    return int(np.count_nonzero(counts > max(share * counts.sum(), 25 * counts.mean())))


def splittable_counts(model: Model, corpus: Corpus, config: SensesConfig) -> np.ndarray:
    """[words] The corpus's counts, with zero for the words that must keep one sense."""
    counts = corpus.vocabulary.counts * (corpus.vocabulary.counts >= config.min_occurrences)
    if not config.is_paper:
        counts[: _count_common(model, _UNSPLIT_SHARE)] = 0
    if not counts.any():
        raise JaxembError(
            f"no word that can have senses occurs {config.min_occurrences} times; "
            "add text or lower min_occurrences"
        )
    return counts


def _split(
    key: jax.Array, model: Model, corpus: Corpus, config: SensesConfig, progress: bool
) -> tuple[Classifier, relabel.Labels, np.ndarray]:
    sample_key, cluster_key, shuffle_key = jax.random.split(key, 3)
    context, table = make_contexts(model, config)
    text = Windows(corpus.ids, context.radius, context.skipped)
    batches = induction.word_batches(sample_key, text.ids, splittable_counts(model, corpus, config))
    with ThreadPoolExecutor(joblib.cpu_count()) as pool:
        found = induction.cluster_words(cluster_key, table, text, batches, config, pool, progress)
        classifier = induction.make_classifier(context, table, *found, config)
        labels = relabel.label(classifier, text, pool, progress)
    if config.random_split:
        labels = relabel.shuffle(numpy_generator(shuffle_key), labels)
    return relabel.order_by_count(classifier, labels)


def _sense_corpus(
    corpus: Corpus, classifier: Classifier, labels: relabel.Labels, counts: np.ndarray
) -> tuple[Corpus, np.ndarray]:
    """The text with each sense as a word of the same spelling, and the word that each came from."""
    sizes = np.ones(len(corpus.vocabulary), np.int32)
    sizes[classifier.words] = np.count_nonzero(counts, axis=1)
    origins = np.repeat(np.arange(len(sizes)), sizes)
    ids = np.append(starts_of(sizes), NO_WORD).astype(np.int32)[corpus.ids]
    ids[(classifier.slots >= 0)[corpus.ids]] += labels.senses

    # The model may know words that this text lacks, and training divides by the counts.
    sense_counts = np.maximum(corpus.vocabulary.counts[origins], 1)
    sense_counts[classifier.slots[origins] >= 0] = counts[counts > 0]
    words = tuple(corpus.vocabulary.words[origin] for origin in origins.tolist())
    return replace(corpus, vocabulary=Vocabulary(words, sense_counts), ids=ids), origins


def _examples(
    corpus: Corpus, classifier: Classifier, labels: relabel.Labels, counts: np.ndarray, number: int
) -> np.ndarray:
    """The words around each sense's surest occurrence in each of `number` parts of the text."""
    places = np.flatnonzero((classifier.slots >= 0)[corpus.ids])
    rows = starts_of(np.count_nonzero(counts, axis=1))[labels.slots] + labels.senses
    best = np.full((np.count_nonzero(counts), number), len(corpus.ids))  # An empty window.
    for index in range(number):
        part = slice(index * len(rows) // number, (index + 1) * len(rows) // number)
        surest = np.zeros(len(best), np.float32)
        np.maximum.at(surest, rows[part], labels.confidences[part])
        is_surest = labels.confidences[part] == surest[rows[part]]
        np.minimum.at(best[:, index], rows[part][is_surest], places[part][is_surest])
    return Windows(corpus.ids, _EXAMPLE_RADIUS).at(best)


def _mean_by_word(vectors: np.ndarray, origins: np.ndarray, corpus: Corpus) -> np.ndarray:
    """Each word's senses, weighted by their counts."""
    counts = corpus.vocabulary.counts
    shares = (counts / np.bincount(origins, counts)[origins]).astype(np.float32)
    return np.add.reduceat(vectors * shares[:, None], starts_of(np.bincount(origins)))
