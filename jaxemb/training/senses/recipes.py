"""What a recipe for senses means for one model: its contexts, its words and its retraining."""

from dataclasses import replace

import numpy as np

from jaxemb.algorithms import contexts
from jaxemb.config.senses import ContextConfig, SensesConfig
from jaxemb.config.skipgram import SkipgramConfig
from jaxemb.data.corpus.encoding import Corpus
from jaxemb.errors import JaxembError, UnsuitableError
from jaxemb.model.model import Model

# Words above these shares of the text say little as context, and would be split by topic alone.
_SKIPPED_SHARE, _UNSPLIT_SHARE = 2e-3, 5e-4
_WINDOW, _PAPER_WINDOW, _PAPER_DIM = 20, 5, 50
_WARM_EPOCHS, _WARM_RATE = 1, 0.5
# Imported vectors may lack outputs, which then take an epoch to learn.
_COLD_EPOCHS = 2


def retraining_config(model: Model, config: SensesConfig) -> SkipgramConfig:
    """The settings that made the model, with the recipe's changes."""
    model.require_trainable("finding senses")
    first = replace(model.trained_with, replicas=config.replicas)
    if config.is_paper:
        dim, epochs = config.dim or _PAPER_DIM, config.epochs or first.epochs
        return replace(first, recipe="paper", dim=dim, epochs=epochs)
    if config.dim not in (None, model.dim):
        raise JaxembError(f"dim must be the model's {model.dim}, unless the recipe is 'paper'")
    epochs = config.epochs or (_COLD_EPOCHS if model.outputs is None else _WARM_EPOCHS)
    return replace(first, epochs=epochs, learning_rate=first.learning_rate * _WARM_RATE)


def make_contexts(model: Model, config: SensesConfig) -> tuple[ContextConfig, np.ndarray]:
    """The recipe's contexts, and the table that they are built from."""
    if config.is_paper:
        context = ContextConfig(radius=config.window or _PAPER_WINDOW, skipped=0, weighted=False)
        return context, np.array(model.vectors)
    skipped = _count_common(model, _SKIPPED_SHARE)
    counts = model.vocabulary.counts * (np.arange(len(model)) >= skipped)
    shares = (counts / counts.sum()).astype(np.float32)
    outputs = model.vectors if model.outputs is None else model.outputs
    table = contexts.make_table(np.asarray(model.vectors), np.asarray(outputs), shares)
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
        raise UnsuitableError(
            f"no word that can have senses occurs {config.min_occurrences} times; "
            "add text or lower min_occurrences"
        )
    return counts
