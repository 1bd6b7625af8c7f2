"""python -m benchmarks.thesaurus.abbreviations --ab3p FILE"""

import re
from pathlib import Path
from typing import Any, Literal

import numpy as np

import jaxemb
from jaxemb.commands.runner import run
from jaxemb.training.thesaurus.abbreviations import find_definitions


def _key(*forms: str) -> tuple[str, ...]:
    return tuple("".join(re.findall(r"[^\W_]+", form.lower())) for form in forms)


def main(ab3p: Path, half: Literal["all", "dev", "test"] = "all", errors: bool = False) -> None:
    """Score the definitions that are found in each of Ab3P's abstracts, and the stage's list.

    Args:
        ab3p: Its labelled corpus: abstracts, each followed by lines of `short|long`.
        half: The costs were chosen on 'dev', the even abstracts.
        errors: Print what was missed, and what was wrong.
    """
    records = [each.split("\n") for each in re.split(r"(?m)^\d+$", ab3p.read_text("cp1252"))[1:]]
    records = records[half == "test" :: 1 if half == "all" else 2]
    texts, gold = [], set()
    for number, lines in enumerate(records):
        texts.append(
            ". ".join(line for line in lines if line and not line.startswith(("  ", "//")))
        )
        pairs = (line.split("|")[:2] for line in lines if line.startswith("  ") and "|" in line)
        gold |= {(number, *_key(*pair)) for pair in pairs}
    corpus = jaxemb.encode_corpus(texts)
    assert corpus.text is not None
    ends = np.flatnonzero(corpus.text.ids == -1)
    found = {
        (int(np.searchsorted(ends, each.place)), *_key(each.short, each.long))
        for each in find_definitions(corpus.text)
    }
    model = jaxemb.train_thesaurus(
        0, jaxemb.pretrain(0, corpus, progress=False), corpus, progress=False
    )
    offered = {_key(*p[:2]) for p in jaxemb.mine_synonyms(model) if p.kind == "abbreviation"}
    for name, items in (("missed", gold - found), ("wrong", found - gold)) if errors else ():
        print(*(f"{name} {item}" for item in sorted(items)), sep="\n")
    _score("definitions in their abstracts", found, gold)
    _score("distinct pairs in the sheet", offered, {item[1:] for item in gold})


def _score(name: str, found: set[Any], gold: set[Any]) -> None:
    precision, recall = (len(found & gold) / len(each) for each in (found, gold))
    print(f"{len(gold):,} {name}: precision {precision:.3f}, recall {recall:.3f}")


if __name__ == "__main__":
    run(main)
