"""What the drivers in `train/` share."""

import sys
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from jaxemb.commands.output import print_json
from jaxemb.data.corpus import Corpus, encode_corpus
from jaxemb.data.sources import builtin_corpus
from jaxemb.errors import JaxembError
from jaxemb.model.folder import save
from jaxemb.model.model import Model
from jaxemb.model.store import check_destination, stored_bytes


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

    def encode(self, progress: bool, **settings: Any) -> Corpus:
        """`encode_corpus`, with these settings."""
        if progress and sys.stderr.isatty():
            names = ", ".join(map(str, self.corpus)) if self.corpus else "the built-in corpus"
            print(f"Reading {names:.200}", file=sys.stderr)
        source = builtin_corpus() if self.corpus is None else self.corpus
        return encode_corpus(
            source, column=self.column, max_documents=self.max_documents, **settings
        )

    def encode_for(self, model: Model, progress: bool) -> Corpus:
        """In a model's words. The built-in corpus is only for a model that was made from it."""
        encoded = self.encode(progress, vocabulary=model.vocabulary)
        sizes = [stage.settings.get("corpus_words") for stage in model.history]
        if self.corpus is None and encoded.total_words not in sizes:
            raise JaxembError(
                "the model was not trained on the built-in corpus; give its text as --corpus"
            )
        return encoded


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
