"""Save a run as it goes, so that it can be resumed.

A checkpoint is stored as a model is, so it is replaced all at once and its parts have checksums.
"""

import json
import math
import shutil
import signal
import threading
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from os import PathLike
from pathlib import Path
from typing import Annotated, Any

import filelock
import numpy as np

from jaxemb.checks import Range, check
from jaxemb.data.corpus.encoding import Corpus
from jaxemb.errors import JaxembError
from jaxemb.model.model import Model
from jaxemb.model.storage import store

INTERVAL = 60.0
Interval = Annotated[float, Range(0, math.inf)]
"""Seconds between saves. At infinity, only a signal makes one."""
# Saves are at least this many times as far apart as they are long.
_PATIENCE = 50
_FORMAT = "jaxemb-checkpoint"
_LOCK = "running.lock"


class Checkpoints:
    """Named states of one run, which are kept in a folder until the run has finished.

    Use it as a context around the run and the saving of its model. `interval` is in seconds.
    """

    def __init__(
        self, folder: str | Path, *, resume: bool = False, interval: float = INTERVAL
    ) -> None:
        self.folder = Path(check("folder", folder, str | PathLike))
        self._resume = check("resume", resume, bool)
        self._interval: float = check("interval", interval, Interval)
        self._due = time.monotonic() + self._interval
        self._lock = filelock.FileLock(self.folder / _LOCK, timeout=0)
        self._made = [each for each in self.folder.parents if not each.exists()]

    def __enter__(self) -> "Checkpoints":
        self.folder.mkdir(parents=True, exist_ok=True)
        try:
            self._lock.acquire()
        except filelock.Timeout:
            raise JaxembError(f"another run is using {self.folder}") from None
        if self._saved() and not self._resume:
            self._lock.release()
            raise JaxembError(
                f"{self.folder} holds an unfinished run. Go on with --resume, or delete that folder"
            )
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        is_finished = kind is None or not self._saved()
        for state in self.folder.glob("state-*") if is_finished else ():
            (state / store.MANIFEST).unlink(
                missing_ok=True
            )  # First, so that no half state is seen.
            shutil.rmtree(state)
        self._lock.release()
        with suppress(OSError):  # Folders that hold anything else stay.
            (self.folder / _LOCK).unlink(missing_ok=True)
            for folder in (self.folder, *self._made):
                folder.rmdir()

    def _saved(self) -> list[Path]:
        return list(self.folder.glob(f"state-*/{store.MANIFEST}"))

    def named(self, name: str, identity: dict[str, Any]) -> "Checkpoint":
        """`identity` is what must be the same for a run to resume from this state."""
        return Checkpoint(self, self.folder / f"state-{name}", json.loads(json.dumps(identity)))

    def is_due(self) -> bool:
        return time.monotonic() >= self._due

    def note_save(self, seconds: float) -> None:
        wait = max(self._interval, _PATIENCE * seconds) if self._interval else 0
        self._due = time.monotonic() + wait


class Checkpoint:
    """One state of a run."""

    def __init__(self, owner: Checkpoints, folder: Path, identity: dict[str, Any]) -> None:
        self.owner, self._folder, self._identity = owner, folder, identity

    def load(self) -> tuple[dict[str, Any], dict[str, Any]] | None:
        """The figures and arrays that were saved, if any."""
        if not (self._folder / store.MANIFEST).exists():
            return None
        try:
            manifest, arrays = store.read(self._folder, _FORMAT, verify=True)
        except ValueError as error:
            raise JaxembError(f"the checkpoint {self._folder} is damaged: {error}") from None
        old, new = manifest["identity"], self._identity
        if names := [name for name in old | new if old.get(name) != new.get(name)]:
            listed = "; ".join(
                f"{name} was {old.get(name)} and is {new.get(name)}" for name in names
            )
            raise JaxembError(f"cannot resume from {self.owner.folder}: {listed}")
        # Windows cannot replace or delete a file while a map of it is held.
        return manifest["figures"], {name: np.array(array) for name, array in arrays.items()}

    def save(self, figures: dict[str, Any], arrays: dict[str, Any]) -> None:
        started, manifest = time.monotonic(), {"identity": self._identity, "figures": figures}
        store.write(self._folder, _FORMAT, manifest, {n: np.asarray(a) for n, a in arrays.items()})
        self.owner.note_save(time.monotonic() - started)


def fingerprint(subject: Corpus | Model) -> str:
    """Tells a corpus or a model from another, in words that an error can show."""
    checksum = zlib.crc32("\0".join(subject.vocabulary.words).encode(errors="replace"))
    if isinstance(subject, Corpus):
        return f"{subject.total_words:,} words ({zlib.crc32(subject.ids.data, checksum):08x})"
    vectors = np.ascontiguousarray(subject.vectors)
    return f"{len(subject):,} vectors ({zlib.crc32(vectors.data, checksum):08x})"


@contextmanager
def held_interrupts(wanted: bool) -> Iterator[threading.Event]:
    """Ctrl-C and SIGTERM set the event, so that a loop can save first. A second acts at once."""
    asked, numbers = threading.Event(), (signal.SIGINT, signal.SIGTERM)
    if not wanted or threading.current_thread() is not threading.main_thread():
        yield asked
        return

    def restore() -> None:
        for number, handler in zip(numbers, before, strict=True):
            signal.signal(number, signal.SIG_DFL if handler is None else handler)

    def hold(*_: object) -> None:
        asked.set()
        restore()

    before = [signal.signal(number, hold) for number in numbers]
    try:
        yield asked
    finally:
        restore()
