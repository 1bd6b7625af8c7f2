"""Parse a command's flags, run it, and turn errors that users can fix into one line."""

import atexit
import gc
import io
import os
import sys
import warnings
from collections.abc import Callable
from dataclasses import is_dataclass
from pathlib import Path
from typing import Annotated, Any, get_args, get_origin

import tyro

from jaxemb.checks import ADVANCED, Range, checked, hints_of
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
        tyro.cli(_with_limits(command), args=args, prog=prog, config=(tyro.conf.OmitArgPrefixes,))
        sys.stdout.flush()
    except BrokenPipeError:  # As in `| head`. Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
    except (JaxembError, OSError, MemoryError) as error:
        sys.exit(f"error: {str(error) or 'out of memory'}")
    except KeyboardInterrupt as interrupt:
        print(f"interrupted: {interrupt}".removesuffix(": "), file=sys.stderr)
        sys.exit(130)


def _with_limits(command: Callable[..., None]) -> Callable[..., None]:
    """Show each number's range in --help, and hide advanced settings.

    The settings cannot tell tyro so themselves, because queries would wait for its import.
    """

    def annotate(owner: Any) -> None:
        for name, hint in hints_of(owner).items():
            marks = get_args(hint)[1:] if get_origin(hint) is Annotated else ()
            if isinstance(hint, type) and is_dataclass(hint):
                for base in filter(is_dataclass, hint.__mro__):
                    annotate(base)
            elif name in owner.__annotations__ and ADVANCED in marks:
                owner.__annotations__[name] = Annotated[hint, tyro.conf.Suppress]
            elif name in owner.__annotations__ and marks and isinstance(marks[0], Range):
                shown = tyro.conf.arg(metavar=f"{marks[0].low}..{marks[0].high}")
                owner.__annotations__[name] = Annotated[hint, shown]

    annotate(command)
    return checked(command)
