"""python -m train.senses"""

import time
from pathlib import Path

from jaxemb.checks import Seed
from jaxemb.commands.runner import DEFAULT_MODEL, DEFAULT_SENSES_MODEL, run
from jaxemb.commands.text import TextFlags
from jaxemb.commands.training import CheckpointFlags, check_run, finish
from jaxemb.commands.words import read_words
from jaxemb.config.senses import SensesConfig
from jaxemb.model.storage.folder import load


def main(
    model: Path = DEFAULT_MODEL,
    text: TextFlags = TextFlags(),
    words: tuple[str, ...] = (),
    own_senses: Path | None = None,
    other_words: bool = False,
    out: Path = DEFAULT_SENSES_MODEL,
    overwrite: bool = False,
    seed: Seed = 0,
    senses_config: SensesConfig = SensesConfig(),
    checkpoint_flags: CheckpointFlags = CheckpointFlags(),
    progress: bool = True,
    json: bool = False,
) -> None:
    """Find the senses of a model's words, name them, and give each a vector.

    Args:
        model: A model folder that `jaxemb pretrain` wrote, or a vector file.
        text: The text. It can be left out for a model of the built-in corpus.
        words: Examine only these, whatever their frequency: words, or a file with one on each line.
        own_senses: Give only these words senses, your own: a table with the columns word, sense
            and text, which holds keywords or an example sentence.
        other_words: With --words or --own-senses, examine the other words too, as usual.
        out: The model folder to write. An older model there is replaced.
        overwrite: Let it replace the model that this run reads.
        seed: The same seed and replicas give the same bytes on one CPU.
        senses_config: How words are split.
        checkpoint_flags: How the run is saved.
        progress: Show progress on standard error.
        json: Print the summary as JSON.
    """
    # Imported here so that --help does not wait for JAX.
    import jax

    from jaxemb.training.senses.plan import make_plan, settle
    from jaxemb.training.senses.stage import add_senses, find_senses, to_model

    started = time.perf_counter()
    check_run(out, [model], overwrite)
    start = load(model, verify=True)
    request = settle(start, senses_config, read_words(words), own_senses, other_words)
    with checkpoint_flags.open(out) as checkpoints:
        plan = make_plan(request, text.encode_for(start, progress))
        key, state = jax.random.key(seed), plan.start
        for step_key in jax.random.split(key, senses_config.repeats):
            senses = find_senses(step_key, state, plan, checkpoints, progress)
            state = add_senses(step_key, state, senses, plan, checkpoints, progress)
        trained = to_model(key, state, plan)

        sizes, named = senses.sizes, sum(name is not None for name in senses.names)
        figures = {"split_words": len(sizes), "senses": int(sizes.sum()), "named": named}
        summary = (
            f"Split {len(sizes):,} of {len(trained):,} words into {sizes.sum():,} senses, "
            f"and named {named:,} of those,"
        )
        finish(trained, out, started, summary, json, **figures)


if __name__ == "__main__":
    run(main)
