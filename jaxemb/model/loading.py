"""Open whatever can stand for a model."""

import os
from pathlib import Path

from jaxemb.model import folder, store
from jaxemb.model.model import Model


def load(path: str | os.PathLike[str], *, verify: bool = False) -> Model:
    """Open a model folder, memory-mapped, or a word2vec, GloVe or fastText file.

    `verify` reads all of a folder, to test its checksums.
    """
    path = Path(path)
    if path.is_dir() or not path.exists():
        return folder.read(path, verify)
    if path.name == store.MANIFEST:
        return folder.read(path.parent, verify)
    from jaxemb.model.formats.importing import import_file  # Folders need not wait for Arrow.

    return import_file(path)
