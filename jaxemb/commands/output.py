"""Results on standard output: tables for people, JSON for programs."""

import json
from collections.abc import Iterable, Sequence
from typing import Any

from tabulate import tabulate


def print_json(value: Any) -> None:
    print(json.dumps(value, indent=2, ensure_ascii=False, allow_nan=False))


def print_table(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    # Number parsing would turn the word `007` into 7.
    print(tabulate(list(rows), headers, disable_numparse=True))


def format_score(value: float | None) -> str:
    return "n/a" if value is None else f"{value:.3f}"
