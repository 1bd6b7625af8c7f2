"""Errors that users can fix. The commands print them as one line."""


class JaxembError(ValueError):
    """Bad input or settings. The message names the cause."""


class UnknownWordError(JaxembError, LookupError):
    """The model knows neither a word nor any of its n-grams."""


def require_at_least(minimum: int, **settings: float) -> None:
    """Refuse any setting below the minimum, by name."""
    for name, value in settings.items():
        if not value >= minimum:
            raise JaxembError(f"{name} must be at least {minimum}, not {value}")
