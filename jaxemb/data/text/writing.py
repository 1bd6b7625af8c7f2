"""Write a file for another tool: whole, or not at all."""

import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from jaxemb.data.text.files import OPENERS, PathLike
from jaxemb.errors import JaxembError


@contextmanager
def replacing(path: PathLike) -> Iterator[BinaryIO]:
    """A stream that takes the path's place once it is complete. Its suffix picks compression."""
    path = Path(path).resolve()
    if path.exists() and not path.is_file():
        raise JaxembError(f"cannot write to {path}: it is not a plain file")
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".jaxemb-draft-{uuid.uuid4().hex}")
    try:
        with OPENERS.get(path.suffix.lower(), open)(draft, "wb") as stream:
            yield stream
        os.replace(draft, path)
    finally:
        draft.unlink(missing_ok=True)
