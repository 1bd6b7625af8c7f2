"""python -m train.senses"""

import time
from pathlib import Path

from jaxemb.checks import Seed
from jaxemb.commands.runner import DEFAULT_MODEL, DEFAULT_SENSES_MODEL, run
from jaxemb.commands.text import TextFlags
from jaxemb.commands.training import CheckpointFlags, check_run, finish
from jaxemb.config.senses import SensesConfig
from jaxemb.model.storage.folder import load


def main(
    model: Path = DEFAULT_MODEL,
    text: TextFlags = TextFlags(),
    out: Path = DEFAULT_SENSES_MODEL,
    overwrite: bool = False,
    seed: Seed = 0,
    senses_config: SensesConfig = SensesConfig(),
    checkpoint_flags: CheckpointFlags = CheckpointFlags(),
    progress: bool = True,
    json: bool = False,
) -> None:
    """Find the senses of a model's words, and train a vector for each.

    Args:
        model: A model folder that `jaxemb pretrain` wrote, or a vector file.
        text: The text. It can be left out for a model of the built-in corpus.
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

    from jaxemb.training.senses.recipes import retraining_config
    from jaxemb.training.senses.stage import train_senses

    started = time.perf_counter()
    check_run(out, [model], overwrite)
    start = load(model, verify=True)
    retraining_config(start, senses_config)  # Refuses a wrong model before the text is read.
    with checkpoint_flags.open(out) as checkpoints:
        encoded = text.encode_for(start, progress)
        trained = train_senses(
            jax.random.key(seed),
            start,
            encoded,
            senses_config,
            checkpoints=checkpoints,
            progress=progress,
        )
        sizes = trained.require_senses().sizes
        summary = f"Split {len(sizes):,} of {len(trained):,} words into {sizes.sum():,} senses"
        finish(
            trained, out, started, summary, json, split_words=len(sizes), senses=int(sizes.sum())
        )


if __name__ == "__main__":
    run(main)
