"""The flags that choose the text to train on, and its phrases."""

import sys
from dataclasses import dataclass, fields
from functools import partial
from pathlib import Path

from jaxemb.config.corpus import PhraseLimits, PhrasesConfig
from jaxemb.config.text import Reading
from jaxemb.data.corpus.counting import Text, read_text
from jaxemb.data.corpus.encoding import MIN_COUNT, Corpus, encode_with
from jaxemb.data.corpus.vocabulary import Vocabulary, words_in
from jaxemb.data.lexicon.relations import Lexicon
from jaxemb.data.text.sources import builtin_corpus
from jaxemb.data.text.tables import Layout, open_table
from jaxemb.data.text.tokens import Tokenizer
from jaxemb.data.text.writing import unguard
from jaxemb.errors import JaxembError, UnsuitableError
from jaxemb.model.model import Model
from jaxemb.training.corpus_cache import read_cached

_HEADINGS = "phrase", "phrases", "term", "terms"


@dataclass(frozen=True, kw_only=True)
class TextFlags(Reading):
    """The text to train on."""

    corpus: tuple[str, ...] | None = None
    """Files of text, JSONL, CSV, TSV or Parquet; folders; - for standard input; or
    hf:OWNER/NAME[:CONFIG[:SPLIT]]. By default, 2M words of State of the Union addresses."""
    cache: bool = True
    """Keep files of over 100 MB encoded in your cache folder, or $JAXEMB_CACHE, for later runs."""

    def read(self, progress: bool, tokenizer: Tokenizer) -> Text:
        """From the cache, if it is there."""
        names = (str(builtin_corpus()),) if self.corpus is None else self.corpus
        if progress and sys.stderr.isatty():
            shown = ", ".join(names) if self.corpus else "the built-in corpus"
            print(f"Reading {shown:.200}", file=sys.stderr)
        # As a path, a missing file is an error and no text; but a path would mangle a hub's name.
        paths = [name if name.startswith("hf:") else Path(name) for name in names]
        reading = Reading(**{each.name: getattr(self, each.name) for each in fields(Reading)})
        return (read_cached if self.cache else read_text)(paths, tokenizer, reading)

    def encode(
        self,
        progress: bool,
        tokenizer: Tokenizer = Tokenizer(),
        min_count: int = MIN_COUNT,
        *,
        phrases: PhrasesConfig | None = None,
        vocabulary: Vocabulary | None = None,
        known: Vocabulary | None = None,
    ) -> Corpus:
        """As `encode_corpus` does."""
        read = partial(self.read, progress)
        return encode_with(read, tokenizer, min_count, phrases, vocabulary, known)

    def encode_for(self, model: Model, progress: bool) -> Corpus:
        """In a model's words. The built-in corpus is only for a model that was made from it."""
        encoded = self.encode(progress, vocabulary=model.vocabulary)
        sizes = [stage.settings.get("corpus_words") for stage in model.history]
        if self.corpus is None and encoded.total_words not in sizes:
            raise UnsuitableError(
                "the model was not trained on the built-in corpus; give its text as --corpus"
            )
        return encoded


@dataclass(frozen=True, kw_only=True)
class PhraseFlags(PhraseLimits):
    """Terms of several words, such as `heart attack`, get vectors of their own."""

    phrases: bool = False
    """Find them in the text."""
    phrase_list: tuple[Path, ...] = ()
    """Files of your own phrases, one on each line, or sheets from `jaxemb phrases`. They are
    joined even if no others are looked for."""

    def read(self, lexicon: Lexicon | None = None) -> PhrasesConfig | None:
        """The settings, with the lexicon's phrases among those to find."""
        limits = {each.name: getattr(self, each.name) for each in fields(PhraseLimits)}
        if not self.phrases and PhraseLimits(**limits) != PhraseLimits():
            raise JaxembError("--phrase-count, --max-phrases and --min-score need --phrases")
        listed = tuple(phrase for path in self.phrase_list for phrase in _read_phrase_list(path))
        if not self.phrases:
            return PhrasesConfig(listed=listed, max_phrases=0) if listed else None
        return PhrasesConfig(**limits, listed=listed, lexicon=lexicon.words if lexicon else ())


def _read_phrase_list(path: Path) -> list[str]:
    """Every cell of a plain list, or a sheet's column of phrases."""

    def columns(cells: list[str]) -> list[int]:
        return [at for at, cell in enumerate(cells) if cell.lower() in _HEADINGS]

    layout = Layout(lambda cells: len(cells) > 1, lambda cells: 2 * bool(columns(cells)), "\t;,")
    with open_table(path, layout) as (table, _):
        named = columns(table.header.cells)
        cells = [row.term(at) for row in table.rows for at in named or range(len(row.cells))]
        if not any(len(words_in(cell)) > 1 for cell in cells):
            raise JaxembError("it holds no phrases: put one on each line, such as `heart attack`")
    return list(map(unguard, cells))
