"""Glosses, and the user's own keywords and sentences, as contexts of their words."""

import math
from itertools import chain

import numpy as np

from jaxemb.algorithms import contexts
from jaxemb.algorithms.arrays import unit
from jaxemb.algorithms.senses import Seeds
from jaxemb.config.senses import MAX_SENSES, MatchConfig
from jaxemb.data.corpus.counting import read_text
from jaxemb.data.corpus.joining import join_phrases
from jaxemb.data.corpus.vocabulary import Vocabulary
from jaxemb.data.corpus.windows import NO_WORD, Windows
from jaxemb.data.lexicon.glosses import Entry
from jaxemb.data.ragged import concatenate_ranges, starts_of
from jaxemb.errors import JaxembError
from jaxemb.model.senses import Classifier, Name
from jaxemb.training.senses.plan import Plan

# A gloss is a bag of this many words at most, of which each linked gloss gives this many.
_BAG_WORDS, _LINKED_WORDS = 96, 12
_BAGS_IN_CACHE = 64
# A sense with more capitals than the first share is a name, and one with fewer than the second not.
_NAME_ABOVE, _NO_NAME_BELOW = 0.8, 0.4
# One part of speech is ruled out if the words that lead to the other are this much commoner.
_CUE_LEAD = 0.12


class Dictionary:
    """The glosses of the words that a run examines, in the model's word ids."""

    def __init__(self, plan: Plan, words: np.ndarray) -> None:
        self._glosses, self._vocabulary = plan.request.glosses, plan.start.vocabulary
        self._config: MatchConfig = plan.config.matching
        self._entries: dict[int, list[Entry]] = {}
        if self._glosses is None:
            return
        spelt = self._vocabulary.words
        self._entries = {w: self._glosses.entries(spelt[w])[:MAX_SENSES] for w in words.tolist()}
        places = sorted({entry.place for entry in chain(*self._entries.values())})
        self._rows = dict(zip(places, range(len(places)), strict=True))
        if places:
            self._bags, self._weights = self._make_bags(places, plan.skipped)

    def _make_bags(self, places: list[int], skipped: int) -> tuple[np.ndarray, np.ndarray]:
        """[places, width] Each gloss's word ids and then its links', and their weights."""
        assert self._glosses is not None
        groups = [[place, *self._glosses.links[place]] for place in places]
        needed, members = np.unique(np.fromiter(chain(*groups), int), return_inverse=True)
        lines = "".join(f"{self._glosses.text(place)}\n" for place in needed.tolist())
        text = read_text(iter([lines]), self._vocabulary.tokenizer)
        ids = np.append(text.ids_in(self._vocabulary), (NO_WORD, NO_WORD))[text.ids]
        is_kept = ids >= skipped
        lengths = np.bincount(np.cumsum(text.ids == NO_WORD)[is_kept], minlength=len(needed))

        sizes = np.array(list(map(len, groups)))
        owners = np.repeat(np.arange(len(groups)), sizes)
        is_own = np.diff(owners, prepend=-1) > 0
        taken = np.minimum(lengths[members], np.where(is_own, _BAG_WORDS, _LINKED_WORDS))
        words = ids[is_kept][concatenate_ranges(starts_of(lengths)[members], taken)]
        rows, totals = np.repeat(owners, taken), np.bincount(owners, taken).astype(int)
        columns = np.arange(len(rows)) - starts_of(totals)[rows]
        shape, fits = (len(groups), _BAG_WORDS), columns < _BAG_WORDS
        bags, weights = np.full(shape, NO_WORD, np.int32), np.zeros(shape, np.float32)
        bags[rows[fits], columns[fits]] = words[fits]
        by_member = np.where(is_own, 1, sizes[owners] ** -0.5)
        weights[rows[fits], columns[fits]] = np.repeat(by_member, taken)[fits]
        return bags, weights

    def seeds(self, words: np.ndarray, reader: Classifier) -> Seeds:
        """For a batch of words. `reader` says how contexts are made."""
        shape = len(words), MAX_SENSES if self._glosses else 1
        vectors = np.zeros((*shape, reader.table.shape[1]), np.float32)
        priors = np.zeros(shape, np.float32)
        found = [
            (row, column, word, self._rows[entry.place], self._id_of(entry), self._prior(entry))
            for row, word in enumerate(words.tolist())
            for column, entry in enumerate(self._entries.get(word, ()))
        ]
        for start in range(0, len(found), _BAGS_IN_CACHE):
            part = zip(*found[start : start + _BAGS_IN_CACHE], strict=True)
            rows, columns, targets, bags, lemmas, priors_here = map(np.array, part)
            ids, table = self._bags[bags], reader.table
            weights = self._weights[bags] * (ids != targets[:, None]) * (ids != lemmas[:, None])
            priors[rows, columns] = priors_here
            vectors[rows, columns] = contexts.embed_words(
                table[ids], weights, table[targets], reader.config, reader.pool
            )
        is_gloss = vectors.any(axis=2)
        priors -= priors.max(axis=1, keepdims=True, where=is_gloss, initial=0)
        return Seeds(vectors, priors)  # type: ignore[arg-type]

    def _id_of(self, entry: Entry) -> int:
        return self._vocabulary.find(entry.lemma) or NO_WORD

    def _prior(self, entry: Entry) -> float:
        assert self._glosses is not None
        is_noun = self._glosses.parts_of_speech[entry.place] == "n"
        return self._config.familiarity * math.log1p(entry.uses) + self._config.noun * is_noun

    def names(self, word: int, scores: np.ndarray, cues: np.ndarray) -> list[Name | None]:
        """By each sense's `scores` [senses, glosses], and its shares of `CUES` [senses, 3]."""
        entries, names = self._entries.get(word, []), list[Name | None]([None] * len(scores))
        if self._glosses is None or not entries:
            return names
        scores = scores[:, : len(entries)]
        if self._glosses.is_wordnet:
            # Contexts tell a topic, but not `Robin Hood` from a hood, nor `a bat` from `to bat`.
            capitals, as_noun, as_verb = cues.T[..., None]
            is_name = np.array([not entry.lemma.islower() for entry in entries])
            parts = np.array([self._glosses.parts_of_speech[entry.place] for entry in entries])
            is_wrong = np.where(is_name, capitals < _NO_NAME_BELOW, capitals > _NAME_ABOVE)
            is_wrong |= (parts == "v") & ("n" in parts) & (as_noun > as_verb + _CUE_LEAD)
            is_wrong |= (parts != "v") & ("v" in parts) & (as_verb > as_noun + _CUE_LEAD)
            scores = np.where(is_wrong, -1, scores)
        for sense, best in enumerate(scores.argmax(axis=1).tolist()):
            if scores[sense, best] >= max(self._config.named_above, scores[:, best].max()):
                place, lemma, _ = entries[best]
                names[sense] = Name(
                    self._glosses.labels[place],
                    self._glosses.definitions[place],
                    [
                        each.replace("_", " ")
                        for each in self._glosses.words[place]
                        if each != lemma
                    ],
                    place if self._glosses.is_wordnet else -1,
                )
        return names


