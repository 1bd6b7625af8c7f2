"""Write a model's vectors for other tools."""

import re
import warnings
from dataclasses import replace
from typing import Literal

import numpy as np

from jaxemb.checks import checked
from jaxemb.data.text.files import PathLike
from jaxemb.data.text.writing import replacing
from jaxemb.errors import JaxembError
from jaxemb.model.formats import fasttext, word2vec
from jaxemb.model.layered import all_vectors
from jaxemb.model.model import Model
from jaxemb.model.query.senses import sense_name

VectorFormat = Literal["word2vec", "word2vec-binary", "glove", "fasttext"]
_SEPARATORS = re.compile(r"[ \t\n\r\v\f\0]")


@checked
def export(
    model: Model,
    path: PathLike,
    format: VectorFormat = "word2vec",
    *,
    senses: bool = False,
    overwrite: bool = False,
) -> None:
    """Write vectors, compressed if the name ends in .gz, .bz2 or .xz.

    `senses` adds rows such as `bank#1`. Only `fasttext` keeps the n-grams.
    """
    words, vectors = list(model.words), np.asarray(model.vectors)
    if senses:
        if format == "fasttext":
            raise JaxembError("senses can be exported as word2vec, word2vec-binary or glove")
        parts, vectors = model.require_senses(), all_vectors(model)
        split = zip(parts.classifier.words.tolist(), parts.sizes.tolist(), strict=True)
        words += [sense_name(words[word], sense) for word, size in split for sense in range(size)]
    if format == "fasttext" and model.layers and model.subwords:
        warnings.warn(
            "fastText cannot express this model's layers: known words are exact, and unseen "
            "words get no vectors",
            stacklevel=3,
        )
        model = replace(model, subwords=None)

    with replacing(path, f"{format} file", overwrite) as stream:
        if format == "fasttext":
            fasttext.write(stream, model, words, model.trained_with)
            return
        if format != "glove":
            stream.write(b"%d %d\n" % vectors.shape)
        write = word2vec.write_binary if format == "word2vec-binary" else word2vec.write_text
        write(stream, _as_tokens(words), vectors)


def _as_tokens(words: list[str]) -> list[str]:
    """These formats end a word at white space, so that becomes `_`. Words stay distinct."""
    if not _SEPARATORS.search("".join(words)) and len(set(words)) == len(words):
        return words
    taken, tokens = set(words), dict[str, None]()
    for word in words:
        token = _SEPARATORS.sub("_", word)
        while token in tokens or (token != word and token in taken):
            token += "_"
        tokens[token] = None
    old, new = next(pair for pair in zip(words, tokens, strict=True) if pair[0] != pair[1])
    warnings.warn(f"some words had to be respelt, such as {old!r} as {new!r}", stacklevel=4)
    return list(tokens)
