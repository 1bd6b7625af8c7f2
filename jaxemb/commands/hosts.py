"""The flags that spread a run over hosts."""

from dataclasses import dataclass

from jaxemb.errors import JaxembError


@dataclass(frozen=True, kw_only=True)
class HostFlags:
    """To train on several hosts, start the same command on each."""

    coordinator: str | None = None
    """The ADDRESS:PORT of process 0, which writes the model."""
    processes: int = 1
    """How many there are."""
    process_id: int = 0
    """This one's number, from 0."""

    def __post_init__(self) -> None:
        if not 0 <= self.process_id < self.processes:
            raise JaxembError(f"process_id must be from 0 to {self.processes - 1}")
        if (self.processes > 1) != bool(self.coordinator):
            raise JaxembError("give both a coordinator and more than one process, or neither")
