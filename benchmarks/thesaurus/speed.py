"""python -m benchmarks.thesaurus.speed --corpus FILE"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

from jaxemb.commands.output import print_table
from jaxemb.commands.runner import run


def main(corpus: Path, phrases: bool = False) -> None:
    """Time the stage beside pretraining, each as a command that reads the text itself.

    Args:
        corpus: The text.
        phrases: Give the model phrases.
    """
    with tempfile.TemporaryDirectory() as folder:
        first, second, rows = f"{folder}/pretrained", f"{folder}/thesaurus", []
        for stage, *flags in (
            ["train.pretrain", "--out", first, *["--phrases"] * phrases],
            ["train.thesaurus", "--model", first, "--out", second],
        ):
            flags += ["--corpus", str(corpus), "--no-cache", "--no-progress"]
            command = [sys.executable, "-m", "benchmarks.measure", sys.executable, "-m", stage]
            used = json.loads(subprocess.check_output([*command, *flags]))
            rows.append([stage, f"{used['seconds']:.1f}", f"{used['peak_bytes'] / 1e9:.2f}"])
    print_table(["", "seconds", "peak GB"], rows)


if __name__ == "__main__":
    run(main)
