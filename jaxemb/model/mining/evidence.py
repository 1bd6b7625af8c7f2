"""Measure the evidence for each pair, as the numbers that the ranker reads.

A cosine cannot tell a synonym from a sibling. These can: months, colours and brands come in crowds
and in lists, while a synonym stands out from its crowd and takes its partner's place.
"""

from concurrent.futures import Executor, ThreadPoolExecutor
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from jaxemb.model.mining.candidates import Candidates, Neighborhoods, keys_of, row_products
from jaxemb.model.mining.terms import Terms

Evidence = dict[str, np.ndarray]
"""[pairs] for each name. A name starts with its source, which a model or a text may lack."""

_ENTRIES_AT_ONCE = 1 << 21
_CAPITALS = "capital", "upper"
# One pair's counts are few. All the pairs that differ in the same way, as by `un`, say more.
_POOLED = {
    "model": ("cosine", "rank_1"),
    "text": ("contexts", "grammar_left", "grammar_right", "line_lift", "stretch_lift"),
    "lists": ("and", "or"),
}


class Usage(NamedTuple):
    """How a text uses each term. The matrices are SciPy's, with a row for each term."""

    counts: np.ndarray
    """Occurrences outside repeated passages."""
    family_counts: np.ndarray
    """Those of all a term's forms. These, the lists and the passages stand at a family's id."""
    profiles: dict[str, Any]
    """Unit rows of PPMI with the word to the left, and with the word to the right."""
    grammar: dict[str, np.ndarray]
    """The square roots of the shares of the commonest words, to the left and to the right."""
    contexts: np.ndarray
    """Those and the words two places away, reduced to dense unit vectors."""
    links: dict[str, Any]
    """How often two terms follow each other, or have only a comma, `and`, `or` or `(` between."""
    passages: dict[str, Any]
    """The lines, and the longer stretches, that hold each term."""
    traits: dict[str, np.ndarray]
    """Shares of a term's occurrences, such as those with a capital."""


def measure(terms: Terms, candidates: Candidates, usage: Usage | None) -> Evidence:
    pairs, is_found = candidates.pairs, candidates.is_found
    with ThreadPoolExecutor(2) as pool:
        spaces = pool.map(partial(_of_space, pairs), candidates.spaces)
        sources = {"model": _of_terms(terms, candidates) | next(spaces)}
        if usage is not None:
            sources["text"] = _of_usage(usage, pairs, terms.families, pool) | next(spaces)
            if "and" in usage.links:
                sources["lists"] = _of_lists(usage, terms.families[pairs])
            if "capital" in usage.traits:
                sources["capitals"] = _sides(**{n: usage.traits[n][pairs] for n in _CAPITALS})
    edits = candidates.spelling.edits + 1
    sizes = np.bincount(edits, is_found)[edits]
    sources["model"]["edit_count"] = np.log1p(sizes) * (edits > 0)
    for source, found in sources.items():
        for name in _POOLED.get(source, ()):
            excess = (found[name] - found[name] @ is_found / max(1, is_found.sum())) * is_found
            found[f"edit_{name}"] = np.bincount(edits, excess)[edits] / (sizes + 2) * (edits > 0)
    return {
        f"{source} {name}": np.asarray(values, np.float32)
        for source, found in sources.items()
        for name, values in found.items()
    }


def _sides(**values: np.ndarray) -> Evidence:
    """Columns for the more frequent term and for the other, from arrays [pairs, 2]."""
    return {f"{name}_{side}": both[:, side] for name, both in values.items() for side in (0, 1)}


def _of_terms(terms: Terms, candidates: Candidates) -> Evidence:
    pairs, spelling = candidates.pairs, candidates.spelling
    short, long = np.sort(terms.lengths[pairs]).T
    # `films` and `movies` vouch for `film` and `movie`.
    _, kin = np.unique(keys_of(terms.families[pairs]), return_inverse=True)
    parallel = np.bincount(kin, candidates.is_found)[kin] - candidates.is_found
    forms = np.bincount(terms.families)[terms.families[pairs]]
    shares_word, stems = np.zeros(len(pairs), bool), terms.stems
    is_long = np.array([len(stem) > 1 for stem in stems])[pairs].any(axis=1)
    shares_word[is_long] = [
        not set(stems[a]).isdisjoint(stems[b]) for a, b in pairs[is_long].tolist()
    ]
    is_whole = np.array([term in stem for term, stem in zip(terms.spelt, terms.stems, strict=True)])
    return {
        "distance": np.minimum(spelling.distance, 5),
        "one_edit": spelling.distance == 1,
        "shared_letters": spelling.shared / long,
        "prefix": np.minimum(spelling.prefix, 8),
        "suffix": np.minimum(spelling.suffix, 8),
        "prefix_share": spelling.prefix / short,
        "suffix_share": spelling.suffix / short,
        "shortening": spelling.is_shortening,
        "shared_word": shares_word,
        "parallel": np.sqrt(np.minimum(1, parallel / forms.min(axis=1))),
    } | _sides(
        count=np.log(terms.counts[pairs]),
        place=np.log(pairs + 50),
        length=np.log(terms.lengths[pairs] / np.median(terms.lengths[terms.widths == 1])),
        phrase=terms.widths[pairs] > 1,
        forms=np.minimum(forms, 3),
        stem=is_whole[pairs],
    )


