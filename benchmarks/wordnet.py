"""WordNet as a yardstick. Install it with `python -m nltk.downloader wordnet omw-1.4`."""

from collections.abc import Sequence

import numpy as np
from nltk.corpus import wordnet


def with_one_meaning(words: Sequence[str], candidates: np.ndarray) -> np.ndarray:
    """[words] Which of the candidates are in exactly one synset, in any part of speech."""
    pairs = zip(words, candidates, strict=True)
    return np.array([wanted and len(wordnet.synsets(word)) == 1 for word, wanted in pairs])
