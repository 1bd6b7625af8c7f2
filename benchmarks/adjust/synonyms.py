"""python -m benchmarks.adjust.synonyms"""

import time
from pathlib import Path
from typing import Any

import jax
import numpy as np

import jaxemb
from benchmarks.adjust.retrofitting import counter_fit, retrofit
from benchmarks.quality import Judge
from jaxemb.commands.output import format_score, print_table
from jaxemb.commands.runner import run
from jaxemb.commands.synonym_scores import print_scores
from jaxemb.data.lexicon.relations import relate

_DATA = ("simlex", "simverb-test", "ws353", "men-test")


def main(model: Path, senses: Path | None = None, seed: int = 0) -> None:
    """Fine-tune on WordNet, with and without the test words, beside the usual methods.

    Args:
        model: A pretrained English model.
        senses: The same with senses, to score SCWS before and after.
        seed: For fine-tuning.
    """
    start, judge, wordnet = jaxemb.load(model), Judge(_DATA), jaxemb.wordnet_lexicon()
    tests = [jaxemb.read_pairs(name) for name in ("simlex", "simverb")]
    test_words = sorted({word for pairs in tests for word in pairs.first + pairs.second})
    relations = relate(wordnet, start.vocabulary)
    linked = np.concatenate([relations.synonyms, relations.related])

    def tune(model: jaxemb.Model, lexicon: jaxemb.Lexicon, **settings: Any) -> jaxemb.Model:
        config = jaxemb.FinetuneConfig(**settings)
        started = time.perf_counter()
        tuned = jaxemb.finetune_synonyms(
            jax.random.key(seed), model, lexicon, config, progress=False
        )
        print(f"Tuned in {time.perf_counter() - started:.1f} s")
        return tuned

    models = {
        "as trained": start,
        "lexicon seen": tune(start, wordnet),
        "test words removed": tune(start, wordnet.without(test_words)),
        "the same, with no offsets carried": tune(start, wordnet.without(test_words), carry=0),
        "seen, the paper's loss": tune(start, wordnet, recipe="paper"),
        "seen, retrofitting": retrofit(start, linked),
        "seen, counter-fitting": counter_fit(start, relations._replace(synonyms=linked)),
    }
    scores = judge.scores(list(models.values()))
    print_table(
        ["vectors", *_DATA],
        (
            [name, *(format_score(scores[data][at]) for data in _DATA)]
            for at, name in enumerate(models)
        ),
    )
    print()
    held = jaxemb.score_synonyms(start, models["test words removed"], wordnet, test_words)
    print_scores({"seen": jaxemb.score_synonyms(start, models["lexicon seen"]), "held out": held})
    print("honest:", *(word for word, _ in jaxemb.neighbors(models["lexicon seen"], "honest")))
    if senses:
        split, task = jaxemb.load(senses), jaxemb.read_sense_task("scws")
        for name, each in {"before": split, "after": tune(split, wordnet)}.items():
            print(f"SCWS {name}:", jaxemb.score_senses(each, task)[0].scores)


if __name__ == "__main__":
    run(main)
