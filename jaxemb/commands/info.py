"""`jaxemb info`."""

from dataclasses import asdict
from pathlib import Path

from jaxemb.commands.output import print_json
from jaxemb.commands.runner import DEFAULT_MODEL
from jaxemb.model.storage.folder import load


def main(model: Path = DEFAULT_MODEL, json: bool = False) -> None:
    """Test a model's checksums, and show its size and the settings that made it.

    Args:
        model: A model folder or a vector file.
        json: Print JSON.
    """
    loaded = load(model, verify=True)
    summary = {
        "words": len(loaded),
        "dim": loaded.dim,
        "ngrams": len(loaded.subwords.hashes) if loaded.subwords else 0,
        "split_words": len(loaded.senses.counts) if loaded.senses else 0,
        "senses": len(loaded.senses.vectors) if loaded.senses else 0,
        "phrases": len(loaded.vocabulary.phrases),
        "thesaurus_pairs": len(loaded.thesaurus.pairs) if loaded.thesaurus else 0,
        "int8": loaded.int8,
        **asdict(loaded.vocabulary.tokenizer),
    }
    if json:
        print_json(summary | {"history": [asdict(stage) for stage in loaded.history]})
        return
    for name, value in summary.items():
        print(f"{name}: {value}")
    for stage in loaded.history:
        print(f"{stage.name}:")
        for name, value in stage.settings.items():
            print(f"  {name}: {value}")
        if stage.losses:
            print(f"  {stage.loss_label}:", *(f"{loss:.3f}" for loss in stage.losses))
