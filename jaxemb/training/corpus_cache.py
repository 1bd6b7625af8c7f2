"""Keep large encoded corpora for later runs, while their files and settings are unchanged."""

import hashlib
import json
import os
import shutil
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

import platformdirs

from jaxemb.data.corpus import counting, encoding
from jaxemb.data.corpus.encoding import Corpus
from jaxemb.data.corpus.vocabulary import Vocabulary
from jaxemb.data.text import documents, sources, tokens
from jaxemb.data.text.files import list_files
from jaxemb.data.text.tokens import Tokenizer
from jaxemb.model.storage import store

# Smaller files are read again in a few seconds.
MIN_BYTES = 100_000_000
_KEPT_CORPORA = 3
_FORMAT = "jaxemb-corpus"


def cached(
    paths: Sequence[Path],
    tokenizer: Tokenizer,
    reading: object,
    encode: Callable[[], Corpus],
    fits: Callable[[Corpus], bool],
    *,
    keep: bool,
) -> Corpus:
    """The corpus that was kept for these files, if it `fits`; else `encode()`, to `keep`.

    `reading` is any other JSON value that decides which text is read.
    """
    if (name := _fingerprint(paths, tokenizer, reading)) is None:
        return encode()
    root = Path(os.environ.get("JAXEMB_CACHE") or platformdirs.user_cache_path("jaxemb"), "corpora")
    with suppress(ValueError, KeyError, OSError):  # Absent or damaged, so it is made again.
        if fits(found := _read(root / name, tokenizer)):
            (root / name).touch()
            return found
    encoded = encode()
    if keep and _fingerprint(paths, tokenizer, reading) == name:
        try:
            _write(root / name, encoded)
        except (OSError, ValueError) as error:
            print(f"warning: the encoded corpus was not kept: {error}", file=sys.stderr)
    return encoded


def _fingerprint(paths: Sequence[Path], tokenizer: Tokenizer, reading: object) -> str | None:
    """`None` for small sources, and for streams, which cannot be known to be unchanged."""
    if not all(path.exists() for path in paths):
        return None
    listed = list_files(paths)
    stats = {str(file.resolve()): file.stat() for file in listed if file.is_file()}
    if len(stats) != len(listed) or sum(s.st_size for s in stats.values()) < MIN_BYTES:
        return None
    files = [(name, s.st_size, s.st_mtime_ns, s.st_ctime_ns) for name, s in stats.items()]
    digest = hashlib.sha256(json.dumps([files, asdict(tokenizer), reading]).encode())
    for module in (
        counting,
        encoding,
        documents,
        sources,
        tokens,
    ):  # Another release may read otherwise.
        digest.update(Path(str(module.__file__)).read_bytes())
    return digest.hexdigest()[:24]


def _read(folder: Path, tokenizer: Tokenizer) -> Corpus:
    manifest, parts = store.read(folder, _FORMAT, verify=True)
    vocabulary = Vocabulary(tuple(parts["words"]), parts["counts"], tokenizer)
    return Corpus(vocabulary, parts["ids"], manifest["total_words"], manifest["min_count"])


def _write(folder: Path, encoded: Corpus) -> None:
    folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)  # It is a copy of the user's text.
    by_use = sorted(folder.parent.iterdir(), key=lambda each: -each.stat().st_mtime)
    for old in [each for each in by_use if each != folder][_KEPT_CORPORA - 1 :]:
        shutil.rmtree(old, ignore_errors=True)
    words, counts = encoded.vocabulary.words, encoded.vocabulary.counts
    manifest = {"total_words": encoded.total_words, "min_count": encoded.min_count}
    store.write(folder, _FORMAT, manifest, {"words": words, "counts": counts, "ids": encoded.ids})
