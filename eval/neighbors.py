"""python -m eval.neighbors"""

from pathlib import Path

from jaxemb.commands.output import format_score, print_json, print_table
from jaxemb.commands.runner import DEFAULT_MODEL, run
from jaxemb.errors import require_at_least
from jaxemb.model.folder import load
from jaxemb.model.query import neighbors


def main(words: list[str], /, model: Path = DEFAULT_MODEL, k: int = 10, json: bool = False) -> None:
    """List the vocabulary words nearest to each word, by cosine.

    Args:
        words: Words to look up. Unseen ones are built from their n-grams.
        model: A model folder.
        k: How many neighbours to list.
        json: Print JSON.
    """
    require_at_least(1, words=len(words))
    loaded = load(model, verify=True)
    results = {word: neighbors(loaded, word, k) for word in words}
    if json:
        print_json(
            [
                {
                    "word": word,
                    "in_vocabulary": word in loaded,
                    "neighbors": [{"word": other, "cosine": cosine} for other, cosine in nearest],
                }
                for word, nearest in results.items()
            ]
        )
        return
    for word, nearest in results.items():
        title = word if word in loaded else f"{word} (from its n-grams)"
        print_table([title, "cosine"], ((other, format_score(cosine)) for other, cosine in nearest))
        print()


if __name__ == "__main__":
    run(main)
