"""python -m eval.neighbors"""

from functools import partial
from pathlib import Path
from typing import Annotated, Any

import jaxemb
from jaxemb.checks import Count, Range, Several
from jaxemb.commands.output import format_score, print_json, print_table
from jaxemb.commands.runner import DEFAULT_MODEL, run
from jaxemb.model.model import Model
from jaxemb.model.query.neighbors import neighbors
from jaxemb.model.query.senses import Sense, list_senses, parse_sense
from jaxemb.model.storage.folder import load


def main(
    words: Several[str],
    /,
    model: Path = DEFAULT_MODEL,
    k: Count = 10,
    among: Annotated[int | None, Range(1, 2**31 - 1)] = None,
    lookalikes: bool = True,
    json: bool = False,
) -> None:
    """List the vocabulary words nearest to each word by cosine, its synonyms, and its senses.

    Args:
        words: Words, phrases, or senses such as bank#1. Unseen words are built from their n-grams.
        model: A model folder or a vector file.
        k: How many neighbours to list.
        among: Choose them from only this many of the most frequent words.
        lookalikes: List words that are spelt much as the query is. A sense's list never has them.
        json: Print JSON.
    """
    loaded = load(model, verify=True)
    find = partial(neighbors, loaded, k=k, among=among, lookalikes=lookalikes and None)
    records = [_describe(loaded, word, find) for word in words]
    if json:
        print_json(records)
        return
    for record in records:
        if "share" in record:
            _show_sense(record)
        else:
            title = record["word"] + ("" if record["in_vocabulary"] else " (from its parts)")
            _show(title, record)
        if pairs := record["synonyms"]:
            rows = (
                (p["synonym"], p["kind"], format_score(p["score"]), p["evidence"]) for p in pairs
            )
            print_table(["synonyms in the text", "kind", "score", "evidence"], rows)
            print()
        if record.get("one_sense"):
            print(f"It has one sense: {record['one_sense']}.\n")
        for sense in record.get("senses", ()):
            _show_sense(sense)


def _describe(model: Model, query: str, find: Any) -> dict[str, Any]:
    word, number = parse_sense(model, query)

    def nearest(sense: int | None) -> list[dict[str, Any]]:
        return [{"word": other, "cosine": cosine} for other, cosine in find(word, sense=sense)]

    def about(sense: Sense) -> dict[str, Any]:
        names = "share", "label", "definition", "typical", "examples"
        return {name: getattr(sense, name) for name in names}

    record = {"word": query, "in_vocabulary": word in model, "neighbors": nearest(number)}
    names = "synonym", "kind", "score", "evidence"
    pairs = jaxemb.synonyms(model, query) if model.thesaurus else []  # Its import takes time.
    record["synonyms"] = [{name: getattr(pair, name) for name in names} for pair in pairs]
    senses = list_senses(model, word) if model.senses and word in model else []
    if number is not None:
        return record | about(senses[number])
    if len(senses) == 1:
        return record | {"senses": [], "one_sense": senses[0].reason}
    listed = [{"word": s.name, "neighbors": nearest(at)} | about(s) for at, s in enumerate(senses)]
    return record | {"senses": listed}


def _show_sense(sense: dict[str, Any]) -> None:
    notes = [f"{sense['label']}: {sense['definition']}"] if sense["definition"] else []
    notes += [f"used with: {', '.join(sense['typical'])}"] if sense["typical"] else []
    notes += [f"... {example} ..." for example in sense["examples"]]
    _show(f"{sense['word']} ({sense['share']:.0%} of uses)", sense, *notes)


def _show(title: str, record: dict[str, Any], *notes: str) -> None:
    rows = ((each["word"], format_score(each["cosine"])) for each in record["neighbors"])
    print_table([title, "cosine"], rows)
    print(*(f"  {note}\n" for note in notes), sep="")


if __name__ == "__main__":
    run(main)
