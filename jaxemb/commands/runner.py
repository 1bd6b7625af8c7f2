"""Parse a command's flags, run it, and turn errors that users can fix into one line."""

import atexit
import gc
import io
import os
import sys
import warnings
from collections.abc import Callable
from pathlib import Path

import tyro

from jaxemb.errors import JaxembError

DEFAULT_MODEL = Path("models/pretrained")
DEFAULT_SENSES_MODEL = Path("models/senses")
DEFAULT_COMPRESSED_MODEL = Path("models/compressed")
DEFAULT_TUNED_MODEL = Path("models/tuned")


def run(
    command: Callable[..., None], args: list[str] | None = None, prog: str | None = None
) -> None:
    """Call `command` with the flags that its signature and docstring describe."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # Words can be in any script.
    warnings.formatwarning = lambda message, *_, **__: f"warning: {message}\n"
    # Imports make many objects and little garbage. Searching them takes a tenth of a short run.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    try:
        tyro.cli(command, args=args, prog=prog, config=(tyro.conf.OmitArgPrefixes,))
        sys.stdout.flush()
    except BrokenPipeError:  # As in `| head`. Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
    except (JaxembError, OSError, MemoryError) as error:
        sys.exit(f"error: {str(error) or 'out of memory'}")
    except KeyboardInterrupt as interrupt:
        print(f"interrupted: {interrupt}".removesuffix(": "), file=sys.stderr)
        sys.exit(130)
