"""python -m benchmarks.senses.reading"""

from pathlib import Path

import numpy as np

import jaxemb
from benchmarks.wordnet import with_one_meaning
from jaxemb.commands.output import print_table
from jaxemb.commands.runner import run

_WORDS = ("mouse", "pitch", "seal", "chip", "bat", "crane", "python", "jaguar", "spring")


def main(model: Path, words: tuple[str, ...] = _WORDS, named: int = 100, seed: int = 0) -> None:
    """List some words' senses, and named senses drawn at random, for a reader to judge.

    Args:
        model: An English model with senses.
        words: The words.
        named: How many to draw.
        seed: For the draw.
    """
    loaded = jaxemb.load(model)
    senses = loaded.require_senses()
    owners = np.repeat(np.arange(len(senses.sizes)), senses.sizes)
    rows = np.random.default_rng(seed).permutation(np.flatnonzero(senses.synsets >= 0))[:named]
    drawn = [
        jaxemb.list_senses(loaded, loaded.words[senses.classifier.words[owner]])[number]
        for owner, number in zip(owners[rows], rows - senses.starts[owners[rows]], strict=True)
    ]
    for listed in [each for word in words for each in jaxemb.list_senses(loaded, word)], drawn:
        print_table(
            ["sense", "share", "definition", "typical words"],
            (
                [
                    s.name,
                    f"{s.share:.0%}",
                    f"{s.definition or s.reason or '':.70}",
                    " ".join(s.typical[:6]),
                ]
                for s in listed
            ),
        )
    for least in 50, 200:
        is_single = with_one_meaning(loaded.words, loaded.vocabulary.counts >= least)
        kept = np.mean(senses.classifier.split_index[:-1][is_single] < 0)
        print(
            f"One WordNet sense and {least} occurrences: {kept:.1%} of {is_single.sum():,} keep one"
        )


if __name__ == "__main__":
    run(main)
