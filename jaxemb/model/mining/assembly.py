"""Make one thesaurus of the pairs of every kind."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from jaxemb.data.lexicon.sheets import Pair
from jaxemb.model.mining.judging import MIN_SCORE
from jaxemb.model.mining.queries import order_by_traffic
from jaxemb.model.mining.review import Verdict, merge
from jaxemb.model.mining.terms import stemming
from jaxemb.model.model import Model
from jaxemb.model.query.nearest import pair_cosines
from jaxemb.model.thesaurus import Thesaurus


def assemble(
    model: Model,
    pairs: Iterable[Pair],
    language: str,
    review: Sequence[Verdict] = (),
    log: Mapping[str, int] | None = None,
    words: Mapping[str, int] | None = None,
) -> Thesaurus:
    """`words` has the counts of words that the vocabulary lacks."""
    stem = stemming(language)
    merged = merge((pair for pair in pairs if pair.score >= MIN_SCORE), stem, review)
    ids = model.vocabulary.encode([term for pair in merged for term in pair[:2]]).reshape(-1, 2)
    counts = np.where(ids >= 0, model.vocabulary.counts[ids], 0).tolist()
    cosines = pair_cosines(model.vectors, ids).tolist()
    words = words or {}
    merged = [
        pair._replace(
            score=round(float(pair.score), 3),
            is_sure=bool(pair.is_sure),
            cosine=round(cosine, 3) if is_known else None,
            word_count=pair.word_count or first or words.get(pair.word, 0),
            synonym_count=max(pair.synonym_count, second) or words.get(pair.synonym, 0),
        )
        for pair, cosine, (first, second), is_known in zip(
            merged, cosines, counts, ids.min(axis=1) >= 0, strict=True
        )
    ]
    rejected = [verdict[:2] for verdict in review if not verdict.is_approved]
    return Thesaurus.of(order_by_traffic(merged, log, stem) if log else merged, language, rejected)
