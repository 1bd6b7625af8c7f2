"""`jaxemb tag`."""

import sys
from pathlib import Path

from jaxemb.commands.runner import DEFAULT_SENSES_MODEL
from jaxemb.config.text import Reading
from jaxemb.data.text.sources import read_blocks
from jaxemb.data.text.tokens import LINE_END
from jaxemb.model.query.disambiguation import tag
from jaxemb.model.storage.folder import load


def main(
    corpus: tuple[str, ...] = ("-",),
    reading: Reading = Reading(),
    model: Path = DEFAULT_SENSES_MODEL,
) -> None:
    """Copy text to standard output, with a mark such as #1 after each word that has senses.

    Args:
        corpus: Files, folders or data sets, as for training, or - for standard input.
        reading: Which text is read. Of a table, only that text is written.
        model: A model folder that `jaxemb senses` wrote.
    """
    loaded = load(model, verify=True)
    loaded.require_senses()
    for block in read_blocks(list(map(Path, corpus)), reading, verbatim=True):
        lines = [block] if isinstance(block, str) else " ".join(block).split(LINE_END)
        text = "\n".join(map(str.strip, lines)) if len(lines) > 1 else lines[0]
        sys.stdout.buffer.write(tag(loaded, text).encode())
        sys.stdout.buffer.flush()
