"""python -m train.pipeline"""

from dataclasses import asdict, dataclass, replace
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Literal

from jaxemb.checks import Count, Range, Seed
from jaxemb.commands.lexicons import LexiconFlags
from jaxemb.commands.output import print_json, print_table
from jaxemb.commands.queries import QueryFlags
from jaxemb.commands.runner import run
from jaxemb.commands.text import PhraseFlags, TextFlags
from jaxemb.commands.training import CheckpointFlags, check_run
from jaxemb.config.adjust import AutoencoderConfig, FinetuneConfig
from jaxemb.config.senses import SensesConfig
from jaxemb.config.skipgram import SkipgramConfig, epochs_for
from jaxemb.data.benchmarks.pairs import read_pairs
from jaxemb.data.corpus.encoding import MIN_COUNT, Corpus
from jaxemb.data.lexicon.files import read_entries
from jaxemb.data.text.tokens import Tokenizer
from jaxemb.data.text.writing import check_output
from jaxemb.errors import JaxembError, UnsuitableError
from jaxemb.evaluation.report import write_report
from jaxemb.evaluation.summary import Summary, as_plain, fitting, summarize
from jaxemb.model.model import Model
from jaxemb.model.storage.folder import load
from jaxemb.training.checkpoints import fingerprint

Optional = Literal["senses", "thesaurus", "autoencoder", "finetune", "report"]
_FOLDERS = {
    "pretrain": "pretrained",
    "senses": "senses",
    "thesaurus": "thesaurus",
    "autoencoder": "compressed",
    "finetune": "tuned",
}
_PHRASES = PhraseFlags(phrases=True)


@dataclass(frozen=True, kw_only=True)
class TrainingFlags(SkipgramConfig):
    """How the vectors are trained. The recipe holds for every stage."""

    epochs: Annotated[int | None, Range(1, 10_000)] = None  # type: ignore[assignment]
    """Passes over the text. By default from 20 on small text to 5 on large; paper: 5."""

    def for_text(self, words: int) -> SkipgramConfig:
        usual = epochs_for(words) if self.recipe == "default" else SkipgramConfig.epochs
        settings: dict[str, Any] = vars(self) | {"epochs": self.epochs or usual}
        return SkipgramConfig(**settings)


