"""`jaxemb export`."""

from pathlib import Path
from typing import Literal

from jaxemb.commands.runner import DEFAULT_MODEL
from jaxemb.config.adjust import ShrinkConfig
from jaxemb.config.thesaurus import MiningConfig
from jaxemb.data.lexicon.files import is_solr_file, read_lexicon
from jaxemb.data.lexicon.relations import Lexicon
from jaxemb.data.lexicon.wordnet import wordnet_lexicon
from jaxemb.errors import JaxembError
from jaxemb.model.formats.exporting import VectorFormat, export
from jaxemb.model.formats.synonyms import export_synonyms
from jaxemb.model.query.synonyms import mine_synonyms
from jaxemb.model.shrink import shrink
from jaxemb.model.storage.folder import load, save


def main(
    out: Path,
    format: Literal[VectorFormat, "jaxemb", "small", "sheet", "solr"] = "word2vec",
    model: Path = DEFAULT_MODEL,
    senses: bool = False,
    shrink_config: ShrinkConfig = ShrinkConfig(),
    mining_config: MiningConfig = MiningConfig(),
    antonyms: tuple[Path, ...] = (),
    reviewed: Path | None = None,
    overwrite: bool = False,
) -> None:
    """Write a model's vectors for other tools, or its synonyms for a search engine.

    Args:
        out: What to write. A name that ends in .gz, .bz2 or .xz is compressed.
        format: 'jaxemb' is a model folder, and 'small' one in int8 with its n-grams pruned.
            'sheet' is mined synonyms to review, and 'solr' a Solr or OpenSearch file.
        model: A model folder or a vector file.
        senses: Add a row for each sense, such as bank#1.
        shrink_config: For --format small.
        mining_config: For --format sheet or solr.
        antonyms: Files of pairs that are never offered as synonyms, beside WordNet's antonyms.
        reviewed: For --format solr: convert this edited sheet, and mine nothing.
        overwrite: Replace a sheet or a Solr file that exists.
    """
    if reviewed is not None:
        if format != "solr":
            raise JaxembError("--reviewed needs --format solr")
        export_synonyms(lexicon := _read_sheet(reviewed), out, format, overwrite=overwrite)
        print(f"Wrote {len(lexicon.synsets):,} rules to {out}")
        return
    loaded = load(model, verify=True)
    if format == "sheet" or format == "solr":
        lexicon = wordnet_lexicon() + read_lexicon(antonyms=antonyms)
        pairs = mine_synonyms(loaded, mining_config, lexicon)
        export_synonyms(pairs, out, format, overwrite=overwrite)
        print(f"Wrote {len(pairs):,} pairs to {out}")
        return
    if format == "jaxemb" or format == "small":
        save(shrink(loaded, shrink_config) if format == "small" else loaded, out)
    else:
        export(loaded, out, format, senses=senses)
    print(f"Wrote {len(loaded):,} words' vectors to {out}")


def _read_sheet(path: Path) -> Lexicon:
    if is_solr_file(path):  # Its one-way rules would become two-way.
        raise JaxembError(f"{path} is a Solr file already")
    return read_lexicon(path)
