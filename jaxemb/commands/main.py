"""`jaxemb NAME` runs the same driver as `python -m`, and a user's `train.py` cannot hide it."""

import importlib
import sys
from importlib.metadata import version

_COMMANDS = {
    "pipeline": ("train.pipeline", "run every stage, score each, and write a report"),
    "pretrain": ("train.pretrain", "train subword skip-gram vectors on text"),
    "senses": ("train.senses", "find the senses of words, and train a vector for each"),
    "thesaurus": ("train.thesaurus", "find the synonyms, spellings and abbreviations in text"),
    "autoencoder": ("train.autoencoder", "compress a model"),
    "finetune": ("train.finetune", "teach a model synonyms and antonyms"),
    "phrases": ("jaxemb.commands.phrases", "list the terms of several words in a text"),
    "tag": ("jaxemb.commands.tag", "mark the senses in a text"),
    "similarity": ("eval.similarity", "score models on word-pair benchmarks"),
    "analogy": ("eval.analogy", "score models on analogy questions"),
    "score-senses": ("eval.senses", "score models on words in context"),
    "synonyms": ("eval.synonyms", "score what tuning did to synonyms and antonyms"),
    "search": ("eval.search", "score what a synonym file does to a search engine"),
    "compare": ("eval.compare", "rank the words whose use differs between groups of text"),
    "neighbors": ("eval.neighbors", "list the words nearest to some words, and their senses"),
    "report": ("eval.report", "write one HTML page about some models"),
    "export": ("jaxemb.commands.export", "write vectors or synonyms for other tools"),
    "info": ("jaxemb.commands.info", "check a model and describe it"),
}


def main() -> None:
    name, *args = sys.argv[1:] or ["--help"]
    if name in ("-h", "--help"):
        print("usage: jaxemb COMMAND [--help] [FLAGS]\n")
        print("\n".join(f"  {name:<14}{summary}" for name, (_, summary) in _COMMANDS.items()))
    elif name == "--version":
        print(version("jaxemb"))
    elif name in _COMMANDS:
        from jaxemb.commands.runner import run

        run(importlib.import_module(_COMMANDS[name][0]).main, args, f"jaxemb {name}")
    else:
        sys.exit(f"error: no command {name!r}; choose from {', '.join(_COMMANDS)}")
