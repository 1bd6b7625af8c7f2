"""Write every output file: whole or not at all, and never over a user's own work."""

import csv
import hashlib
import io
import os
import re
import uuid
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

from jaxemb.data.text.files import COMPRESSED, PathLike, cache_folder
from jaxemb.errors import JaxembError

DRAFT_PREFIX = ".jaxemb-draft-"
# What a spreadsheet would take for a formula, a number, a date or a truth value, at the start of a
# cell, or after a character at which another region's spreadsheet would start one.
_FORMULA = r"['\"\s]*[=+\-@\uff1d\uff0b\uff0d\uff20]"
_VALUE = r"'*\s*([#.\t\r]|[($£€]?\d|(true|false)$|[a-z]{3,9}[-/ ]?\d+$)"
_NOT_TEXT = rf"(?:^(?=SKIP{_VALUE})|(?:^|(?<=[;,\t\r\n]))(?=SKIP{_FORMULA}))"
_UNGUARDED = re.compile(_NOT_TEXT.replace("SKIP", ""), re.IGNORECASE)
_GUARD = re.compile(_NOT_TEXT.replace("SKIP", "'") + "'", re.IGNORECASE)


def check_output(path: PathLike, kind: str | None, overwrite: bool = False) -> None:
    """Raise unless `replacing` could write here. Call it before long work.

    A file that holds anything is replaced only with `overwrite`, or if it is our own earlier output
    of this `kind`, unchanged. A file that people edit, such as a sheet, has no kind.
    """
    path = Path(path).resolve()
    nearest = next(each for each in (path, *path.parents) if each.exists())
    if not (nearest.is_file() if nearest == path else nearest.is_dir()):
        wanted = "a plain file" if nearest == path else "a folder"
        raise JaxembError(f"cannot write to {path}: {nearest} is not {wanted}")
    if not os.access(folder := path.parent if nearest == path else nearest, os.W_OK):
        raise JaxembError(f"cannot write to {path}: {folder} is read-only")
    if nearest == path and path.stat().st_size and not overwrite and not _is_ours(path, kind):
        what = f"is not a {kind} as jaxemb wrote it" if kind else "may hold edits"
        raise JaxembError(
            f"{path} exists, and {what}; choose another name, or give --overwrite "
            "(overwrite=True in Python)"
        )


def _is_ours(path: Path, kind: str | None) -> bool:
    """A page names its maker. Other tools' formats have no room for that, so we keep a receipt."""
    with suppress(OSError), path.open("rb") as file:
        is_signed = f'<meta name="generator" content="jaxemb {kind}">'.encode() in file.read(1024)
        return bool(kind) and (is_signed or _receipt(path).read_text() == _stamp(path, kind))
    return False


def _receipt(path: Path) -> Path:
    return cache_folder() / "jaxemb-written" / hashlib.sha256(os.fsencode(path)).hexdigest()[:32]


def _stamp(path: Path, kind: str | None) -> str:
    return f"{kind} {path.stat().st_size} {path.stat().st_mtime_ns}"


@contextmanager
def replacing(path: PathLike, kind: str | None, overwrite: bool = False) -> Iterator[IO[bytes]]:
    """A stream that takes the path's place once it is complete. Its suffix picks compression."""
    from xopen import xopen

    check_output(path, kind, overwrite)
    suffix, path = Path(path).suffix.lower(), Path(path).resolve()
    compression: Any = suffix[1:] if suffix in COMPRESSED else None
    with draft_for(path) as draft:
        with xopen(draft, "wb", format=compression, threads=0) as stream:
            yield stream
        if path.exists():  # A file that was made private stays so.
            draft.chmod(path.stat().st_mode)
        check_output(path, kind, overwrite)
        commit(draft, path)
    if kind:
        with suppress(OSError):  # With no receipt, the next run asks for --overwrite.
            _receipt(path).parent.mkdir(parents=True, exist_ok=True)
            _receipt(path).write_text(_stamp(path, kind))


@contextmanager
def draft_for(path: Path) -> Iterator[Path]:
    """A new name beside `path`. Whatever still has that name at the end is removed."""
    draft = path.with_name(f"{DRAFT_PREFIX}{uuid.uuid4().hex}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        yield draft
    except OSError as error:  # The draft's name would mean nothing to the user.
        raise OSError(error.errno, error.strerror or str(error), str(path)) from None
    finally:
        with suppress(OSError):
            draft.unlink()


def commit(draft: Path, path: Path) -> None:
    """Put a finished draft in its place, so that a crash leaves either the old file or the new."""
    with draft.open("rb+") as file:
        os.fsync(file.fileno())
    os.replace(draft, path)


def write_sheet(
    path: PathLike,
    header: Sequence[str],
    rows: Iterable[Sequence[object]],
    overwrite: bool = False,
) -> None:
    """A CSV, or a TSV for that suffix, in which strings stay text in a spreadsheet."""
    suffixes, text = [suffix.lower() for suffix in Path(path).suffixes], io.StringIO()
    if ".xlsx" in suffixes:
        raise JaxembError(f"cannot write {path}: name a sheet .csv or .tsv, which Excel opens")
    writer = csv.writer(text, delimiter="\t" if ".tsv" in suffixes else ",")
    for row in (header, *rows):
        writer.writerow(guard(cell) if isinstance(cell, str) else cell for cell in row)
    with replacing(path, None, overwrite) as stream:
        stream.write(text.getvalue().encode("utf-8-sig"))  # The mark tells Excel that it is UTF-8.


def guard(text: str) -> str:
    return _UNGUARDED.sub("'", text)


def unguard(cell: str) -> str:
    return _GUARD.sub("", cell)
