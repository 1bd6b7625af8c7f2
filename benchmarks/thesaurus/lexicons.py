"""python -m benchmarks.thesaurus.lexicons --corpus FILE --gold wordnet|openthesaurus|mesh"""

import gzip
import re
from pathlib import Path
from typing import Literal

import jax
import numpy as np

import jaxemb
from jaxemb.commands.output import format_score, print_table
from jaxemb.commands.runner import run
from jaxemb.data.lexicon.relations import MAX_SYNSET, fold_positions
from jaxemb.data.lexicon.sheets import Pair
from jaxemb.evaluation.thesaurus import ListScore, score_list
from jaxemb.model.mining.ranker import SHIPPED, read_weights
from jaxemb.training.thesaurus.fitting import examples_in, fit
from jaxemb.training.thesaurus.stage import conclude, gather

HELD_OUT = 0.5


def read_gold(name: str, file: Path) -> jaxemb.Lexicon:
    lines = gzip.decompress(file.read_bytes()).decode().splitlines()
    if name == "mesh":
        groups = [re.split(r"[\t|]", line)[1:] for line in lines]
    else:
        groups = [re.sub(r"\(.*?\)", "", line).split(";") for line in lines if line[:1] != "#"]
    terms = (tuple(filter(None, map(str.strip, group)))[:MAX_SYNSET] for group in groups)
    return jaxemb.Lexicon(tuple(terms))


def main(
    corpus: Path,
    gold: Literal["wordnet", "openthesaurus", "mesh"],
    gold_file: Path | None = None,
    model: Path | None = None,
    weights: Path = SHIPPED,
) -> None:
    """Score the list of pairs against a lexicon that the ranker did not see, beside the cosine.

    Args:
        corpus: The text.
        gold: For WordNet, half of the words are removed from it, and pairs of those are scored.
        gold_file: openthesaurus.txt.gz or mesh.tsv.gz.
        model: One of that text. By default, one with phrases is trained.
        weights: For WordNet, those of `benchmarks.thesaurus.weights --hold-out 0.5`.
    """
    if model is None:
        encoded = jaxemb.encode_corpus(corpus, phrases=True)
        start = jaxemb.pretrain(0, encoded)
    else:
        start = jaxemb.load(model)
        encoded = jaxemb.encode_corpus(corpus, vocabulary=start.vocabulary)
    lexicon, is_held = None, np.ones(len(start) + 1, bool)
    if gold_file is None:
        answers, is_held = jaxemb.wordnet_lexicon(), fold_positions(start.vocabulary) < HELD_OUT
        lexicon = answers.without(np.array(start.words, object)[is_held])
        is_held = np.append(is_held, False)
    else:
        answers = read_gold(gold, gold_file)

    lists, config = {}, jaxemb.ThesaurusConfig()
    for name, text in ("vectors alone", None), ("with the text", encoded):
        found = gather(start, text, config, lexicon)
        examples = examples_in(found.survey)
        fitted = fit(
            jax.random.key(0), read_weights(weights), found.survey, examples, config, False
        )
        lists[name] = jaxemb.mine_synonyms(conclude(found, *fitted))
    terms, candidates = found.survey.terms, found.survey.candidates
    cosines = np.where(candidates.is_found, found.survey.evidence["model cosine"], -9)
    nearest = candidates.pairs[np.argsort(-cosines)[:50_000]].tolist()
    lists["the cosine"] = [Pair(terms.spelt[a], terms.spelt[b]) for a, b in nearest]

    for name, pairs in lists.items():
        ids = start.vocabulary.encode([term for pair in pairs for term in pair[:2]]).reshape(-1, 2)
        pairs = [pair for pair, both in zip(pairs, ids, strict=True) if is_held[both].all()]
        scores = score_list(pairs, answers, terms.language if gold == "mesh" else None)
        scores = scores[:2] if name == "the cosine" else scores
        print_table(
            [name, *ListScore._fields[1:]], ((*s[:-1], format_score(s[-1])) for s in scores)
        )
        print()


if __name__ == "__main__":
    run(main)
