"""Read a word's occurrences in a long text, to find its senses or to compare its uses."""

import re
from collections.abc import Callable

import numpy as np

from jaxemb.algorithms import contexts
from jaxemb.config.senses import ContextConfig, SensesConfig
from jaxemb.data.corpus.vocabulary import Vocabulary
from jaxemb.data.corpus.windows import NO_WORD, Windows
from jaxemb.model.model import Model
from jaxemb.model.senses import Classifier, Reason

# Occurrences this near each other share their topic, and often their very words.
PASSAGE_LENGTH = 256
_EXAMPLE_RADIUS = 8
_IDS_AT_ONCE = 1 << 20

# The closed classes of English: articles, pronouns, prepositions, conjunctions and auxiliaries.
_FUNCTION_WORDS = """
a an the this that these those each every either neither both all any some no none such what which
whose whatever whichever another other others many much more most few fewer less least several
enough own same i me my myself we us our ours ourselves you your yours yourself yourselves he him
his himself she her hers herself it its itself they them their theirs themselves one who whom
whoever someone somebody something anyone anybody anything everyone everybody everything nobody
nothing about above across after against along alongside amid among amongst around as at before
behind below beneath beside besides between beyond by despite down during except for from in inside
into like near of off on onto out outside over per since through throughout till to toward towards
under underneath unlike until unto up upon versus via with within without and or nor but so yet
because although though while whilst whereas if unless whether than once when whenever where
wherever whereby wherein why how however therefore thus hence moreover furthermore nevertheless
otherwise then there here now not never ever always often also too very just only even still quite
rather almost already again else be am is are was were been being have has had having do does did
doing done will would shall should can could may might must ought cannot
"""
_CONTRACTION = re.compile(r".+('(d|ll|m|re|ve)|n't)|(it|he|she|that|there|what|who|let)'s")
# They make up about half of English text.
_MIN_ENGLISH_SHARE = 0.15
# In any language, a function word is frequent and has a short vector, since it has no topic.
_FREQUENT_SHARE, _SHORT_VECTOR, _MIN_VOCABULARY = 1e-4, 0.82, 2000


def count_common(vocabulary: Vocabulary, share: float) -> int:
    """How many words are above a share of the text. In a tiny vocabulary, that is not enough."""
    counts = vocabulary.counts
    return int(np.count_nonzero(counts > max(share * counts.sum(), 25 * counts.mean())))


def reasons_for_one_sense(model: Model, common_share: float) -> np.ndarray:
    """[words] A `Reason` for those whose contexts would tell only of topics; else `NONE_FOUND`."""
    reasons, counts = np.full(len(model), Reason.NONE_FOUND, np.int8), model.vocabulary.counts
    if common_share == 1:
        return reasons
    reasons[: count_common(model.vocabulary, common_share)] = Reason.TOO_COMMON
    listed = frozenset(_FUNCTION_WORDS.split())
    is_listed = np.array([word.lower() in listed for word in model.words])
    if counts[is_listed].sum() > _MIN_ENGLISH_SHARE * counts.sum():
        is_contracted = ["'" in word and bool(_CONTRACTION.fullmatch(word)) for word in model.words]
        reasons[is_listed | is_contracted] = Reason.FUNCTION_WORD
    elif len(model) >= _MIN_VOCABULARY:
        frequent = np.flatnonzero(counts > max(_FREQUENT_SHARE * counts.sum(), 5 * counts.mean()))
        if len(vectors := model.vectors[frequent]):
            lengths = np.linalg.norm(vectors - vectors.mean(axis=0), axis=1)
            reasons[frequent[lengths < _SHORT_VECTOR * np.median(lengths)]] = Reason.FUNCTION_WORD
    # So is a phrase that starts or ends with one, such as `in this`.
    parts = model.vocabulary.parts[model.vocabulary.phrases]
    ends = parts[:, 0], parts[np.arange(len(parts)), (parts >= 0).sum(axis=1) - 1]
    is_function = (reasons[np.stack(ends)] == Reason.FUNCTION_WORD).any(axis=0)
    reasons[model.vocabulary.phrases[is_function]] = Reason.FUNCTION_WORD
    # Where most words are numbers, as in walks on a graph, they are names.
    is_number = np.array(
        [word[:1].isdigit() and word.lower() == word.upper() for word in model.words]
    )
    if 2 * counts[is_number].sum() < counts.sum():
        reasons[is_number] = Reason.NUMBER
    return reasons


def make_reader(model: Model, config: SensesConfig) -> Classifier:
    """A classifier that splits no word yet, but says how contexts are made."""
    recipe, table = config.resolved, np.array(model.vectors, np.float32)
    skipped = count_common(model.vocabulary, recipe.skipped_share)
    if recipe.weighted:
        counts = model.vocabulary.counts * (np.arange(len(model)) >= skipped)
        shares = (counts / counts.sum()).astype(np.float32)
        outputs = table if model.outputs is None else np.asarray(model.outputs)
        table = contexts.make_table(table, outputs, shares, config)
    context = ContextConfig(
        radius=recipe.window,
        skipped=skipped,
        weighted=recipe.weighted,
        relevance_offset=config.relevance_offset,
        distance_scale=config.distance_scale,
        distance_power=config.distance_power,
        target_removed=config.target_removed,
    )
    centroids, priors = np.empty((0, 1, model.dim), np.float32), np.empty((0, 1, 1), np.float32)
    return Classifier(context, table, np.empty(0, np.int32), centroids, priors)


def draw_places(
    generator: np.random.Generator, ids: np.ndarray, chances: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Words, ascending, and their places: each occurrence with its word's chance [words]."""
    chances, found = np.append(chances, 0).astype(np.float32), [np.empty(0, np.int64)]
    for start in range(0, len(ids), _IDS_AT_ONCE):
        part = ids[start : start + _IDS_AT_ONCE]
        places = np.flatnonzero(generator.random(len(part), np.float32) < chances[part])
        found.append(part[places].astype(np.int64) << 36 | start + places)
    # Sorting the pairs as single numbers is several times faster than an argsort.
    pairs = np.concatenate(found)
    pairs.sort()
    return (pairs >> 36).astype(np.int32), pairs & (1 << 36) - 1


Quote = Callable[[np.ndarray], np.ndarray]


def quoter(ids: np.ndarray, is_kept: np.ndarray) -> Quote:
    """What gives the words around places among the kept ids, the dropped words included."""
    text, places = Windows(ids, _EXAMPLE_RADIUS), np.flatnonzero(is_kept)
    return lambda kept_places: text.at(places[kept_places])


def example_windows(
    quote: Quote | None,
    places: np.ndarray,
    groups: np.ndarray,
    scores: np.ndarray,
    size: int,
    number: int,
) -> np.ndarray:
    """[size, number, width] The words around each group's best places, one to a passage."""
    examples = np.full((size, number, 2 * _EXAMPLE_RADIUS + 1), NO_WORD, np.int32)
    if quote is None:
        return examples
    windows = quote(places)
    # A heading of two words may be sure, but it shows nothing.
    order = np.argsort(-scores * (windows >= 0).mean(axis=1), kind="stable")
    passages = groups[order].astype(np.int64) << 32 | places[order] // PASSAGE_LENGTH
    order = order[np.sort(np.unique(passages, return_index=True)[1])]
    order = order[np.argsort(groups[order], kind="stable")]
    ranks = np.arange(len(order)) - np.searchsorted(groups[order], groups[order])
    order, ranks = order[ranks < number], ranks[ranks < number]
    examples[groups[order], ranks] = windows[order]
    return examples
