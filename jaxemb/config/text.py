"""The settings of reading text."""

from dataclasses import dataclass
from typing import Annotated

from jaxemb.checks import Range, Settings
from jaxemb.errors import JaxembError

Columns = str | tuple[str, ...] | None
MaxDocuments = Annotated[int | None, Range(1, 10**12)]


@dataclass(frozen=True, kw_only=True)
class Reading(Settings):
    """Which text is read from a source."""

    column: tuple[str, ...] = ()
    """The columns that hold the text. By default, the one named text, content or body."""
    max_documents: MaxDocuments = None
    """Read only this many documents: rows of a table, or lines of plain text."""
    encoding: str = "utf-8"
    """Of the text files, such as latin-1, cp1252 or utf-16."""

    def __post_init__(self) -> None:
        super().__post_init__()
        try:
            "".encode(self.encoding)
        except (LookupError, ValueError):
            raise JaxembError(f"there is no encoding {self.encoding!r}") from None

    @classmethod
    def of(cls, column: Columns, max_documents: int | None, encoding: str) -> "Reading":
        """From the arguments of a public function."""
        columns = (column,) if isinstance(column, str) else column or ()
        return cls(column=columns, max_documents=max_documents, encoding=encoding)
