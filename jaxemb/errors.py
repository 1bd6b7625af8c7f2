"""Errors that users can fix. The commands print them as one line."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager


class JaxembError(ValueError):
    """Bad input or settings. The message names the cause."""


class WrongTypeError(JaxembError, TypeError):
    """An argument is not of a type that its function takes."""


class UnknownWordError(JaxembError, LookupError):
    """The model knows neither a word nor any of its n-grams."""


class UnsuitableError(JaxembError):
    """A stage has nothing to offer this corpus. The pipeline goes on without it."""


def require_at_least(minimum: int, **settings: float) -> None:
    """Refuse any setting below the minimum, by name."""
    for name, value in settings.items():
        if not value >= minimum:
            raise JaxembError(f"{name} must be at least {minimum}, not {value}")


def require_one_of(choices: Sequence[str], **settings: str) -> None:
    """Refuse any setting that is not among the choices, by name."""
    for name, value in settings.items():
        if value not in choices:
            raise JaxembError(f"{name} must be {' or '.join(map(repr, choices))}, not {value!r}")


@contextmanager
def naming(source: object, *kinds: type[Exception]) -> Iterator[None]:
    """Put a file's name, or a cause, before the message of our errors or of these kinds."""
    try:
        yield
    except kinds or JaxembError as error:  # noqa: B030
        raise JaxembError(f"{source}: {error}") from None


def require_positive_or_none(**settings: int | None) -> None:
    require_at_least(1, **{name: value for name, value in settings.items() if value is not None})
