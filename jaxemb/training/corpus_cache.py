"""Keep large texts encoded for later runs, while their files and settings are unchanged."""

import hashlib
import json
import os
import re
import shutil
import warnings
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

from jaxemb import data
from jaxemb.config.text import Reading
from jaxemb.data.corpus.counting import Text, from_arrays, read_text, release_pages, to_arrays
from jaxemb.data.text.files import PathLike, cache_folder, list_files
from jaxemb.data.text.tokens import Tokenizer
from jaxemb.model.storage import store

# Smaller files are read again in a few seconds.
MIN_BYTES = 100_000_000
_KEPT_TEXTS = 3
_FORMAT = "jaxemb-corpus"
# Only folders of such a name are ever removed, so the cache may lie among a user's own files.
_ENTRY = re.compile(rf"{_FORMAT}-[0-9a-f]{{24}}")


def read_cached(paths: Sequence[PathLike], tokenizer: Tokenizer, reading: Reading) -> Text:
    """As `read_text`. What is kept serves any `min_count`, phrases or vocabulary."""
    if (name := _fingerprint(paths, tokenizer, reading)) is None:
        return read_text(paths, tokenizer, reading)
    folder = cache_folder() / "jaxemb-corpora" / name
    with suppress(ValueError, KeyError, OSError):  # Absent or damaged, so it is made again.
        manifest, parts = store.read(folder, _FORMAT, verify=True)
        os.utime(folder)
        tokens = from_arrays(parts["token_ends"], parts["token_bytes"])
        arrays = parts["counts"], parts["ids"], parts["marks"]
        return Text(tokenizer, tokens, *arrays, manifest["total_words"])
    text = read_text(paths, tokenizer, reading)
    if _fingerprint(paths, tokenizer, reading) == name:
        try:
            _write(folder, text)
        except (OSError, ValueError) as error:
            warnings.warn(f"the encoded text was not kept: {error}", stacklevel=2)
    return text


def _fingerprint(paths: Sequence[PathLike], tokenizer: Tokenizer, reading: Reading) -> str | None:
    """`None` for small sources, and for streams, which cannot be known to be unchanged."""
    if not all(map(os.path.exists, paths)):
        return None
    stats = [(file, file.stat()) for file in list_files(paths) if file.is_file()]
    if len(stats) != len(list_files(paths)) or sum(s.st_size for _, s in stats) < MIN_BYTES:
        return None
    files = [(f.name, str(f.resolve()), s.st_size, s.st_mtime_ns, s.st_ctime_ns) for f, s in stats]
    digest = hashlib.sha256(json.dumps([files, asdict(tokenizer), asdict(reading)]).encode())
    for module in sorted(Path(data.__file__).parent.rglob("*.py")):  # Other code reads otherwise.
        digest.update(module.read_bytes())
    return f"{_FORMAT}-{digest.hexdigest()[:24]}"


def _write(folder: Path, text: Text) -> None:
    for each in folder.parent, folder:  # It is a copy of the user's text.
        each.mkdir(mode=0o700, parents=True, exist_ok=True)
    folder.chmod(0o700)
    ours = [each for each in folder.parent.iterdir() if _ENTRY.fullmatch(each.name)]
    for old in sorted(set(ours) - {folder}, key=os.path.getmtime, reverse=True)[_KEPT_TEXTS - 1 :]:
        shutil.rmtree(old, ignore_errors=True)
    parts = dict(zip(("token_ends", "token_bytes"), to_arrays(text.tokens), strict=True))
    parts |= {"counts": text.counts, "ids": text.ids, "marks": text.marks}
    store.write(folder, _FORMAT, {"total_words": text.total_words}, parts)
    release_pages(text.ids, text.marks)
