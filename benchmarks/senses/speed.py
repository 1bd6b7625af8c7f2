"""python -m benchmarks.senses.speed"""

import tempfile
from itertools import islice
from pathlib import Path

import numpy as np

import jaxemb
from benchmarks.timing import timed
from benchmarks.training.trainers import measure
from jaxemb.commands.output import print_table
from jaxemb.commands.runner import run
from jaxemb.data.text.files import open_text


def main(corpus: Path, model: Path | None = None, compare: bool = True) -> None:
    """Time the stage and `compare` beside pretraining, each as a cold command; or time queries.

    Args:
        corpus: One file of raw English text.
        model: A model with senses, to time `disambiguate` and `tag` on.
        compare: Also compare the two halves of the text.
    """
    if model:
        with open_text(corpus) as stream:
            _time_queries(jaxemb.load(model), list(islice(stream, 20_000)))
        return
    with tempfile.TemporaryDirectory() as scratch:
        plain, split, few, first, second = (Path(scratch, name) for name in "abcde")
        text = ["--corpus", corpus, "--no-cache"]
        senses = ["-m", "train.senses", "--model", plain, *text, "--out"]
        commands = {
            "pretrain": (["-m", "train.pretrain", *text, "--out", plain], plain),
            "senses": ([*senses, split], split),
            "senses of two words": ([*senses, few, "--words", "bank", "spring"], few),
        }
        if compare:
            whole = corpus.read_bytes()
            middle = whole.index(b"\n", len(whole) // 2)
            first.write_bytes(whole[:middle])
            second.write_bytes(whole[middle:])
            groups = ["--groups", first, second]
            commands["compare"] = ["-m", "eval.compare", "--model", split, *groups], split
        costs = {name: measure(*command) for name, command in commands.items()}
    print_table(
        ["command", "seconds", "peak MB", "model MB"],
        (
            [name, f"{cost.seconds:.1f}", cost.peak_bytes // 10**6, cost.model_bytes // 10**6]
            for name, cost in costs.items()
        ),
    )


def _time_queries(model: jaxemb.Model, lines: list[str]) -> None:
    tokenize = model.vocabulary.tokenizer.tokenize
    is_split = model.require_senses().classifier.split_index >= 0
    sentences = [tokenize(sentence) for line in lines for sentence in line.split(". ")]
    split = [(s, np.flatnonzero(is_split[model.vocabulary.encode(s)]).tolist()) for s in sentences]
    one_each = [(tokens, places[len(places) // 2]) for tokens, places in split if places]
    every = [(tokens, place) for tokens, places in split for place in places]

    def rate(uses: list[tuple[list[str], int]], size: int) -> float:
        starts = range(0, len(uses) - size + 1, size)[:1000]
        calls = [tuple(zip(*uses[start : start + size], strict=True)) for start in starts]
        seconds, _ = timed(
            lambda: [len(jaxemb.disambiguate(model, *call).senses) for call in calls]
        )
        return len(calls) * size / seconds

    text = "".join(lines)
    rates = {
        "every split word of each sentence": rate(every, len(every)),
        "one split word in each sentence": rate(one_each, len(one_each)),
        "the same, 100 in a call": rate(one_each, 100),
        "the same, 1 in a call": rate(one_each, 1),
        "tag, all words": len(tokenize(text)) / timed(lambda: jaxemb.tag(model, text))[0],
    }
    print_table(
        ["occurrences", "a second"], ([name, f"{each:,.0f}"] for name, each in rates.items())
    )


if __name__ == "__main__":
    run(main)
