"""python -m train.pretrain"""

import time
from pathlib import Path

from jaxemb.checks import Seed
from jaxemb.commands.hosts import HostFlags
from jaxemb.commands.runner import DEFAULT_MODEL, run
from jaxemb.commands.text import TextFlags
from jaxemb.commands.training import CheckpointFlags, check_run, finish
from jaxemb.config.skipgram import SkipgramConfig
from jaxemb.data.corpus.encoding import MIN_COUNT
from jaxemb.data.text.tokens import Tokenizer
from jaxemb.model.storage.folder import load


def main(
    text: TextFlags = TextFlags(),
    model: Path | None = None,
    out: Path = DEFAULT_MODEL,
    overwrite: bool = False,
    seed: Seed = 0,
    min_count: int = MIN_COUNT,
    tokenizer: Tokenizer = Tokenizer(),
    skipgram_config: SkipgramConfig = SkipgramConfig(),
    checkpoint_flags: CheckpointFlags = CheckpointFlags(),
    hosts: HostFlags = HostFlags(),
    progress: bool = True,
    json: bool = False,
) -> None:
    """Train subword skip-gram or CBOW vectors.

    Args:
        text: The text.
        model: Go on training this model folder or fastText .bin, with its tokenizer and shape.
        out: The model folder to write. An older model there is replaced.
        overwrite: Let it replace the model that this run reads.
        seed: The same seed and replicas give the same bytes on one CPU.
        min_count: Words that occur less often are left out.
        tokenizer: How text becomes words.
        skipgram_config: How the vectors are trained.
        checkpoint_flags: How the run is saved.
        hosts: Other hosts to train with.
        progress: Show progress on standard error.
        json: Print the summary as JSON.
    """
    # Imported here so that --help does not wait for JAX.
    import jax

    from jaxemb.algorithms import skipgram
    from jaxemb.training.pretrain.continuing import continued_config
    from jaxemb.training.pretrain.devices import join_hosts
    from jaxemb.training.pretrain.fit import fit
    from jaxemb.training.pretrain.plan import make_plan
    from jaxemb.training.pretrain.resuming import pretraining_slot
    from jaxemb.training.pretrain.stage import pretrain, to_model

    started, writes = time.perf_counter(), hosts.process_id == 0
    progress &= writes
    check_run(out, [model], overwrite)
    if hosts.coordinator:
        join_hosts(hosts.coordinator, hosts.processes, hosts.process_id)
    with checkpoint_flags.open(out, writes) as checkpoints:
        key = jax.random.key(seed)
        if model is None:
            corpus = text.encode(progress, tokenizer, min_count)
            plan = make_plan(corpus, skipgram_config)
            init_key, train_key = jax.random.split(key)
            state = skipgram.init(init_key, plan.layout, skipgram_config)
            slot = pretraining_slot(checkpoints, key, plan)
            state, losses = fit(train_key, state, plan, checkpoint=slot, progress=progress)
            trained = to_model(key, state.params, plan, losses)
        else:
            start = load(model, verify=True)
            config = continued_config(start, skipgram_config)
            corpus = text.encode(progress, start.vocabulary.tokenizer, min_count)
            trained = pretrain(
                key, corpus, config, start=start, checkpoints=checkpoints, progress=progress
            )
        if writes:
            summary = f"Trained {len(trained):,} vectors on {corpus.total_words:,} words"
            finish(trained, out, started, summary, json, corpus_words=corpus.total_words)


if __name__ == "__main__":
    run(main)
