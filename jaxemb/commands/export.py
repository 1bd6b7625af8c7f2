"""`jaxemb export`."""

from collections.abc import Iterable
from pathlib import Path
from typing import Literal

from jaxemb.commands.queries import QueryFlags
from jaxemb.commands.runner import DEFAULT_MODEL
from jaxemb.config.adjust import ShrinkConfig
from jaxemb.config.thesaurus import MiningConfig
from jaxemb.data.lexicon.files import Entry, is_solr_file, read_entries, read_lexicon
from jaxemb.data.lexicon.wordnet import wordnet_lexicon
from jaxemb.data.text.writing import check_output
from jaxemb.errors import JaxembError
from jaxemb.model.formats.exporting import VectorFormat, export
from jaxemb.model.formats.synonyms import export_synonyms, write_rules
from jaxemb.model.shrink import shrink
from jaxemb.model.storage.folder import load, save
from jaxemb.model.storage.store import MANIFEST, check_destination

_SYNONYMS = "sheet", "solr"


def main(
    out: Path,
    format: Literal[VectorFormat, "jaxemb", "small", "sheet", "solr"] = "word2vec",
    model: Path | None = None,
    senses: bool = False,
    shrink_config: ShrinkConfig = ShrinkConfig(),
    mining_config: MiningConfig = MiningConfig(),
    query_flags: QueryFlags = QueryFlags(),
    antonyms: tuple[Path, ...] = (),
    reviewed: tuple[Path, ...] = (),
    stop_words: bool = True,
    overwrite: bool = False,
) -> None:
    """Write a model's vectors for other tools, or its synonyms for a search engine.

    Args:
        out: What to write. A name that ends in .gz, .bz2 or .xz is compressed.
        format: 'jaxemb' is a model folder, and 'small' one in int8 with its n-grams pruned.
            'sheet' is synonyms to review, and 'solr' the sure ones, for Solr or OpenSearch.
        model: A model folder or a vector file. By default, models/pretrained.
        senses: Add a row for each sense, such as bank#1.
        shrink_config: For --format small.
        mining_config: For --format sheet or solr.
        query_flags: For --format sheet or solr. `jaxemb thesaurus` does more with a log.
        antonyms: Files of pairs that are never offered as synonyms, beside WordNet's antonyms.
        reviewed: Edited sheets. With --format solr, write what they approve and nothing else.
            With --format sheet, keep their answers.
        stop_words: Fit a Solr file to an engine that drops English stop words.
        overwrite: Replace a file that exists, even one that this run reads.
    """
    mining = {
        "--min-score, --per-word, --top or --min-cosine": mining_config != MiningConfig(),
        "--queries": query_flags != QueryFlags(),
        "--antonyms": bool(antonyms),
    }
    for flag, is_given, formats in (
        ("--senses", senses, ("word2vec", "word2vec-binary", "glove")),
        ("--int8 or --ngram-mb", shrink_config != ShrinkConfig(), ("small",)),
        ("--reviewed", reviewed, _SYNONYMS),
        ("--no-stop-words", not stop_words, ("solr",)),
        *((flag, is_given, _SYNONYMS) for flag, is_given in mining.items()),
    ):
        if is_given and format not in formats:
            raise JaxembError(f"{flag} needs --format {' or '.join(formats)}")
    source = model or DEFAULT_MODEL
    if not overwrite:
        _require_apart(out, [source, query_flags.queries, *antonyms, *reviewed])

    if format == "jaxemb" or format == "small":
        check_destination(out)
    else:
        check_output(out, None if format in _SYNONYMS else f"{format} file", overwrite)
    if format == "solr" and reviewed:
        if flag := next(
            (f for f, is_given in {"--model": model, **mining}.items() if is_given), ""
        ):
            raise JaxembError(f"--reviewed with --format solr only converts; leave out {flag}")
        return _convert(reviewed, out, overwrite, stop_words)

    loaded = load(source, verify=True)
    if format == "sheet" or format == "solr":
        from jaxemb.model.query.synonyms import mine_synonyms  # Slow to import.

        lexicon = wordnet_lexicon() + read_lexicon(antonyms=antonyms) if antonyms else None
        log = query_flags.read()
        pairs = mine_synonyms(loaded, mining_config, lexicon, queries=log, reviewed=reviewed)
        count = export_synonyms(pairs, out, format, overwrite=overwrite, stop_words=stop_words)
        print(f"Wrote {count:,} {'pairs' if format == 'sheet' else 'rules'} to {out}")
        if loaded.thesaurus is None:
            print("These come from the vectors alone. `jaxemb thesaurus` finds more in the text.")
        return None
    if format == "jaxemb" or format == "small":
        save(shrink(loaded, shrink_config) if format == "small" else loaded, out)
    else:
        export(loaded, out, format, senses=senses, overwrite=overwrite)
    print(f"Wrote {len(loaded):,} words' vectors to {out}")
    return None


def _require_apart(out: Path, inputs: Iterable[Path | None]) -> None:
    """A file that we wrote earlier could otherwise be replaced while it is the input."""
    for path in filter(None, inputs):
        whole = path.parent if path.name == MANIFEST else path
        if out.exists() and whole.exists() and whole.samefile(out):
            raise JaxembError(
                f"{out} is this run's own input; choose another --out, or --overwrite"
            )


def _convert(sheets: Iterable[Path], out: Path, overwrite: bool, stop_words: bool) -> None:
    rows: dict[frozenset[str], Entry] = {}
    for path in sheets:
        if is_solr_file(path):  # Its one-way rules would become two-way.
            raise JaxembError(f"{path} is a Solr file already")
        rows |= {frozenset(e.words): e for e in read_entries(path) if e.kind != "undecided"}
    approved = [(entry.words, entry.one_way) for entry in rows.values() if entry.kind == "synonym"]
    if not approved:
        raise JaxembError("no pair is approved; put yes in the keep column of those to keep")
    count = write_rules(approved, out, overwrite, stop_words)
    print(f"Wrote {count:,} rules to {out}")
    if count < len(approved):
        print(f"Left out {len(approved) - count:,} for stop words; --no-stop-words keeps them")
