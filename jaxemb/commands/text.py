"""The flags that choose the text to train on."""

import sys
from dataclasses import dataclass, fields
from functools import partial
from pathlib import Path
from typing import Any

from jaxemb.config.text import Reading
from jaxemb.data.corpus.encoding import MIN_COUNT, Corpus, encode_corpus
from jaxemb.data.corpus.vocabulary import Vocabulary
from jaxemb.data.text.sources import builtin_corpus
from jaxemb.data.text.tokens import Tokenizer
from jaxemb.errors import UnsuitableError
from jaxemb.model.model import Model
from jaxemb.training.corpus_cache import cached


@dataclass(frozen=True, kw_only=True)
class TextFlags(Reading):
    """The text to train on."""

    corpus: list[Path] | None = None
    """Files of text, JSONL, CSV, TSV or Parquet; folders; - for standard input; or
    hf:OWNER/NAME[:CONFIG[:SPLIT]]. By default, 2M words of State of the Union addresses."""
    cache: bool = True
    """Keep files of over 100 MB encoded in your cache folder, or $JAXEMB_CACHE, for later runs."""

    def encode(
        self,
        progress: bool,
        tokenizer: Tokenizer,
        min_count: int = MIN_COUNT,
        vocabulary: Vocabulary | None = None,
    ) -> Corpus:
        """As `encode_corpus` does, or from the cache."""
        if progress and sys.stderr.isatty():
            names = ", ".join(map(str, self.corpus)) if self.corpus else "the built-in corpus"
            print(f"Reading {names:.200}", file=sys.stderr)
        paths = [builtin_corpus()] if self.corpus is None else self.corpus
        reading: dict[str, Any] = {each.name: getattr(self, each.name) for each in fields(Reading)}
        encode = partial(
            encode_corpus,
            paths,
            tokenizer=tokenizer,
            min_count=min_count,
            vocabulary=vocabulary,
            **reading,
        )

        def fits(found: Corpus) -> bool:
            if vocabulary is None:
                return found.min_count == min_count
            return found.vocabulary.words == vocabulary.words

        if not self.cache:
            return encode()
        return cached(paths, tokenizer, reading, encode, fits, keep=vocabulary is None)

    def encode_for(self, model: Model, progress: bool) -> Corpus:
        """In a model's words. The built-in corpus is only for a model that was made from it."""
        encoded = self.encode(progress, model.vocabulary.tokenizer, vocabulary=model.vocabulary)
        sizes = [stage.settings.get("corpus_words") for stage in model.history]
        if self.corpus is None and encoded.total_words not in sizes:
            raise UnsuitableError(
                "the model was not trained on the built-in corpus; give its text as --corpus"
            )
        return encoded
