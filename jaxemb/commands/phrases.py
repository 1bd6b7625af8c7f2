"""`jaxemb phrases`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from jaxemb.checks import Range
from jaxemb.commands.output import format_score, print_json, print_table
from jaxemb.commands.text import TextFlags
from jaxemb.config.corpus import PhraseLimits, PhrasesConfig
from jaxemb.data.corpus.encoding import phrases_of
from jaxemb.data.text.tokens import Tokenizer
from jaxemb.data.text.writing import check_output, write_sheet
from jaxemb.errors import JaxembError

_SHOWN = 30
_HEADER = "phrase", "count", "score"


def main(
    text: TextFlags = TextFlags(),
    top: Annotated[int | None, Range(1, 10_000_000)] = None,
    out: Path | None = None,
    overwrite: bool = False,
    limits: PhraseLimits = PhraseLimits(),
    tokenizer: Tokenizer = Tokenizer(),
    json: bool = False,
) -> None:
    """List a text's terms of several words, best first, with their counts and scores.

    Args:
        text: The text.
        top: How many to list. By default, 30 in a table, and all in a sheet or in JSON.
        out: Write a .csv or .tsv sheet. Once you have edited it, --phrase-list reads it.
        overwrite: Replace a sheet that exists.
        limits: Which terms are found.
        tokenizer: How text becomes words.
        json: Print JSON.
    """
    if out is not None:
        check_output(out, None, overwrite)
    elif overwrite:
        raise JaxembError("--overwrite needs --out")
    found = phrases_of(text.read(True, tokenizer), PhrasesConfig(**asdict(limits)))
    rows = [(term, count, round(score, 3)) for term, count, score in found[:top]]
    if out is not None:
        write_sheet(out, _HEADER, rows, overwrite)
    if json:
        print_json([dict(zip(_HEADER, row, strict=True)) for row in rows])
    elif out is not None:
        print(f"Wrote {len(rows):,} phrases to {out}")
    else:
        shown = rows[: top or _SHOWN]
        print_table(_HEADER, ((term, f"{n:,}", format_score(score)) for term, n, score in shown))
        print(f"\n{len(shown):,} of {len(found):,} phrases")
