"""python -m train.finetune"""

import time
from functools import partial
from pathlib import Path
from typing import Annotated

from jaxemb.checks import Range, Seed
from jaxemb.commands.lexicons import LexiconFlags
from jaxemb.commands.runner import DEFAULT_MODEL, DEFAULT_TUNED_MODEL, run
from jaxemb.commands.synonym_scores import print_scores, records
from jaxemb.commands.training import check_run, finish
from jaxemb.config.adjust import FinetuneConfig
from jaxemb.evaluation.synonyms import cross_validate
from jaxemb.model.storage.folder import load


def main(
    model: Path = DEFAULT_MODEL,
    out: Path = DEFAULT_TUNED_MODEL,
    overwrite: bool = False,
    seed: Seed = 0,
    lexicon_flags: LexiconFlags = LexiconFlags(),
    finetune_config: FinetuneConfig = FinetuneConfig(),
    folds: Annotated[int | None, Range(2, 100)] = None,
    progress: bool = True,
    json: bool = False,
) -> None:
    """Bring a lexicon's synonyms together, and push its antonyms apart.

    Args:
        model: A model folder or a vector file, compressed or not.
        out: The model folder to write. An older model there is replaced.
        overwrite: Let it replace the model that this run reads.
        seed: The same seed gives the same bytes on one CPU.
        lexicon_flags: The lexicon to learn.
        finetune_config: How it is learnt.
        folds: Cross-validate first, holding out each of this many groups of words in turn.
        progress: Show progress on standard error.
        json: Print the summary as JSON.
    """
    # Imported here so that --help does not wait for JAX.
    import jax

    from jaxemb.training.adjust import finetune
    from jaxemb.training.adjust.pulls import gather_relations

    started = time.perf_counter()
    check_run(out, [model], overwrite)
    start = load(model, verify=True)
    relations = gather_relations(start, lexicon_flags.given(), finetune_config)
    key = jax.random.key(seed)
    tune = partial(finetune.finetune_on, key, start, config=finetune_config, progress=progress)
    by_fold = cross_validate(tune, start, relations, folds) if folds else []
    scores = {f"fold {number}": score for number, score in enumerate(by_fold, 1)}
    if scores and not json:
        print_scores(scores)

    pull_key, network_key, offset_key = jax.random.split(key, 3)
    tuning = finetune.begin(pull_key, start, relations, finetune_config, progress=progress)
    tuning = finetune.train_network(network_key, tuning)
    tuning = finetune.train_offsets(offset_key, tuning)
    tuned = finetune.to_model(key, tuning)

    synonyms, antonyms = (tuned.history[-1].settings[kind] for kind in ("synonyms", "antonyms"))
    summary = f"Learnt {synonyms:,} pairs of synonyms and {antonyms:,} of antonyms"
    finish(tuned, out, started, summary, json, synonyms=synonyms, folds=records(scores))


if __name__ == "__main__":
    run(main)
