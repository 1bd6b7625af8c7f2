"""The flags that give a search log."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from jaxemb.errors import JaxembError


@dataclass(frozen=True, kw_only=True)
class QueryFlags:
    """Words that people type, and that the text lacks, are mapped to the text's own."""

    queries: Path | None = None
    """A query on each line, or a table with a column named query or text, and perhaps count."""
    query_column: str | None = None
    """The column that holds the queries, if it has another name."""

    def read(self) -> Counter[str] | None:
        from jaxemb.data.benchmarks.search import read_log  # Slow to import.

        if self.queries is None and self.query_column is not None:
            raise JaxembError("--query-column needs --queries")
        return None if self.queries is None else read_log(self.queries, self.query_column)