def _of_space(pairs: np.ndarray, space: Neighborhoods) -> Evidence:
    """Crowding: how far the two stand out from each other's neighbours."""
    cosine = row_products(space.vectors, pairs)
    crowds = space.cosines[:, 2:].mean(axis=1)
    usual = np.median(crowds[crowds != 0]) if crowds.any() else 0
    first, second = (space.ids[:, :12].T.take(ids, axis=1) for ids in pairs.T)
    return {
        "cosine": cosine - usual,
        "common_neighbors": sum((first == row).sum(axis=0, dtype=np.int8) for row in second),
    } | _sides(
        rank=np.log(np.stack([space.ranks(ids, cosine) for ids in pairs.T], axis=1)),
        crowd=crowds[pairs] - usual,
        # Distances as ratios, which mean the same in a small corpus and in a large one.
        lead=np.log((1.02 - crowds[pairs]) / (1.02 - cosine[:, None])),
        lag=np.log((1.02 - cosine[:, None]) / (1.02 - space.cosines[pairs, 0])),
        third=np.log((1.02 - space.cosines[pairs, 2]) / (1.02 - cosine[:, None])),
    )


def _of_usage(usage: Usage, pairs: np.ndarray, families: np.ndarray, pool: Executor) -> Evidence:
    kin, counts = families[pairs], usage.family_counts[families[pairs]] + 1
    tasks = {n: pool.submit(_sparse_products, m, pairs) for n, m in usage.profiles.items()}
    tasks |= {n: pool.submit(_sparse_products, m, kin) for n, m in usage.passages.items()}
    found = {name: task.result() for name, task in tasks.items()}
    found |= _sides(family_count=np.log(counts))
    for name in usage.profiles:
        found[name] = np.sqrt(found[name])
    for name, holders in usage.passages.items():
        together, sizes = found.pop(name), np.diff(holders.indptr)[kin] + 1.0
        expected = sizes.prod(axis=1) / holders.shape[1]
        found[f"{name}_lift"] = np.log((together + 0.5) / (expected + 0.5))
        found[f"{name}_share"] = np.log((together + 0.3) / sizes.min(axis=1))
    found |= _sides(bursts=np.log((counts + 1) / sizes))
    found["contexts"] = row_products(usage.contexts, pairs)
    for name, shares in usage.grammar.items():
        found[f"grammar_{name}"] = -np.log(1.01 - row_products(shares, pairs))
    found |= _of_links(usage, pairs, "next", "near")
    traits = {name: np.sqrt(shares[pairs]) for name, shares in usage.traits.items()}
    return found | _sides(**{n: v for n, v in traits.items() if n not in _CAPITALS})


def _of_lists(usage: Usage, pairs: np.ndarray) -> Evidence:
    found = _of_links(usage, pairs, "and", "or", "comma", "bracket", "slash")
    for name in ("and", "comma"):
        listed = usage.links[name].sum(axis=0) + usage.links[name].sum(axis=1)
        found |= _sides(
            **{f"{name}_rate": np.sqrt(listed[pairs] / (usage.family_counts[pairs] + 1))}
        )
    return found


def _of_links(usage: Usage, pairs: np.ndarray, *names: str) -> Evidence:
    found, chances = Evidence(), usage.family_counts[pairs].min(axis=1) + 1
    for name in names:
        times = link_counts(usage.links[name], pairs)
        found |= {name: np.log1p(times), f"{name}_share": np.log1p(300 * times / chances)}
    return found


def link_counts(matrix: Any, pairs: np.ndarray) -> np.ndarray:
    """[pairs] In either order."""
    return matrix[pairs[:, 0], pairs[:, 1]] + matrix[pairs[:, 1], pairs[:, 0]]


def _sparse_products(matrix: Any, pairs: np.ndarray) -> np.ndarray:
    ends = np.cumsum(np.diff(matrix.indptr)[pairs].sum(axis=1), dtype=np.int64)
    cuts = np.unique(np.searchsorted(ends, np.arange(0, ends[-1], _ENTRIES_AT_ONCE)))[1:]
    parts = (matrix[part[:, 0]].multiply(matrix[part[:, 1]]) for part in np.split(pairs, cuts))
    return np.concatenate([part.sum(axis=1) for part in parts])
