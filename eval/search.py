"""python -m eval.search"""

from pathlib import Path
from typing import Annotated

from jaxemb.checks import Range
from jaxemb.commands.output import print_json, print_table
from jaxemb.commands.runner import run
from jaxemb.config.text import Reading


def main(
    documents: Path,
    queries: Path,
    judgements: Path,
    synonyms: Path,
    reading: Reading = Reading(),
    id_column: str = "id",
    language: str = "english",
    rules: Annotated[int, Range(0, 100_000)] = 5,
    json: bool = False,
) -> None:
    """Score what a synonym file does to BM25 search, by nDCG@10.

    Args:
        documents: A table of ids and texts: CSV, TSV, JSONL or Parquet.
        queries: A table with the columns id and text.
        judgements: Rows of a query's id, a document's id and a gain, or TREC's qrels.
        synonyms: A Solr file.
        reading: How the documents are read.
        id_column: The ids' column in both tables. BEIR's is _id.
        language: 'english' is Lucene's English analyser. Any other names a Snowball stemmer.
        rules: Show this many of the rules that help most, and of those that hurt most.
        json: Print JSON, with every rule's effect.
    """
    # Imported here so that --help does not wait for them.
    from jaxemb.data.benchmarks.search import read_collection
    from jaxemb.data.lexicon.solr import read_rules
    from jaxemb.evaluation.search import score_search
    from jaxemb.model.mining.terms import check_language

    check_language(language)
    read = read_rules(synonyms)
    collection = read_collection(documents, queries, judgements, reading, id_column)
    score = score_search(collection, read, language)
    if json:
        effects = [effect._asdict() for effect in score.effects]
        return print_json(score._asdict() | {"rules": len(read), "effects": effects})
    low, high = score.interval
    print(f"nDCG@10 on {score.queries:,} queries: {score.before:.4f} -> {score.after:.4f}")
    print(f"Change: {score.after - score.before:+.4f} (95% interval {low:+.4f} to {high:+.4f})")
    print(
        f"{len(score.effects):,} of {len(read):,} rules changed a query: "
        f"{score.better:,} got better, and {score.worse:,} worse"
    )
    if score.refused:
        print(
            f"Lucene's English analyser would refuse this file, for {len(score.refused):,} "
            f"rules with stop words, such as {score.refused[0]!r}. They are left out here"
        )
    helping = [effect for effect in score.effects[:rules] if effect.change > 0]
    hurting = [effect for effect in score.effects[::-1][:rules] if effect.change < 0]
    for title, effects_shown in ("helps most", helping), ("hurts most", hurting):
        if effects_shown:
            print()
            rows = ((rule, f"{count:,}", f"{change:+.5f}") for rule, count, change in effects_shown)
            print_table([title, "queries", "change"], rows)
    return None


if __name__ == "__main__":
    run(main)
