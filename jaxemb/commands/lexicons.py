"""The flags that choose a lexicon."""

from dataclasses import dataclass
from pathlib import Path

from jaxemb.data.lexicon.files import read_lexicon
from jaxemb.data.lexicon.relations import Lexicon
from jaxemb.data.lexicon.wordnet import wordnet_lexicon


@dataclass(frozen=True, kw_only=True)
class LexiconFlags:
    """Which synonyms and antonyms to use. With none of these, English WordNet's."""

    lexicon: tuple[Path, ...] = ()
    """Your synonyms: CSV, TSV or Solr files, or reviewed sheets."""
    antonyms: tuple[Path, ...] = ()
    """Your antonyms, a pair on each line."""
    wordnet: str | None = None
    """A language of WordNet, such as eng or fra, to use with any files of yours."""

    def given(self) -> Lexicon | None:
        """None without any flag, which leaves a stage free to do without WordNet."""
        return None if self == LexiconFlags() else self.read()

    def read(self) -> Lexicon:
        if not self.lexicon and not self.antonyms:
            return wordnet_lexicon(language=self.wordnet or "eng")
        own = read_lexicon(self.lexicon, self.antonyms)
        return own + wordnet_lexicon(language=self.wordnet) if self.wordnet else own
