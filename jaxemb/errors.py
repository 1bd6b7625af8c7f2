"""Errors that users can fix. The commands print them as one line."""

from collections.abc import Sequence


class JaxembError(ValueError):
    """Bad input or settings. The message names the cause."""


class UnknownWordError(JaxembError, LookupError):
    """The model knows neither a word nor any of its n-grams."""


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
