"""The flags that spread a run over hosts."""

import re
from dataclasses import dataclass
from typing import Annotated

from jaxemb.checks import Range, Settings
from jaxemb.errors import JaxembError


@dataclass(frozen=True, kw_only=True)
class HostFlags(Settings):
    """To train on several hosts, start the same command on each."""

    coordinator: str | None = None
    """The ADDRESS:PORT of process 0, which writes the model."""
    processes: Annotated[int, Range(1, 256)] = 1
    """How many there are."""
    process_id: Annotated[int, Range(0, 255)] = 0
    """This one's number, from 0."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.process_id >= self.processes:
            raise JaxembError(f"process_id must be from 0 to {self.processes - 1}")
        if (self.processes > 1) != bool(self.coordinator):
            raise JaxembError("give both a coordinator and more than one process, or neither")
        port = re.fullmatch(r"\S+:([0-9]{1,5})", self.coordinator or "")
        if self.coordinator and not (port and 0 < int(port[1]) < 2**16):
            raise JaxembError(
                f"coordinator must be ADDRESS:PORT, with a port from 1 to 65535, not "
                f"{self.coordinator!r:.60}"
            )
