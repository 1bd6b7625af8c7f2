"""Open another tool's vector file, whichever format its contents show it to be."""

import re
from pathlib import Path

import numpy as np

from jaxemb.data.corpus.vocabulary import Vocabulary
from jaxemb.errors import JaxembError
from jaxemb.model.formats import fasttext, word2vec
from jaxemb.model.formats.reading import open_reader
from jaxemb.model.model import Model, Stage

_PICKLE = re.compile(rb"\x80[\2-\5]")
_CONVERSION = (
    "it is a pickle, which can run any code when opened. If you trust it, convert it with: "
    'python -c "from gensim.utils import SaveLoad; m = SaveLoad.load({!r}); '
    "getattr(m, 'wv', m).save_word2vec_format('vectors.bin', binary=True)\""
)


def import_file(path: Path) -> Model:
    """A model whose words keep their case and spelling. Of two equal words, the first stays."""
    with open_reader(path) as reader, np.errstate(all="ignore"):
        start = reader.peek(64)
        if is_fasttext := fasttext.recognizes(start):
            found = fasttext.read(reader)
        elif _PICKLE.match(start):
            raise JaxembError(_CONVERSION.format(str(path)))
        else:
            words, vectors = word2vec.read(reader)
            found = fasttext.Contents(
                words, vectors, np.zeros(len(words), np.int64), None, None, {}
            )
        _require_finite(found)

    firsts = dict(zip(reversed(found.words), range(len(found.words) - 1, -1, -1), strict=True))
    kept = slice(None) if len(firsts) == len(found.words) else np.sort(list(firsts.values()))
    words = list(dict.fromkeys(found.words))
    settings = {"format": "fasttext" if is_fasttext else "word2vec"} | found.settings
    return Model(
        Vocabulary.from_foreign(words, found.counts[kept], found.subwords is not None),
        found.vectors[kept],
        found.subwords,
        None if found.outputs is None else found.outputs[kept],
        (Stage("import", settings, []),),
    )


def _require_finite(found: fasttext.Contents) -> None:
    if not found.words:
        raise JaxembError("it holds no vectors")
    for table in (found.vectors, found.outputs, found.subwords.table if found.subwords else None):
        if table is not None and not (fine := np.isfinite(np.vecdot(table, table))).all():
            whose = repr(found.words[fine.argmin()]) if table is found.vectors else "a hidden row"
            raise JaxembError(f"the vector of {whose:.80} holds NaN, infinity or huge numbers")
