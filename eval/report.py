"""python -m eval.report"""

from pathlib import Path

from jaxemb.commands.lexicons import LexiconFlags
from jaxemb.commands.runner import DEFAULT_MODEL, run
from jaxemb.data.benchmarks.contexts import read_sense_task
from jaxemb.data.benchmarks.pairs import read_pairs
from jaxemb.errors import require_at_least
from jaxemb.evaluation.report import write_report
from jaxemb.evaluation.senses import score_senses
from jaxemb.evaluation.summary import summarize
from jaxemb.model.storage.folder import load


def main(
    model: tuple[Path, ...] = (DEFAULT_MODEL,),
    out: Path = Path("report.html"),
    data: tuple[str, ...] = ("ws353",),
    sense_data: tuple[str, ...] = (),
    lexicon_flags: LexiconFlags = LexiconFlags(),
) -> None:
    """Write one HTML page that works offline: scores, losses, a word search and a map.

    Args:
        model: Model folders or vector files. The first is the control, and the last is explored.
        out: The page to write.
        data: Pair files or benchmarks, as for `jaxemb similarity`.
        sense_data: Benchmarks of words in context, as for `jaxemb score-senses`.
        lexicon_flags: The lexicon to test on.
    """
    require_at_least(1, models=len(model))
    models = {str(path): load(path, verify=True) for path in dict.fromkeys(model)}
    summary = summarize(models, {name: read_pairs(name) for name in data}, lexicon_flags.read())
    last = [*models.values()][-1]
    figures = {name: score_senses(last, read_sense_task(name)) for name in sense_data}
    write_report(models, summary, out, sense_figures=figures)
    print(f"Wrote {out}")


if __name__ == "__main__":
    run(main)
