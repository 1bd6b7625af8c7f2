"""Open users' files, compressed, archived or plain, and decode them."""

import codecs
import io
import os
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path, PurePosixPath
from typing import Annotated, Any

from jaxemb.errors import JaxembError, WrongTypeError, naming


def _usable(name: str, path: Any) -> Any:
    if (
        "\0" in (text := str(path))
        or max(map(len, re.split(rb"[/\\]", text.encode(errors="replace")))) > 255
    ):
        raise WrongTypeError(f"{name} must be a file's name, not {path!r:.60}")
    return path


PathLike = Annotated[str | os.PathLike[str], _usable]
Stream = Any
"""Bytes, with `peek` and `read1`."""

COMPRESSED = ".gz", ".bz2", ".xz", ".zst"
# These are zip files too, but each is one document.
OFFICE = ".xlsx", ".xlsm", ".ods", ".docx", ".pptx", ".odt", ".epub"
_PART_BYTES, _MAX_LINE = 1 << 18, 1 << 27


def cache_folder() -> Path:
    import platformdirs

    return Path(os.environ.get("JAXEMB_CACHE") or platformdirs.user_cache_path("jaxemb"))


def list_files(paths: Iterable[PathLike]) -> list[Path]:
    """All at once, so that a missing last file is reported before hours of reading."""
    found = []
    for path in map(Path, paths):
        if os.path.isdir(path):
            found += list_files(sorted(each for each in path.iterdir() if each.name[0] != "."))
        elif str(path) == "-" or os.path.exists(path):
            found.append(path)
        else:
            raise JaxembError(f"no such file or folder: {str(path)[:300]!r}")
    return found


def suffix_of(name: PathLike) -> str:
    """In lower case, less any for compression."""
    suffixes = [each for each in Path(str(name).lower()).suffixes if each not in COMPRESSED]
    return suffixes[-1] if suffixes else ""


@contextmanager
def open_members(
    path: PathLike, file: Stream = None
) -> Iterator[tuple[Iterator[tuple[str, Stream]], bool]]:
    """The name and bytes of a file, or of each in its archive, and whether there may be several.

    The contents tell the compression. `-` is standard input, and `file` is the path, opened.
    """
    import tarfile
    import zipfile

    from xopen import xopen

    def unpacked(names: Iterable[Any], open_member: Any) -> Iterator[tuple[str, Stream]]:
        for each in names:
            with open_member(each) as member:
                yield getattr(each, "name", each), xopen(member, "rb", threads=0)

    with naming("standard input" if str(path) == "-" else path):
        try:
            if file is None:  # By its number, so that a wrong suffix is not believed.
                flags = os.O_RDONLY | getattr(os, "O_BINARY", 0)
                number = os.dup(sys.stdin.fileno()) if str(path) == "-" else os.open(path, flags)
                file = open(number, "rb")  # noqa: SIM115
            stream: Stream = xopen(file, "rb", threads=0)
            with closing(file):
                start = stream.peek(512)
                if start.startswith(b"PK\3\4") and suffix_of(path) not in OFFICE:
                    archive = zipfile.ZipFile(stream)
                    names = sorted(n for n in archive.namelist() if _is_shown(n) and n[-1] != "/")
                    yield unpacked(names, archive.open), len(names) > 1
                elif start[257:263] in (b"ustar\0", b"ustar "):
                    tar = tarfile.open(fileobj=stream, mode="r|")  # noqa: SIM115
                    files = (each for each in tar if each.isfile() and _is_shown(each.name))
                    yield unpacked(files, tar.extractfile), True
                else:
                    yield iter([(str(path), stream)]), False
        except Exception as error:
            # Each decompressor has an error class of its own.
            is_library = type(error).__module__ not in ("builtins", JaxembError.__module__)
            if not is_library and not isinstance(error, OSError | EOFError | RuntimeError):
                raise
            raise JaxembError(f"cannot read it: {getattr(error, 'strerror', 0) or error}") from None


def _is_shown(name: str) -> bool:
    return not any(part.startswith((".", "__MACOSX")) for part in PurePosixPath(name).parts)


@contextmanager
def open_one(path: PathLike) -> Iterator[tuple[str, Stream]]:
    """A file, or the only one in its archive."""
    with open_members(path) as (members, _):
        if (first := next(members, None)) is None:
            raise JaxembError("the archive is empty")
        try:
            yield first
        finally:
            if other := next(members, None):
                raise JaxembError(f"it holds {first[0]} and {other[0]}; unpack the file you want")


def decode(stream: Stream, encoding: str = "utf-8", *, verbatim: bool = False) -> Iterator[str]:
    """Text in parts, as they arrive. Line ends become `\\n`, unless it is to be verbatim."""
    codec = "utf-8-sig" if codecs.lookup(encoding).name == "utf-8" else encoding
    decoder = io.IncrementalNewlineDecoder(codecs.getincrementaldecoder(codec)(), not verbatim)
    line, data, fix = 1, b"?", "save it as UTF-8, or give a corpus's --encoding"
    while data:
        try:
            part = decoder.decode(data := stream.read1(_PART_BYTES), final=not data)
        except UnicodeError as error:
            read, at = getattr(error, "object", data), getattr(error, "start", 0)
            line, near = line + read.count(b"\n", 0, at), read[max(0, at - 20) : at + 10]
            cause = f"line {line} is not {encoding.upper()} (near {near!r})"
            raise JaxembError(f"{cause}; {fix}") from None
        if "\0" in part:
            line += part.count("\n", 0, part.index("\0"))
            raise JaxembError(f"line {line} holds NUL bytes, so is not {encoding.upper()}; {fix}")
        line += part.count("\n")
        yield part


def split_lines(parts: Iterable[str]) -> Iterator[str]:
    """Whole lines, with their ends."""
    rest: list[str] = []
    for part in parts:
        head, end, tail = part.rpartition("\n")
        if end:
            yield from io.StringIO("".join([*rest, head, end]))
        rest = [tail] if end else [*rest, tail]
        if sum(map(len, rest)) > _MAX_LINE:
            raise JaxembError(f"it has a line of more than {_MAX_LINE:,} characters")
    yield from filter(None, ["".join(rest)])


@contextmanager
def open_text(path: PathLike, encoding: str = "utf-8") -> Iterator[Iterator[str]]:
    """The lines of one file."""
    with open_one(path) as (_, stream):
        yield split_lines(decode(stream, encoding))
