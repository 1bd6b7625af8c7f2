"""A folder of named parts that changes all at once.

Each part's file is named after its contents, so a save never rewrites a file that is in use. It
takes effect when the manifest, which lists the files, is replaced by one atomic rename.
"""

import json
import os
import re
import tempfile
import zlib
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import filelock
import numpy as np

from jaxemb.data.text.writing import DRAFT_PREFIX, commit, draft_for
from jaxemb.errors import JaxembError

MANIFEST = "model.json"
MODEL_FORMAT = "jaxemb-model"
_PART_FILE = re.compile(r"[a-z_0-9]+-[0-9a-f]{8}\.(npy|json)")
_LOCK = ".jaxemb-lock"
CHECKPOINT = "jaxemb-checkpoint"


def check_destination(folder: Path, format: str = MODEL_FORMAT) -> None:
    """Raise unless a model can be written here without touching anything but an older model."""
    try:
        nearest = next(path for path in (folder, *folder.parents) if os.path.lexists(path))
        if not nearest.is_dir():
            raise JaxembError(f"cannot write a model to {folder}: {nearest} is not a folder")
        tempfile.TemporaryFile(dir=nearest).close()
        is_occupied = folder.exists() and not all(map(_may_be_left, os.listdir(folder)))
    except OSError as error:
        raise JaxembError(f"cannot write a model to {folder}: {error.strerror}") from None
    if is_occupied and _current_files(folder, format) is None:
        raise JaxembError(f"{folder} holds files that are not a model; use a new or empty folder")


def _may_be_left(name: str) -> bool:
    """Whether a first run or save that was killed could have left this."""
    return name.startswith((DRAFT_PREFIX, _LOCK, CHECKPOINT)) or bool(_PART_FILE.fullmatch(name))


def _current_files(folder: Path, format: str = MODEL_FORMAT) -> set[str] | None:
    try:
        files = read_manifest(folder, format)["files"]
        return {_part_path(folder, name).name for name in files.values()}
    except (ValueError, KeyError, TypeError, AttributeError):
        return None


def stored_bytes(folder: Path) -> int:
    """The size of the model in a folder."""
    return sum(
        (folder / name).stat().st_size for name in {MANIFEST, *(_current_files(folder) or ())}
    )


def write(folder: Path, format: str, manifest: dict[str, Any], parts: dict[str, Any]) -> None:
    """Store arrays as `.npy` and other parts as JSON, in place of any model in the folder."""
    check_destination(folder, format)
    folder.mkdir(parents=True, exist_ok=True)
    with filelock.FileLock(folder / _LOCK):  # Two saves would remove each other's parts.
        for draft in folder.glob(f"{DRAFT_PREFIX}*"):  # Left by a save that was killed.
            draft.unlink()
        _write(folder, format, manifest, parts)


def _write(folder: Path, format: str, manifest: dict[str, Any], parts: dict[str, Any]) -> None:
    old_files, files = _current_files(folder, format) or set(), {}
    try:
        for name, part in parts.items():
            with draft_for(folder / name) as draft:
                suffix = "npy" if isinstance(part, np.ndarray) else "json"
                files[name] = f"{name}-{_dump(part, draft)}.{suffix}"
                if not _is_intact(folder / files[name]):  # Windows cannot replace a mapped file.
                    commit(draft, folder / files[name])
        with draft_for(folder / MANIFEST) as draft:
            _dump({"format": format, **manifest, "files": files}, draft, indent=2)
            commit(draft, folder / MANIFEST)
    finally:
        # Older files of these parts may be left from a save that was killed.
        strays = {each for each in os.listdir(folder) if each.rpartition("-")[0] in parts}
        in_use = _current_files(folder, format) or set()
        for name in {*old_files, *filter(_PART_FILE.fullmatch, strays)} - in_use:
            with suppress(OSError):  # Nor can it remove one. A later save will.
                (folder / name).unlink()


def _dump(part: Any, path: Path, indent: int = 0) -> str:
    """Write a part, and return its checksum."""
    with path.open("wb") as file:
        if isinstance(part, np.ndarray):
            # Given a real file, NumPy writes to it directly, and hides why that failed.
            np.lib.format.write_array(SimpleNamespace(write=file.write), part, allow_pickle=False)
        else:
            file.write(json.dumps(part, ensure_ascii=False, indent=indent).encode())
    return _checksum(path)


def _checksum(path: Path) -> str:
    checksum = 0
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            checksum = zlib.crc32(block, checksum)
    return f"{checksum:08x}"


def _is_intact(path: Path) -> bool:
    return path.exists() and path.stem.endswith(_checksum(path))


def _part_path(folder: Path, name: str) -> Path:
    if not _PART_FILE.fullmatch(name):
        raise ValueError(f"{MANIFEST} lists {name!r}, which is not a model's file")
    return folder / name


def read(folder: Path, format: str, *, verify: bool) -> tuple[dict[str, Any], dict[str, Any]]:
    """The manifest and the parts."""
    manifest = read_manifest(folder, format)
    return manifest, {
        name: _read_part(folder, file, verify) for name, file in manifest["files"].items()
    }


def read_manifest(folder: Path, format: str = MODEL_FORMAT) -> dict[str, Any]:
    """The folder's manifest."""
    if not (folder / MANIFEST).is_file():
        cause = f"it is not a folder with a {MANIFEST}" if folder.exists() else "it does not exist"
        raise JaxembError(f"no model at {folder}: {cause}. `jaxemb pretrain` trains one")
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
    except ValueError as error:
        raise ValueError(f"{MANIFEST} is not JSON ({error})") from None
    if not isinstance(manifest, dict) or manifest.get("format") != format:
        raise JaxembError(f"no model at {folder}: its {MANIFEST} is not jaxemb's")
    return manifest


def _read_part(folder: Path, name: str, verify: bool) -> Any:
    """A part, by its file name. Arrays are memory-mapped and read-only."""
    path = _part_path(folder, name)
    if not path.exists():
        raise ValueError(f"{name} is missing")
    if (verify or path.suffix == ".json") and not _is_intact(path):
        raise ValueError(f"{name} does not match its checksum")
    if path.suffix == ".json":
        return json.loads(path.read_bytes())
    try:
        return np.lib.format.open_memmap(path, mode="r")
    except ValueError as error:
        raise ValueError(f"{name} is cut short or is not an array ({error})") from None
