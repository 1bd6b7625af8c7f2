"""What the drivers in `train/` share."""

import sys
import time
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from jaxemb.commands.output import print_json
from jaxemb.data.corpus import MIN_COUNT, Corpus, encode_corpus
from jaxemb.data.sources import builtin_corpus
from jaxemb.data.tokens import Tokenizer
from jaxemb.data.vocabulary import Vocabulary
from jaxemb.errors import JaxembError, UnsuitableError, require_at_least
from jaxemb.model.folder import save
from jaxemb.model.model import Model
from jaxemb.model.store import CHECKPOINT, check_destination, stored_bytes
from jaxemb.training.checkpoints import INTERVAL, Checkpoints
from jaxemb.training.corpus_cache import cached


def check_run(out: Path, seed: int) -> None:
    """Refuse what would fail after hours of work."""
    if not 0 <= seed < 2**32:
        raise JaxembError(f"seed must be from 0 to {2**32 - 1}, not {seed}")
    check_destination(out)


@dataclass(frozen=True, kw_only=True)
class TextFlags:
    """The text to train on."""

    corpus: list[Path] | None = None
    """Files of text, JSONL, CSV, TSV or Parquet; folders; - for standard input; or
    hf:OWNER/NAME[:CONFIG[:SPLIT]]. By default, 2M words of State of the Union addresses."""
    column: str | None = None
    """The column that holds the text. By default, the one named text, content or body."""
    max_documents: int | None = None
    """Read only this many rows of the tables or data sets."""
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
        reading: dict[str, Any] = {"column": self.column, "max_documents": self.max_documents}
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


@dataclass(frozen=True, kw_only=True)
class CheckpointFlags:
    """A run is saved in OUT/jaxemb-checkpoint as it goes, and on Ctrl-C or SIGTERM."""

    resume: bool = False
    """Go on from the checkpoint, if there is one."""
    checkpoint_seconds: float = INTERVAL
    """The least time between saves. 0 saves after every round, and inf only on a signal."""

    def __post_init__(self) -> None:
        require_at_least(0, checkpoint_seconds=self.checkpoint_seconds)

    def open(self, out: Path, writes: bool = True) -> AbstractContextManager[Checkpoints | None]:
        if not writes:
            return nullcontext()
        return Checkpoints(out / CHECKPOINT, resume=self.resume, interval=self.checkpoint_seconds)


def finish(
    model: Model, out: Path, started: float, summary: str, json: bool, **figures: object
) -> None:
    """Save a stage's model, and say what was done."""
    save(model, out)
    seconds, stage, size = time.perf_counter() - started, model.history[-1], stored_bytes(out)
    if json:
        shape = {"model": str(out), "dim": model.dim, "words": len(model), "bytes": size}
        print_json(shape | figures | {"losses": stage.losses, "seconds": seconds})
    else:
        print(f"{summary} in {seconds:.1f} s.")
        print(f"{stage.loss_label.capitalize()}:", *(f"{loss:.3f}" for loss in stage.losses))
        print(f"Saved the model to {out} ({size / 1e6:.1f} MB)")
