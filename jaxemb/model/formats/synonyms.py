"""Write synonyms for review and for search engines."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from jaxemb.data.lexicon import sheets, solr
from jaxemb.data.lexicon.relations import Lexicon
from jaxemb.data.lexicon.sheets import Candidate
from jaxemb.data.text.files import PathLike
from jaxemb.data.text.writing import replacing
from jaxemb.errors import require_one_of


def export_synonyms(
    synonyms: Sequence[Candidate] | Lexicon,
    path: PathLike,
    format: Literal["sheet", "solr"],
    *,
    overwrite: bool = False,
) -> None:
    """Write mined pairs as a sheet or a Solr file, or a lexicon's synsets as a Solr file."""
    require_one_of(["solr"] if isinstance(synonyms, Lexicon) else ["sheet", "solr"], format=format)
    if isinstance(synonyms, Lexicon):
        text = solr.format_groups(synset for synset in synonyms.synsets if len(synset) > 1)
    elif format == "solr":
        text = solr.format_groups(candidate[:2] for candidate in synonyms)
    else:
        text = sheets.format_sheet(synonyms, "\t" if Path(path).suffix.lower() == ".tsv" else ",")
    with replacing(path, None, overwrite) as stream:
        stream.write(text.encode())
