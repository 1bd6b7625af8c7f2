"""How the drivers in `train/` begin, are saved as they go, and end."""

import time
from collections.abc import Iterable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from pathlib import Path

from jaxemb.checks import Settings
from jaxemb.commands.output import print_json
from jaxemb.errors import JaxembError
from jaxemb.model.model import Model
from jaxemb.model.storage.folder import save
from jaxemb.model.storage.store import CHECKPOINT, MANIFEST, check_destination, stored_bytes
from jaxemb.training.checkpoints import INTERVAL, Checkpoints, Interval


def check_run(out: Path, inputs: Iterable[Path | None] = (), overwrite: bool = False) -> None:
    """Refuse an output folder that would fail after hours of work, or that the run reads from."""
    for path in filter(None, () if overwrite else inputs):
        folder = path.parent if path.name == MANIFEST else path
        if out.exists() and folder.exists() and folder.samefile(out):
            raise JaxembError(
                f"{out} is this run's own input; choose another --out, or --overwrite"
            )
    check_destination(out)


@dataclass(frozen=True, kw_only=True)
class CheckpointFlags(Settings):
    """A run is saved in OUT/jaxemb-checkpoint as it goes, and on Ctrl-C or SIGTERM."""

    resume: bool = False
    """Go on from the checkpoint, if there is one."""
    checkpoint_seconds: Interval = INTERVAL
    """The least time between saves. 0 saves after every round, and inf only on a signal."""

    def open(self, out: Path, writes: bool = True) -> AbstractContextManager[Checkpoints | None]:
        if not writes:
            return nullcontext()
        return Checkpoints(out / CHECKPOINT, resume=self.resume, interval=self.checkpoint_seconds)


def finish(
    model: Model, out: Path, started: float, summary: str, json: bool, **figures: object
) -> None:
    """Save a stage's model, and say what was done."""
    save(model, out)
    seconds, stage, size = time.perf_counter() - started, model.history[-1], stored_bytes(out)
    if json:
        shape = {"model": str(out), "dim": model.dim, "words": len(model), "bytes": size}
        print_json(shape | figures | {"losses": stage.losses, "seconds": seconds})
    else:
        print(f"{summary} in {seconds:.1f} s.")
        if stage.losses:
            print(f"{stage.loss_label.capitalize()}:", *(f"{loss:.3f}" for loss in stage.losses))
        print(f"Saved the model to {out} ({size / 1e6:.1f} MB)")
