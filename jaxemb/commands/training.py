"""What the drivers in `train/` share."""

import sys
from pathlib import Path

from jaxemb.data.sources import Source, builtin_corpus
from jaxemb.errors import JaxembError
from jaxemb.model.store import check_destination


def prepare(corpus: list[Path] | None, out: Path, seed: int, progress: bool) -> Source:
    """Refuse what would fail after hours of work, and return the text to read."""
    if not 0 <= seed < 2**32:
        raise JaxembError(f"seed must be from 0 to {2**32 - 1}, not {seed}")
    check_destination(out)
    if progress and sys.stderr.isatty():
        names = "the built-in corpus" if corpus is None else ", ".join(map(str, corpus))
        print(f"Reading {names:.200}", file=sys.stderr)
    return builtin_corpus() if corpus is None else corpus
