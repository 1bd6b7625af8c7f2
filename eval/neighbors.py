"""python -m eval.neighbors"""

from pathlib import Path
from typing import Any

from jaxemb.commands.output import format_score, print_json, print_table
from jaxemb.commands.runner import DEFAULT_MODEL, run
from jaxemb.errors import require_at_least
from jaxemb.model.model import Model
from jaxemb.model.query.neighbors import neighbors
from jaxemb.model.query.senses import list_senses, parse_sense
from jaxemb.model.storage.folder import load


def main(words: list[str], /, model: Path = DEFAULT_MODEL, k: int = 10, json: bool = False) -> None:
    """List the vocabulary words nearest to each word, by cosine, and those of each of its senses.

    Args:
        words: Words, or senses such as bank#1. Unseen words are built from their n-grams.
        model: A model folder or a vector file.
        k: How many neighbours to list.
        json: Print JSON.
    """
    require_at_least(1, words=len(words))
    loaded = load(model, verify=True)
    records = [_describe(loaded, word, k) for word in words]
    if json:
        print_json(records)
        return
    for record in records:
        title = record["word"] + ("" if record["in_vocabulary"] else " (from its n-grams)")
        if "share" not in record:
            _show(title, record)
        for sense in [record] if "share" in record else record["senses"]:
            _show(f"{sense['word']} ({sense['share']:.0%} of uses)", sense)


def _describe(model: Model, query: str, k: int) -> dict[str, Any]:
    def nearest(word: str, sense: int | None) -> list[dict[str, Any]]:
        found = neighbors(model, word, k, sense=sense)
        return [{"word": other, "cosine": cosine} for other, cosine in found]

    word, number = parse_sense(model, query)
    record = {"word": query, "in_vocabulary": word in model, "neighbors": nearest(word, number)}
    senses = list_senses(model, word) if model.senses and word in model else []
    if number is not None:
        return record | {"share": senses[number].share, "examples": senses[number].examples}
    return record | {
        "senses": [
            {"word": name, "neighbors": nearest(word, index), "share": share, "examples": examples}
            for index, (name, share, examples) in enumerate(senses if len(senses) > 1 else [])
        ]
    }


def _show(title: str, record: dict[str, Any]) -> None:
    rows = ((each["word"], format_score(each["cosine"])) for each in record["neighbors"])
    print_table([title, "cosine"], rows)
    for example in record.get("examples", ()):
        print(f"  ... {example} ...")
    print()


if __name__ == "__main__":
    run(main)
