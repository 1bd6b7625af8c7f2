"""Errors that users can fix. The commands print them as one line."""

from collections.abc import Iterator
from contextlib import contextmanager


class JaxembError(ValueError):
    """Bad input or settings. The message names the cause."""


class WrongTypeError(JaxembError, TypeError):
    """An argument is not of a type that its function takes."""


class UnknownWordError(JaxembError, LookupError):
    """The model knows neither a word nor any of its n-grams."""


class UnsuitableError(JaxembError):
    """A stage has nothing to offer this corpus. The pipeline goes on without it."""


@contextmanager
def naming(source: object, *kinds: type[Exception]) -> Iterator[None]:
    """Put a file's name, or a cause, before the message of our errors or of these kinds."""
    try:
        yield
    except kinds or JaxembError as error:  # noqa: B030
        raise JaxembError(f"{source}: {error}") from None
