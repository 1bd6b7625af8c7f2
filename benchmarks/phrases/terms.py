"""python -m benchmarks.phrases.terms"""

import csv
import random
import time
from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from jaxemb import PhrasesConfig, Tokenizer
from jaxemb.commands.output import print_table
from jaxemb.commands.runner import run
from jaxemb.data.corpus.counting import Text, read_text
from jaxemb.data.corpus.encoding import MIN_COUNT, phrases_of, select_words
from jaxemb.data.corpus.marks import BREAK
from jaxemb.data.corpus.phrases import count_listed
from jaxemb.data.text.files import open_text

_COUNT, _BEST, _SHOWN = PhrasesConfig().phrase_count, 5000, 100


def main(
    corpus: list[Path], mesh: Path | None = None, gensim: bool = True, show: bool = False
) -> None:
    """Find and join a text's phrases, beside gensim's two passes. Neither is timed reading it.

    Args:
        corpus: Raw text. gensim gets our words, cut at our punctuation, and its English connectors.
        mesh: A TSV of ids, headings and entry terms split by a bar, to count among the phrases.
        gensim: Run it too.
        show: Print the best 100 phrases of each, and 100 at random, to be read.
    """
    text = read_text(corpus, Tokenizer())
    tenth = _first(text, len(text.ids) // 10)
    seconds = {"jaxemb": _timed(lambda: _ours(text))[0]}
    ranked = {"jaxemb": [each.term for each in phrases_of(text, PhrasesConfig())]}
    if gensim:
        seconds["gensim"], ranked["gensim"] = _timed(_gensim(text))
    gold = _terms_in(text, mesh) if mesh else set()
    print_table(
        ["finder", "CPU seconds", "phrases", f"MeSH in {_BEST:,}", f"of MeSH's {len(gold):,}"],
        (
            [name, f"{seconds[name]:.2f}", f"{len(terms):,}", len(gold & set(terms[:_BEST]))]
            + [f"{len(gold & set(terms)) / max(1, len(gold)):.1%}"]
            for name, terms in ranked.items()
        ),
    )
    print(f"\nOn the first tenth, jaxemb takes {_timed(lambda: _ours(tenth))[0]:.2f} s.")
    for name, terms in ranked.items() if show else ():
        drawn = random.Random(0).sample(terms, min(_SHOWN, len(terms)))
        print(f"\n{name}, best: {', '.join(terms[:_SHOWN])}\n\n{name}, random: {', '.join(drawn)}")


def _timed(work: Callable[[], Any]) -> tuple[float, Any]:
    """Both finders use one core."""
    started, result = time.process_time(), work()
    return time.process_time() - started, result


def _ours(text: Text) -> None:
    select_words(text, MIN_COUNT, PhrasesConfig(), None)


def _gensim(text: Text) -> Callable[[], list[str]]:
    from gensim.models.phrases import ENGLISH_CONNECTOR_WORDS, Phrases

    words = np.array([*text.tokens.to_pylist(), "", ""], object)[text.ids].tolist()
    cuts = np.flatnonzero((text.marks & BREAK > 0) | (text.ids < 0)).tolist()
    clauses = [list(filter(None, words[start:end])) for start, end in pairwise([0, *cuts])]

    def find() -> list[str]:
        joined, scores = clauses, dict[str, float]()
        for _ in range(2):
            found = Phrases(joined, _COUNT, connector_words=ENGLISH_CONNECTOR_WORDS).freeze()
            joined, scores = [found[clause] for clause in joined], scores | found.phrasegrams
        return [term.replace("_", " ") for term in sorted(scores, key=lambda term: -scores[term])]

    return find


def _first(text: Text, size: int) -> Text:
    """The start of a text, as if it had been read alone."""
    ids = text.ids[:size]
    counts = np.bincount(ids[ids >= 0])
    order = np.argsort(-counts, kind="stable")
    ids = np.where(ids < 0, ids, np.argsort(order)[ids]).astype(np.int32)
    changes = {"tokens": text.tokens.take(order), "counts": counts[order], "ids": ids}
    return replace(text, **changes, marks=text.marks[:size], total_words=int(counts.sum()))


def _terms_in(text: Text, mesh: Path) -> set[str]:
    """MeSH's terms of two to four words that the text holds often enough, but for inverted ones."""
    with open_text(mesh) as lines:
        rows = csv.reader(lines, delimiter="\t", quoting=csv.QUOTE_NONE)
        terms = [term for _, heading, entries in rows for term in (heading, *entries.split("|"))]
    found = count_listed(text, [term for term in terms if "," not in term])
    found = found.take((found.counts >= _COUNT) & (found.parts[:, 4] < 0))
    return {term.replace("_", " ") for term in found.spelt(text)}


if __name__ == "__main__":
    run(main)
