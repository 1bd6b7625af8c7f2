"""python -m benchmarks.wordnet

Make the two WordNet tables that ship again, after `python -m nltk.downloader wordnet`.
"""

from collections.abc import Sequence

import numpy as np

from jaxemb.data.lexicon.glosses import wordnet_glosses, write_gloss_table
from jaxemb.data.lexicon.wordnet import write_english_table


def with_one_meaning(words: Sequence[str], candidates: np.ndarray) -> np.ndarray:
    """[words] Which of the candidates are in exactly one synset, in any part of speech."""
    pairs, glosses = zip(words, candidates, strict=True), wordnet_glosses()
    return np.array([wanted and len(glosses.entries(word)) == 1 for word, wanted in pairs])


if __name__ == "__main__":
    write_english_table()
    write_gloss_table()
