"""python -m eval.report"""

from pathlib import Path

from jaxemb.checks import Several
from jaxemb.commands.lexicons import LexiconFlags
from jaxemb.commands.runner import DEFAULT_MODEL, run
from jaxemb.data.benchmarks.contexts import read_sense_task
from jaxemb.data.benchmarks.pairs import read_pairs
from jaxemb.data.text.writing import check_output
from jaxemb.errors import JaxembError
from jaxemb.evaluation.report import write_report
from jaxemb.evaluation.senses import score_senses
from jaxemb.evaluation.summary import fitting, summarize
from jaxemb.model.storage.folder import load


def main(
    model: Several[Path] = (DEFAULT_MODEL,),
    out: Path = Path("report.html"),
    data: tuple[str, ...] = ("ws353",),
    sense_data: tuple[str, ...] = (),
    lexicon_flags: LexiconFlags = LexiconFlags(),
    examples: bool = False,
    overwrite: bool = False,
) -> None:
    """Write one HTML page that works offline: scores, losses, a word search and a map.

    Args:
        model: Model folders or vector files. The first is the control, and the last is explored.
        out: The page to write.
        data: Pair files or benchmarks, as for `jaxemb similarity`.
        sense_data: Benchmarks of words in context, as for `jaxemb score-senses`.
        lexicon_flags: The lexicon to test on.
        examples: Quote the passages of your text that the last model holds, if any.
        overwrite: Replace a file at `out` that is not an earlier report.
    """
    check_output(out, "report", overwrite)
    models = {str(path): load(path, verify=True) for path in dict.fromkeys(model)}
    last = [*models.values()][-1]
    if examples and not (last.senses and last.senses.examples.size):
        raise JaxembError("the model holds no passages; `jaxemb senses --examples 3` keeps some")
    benchmarks, notes = fitting(last, {name: read_pairs(name) for name in data})
    summary = summarize(models, benchmarks, lexicon_flags.read())
    figures = {name: score_senses(last, read_sense_task(name)) for name in sense_data}
    write_report(
        models,
        summary,
        out,
        overwrite=overwrite,
        examples=examples,
        notes=notes,
        sense_figures=figures,
    )
    print(f"Wrote {out}")


if __name__ == "__main__":
    run(main)
