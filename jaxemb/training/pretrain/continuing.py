"""Go on training a model on new text, without forgetting the old.

A word or n-gram keeps the share of its change that the new text has in all its occurrences.
"""

from dataclasses import asdict, replace

import numpy as np

from jaxemb.config.corpus import PhrasesConfig
from jaxemb.config.skipgram import SkipgramConfig
from jaxemb.data.corpus.encoding import Corpus, select_words
from jaxemb.data.corpus.ngrams import bucket_keys, bucket_uses, first_of_each_bucket
from jaxemb.data.corpus.vocabulary import Vocabulary
from jaxemb.errors import JaxembError
from jaxemb.model.model import Model, Subwords

_FIXED_SETTINGS = "recipe", "architecture", "dim", "min_ngram", "max_ngram", "buckets"


def continued_config(start: Model, config: SkipgramConfig) -> SkipgramConfig:
    """The settings to go on with. Those that give the tables their meaning are the model's."""
    start.require_trainable("more training")
    if start.outputs is None or not start.vocabulary.counts.any():
        raise JaxembError(
            "more training needs a model's output vectors and counts; start from one that "
            "`jaxemb pretrain` wrote, or from a fastText .bin that used negative sampling"
        )
    if start.senses is not None:
        raise JaxembError("more training would lose the senses; start from the model before them")
    theirs, usual = asdict(start.trained_with), asdict(SkipgramConfig())
    fixed = {name: theirs[name] for name in _FIXED_SETTINGS}
    for name, value in fixed.items():
        if getattr(config, name) not in (value, usual[name]):
            raise JaxembError(f"{name} must stay the model's {value!r} when training goes on")
    return replace(config, **fixed)


def continued_corpus(start: Model, corpus: Corpus) -> Corpus:
    """The corpus with the model's phrases joined, and the model's words kept however rare."""
    words, tokenizer = corpus.vocabulary.words, start.vocabulary.tokenizer
    if corpus.vocabulary.tokenizer != tokenizer and any(tokenizer.normalize(w) != w for w in words):
        raise JaxembError("encode the text with known=start.vocabulary")
    if corpus.text is None:
        return corpus
    listed = tuple(words[at] for at in corpus.vocabulary.phrases)
    phrases = PhrasesConfig(listed=listed, max_phrases=0) if listed else None
    return select_words(corpus.text, corpus.min_count, phrases, start.vocabulary)


def origins_in(start: Model, corpus: Corpus) -> np.ndarray:
    """Each corpus word's id in the model, or -1."""
    return start.vocabulary.encode(corpus.vocabulary.words)


def merge(
    start: Model, before: Model, after: Model, origins: np.ndarray, damped: bool = True
) -> Model:
    """All the old and new words, given the new text's model `before` and `after` training.

    Unless `damped`, each word and n-gram keeps all of its change.
    """
    assert start.outputs is not None
    assert after.outputs is not None
    is_new = origins < 0
    places = np.where(is_new, len(start) + np.cumsum(is_new) - 1, origins)
    words = (*start.words, *(after.words[index] for index in np.flatnonzero(is_new)))
    counts = np.pad(start.vocabulary.counts, (0, is_new.sum()))
    counts[places] += after.vocabulary.counts
    shares = (after.vocabulary.counts / counts[places]).astype(np.float32)[:, None]
    shares = shares if damped else np.ones_like(shares)
    order = np.argsort(-counts, kind="stable")
    joined = np.append(start.vocabulary.phrases, places[after.vocabulary.phrases])
    joined = joined[np.sort(np.unique(joined, return_index=True)[1])]
    phrases = np.argsort(order)[joined].astype(np.int32)
    spelt = tuple(words[at] for at in order)

    def blend(old: np.ndarray, new: np.ndarray) -> np.ndarray:
        table = np.pad(old, [(0, len(words) - len(old)), (0, 0)])
        table[places] += shares * (new - table[places])
        return table[order]

    return Model(
        Vocabulary(spelt, counts[order], start.vocabulary.tokenizer, phrases),
        blend(start.vectors, after.vectors),
        start.subwords and _merge_ngrams(start, before, after, damped),
        blend(start.outputs, after.outputs),
        (*start.history, *after.history),
    )


def _merge_ngrams(start: Model, before: Model, after: Model, damped: bool) -> Subwords | None:
    old, first, last = start.subwords, before.subwords, after.subwords
    if old is None or first is None or last is None:
        return old
    hashes = last.hashes[first_of_each_bucket(last.hashes, old.config)]
    buckets, old_rows = hashes % old.config.buckets, old.rows_of(hashes)
    new_uses, old_uses = (
        bucket_uses(each.words, each.counts * ~each.is_phrase, old.config)[buckets]
        for each in (after.vocabulary, start.vocabulary)
    )
    shares = (new_uses / (new_uses + old_uses).clip(min=1)).astype(np.float32)
    shares = shares if damped else np.ones_like(shares)

    # Buckets that shared a row both before and now moved alike, and go on sharing one.
    rows = np.stack([old_rows, last.rows_of(hashes)])
    (old_rows, new_rows), picks, groups = np.unique(
        rows, axis=1, return_index=True, return_inverse=True
    )
    moved = (old_rows >= 0)[:, None] * old.table[old_rows]
    moved += shares[picks, None] * (last.table[new_rows] - first.table[new_rows])

    added = np.empty(0, np.uint32) if old.by_bucket else last.hashes
    all_hashes = np.union1d(*(bucket_keys(each, old.config) for each in (old.hashes, added)))
    all_hashes = all_hashes.astype(np.uint32)
    moved_rows = np.full(old.config.buckets, -1, np.int32)
    moved_rows[buckets] = len(old.table) + groups.ravel()
    all_rows = moved_rows[all_hashes % old.config.buckets]
    all_rows = np.where(all_rows < 0, old.rows_of(all_hashes), all_rows)
    used, all_rows = np.unique(all_rows, return_inverse=True)
    table = np.concatenate([old.table[used[: -len(moved)]], moved])
    return replace(old, hashes=all_hashes, rows=all_rows.astype(np.int32), table=table)
