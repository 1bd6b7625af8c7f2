"""python -m train.pipeline"""

from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, Literal

from jaxemb.commands.lexicons import LexiconFlags
from jaxemb.commands.output import print_json, print_table
from jaxemb.commands.runner import run
from jaxemb.commands.text import TextFlags
from jaxemb.commands.training import CheckpointFlags, check_run
from jaxemb.config.adjust import AutoencoderConfig, FinetuneConfig
from jaxemb.config.senses import SensesConfig
from jaxemb.config.skipgram import SkipgramConfig
from jaxemb.data.benchmarks.pairs import read_pairs
from jaxemb.data.corpus.encoding import MIN_COUNT
from jaxemb.data.text.tokens import Tokenizer
from jaxemb.evaluation.report import write_report
from jaxemb.evaluation.summary import as_plain, summarize
from jaxemb.model.model import Model
from jaxemb.model.storage.folder import load
from jaxemb.training.checkpoints import fingerprint

Optional = Literal["senses", "autoencoder", "finetune", "report"]
_FOLDERS = {
    "pretrain": "pretrained",
    "senses": "senses",
    "autoencoder": "compressed",
    "finetune": "tuned",
}


def main(
    text: TextFlags = TextFlags(),
    out: Path = Path("models"),
    model: Path | None = None,
    skip: tuple[Optional, ...] = (),
    widths: tuple[int, ...] | None = None,
    data: tuple[str, ...] = ("ws353",),
    seed: int = 0,
    min_count: int = MIN_COUNT,
    tokenizer: Tokenizer = Tokenizer(),
    skipgram_config: SkipgramConfig = SkipgramConfig(),
    lexicon_flags: LexiconFlags = LexiconFlags(),
    checkpoint_flags: CheckpointFlags = CheckpointFlags(),
    progress: bool = True,
    json: bool = False,
) -> None:
    """Pretrain, find senses, compress, learn synonyms, score each stage, and write a report.

    Args:
        text: The text.
        out: Gets the folders pretrained, senses, compressed and tuned, and report.html.
        model: Start from this model folder or vector file, and do not pretrain.
        skip: Stages to leave out.
        widths: Of the autoencoders' layers.
        data: Pair files or benchmarks to score, as for `jaxemb similarity`.
        seed: Each stage gives what its own command does with this seed.
        min_count: Words that occur less often are left out.
        tokenizer: How text becomes words.
        skipgram_config: How the vectors are trained. The recipe holds for every stage.
        lexicon_flags: The lexicon to learn.
        checkpoint_flags: How the run is saved.
        progress: Show progress on standard error.
        json: Print the summary as JSON.
    """
    # Imported here so that --help does not wait for JAX.
    import jax

    from jaxemb.training.adjust.autoencoder import train_autoencoder
    from jaxemb.training.pipeline import Stages, finetune_if_it_helps, require_splits, run_stages
    from jaxemb.training.pretrain.stage import pretrain
    from jaxemb.training.senses.stage import train_senses

    # Whatever can be refused is refused before any training.
    for folder in _FOLDERS.values():
        check_run(out / folder)
    benchmarks, lexicon = {name: read_pairs(name) for name in data}, lexicon_flags.read()
    recipe = skipgram_config.recipe
    senses_config = SensesConfig(recipe=recipe, replicas=skipgram_config.replicas)
    autoencoder_config = AutoencoderConfig(recipe=recipe, widths=widths)
    finetune_config = FinetuneConfig(recipe=recipe)
    start = None if model is None else load(model, verify=True)
    key = jax.random.key(seed)

    with checkpoint_flags.open(out) as checkpoints:
        stages: Stages = {}
        options: dict[str, Any] = {"checkpoints": checkpoints, "progress": progress}
        identity: dict[str, Any] = {"seed": seed, "recipe": recipe, "widths": widths, "skip": skip}
        if start is None:
            corpus = text.encode(progress, tokenizer, min_count)
            identity |= asdict(replace(skipgram_config, replicas=None, lanes=None))
            identity |= {"the text": fingerprint(corpus)}
            stages["pretrain"] = lambda _: pretrain(key, corpus, skipgram_config, **options)
        else:
            identity |= {"the start": fingerprint(start), "the text": repr(text)}

        def find_senses(last: Model) -> Model:
            encoded = corpus if start is None else text.encode_for(start, progress)
            return require_splits(train_senses(key, last, encoded, senses_config, **options))

        stages["senses"] = find_senses
        stages["autoencoder"] = lambda last: train_autoencoder(
            key, last, autoencoder_config, progress=progress
        )
        stages["finetune"] = lambda last: finetune_if_it_helps(
            key, last, lexicon, finetune_config, progress=progress
        )
        paths = {name: out / _FOLDERS[name] for name in stages if name not in skip}
        slot = checkpoints.slot("pipeline", identity) if checkpoints else None
        made, seconds, skipped = run_stages(stages, paths, start, slot)

    models = ({} if start is None else {str(model): start}) | made
    summary = summarize(models, benchmarks, lexicon)
    if "report" not in skip:
        write_report(models, summary, out / "report.html", notes=skipped)
    if json:
        records = [as_plain(each) | {"seconds": seconds.get(each.name)} for each in summary]
        print_json({"models": records, "skipped": skipped})
        return
    for name, reason in skipped.items():
        print(f"Skipped {name}: {reason}\n")
    print_table(
        ["model", "seconds", "MB", "dim", *data, "synonym recall", "antonyms near"],
        (
            [each.name, f"{seconds.get(each.name, 0):.1f}", f"{each.megabytes:.1f}", each.dim]
            + each.similarity_cells()
            + each.synonym_cells()
            for each in summary
        ),
    )
    if "finetune" not in (*skip, *skipped):
        print("\nThe last model has seen the lexicon, which may hold test pairs.")
    if "report" not in skip:
        print(f"The report is {out / 'report.html'}")


if __name__ == "__main__":
    run(main)
