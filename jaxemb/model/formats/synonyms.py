"""Write synonyms for review and for search engines."""

from collections.abc import Iterable, Sequence
from typing import Literal

from jaxemb.checks import check, checked
from jaxemb.data.lexicon import solr
from jaxemb.data.lexicon.relations import Lexicon
from jaxemb.data.lexicon.sheets import Pair, write_pairs
from jaxemb.data.text.files import PathLike
from jaxemb.data.text.writing import replacing
from jaxemb.errors import JaxembError


@checked
def export_synonyms(
    synonyms: Iterable[Pair] | Lexicon,
    path: PathLike,
    format: Literal["sheet", "solr"],
    *,
    overwrite: bool = False,
    stop_words: bool = True,
) -> int:
    """Write pairs as a sheet, or the sure ones as a Solr file. Returns the rows or rules written.

    With `stop_words`, the rules are fitted to an engine that drops English stop words. A lexicon's
    synsets are written to a Solr file as they are.
    """
    if isinstance(synonyms, Lexicon):
        if format != "solr":
            raise JaxembError("a lexicon can be written only with the format 'solr'")
        return write_rules(((s, False) for s in synonyms.synsets), path, overwrite, False)
    pairs = [check("each of the synonyms", pair, Pair) for pair in synonyms]
    check("each term", [term for pair in pairs for term in pair[:2]], tuple[str, ...])
    if format == "solr":
        sure = ((pair[:2], pair.one_way) for pair in pairs if pair.is_sure)
        return write_rules(sure, path, overwrite, stop_words)
    write_pairs(path, pairs, overwrite)
    return len(pairs)


def write_rules(
    groups: Iterable[tuple[Sequence[str], bool]], path: PathLike, overwrite: bool, stop_words: bool
) -> int:
    """A rule for each group of terms, which may go one way from its first.

    A one-way rule keeps what was typed, so that it cannot hide a document that holds that.
    """
    rules = []
    for group, one_way in groups:
        fitted = list(map(solr.without_stop_words, group)) if stop_words else group
        terms = tuple(filter(None, fitted))
        if len(terms) > 1 and (fitted[0] or not one_way):
            rules.append(solr.Rule(terms[:1], terms) if one_way else solr.Rule(terms))
    with replacing(path, None, overwrite) as stream:
        stream.write(solr.format_rules(rules).encode())
    return len(rules)
