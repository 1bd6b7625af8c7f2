"""Find and open users' text files."""

import bz2
import gzip
import lzma
import os
import sys
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, TextIO

from jaxemb.errors import JaxembError

PathLike = str | os.PathLike[str]
OPENERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}


@contextmanager
def open_text(path: PathLike) -> Iterator[TextIO]:
    """Open a UTF-8 file, compressed or not. `-` is standard input."""
    from_stdin = str(path) == "-"
    name = "standard input" if from_stdin else path
    opener = OPENERS.get(Path(path).suffix.lower(), open)
    target = os.dup(sys.stdin.fileno()) if from_stdin else path
    with opener(target, "rt", encoding="utf-8-sig") as stream:
        try:
            yield stream
        except UnicodeDecodeError as error:
            near = error.object[max(0, error.start - 20) : error.end + 10]
            raise JaxembError(f"{name} is not UTF-8 (near {near!r}); save it as UTF-8") from None
        except (EOFError, OSError, lzma.LZMAError, zlib.error) as error:
            raise JaxembError(f"cannot read {name}: {error}") from None


def list_files(paths: Iterable[PathLike]) -> list[Path]:
    """All at once, so that a missing last file is reported before hours of reading."""
    return [file for path in paths for file in _files_under(Path(path))]


def _files_under(path: Path) -> list[Path]:
    if path.is_dir():
        visible = sorted(child for child in path.iterdir() if not child.name.startswith("."))
        return [file for child in visible for file in _files_under(child)]
    if str(path) != "-" and not path.exists():
        raise JaxembError(f"no such file or folder: {str(path)[:300]!r}")
    return [path]


def cache_folder() -> Path:
    import platformdirs

    return Path(os.environ.get("JAXEMB_CACHE") or platformdirs.user_cache_path("jaxemb"))


def compressing(file: IO[bytes], path: Path) -> Any:
    opener = OPENERS.get(path.suffix.lower())
    return opener(file, "wb") if opener else file
