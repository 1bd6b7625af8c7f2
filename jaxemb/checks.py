"""Check settings and arguments against their annotations, before any work starts."""

import inspect
import math
import operator
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, fields, replace
from functools import cache, partial, wraps
from numbers import Real
from types import NoneType, UnionType
from typing import (
    Annotated,
    Any,
    Literal,
    TypeAliasType,
    TypeVar,
    Union,
    get_args,
    get_origin,
    get_type_hints,
)

from jaxemb.errors import JaxembError, WrongTypeError

ADVANCED = "advanced"
"""Marks a setting that is for Python alone: `Annotated[float, Range(0, 1), ADVANCED]`."""


@dataclass(frozen=True)
class Range:
    """The values that a number may take: `Annotated[int, Range(1, 100)]`."""

    low: float
    high: float
    above: bool = False
    """Whether `low` itself is refused."""
    below: bool = False
    """Whether `high` itself is refused."""

    def __str__(self) -> str:
        low = f"{'above' if self.above else 'at least'} {self.low:,}"
        high = f" and {'below' if self.below else 'at most'} {self.high:,}"
        return low + high * (self.high < math.inf)

    def __call__(self, name: str, value: float | None) -> float | None:
        if value is None:
            return None
        is_edge = (self.above and value == self.low) or (self.below and value == self.high)
        if is_edge or not self.low <= value <= self.high:
            raise JaxembError(f"{name} must be {self}, not {value}")
        return value


Count = Annotated[int, Range(1, 2**31 - 1)]
Seed = Annotated[int, Range(0, 2**32 - 1)]


def not_empty(name: str, values: Any) -> Any:
    if not values:
        raise JaxembError(f"{name} must not be empty")
    return values


Item = TypeVar("Item")
Several = Annotated[tuple[Item, ...], not_empty]


def check(name: str, value: Any, hint: Any) -> Any:
    """The value as its plain Python type, if it fits the annotation.

    A callable in `Annotated` is given the name and the value, and returns the value to use.
    """
    hint = _unaliased(hint)
    origin, parts = get_origin(hint), get_args(hint)
    if origin is Annotated:
        value = check(name, value, parts[0])
        for convert in filter(callable, parts[1:]):
            value = convert(name, value)
        return value
    if (
        hint is not Any
        and getattr(value, "ndim", None) == 0
        and getattr(value.dtype, "kind", "?") in "biufU"
    ):
        value = value.item()  # A scalar of NumPy or JAX.
    if origin in (Union, UnionType):
        for part in parts:
            with suppress(WrongTypeError):
                return check(name, value, part)
    elif origin is Literal:
        if isinstance(value, str | int) and value in parts:
            return value
    elif origin is tuple and parts[1:] == (...,):
        if isinstance(value, list | tuple | range) or getattr(value, "ndim", 0) == 1:
            return tuple(check(name, item, parts[0]) for item in value)
    elif hint is bool:
        if isinstance(value, int) and value in (0, 1):
            return bool(value)
    elif hint in (int, float):
        if isinstance(value, Real) and not isinstance(value, bool):
            with suppress(TypeError, OverflowError):
                return operator.index(value) if hint is int else float(value)  # type: ignore[arg-type]
    elif hint is Any or isinstance(value, origin or hint):
        return value
    raise WrongTypeError(f"{name} must be {_describe(hint)}, not {value!r:.60}")


def _unaliased(hint: Any) -> Any:
    return hint.__value__ if isinstance(hint, TypeAliasType) else hint


def _describe(hint: Any) -> str:
    hint = _unaliased(hint)
    origin, parts = get_origin(hint), get_args(hint)
    if origin is Annotated:
        return _describe(parts[0])
    if origin in (Union, UnionType, Literal):
        return " or ".join(map(repr if origin is Literal else _describe, parts))
    plain = {int: "a whole number", float: "a number", str: "a string", NoneType: "None"}
    return plain.get(hint) or f"of the type {(origin or hint).__name__}"


hints_of: Callable[[Any], dict[str, Any]] = cache(partial(get_type_hints, include_extras=True))


@dataclass(frozen=True)
class Settings:
    """A frozen dataclass whose fields are checked, and made plain so that JSON can store them."""

    def __post_init__(self) -> None:
        hints = hints_of(type(self))
        for name in (field.name for field in fields(self)):
            object.__setattr__(self, name, check(name, getattr(self, name), hints[name]))

    def filled(self, recipe: Mapping[str, Any]) -> Any:
        """With a recipe's values in place of the settings that were left at None."""
        return replace(
            self, **{n: value for n, value in recipe.items() if getattr(self, n) is None}
        )


def checked[**Parameters, Result](
    function: Callable[Parameters, Result],
) -> Callable[Parameters, Result]:
    """Check a public function's arguments. What a collection holds is left to the function."""
    names, hints = list(inspect.signature(function).parameters), hints_of(function)
    # Most arguments are of the very class that is named, and queries take microseconds.
    plain = {name: _plain_types(hint) for name, hint in hints.items()}
    leading = [plain.get(name, set()) for name in names]

    def fitted(name: str, value: Any) -> Any:
        if name not in hints or type(value) in plain[name]:
            return value
        return check(name, value, hints[name])

    @wraps(function)
    def wrapper(*args: Any, **kwargs: Any) -> Result:
        if not kwargs and all(map(operator.contains, leading, map(type, args))):
            return function(*args, **kwargs)
        named = {name: fitted(name, value) for name, value in kwargs.items()}
        return function(*map(fitted, names, args), *args[len(names) :], **named)

    return wrapper


def _plain_types(hint: Any) -> set[Any]:
    """Types whose every value fits."""
    if get_origin(hint) in (Union, UnionType):
        return set().union(*map(_plain_types, get_args(hint)))
    return {list, tuple} if get_origin(hint) is Iterable else {hint} - {float}