def main(
    text: TextFlags = TextFlags(),
    out: Path = Path("models"),
    overwrite: bool = False,
    model: Path | None = None,
    skip: tuple[Optional, ...] = (),
    examples: Annotated[int | None, Range(0, 10)] = None,
    query_flags: QueryFlags = QueryFlags(),
    reviewed: tuple[Path, ...] = (),
    widths: tuple[int, ...] | None = None,
    data: tuple[str, ...] = ("ws353",),
    seed: Seed = 0,
    min_count: Count = MIN_COUNT,
    tokenizer: Tokenizer = Tokenizer(),
    phrase_flags: PhraseFlags = _PHRASES,
    training: TrainingFlags = TrainingFlags(),
    lexicon_flags: LexiconFlags = LexiconFlags(),
    checkpoint_flags: CheckpointFlags = CheckpointFlags(),
    progress: bool = True,
    json: bool = False,
) -> None:
    """Pretrain, find senses and synonyms, compress, fine-tune, score each stage, and report.

    Args:
        text: The text.
        out: Gets the folders pretrained, senses, thesaurus, compressed and tuned, and report.html.
        overwrite: Let it replace the model that it starts from, or another file named report.html.
        model: Start from this model folder or vector file, and do not pretrain.
        skip: Stages to leave out.
        examples: Passages of the text that the models and the report quote for each sense.
            By default none, or 3 of the built-in corpus.
        query_flags: A log of search queries, for the thesaurus.
        reviewed: Sheets of synonyms that you have reviewed, for the thesaurus.
        widths: Of the autoencoders' layers.
        data: Pair files or benchmarks to score, as for `jaxemb similarity`.
        seed: For every stage.
        min_count: Words that occur less often are left out.
        tokenizer: How text becomes words.
        phrase_flags: Which terms of several words get a vector. The paper's recipe looks for none.
        training: How the vectors are trained. The recipe holds for every stage.
        lexicon_flags: The lexicon to learn.
        checkpoint_flags: How the run is saved.
        progress: Show progress on standard error.
        json: Print the summary as JSON.
    """
    # Imported here so that --help does not wait for JAX.
    import jax

    from jaxemb.training.adjust.autoencoder import train_autoencoder
    from jaxemb.training.pipeline import (
        finetune_if_it_helps,
        require_pairs,
        require_splits,
        run_stages,
    )
    from jaxemb.training.pretrain.plan import settle
    from jaxemb.training.pretrain.stage import pretrain
    from jaxemb.training.senses.stage import train_senses
    from jaxemb.training.thesaurus.stage import train_thesaurus

    # Whatever can be refused is refused before any training.
    recipe, left_out = training.recipe, {*skip, *["pretrain"] * (model is not None)}
    pretraining = (
        replace(training, recipe="default", replicas=None),
        min_count,
        tokenizer,
        phrase_flags,
    )
    if recipe == "paper":  # The papers have neither phrases nor a thesaurus.
        left_out.add("thesaurus")
        phrase_flags = PhraseFlags() if phrase_flags == _PHRASES else phrase_flags
    for flags, are_given, stages_served in [
        (
            "the flags of pretraining",
            pretraining != (TrainingFlags(), MIN_COUNT, Tokenizer(), _PHRASES),
            {"pretrain"},
        ),
        ("the flags of the text", text != TextFlags(), {"pretrain", "senses", "thesaurus"}),
        ("--examples", examples, {"senses"}),
        ("--queries and --reviewed", query_flags != QueryFlags() or reviewed, {"thesaurus"}),
        ("--widths", widths, {"autoencoder"}),
    ]:
        if are_given and stages_served <= left_out:
            names = ", ".join(sorted(stages_served))
            raise JaxembError(f"{flags} would do nothing, as this run leaves out {names}")
    paths = {name: out / folder for name, folder in _FOLDERS.items() if name not in left_out}
    for path in paths.values():
        check_run(path, [model], overwrite)
    if "report" not in skip:
        check_output(out / "report.html", "report", overwrite)
    start = None if model is None else load(model, verify=True)
    if examples is None:
        examples = 3 if text.corpus is None else 0  # The built-in corpus is public.
    senses_config = SensesConfig(recipe=recipe, replicas=training.replicas, examples=examples)
    autoencoder_config = AutoencoderConfig(recipe=recipe, widths=widths)
    autoencoder_config.resolved(training.dim if start is None else start.dim)
    if start is None:
        settle(training.for_text(1), None, True)
    elif "senses" in paths and text.corpus:
        start.require_trainable("finding senses")
    benchmarks, lexicon = {name: read_pairs(name) for name in data}, lexicon_flags.given()
    queries, phrases = query_flags.read(), phrase_flags.read(lexicon_flags.read())
    for sheet in reviewed:
        read_entries(sheet)

    @cache
    def corpus() -> Corpus:
        if start is not None:
            return text.encode_for(start, progress)
        return text.encode(progress, tokenizer, min_count, phrases=phrases)

    def find_synonyms(last: Model) -> Model:
        try:
            encoded = corpus()
        except UnsuitableError:  # A model that comes without its text has evidence of its own.
            encoded = None
        more: dict[str, Any] = {"lexicon": lexicon, "queries": queries, "reviewed": reviewed}
        return require_pairs(train_thesaurus(key, last, encoded, progress=progress, **more))

    with checkpoint_flags.open(out) as checkpoints:
        key = jax.random.key(seed)
        options: dict[str, Any] = {"checkpoints": checkpoints, "progress": progress}
        stages = {
            "pretrain": lambda _: pretrain(
                key, corpus(), training.for_text(corpus().total_words), **options
            ),
            "senses": lambda last: require_splits(
                train_senses(key, last, corpus(), senses_config, **options)
            ),
            "thesaurus": find_synonyms,
            "autoencoder": lambda last: train_autoencoder(
                key, last, autoencoder_config, progress=progress
            ),
            "finetune": lambda last: finetune_if_it_helps(
                key, last, lexicon, FinetuneConfig(recipe=recipe), progress=progress
            ),
        }
        identity = asdict(replace(training, replicas=None, lanes=None)) | {
            "seed": seed,
            "skip": skip,
            "widths": widths,
            "examples": examples,
            "the lexicon and the logs": repr((lexicon_flags, query_flags, reviewed)),
            "the start": None if start is None else fingerprint(start),
            "the text": fingerprint(corpus()) if start is None else repr(text),
        }
        checkpoint = checkpoints.named("pipeline", identity) if checkpoints else None
        made, seconds, skipped = run_stages(stages, paths, start, checkpoint)

    models = ({} if start is None else {str(model): start}) | made
    benchmarks, misfits = fitting(next(iter(models.values())), benchmarks)
    summary, skipped = summarize(models, benchmarks, lexicon_flags.read()), skipped | misfits
    if "report" not in skip:
        page = out / "report.html"
        write_report(
            models, summary, page, overwrite=overwrite, examples=examples > 0, notes=skipped
        )
    if json:
        records = [as_plain(each) | {"seconds": seconds.get(each.name)} for each in summary]
        print_json({"models": records, "skipped": skipped})
        return
    _print_summary(summary, seconds, skipped)
    if "report" not in skip:
        print(f"The report is {page}")


def _print_summary(
    summary: list[Summary], seconds: dict[str, float], skipped: dict[str, str]
) -> None:
    for name, reason in skipped.items():
        print(f"Skipped {name}: {reason}\n")
    print_table(
        [
            "model",
            "seconds",
            "MB",
            "dim",
            *summary[0].similarity,
            "synonym recall",
            "antonyms near",
        ],
        (
            [each.name, f"{seconds.get(each.name, 0):.1f}", f"{each.megabytes:.1f}", each.dim]
            + each.similarity_cells()
            + each.synonym_cells()
            for each in summary
        ),
    )
    if summary[-1].has_seen_lexicon:
        print("\nThe last model has seen the lexicon, which may hold test pairs.")


if __name__ == "__main__":
    run(main)