def own_directions(
    word: int, senses: dict[str, list[str]], vocabulary: Vocabulary, reader: Classifier
) -> np.ndarray:
    """[senses, dim] A text that holds the word is a context of it, and any other a bag of words."""
    table, config = reader.table, reader.config

    def embed(text: str) -> np.ndarray:
        ids = vocabulary.encode(vocabulary.tokenizer.tokenize(text))
        ids = join_phrases(vocabulary, ids).ids if vocabulary.is_phrase[word] else ids
        ids = ids[(ids >= config.skipped) | (ids == word)]
        if len(places := np.flatnonzero(ids == word)):
            window = Windows(ids, config.radius).at(places[:1])[0]
            return contexts.embed(table, window, config, reader.pool)
        if not len(ids):
            return np.zeros_like(table[word])
        weights = np.ones(len(ids), np.float32)
        return contexts.embed_words(table[ids], weights, table[word], config, reader.pool)

    directions = unit(np.array([np.sum(list(map(embed, texts)), 0) for texts in senses.values()]))
    for label, direction in zip(senses, directions, strict=True):
        if not direction.any():
            raise JaxembError(
                f"the model knows no telling word in the text for the sense {label!r} of "
                f"{vocabulary.words[word]!r}; give other keywords"
            )
    return directions
