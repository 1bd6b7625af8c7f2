"""python -m benchmarks.thesaurus.search --collection FOLDER"""

import subprocess
import tempfile
from pathlib import Path

import numpy as np

import jaxemb
from jaxemb.commands.output import print_table
from jaxemb.commands.runner import run
from jaxemb.data.benchmarks.search import Collection, read_collection
from jaxemb.data.lexicon.solr import read_rules
from jaxemb.evaluation.search import ndcg, score_search

_JARS = "/usr/share/java/lucene-core-8.7.0.jar:/usr/share/java/lucene-analyzers-common-8.7.0.jar"


def in_lucene(collection: Collection, files: list[Path], jars: str) -> np.ndarray:
    """[1 + files, queries] nDCG@10 with no synonyms, and with each file."""
    texts = [files[0].with_name(name) for name in ("documents", "queries")]
    for path, lines in zip(texts, collection[:2], strict=True):
        path.write_text("".join(" ".join(line.split()) + "\n" for line in lines), "utf-8")
    command = ["java", "-cp", jars, Path(__file__).with_name("Lucene.java"), *texts, *files]
    found = subprocess.check_output(list(map(str, command)), text=True).splitlines()
    ranked = zip(found, collection.gains * (1 + len(files)), strict=True)
    scores = [ndcg(list(map(int, line.split())), gains) for line, gains in ranked]
    return np.reshape(scores, (1 + len(files), -1))


def main(collection: Path, phrases: bool = False, lucene: bool = False, jars: str = _JARS) -> None:
    """Train on a collection's documents, and score the unreviewed Solr file on its queries.

    Args:
        collection: A folder with docs.tsv.gz, queries.tsv.gz and qrels.tsv.gz.
        phrases: Give the model phrases.
        lucene: Search in real Lucene too. It needs a JDK, and Debian's liblucene8-java.
        jars: Lucene's class path.
    """
    paths = [collection / f"{name}.tsv.gz" for name in ("docs", "queries", "qrels")]
    read, corpus = read_collection(*paths[:3]), jaxemb.encode_corpus(paths[0], phrases=phrases)  # type: ignore[arg-type]
    model, logs = jaxemb.pretrain(0, corpus, progress=False), {"no log": None, "log": paths[1]}
    with tempfile.TemporaryDirectory() as folder:
        files, rows = [Path(folder, name) for name in logs], []
        for file, log in zip(files, logs.values(), strict=True):
            found = jaxemb.train_thesaurus(0, model, corpus, queries=log, progress=False)
            count = jaxemb.export_synonyms(jaxemb.mine_synonyms(found), file, "solr")
            score = score_search(read, read_rules(file))
            change = f"{score.after - score.before:+.4f}"
            limits = "{:+.4f} to {:+.4f}".format(*score.interval)
            rows.append([file.name, str(count), f"{score.before:.4f}", change, limits])
        if lucene:
            before, *after = in_lucene(read, files, jars)
            for row, scores in zip(rows, after, strict=True):
                changes = scores - before
                row += [f"{x:+.4f}" for x in (before.mean(), changes.mean(), changes[1::2].mean())]
    headers = ["", "rules", "nDCG@10", "change", "95% interval"]
    print_table(headers + ["Lucene", "change", "on odd queries"] * lucene, rows)


if __name__ == "__main__":
    run(main)
