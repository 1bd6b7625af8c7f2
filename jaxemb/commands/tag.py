"""`jaxemb tag`."""

import sys
from pathlib import Path

from jaxemb.commands.runner import DEFAULT_SENSES_MODEL
from jaxemb.data.text.files import list_files
from jaxemb.data.text.sources import read_verbatim
from jaxemb.model.query.disambiguation import tag
from jaxemb.model.storage.folder import load


def main(corpus: tuple[Path, ...] = (Path("-"),), model: Path = DEFAULT_SENSES_MODEL) -> None:
    """Copy text to standard output, with a mark such as #1 after each word that has senses.

    Args:
        corpus: UTF-8 files (plain, .gz, .bz2, .xz), folders, or - for standard input.
        model: A model folder that `jaxemb senses` wrote.
    """
    loaded = load(model, verify=True)
    loaded.require_senses()
    last = b"\n"
    for file in list_files(corpus):
        if last != b"\n":  # Keeps one file's last word apart from the next one's first.
            sys.stdout.buffer.write(last := b"\n")
        for block in filter(None, read_verbatim(file)):
            tagged = tag(loaded, block).encode()
            sys.stdout.buffer.write(tagged)
            sys.stdout.buffer.flush()
            last = tagged[-1:]
