"""python -m benchmarks.training.phases"""

import importlib
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from typing import Any

from jaxemb.commands.output import print_table
from jaxemb.commands.runner import run
from jaxemb.config.skipgram import SkipgramConfig

# Each phase's function. Those that are indented run inside a round, some of them side by side.
_PHASES = {
    "reading": "jaxemb.commands.text:encode_corpus",
    "planning": "jaxemb.training.pretrain.plan:make_plan",
    "first tables": "jaxemb.algorithms.skipgram:init",
    "rounds": "jaxemb.training.pretrain.fit:fit",
    "  composing": "jaxemb.training.pretrain.replicas:_open",
    "  copying": "jaxemb.training.pretrain.replicas:_copy",
    "  steps": "jaxemb.training.pretrain.replicas:_train",
    "  merging inputs": "jaxemb.training.pretrain.replicas:_merge_inputs",
    "  merging outputs": "jaxemb.training.pretrain.replicas:_merge_outputs",
    "  batches": "jaxemb.training.pretrain.batches:_pack",
    "last vectors": "jaxemb.training.pretrain.stage:to_model",
    "saving": "jaxemb.commands.training:save",
}


def main(corpus: list[Path], config: SkipgramConfig = SkipgramConfig()) -> None:
    """Account for the seconds of `train.pretrain`. Those of a round are summed over its threads.

    Args:
        corpus: Raw text.
        config: How the vectors are trained.
    """
    started, calls = time.perf_counter(), defaultdict(list)
    import jax

    import train.pretrain
    from jaxemb.commands.text import TextFlags

    def watch(phase: str, module_name: str, name: str) -> None:
        module = importlib.import_module(module_name)
        function = getattr(module, name)

        def watched(*arguments: Any, **options: Any) -> Any:
            called = time.perf_counter()
            result = jax.block_until_ready(function(*arguments, **options))
            calls[phase].append(time.perf_counter() - called)
            return result

        setattr(module, name, watched)

    for phase, place in _PHASES.items():
        watch(phase, *place.split(":"))
    calls["importing"].append(time.perf_counter() - started)
    with tempfile.TemporaryDirectory() as folder:
        text = TextFlags(corpus=tuple(map(str, corpus)), cache=False)
        train.pretrain.main(text, out=Path(folder), skipgram_config=config, progress=False)
    calls["all"].append(time.perf_counter() - started)
    print_table(
        ["phase", "calls", "seconds", "the first, with compiling"],
        (
            [phase.replace("  ", "- "), len(each), f"{sum(each):.2f}", f"{each[0]:.2f}"]
            for phase in ("importing", *_PHASES, "all")
            if (each := calls[phase])
        ),
    )


if __name__ == "__main__":
    run(main)
