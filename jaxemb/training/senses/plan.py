"""Everything about a run that follows from its inputs: which words are examined, and in what."""

import zlib
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from jaxemb.algorithms import contexts
from jaxemb.config.senses import SensesConfig
from jaxemb.config.skipgram import SkipgramConfig
from jaxemb.data.corpus.encoding import Corpus, in_vocabulary
from jaxemb.data.corpus.vocabulary import Token, Vocabulary
from jaxemb.data.lexicon.glosses import Glosses, read_inventory, wordnet_glosses
from jaxemb.data.lexicon.wordnet import wordnet_lexicon
from jaxemb.data.text.files import PathLike
from jaxemb.errors import JaxembError, UnknownWordError, UnsuitableError
from jaxemb.model.model import Model
from jaxemb.model.query.occurrences import count_common, reasons_for_one_sense
from jaxemb.model.senses import Reason
from jaxemb.training.checkpoints import Checkpoint, Checkpoints, fingerprint
from jaxemb.training.keys import key_numbers

_WARM_EPOCHS, _WARM_RATE = 1, 0.5
# Imported vectors may lack outputs, which then take an epoch to learn.
_COLD_EPOCHS = 2
# WordNet fits a text if it lists this share of the common words. German has a sixth by chance.
_MIN_COVERED, _COMMON_WORDS = 0.4, 2000

OwnSenses = PathLike | Mapping[str, Any]


@dataclass(frozen=True, eq=False)
class Request:
    """What a run is asked for. It is checked before the text is read."""

    model: Model
    config: SensesConfig
    retraining: SkipgramConfig | None
    glosses: Glosses | None
    listed: np.ndarray
    """The ids of the words that the user named."""
    only_listed: bool
    own_senses: dict[int, dict[str, list[str]]]
    pool: contexts.Pool


def settle(
    model: Model,
    config: SensesConfig,
    words: str | Iterable[Token] | None = None,
    own_senses: OwnSenses | None = None,
    other_words: bool = False,
    pool: contexts.Pool | None = None,
) -> Request:
    model.require_trainable("finding senses")
    inventory = {} if own_senses is None else read_inventory(own_senses)
    named = [words] if isinstance(words, str) else [] if words is None else list(words)
    if words is not None and not named:
        raise JaxembError("the list of words is empty")
    ids = model.vocabulary.encode(named := [*inventory, *named])
    if other_words and not named:
        raise JaxembError("other_words is for a run that lists words, or gives its own senses")
    if (ids < 0).any():
        missing = ", ".join(repr(named[at]) for at in np.flatnonzero(ids < 0)[:10])
        raise UnknownWordError(f"the model lacks {missing}; pretrain with a lower min_count")

    own: dict[int, dict[str, list[str]]] = {}
    for word, senses in zip(ids.tolist(), inventory.values(), strict=False):
        for label, texts in senses.items():
            own.setdefault(word, {}).setdefault(label, []).extend(texts)
    for word, senses in own.items():
        if len(senses) < 2:
            raise JaxembError(f"{model.words[word]!r} needs two senses or more, to tell apart")
    if pool is not None:
        _require_pool(pool)
    return Request(
        model,
        config,
        _retraining_config(model, config),
        _choose_glosses(model.vocabulary, config),
        np.unique(ids),
        bool(named) and not other_words,
        own,
        pool or contexts.weighted_sum,
    )


def _require_pool(pool: contexts.Pool) -> None:
    vectors, weights = np.ones((2, 3, 4), np.float32), np.ones((2, 3), np.float32)
    try:
        if np.shape(pool(vectors, weights)) != (2, 4):
            raise ValueError("it gave another shape")
    except (TypeError, ValueError, AttributeError) as error:
        raise JaxembError(
            f"pool must take vectors [..., n, dim] and weights [..., n] to [..., dim]: {error}"
        ) from None


