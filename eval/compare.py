"""python -m eval.compare"""

import csv
import os
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

from jaxemb.checks import Count, Range, Seed
from jaxemb.commands.output import print_json, print_table
from jaxemb.commands.runner import DEFAULT_SENSES_MODEL, run
from jaxemb.commands.words import read_words
from jaxemb.config.senses import Examples, Occurrences, Shuffles
from jaxemb.config.text import Reading
from jaxemb.data.text.sources import builtin_corpus
from jaxemb.data.text.writing import check_output
from jaxemb.errors import JaxembError
from jaxemb.model.storage.folder import load

_BUILTIN_CUTS = (1861.0, 1933.0, 1981.0)


def main(
    model: Path = DEFAULT_SENSES_MODEL,
    groups: tuple[str, ...] = (),
    corpus: tuple[str, ...] = (),
    by: str | None = None,
    cuts: tuple[float, ...] = (),
    words: tuple[str, ...] = (),
    out: Path | None = None,
    overwrite: bool = False,
    top: Annotated[int | None, Range(1, 10**6)] = None,
    min_occurrences: Count | None = None,
    max_occurrences: Occurrences = 300,
    shuffles: Shuffles = 200,
    examples: Examples = 0,
    seed: Seed = 0,
    reading: Reading = Reading(),
    json: bool = False,
) -> None:
    """Rank the words whose use differs most between groups of text.

    With no --groups or --corpus, the built-in speeches are compared, by default in four periods.

    Args:
        model: One model that knows the words of all the groups, best with senses.
        groups: A file or folder for each group, as PATH or NAME=PATH. A name can be repeated.
        corpus: In place of those, tables with a column that names each row's group.
        by: That column. The built-in speeches have year, party and president.
        cuts: Where to divide a column of numbers, as in 1900 1950. Each starts a group.
        words: Compare only these: words, or a file with one on each line.
        out: An HTML page to write, with a plot of each word's senses by group.
        overwrite: Let it replace a file that is not such a page.
        top: How many words to show. Default: 20, and 100 on the page; all in JSON, or if listed.
        min_occurrences: A word needs this many in each of two groups. Default: 20, or 2 if listed.
        max_occurrences: How many of a word's occurrences in each group are read.
        shuffles: How often the documents are shuffled for the test.
        examples: Passages of the text to show for each word and group. By default, none.
        seed: For the sample and the shuffles.
        reading: Which text is read.
        json: Print JSON.
    """
    # Imported here so that --help does not wait for Arrow.
    from jaxemb.evaluation.comparison import compare, page

    if groups and (corpus or by):
        raise JaxembError("give either --groups, or --corpus and --by")
    if out:
        check_output(out, page.KIND, overwrite)
    elif overwrite:
        raise JaxembError("--overwrite needs --out")
    source: Any = _name_groups(groups) or list(map(_as_path, corpus))
    if not source:
        source, by, cuts = _speeches(), by or "year", cuts or (() if by else _BUILTIN_CUTS)
    loaded = load(model, verify=True)
    changes = compare(
        loaded,
        source,
        by=by,
        cuts=cuts,
        words=read_words(words),
        min_occurrences=min_occurrences,
        max_occurrences=max_occurrences,
        shuffles=shuffles,
        examples=examples,
        seed=seed,
        **asdict(reading),
    )
    top = top or (len(changes) if words else None)
    if out:
        page.write_page(loaded, changes, top or 100, out, overwrite)
    if json:
        print_json(list(map(vars, changes[:top])))
        return
    rows = []
    for change in changes[: top or 20]:
        figures = [change.word, "{:.2f} [{:.2f}, {:.2f}]".format(change.score, *change.interval)]
        figures.append(f"{change.p_value:.2g}")
        for group, shares in change.shares.items():
            by_sense = " ".join(f"{share:4.0%}" for share in shares) * (len(shares) > 1)
            shown = "\n".join([", ".join(change.typical[group][:4]), *change.examples[group]])
            rows.append([*figures, group, f"{change.counts[group]:,}", by_sense, shown])
            figures = [""] * 3
    print_table(["word", "score", "p", "group", "uses", "senses", "typical words"], rows)
    if out:
        print(f"Wrote {out}")


def _as_path(name: str) -> Path | str:
    """As a path, a missing file is an error and no text; but a path would mangle a hub's name."""
    return name if name.startswith("hf:") else Path(name)


def _name_groups(groups: tuple[str, ...]) -> dict[str, list[Path | str]]:
    named: dict[str, list[Path | str]] = {}
    for each in groups:
        name, path = (
            each.split("=", 1) if "=" in each and not os.path.exists(each) else (each, each)
        )
        named.setdefault(name, []).append(_as_path(path))
    return named


def _speeches() -> Iterator[dict[str, str]]:
    with (builtin_corpus().parent / "metadata.csv").open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file):
            if (path := builtin_corpus() / f"{row['fileid']}.txt").exists():
                yield row | {"text": path.read_text("utf-8")}


if __name__ == "__main__":
    run(main)
