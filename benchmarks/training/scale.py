"""python -m benchmarks.training.scale (Linux only)"""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

import jaxemb
from benchmarks.quality import ENGLISH, Judge
from jaxemb.algorithms.skipgram import padded_width
from jaxemb.commands.output import format_score, print_table
from jaxemb.commands.runner import run

_FIRST_RESPELT = 20_000
_IDS_AT_ONCE = 1 << 22


def main(
    small: Path, corpus: list[Path], copies: int = 10, epochs: int = 1, work: Path | None = None
) -> None:
    """Time and memory of each stage on a small corpus, and on a large one with millions of words.

    Args:
        small: The small corpus.
        corpus: Text to copy. Each copy spells its rarer words anew, so the vocabulary grows.
        copies: How many.
        epochs: For the large corpus. The small one has 5.
        work: Where to put the large corpus and the models.
    """
    judge, rows = Judge(ENGLISH), []
    with tempfile.TemporaryDirectory(dir=work) as scratch:
        large, models = Path(scratch, "large.txt"), [f"{scratch}/{name}" for name in "abcd"]
        _write_copies(jaxemb.encode_corpus(corpus, min_count=1), copies, large)
        text = ["--no-cache", "--corpus", str(large)]
        stages = {
            "small": ["pretrain", "--no-cache", "--corpus", str(small)],
            "large": ["pretrain", "--min-count", "3", "--epochs", str(epochs), *text],
            "senses": ["senses", "--model", models[1], *text],
            "finetune": ["finetune", "--model", models[2]],
        }
        for (name, (stage, *flags)), out in zip(stages.items(), models, strict=True):
            summary, training, peak = _watch(
                ["-m", f"train.{stage}", "--json", "--out", out, *flags]
            )
            model, rate, tables = jaxemb.load(out), "", ""
            if model.subwords and stage == "pretrain":
                rate = (
                    f"{1e9 * training / summary['corpus_words'] / len(model.history[0].losses):.0f}"
                )
                # At most: some n-grams share a word's own row in training.
                table_rows = 2 * len(model) + len(model.subwords.table)
                tables = f"{table_rows * padded_width(model.dim) * 4e-9:.2f}"
            score = format_score(judge.scores([model])["mean"][0])
            rows.append(
                [
                    name,
                    len(model),
                    f"{summary['seconds']:.0f}",
                    rate,
                    tables,
                    f"{peak / 1e9:.2f}",
                    score,
                ]
            )
            print(*rows[-1], file=sys.stderr)
    print_table(
        ["run", "words", "seconds", "ns a word and epoch", "tables GB", "peak GB", "Spearman"], rows
    )


def _write_copies(corpus: jaxemb.Corpus, copies: int, path: Path) -> None:
    words = corpus.vocabulary.words
    with path.open("w", encoding="utf-8") as file:
        for copy in range(copies):
            mark = "q" + "abcdefghijklmnopqrstuvwxyz"[copy % 26] * (1 + copy // 26) if copy else ""
            spelt = [
                *words[:_FIRST_RESPELT],
                *(mark + word for word in words[_FIRST_RESPELT:]),
                "\n",
            ]
            table = np.array(spelt, object)
            for start in range(0, len(corpus.ids), _IDS_AT_ONCE):
                file.write(" ".join(table[corpus.ids[start : start + _IDS_AT_ONCE]]) + " ")


def _watch(arguments: list[str]) -> tuple[dict[str, float], float, int]:
    """A stage's summary, the seconds that its progress bar ran, and its peak memory less files."""
    with tempfile.NamedTemporaryFile() as log:
        process = subprocess.Popen([sys.executable, *arguments], stdout=subprocess.PIPE, stderr=log)
        peak, changes = 0, dict[int, float]()
        while process.poll() is None:
            status = Path(f"/proc/{process.pid}/status").read_text()
            peak = max(peak, 1024 * int((status.partition("RssAnon:")[2] or "0").split()[0]))
            changes.setdefault(Path(log.name).stat().st_size, time.perf_counter())
            time.sleep(0.05)
        if process.returncode:
            sys.exit(Path(log.name).read_text()[-2000:])
    times = [moment for size, moment in changes.items() if size]
    return json.loads(process.communicate()[0]), times[-1] - times[0], peak


if __name__ == "__main__":
    run(main)
