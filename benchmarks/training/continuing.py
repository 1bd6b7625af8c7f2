"""python -m benchmarks.training.continuing"""

from pathlib import Path

import jax

import jaxemb
from benchmarks.quality import ENGLISH, Judge
from jaxemb.commands.output import format_score, print_table
from jaxemb.commands.runner import run


def main(
    model: Path,
    corpus: list[Path] | None = None,
    data: tuple[str, ...] = ENGLISH,
    analogies: str | None = "analogies",
    seed: int = 0,
) -> None:
    """Go on training on another domain. Show what is forgotten, and the new words' neighbours.

    Args:
        model: A pretrained English model, or a fastText .bin.
        corpus: The new text. By default, the built-in speeches.
        data: Pair benchmarks or files.
        analogies: Analogy questions, or None.
        seed: For training.
    """
    start, key = jaxemb.load(model), jax.random.key(seed)
    text = jaxemb.encode_corpus(corpus or jaxemb.builtin_corpus(), known=start.vocabulary)
    models = {"start": start, "continued": jaxemb.pretrain(key, text, start=start)}
    scores = Judge(data, analogies).scores(list(models.values()))
    figures = zip(models, *(map(format_score, each) for each in scores.values()), strict=True)
    print_table(["model", *scores], figures)

    new = [word for word in text.vocabulary.words if word not in start and word.isalpha()]
    print(f"\n{len(new):,} new words of letters. The most frequent, by n-grams alone and trained:")
    print_table(
        ["word", *models],
        (
            [word, *(" ".join(dict(jaxemb.neighbors(each, word, 4))) for each in models.values())]
            for word in new[:12]
        ),
    )


if __name__ == "__main__":
    run(main)