def _retraining_config(model: Model, config: SensesConfig) -> SkipgramConfig | None:
    """The settings that made the model, with the recipe's changes."""
    recipe = config.resolved
    if recipe.dim not in (None, model.dim) and not recipe.from_scratch:
        raise JaxembError(f"dim must be the model's {model.dim}, unless the recipe is 'paper'")
    if not config.retrains:
        return None
    first = replace(model.trained_with, replicas=config.replicas)
    if recipe.from_scratch:
        dim, epochs = recipe.dim or model.dim, config.epochs or first.epochs
        return replace(first.with_recipe(config.recipe), dim=dim, epochs=epochs)
    epochs = config.epochs or (_COLD_EPOCHS if model.outputs is None else _WARM_EPOCHS)
    return replace(first, epochs=epochs, learning_rate=first.values.learning_rate * _WARM_RATE)


def _choose_glosses(vocabulary: Vocabulary, config: SensesConfig) -> Glosses | None:
    name = config.resolved.dictionary
    if name == "none":
        return None
    if name != "wordnet":
        inventory = read_inventory(name)
        if (vocabulary.encode(list(inventory)) < 0).all():
            raise JaxembError(f"the model has none of the words of {name}")
        return Glosses.of(inventory)
    common = [word.lower() for word in vocabulary.words[:_COMMON_WORDS] if word.isalpha()]
    covered = len(wordnet_lexicon().words.intersection(common)) / max(1, len(common))
    if covered < _MIN_COVERED and config.dictionary:
        raise UnsuitableError(f"WordNet lists only {covered:.0%} of the model's common words")
    return wordnet_glosses() if covered >= _MIN_COVERED else None


@dataclass(frozen=True, eq=False)
class Plan:
    """The fixed inputs of a run."""

    request: Request
    corpus: Corpus
    """In the model's words."""
    start: Model
    """The model, with the text's counts if it has none."""
    skipped: int
    """How many of the commonest words are left out of contexts."""
    splittable: np.ndarray
    """[words] Which ones a run examines when it lists none."""
    reasons: np.ndarray
    """[words] Why each keeps one sense. Those that are examined have `NONE_FOUND`."""

    @property
    def config(self) -> SensesConfig:
        return self.request.config

    @property
    def max_words(self) -> int:
        """A listed word may be rare, so by default it is looked for in the whole text."""
        most = self.config.max_words if len(self.request.listed) else self.config.resolved.max_words
        return most or 2 * self.corpus.total_words + len(self.corpus.ids)

    def checkpoint(self, checkpoints: Checkpoints | None, step: str, key: Any) -> Checkpoint | None:
        """`step` names it."""
        if checkpoints is None:
            return None
        return checkpoints.named(step, self._identity | {"the seed's key": key_numbers(key)})

    @cached_property
    def _identity(self) -> dict[str, Any]:
        request = self.request
        own = repr((request.listed.tolist(), request.only_listed, request.own_senses))
        return asdict(replace(self.config, replicas=None)) | {
            "the text": fingerprint(self.corpus),
            "the start": fingerprint(request.model),
            "the listed words' checksum": zlib.crc32(own.encode(errors="replace")),
            "the pooling": getattr(request.pool, "__name__", "a callable"),
        }


def make_plan(request: Request, corpus: Corpus) -> Plan:
    model, config = request.model, request.config
    corpus = in_vocabulary(corpus, model.vocabulary)
    if not model.vocabulary.counts.any():
        model = replace(model, vocabulary=corpus.vocabulary)
    counts, recipe = corpus.vocabulary.counts, config.resolved
    reasons = reasons_for_one_sense(model, recipe.common_share)
    reasons[(reasons == Reason.NONE_FOUND) & (counts < config.min_occurrences)] = Reason.TOO_RARE
    splittable = reasons == Reason.NONE_FOUND
    if request.only_listed:
        reasons[splittable] = Reason.NOT_EXAMINED
    reasons[request.listed] = np.where(counts[request.listed], Reason.NONE_FOUND, Reason.TOO_RARE)

    if absent := [model.words[word] for word in request.own_senses if not counts[word]]:
        raise JaxembError(f"the text does not hold {absent[0]!r}, whose senses you gave")
    if (reasons != Reason.NONE_FOUND).all():
        raise UnsuitableError(
            "the text holds none of the listed words"
            if request.only_listed
            else f"no word that can have senses occurs {config.min_occurrences} times; "
            "add text or lower min_occurrences"
        )
    skipped = count_common(model.vocabulary, recipe.skipped_share)
    return Plan(request, corpus, model, skipped, splittable, reasons)
