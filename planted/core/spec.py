"""The base of every request and result, and readable validation errors."""

import functools
import hashlib
import secrets
from collections.abc import Callable, Iterable, Mapping
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, ValidationError

from planted.core.errors import InvalidInput

SEED_BITS = 53  # a double's precision, so that JSON keeps a seed whole

Probability = Annotated[float, Field(ge=0, le=1)]
Seed = Annotated[
    int, Field(ge=0, lt=2**SEED_BITS, description="Below 2^53, so that JSON keeps it.")
]
Name = Annotated[str, Field(max_length=100)]
NonNegative = Annotated[float, Field(ge=0, le=1e12)]
Number = int | float
Params = dict[str, Number | str]  # what tells one point of a sweep from another

Parsed = TypeVar("Parsed")

_MOST_FINDINGS = 5  # in one message, which should still fit on a line or two


class Spec(BaseModel):
    """Immutable, with no unknown field and no number that JSON cannot carry."""

    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        allow_inf_nan=False,
        use_attribute_docstrings=True,
    )


def omitted() -> Any:
    """A field that is left out of the JSON where it does not apply."""
    return Field(None, exclude_if=lambda value: value is None)


def unstated(default: object) -> Any:
    """A field that is left out of the JSON while it has its default.

    A stored idempotency key holds a hash of its request's JSON, which a new field must not change.
    """
    return Field(default, exclude_if=lambda value: value == default)


def fresh_seed() -> int:
    return secrets.randbits(SEED_BITS)


def derive_seed(*parts: object) -> int:
    """A one-way hash of the parts' text, as a seed."""
    digest = hashlib.blake2b(" ".join(map(str, parts)).encode(), digest_size=8).digest()
    return int.from_bytes(digest) >> (64 - SEED_BITS)


def solver_seed(model_seed: int) -> int:
    """One-way, so that a solver cannot draw its instance again."""
    return derive_seed("solver", model_seed)


def plain(value: Any) -> Any:
    """Arrays, ranges and numpy's scalars as the lists and numbers that JSON has."""
    if isinstance(value, Spec):
        return value.model_dump(mode="json")
    if isinstance(value, Mapping):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple | range | set):
        return [plain(item) for item in value]
    return value.tolist() if hasattr(value, "tolist") else value


def explain(errors: Iterable[Mapping[str, Any]], within: str = "") -> str:
    """pydantic's findings as one line, each led by its field."""
    findings = []
    for error in list(errors)[:_MOST_FINDINGS]:
        place = ".".join(str(part) for part in (within, *error["loc"]) if part != "")
        message = error["msg"].removeprefix("Value error, ")
        if error["type"] == "extra_forbidden":
            message = "there is no such field"
        elif isinstance(error.get("input"), int | float | str) and error["type"] != "json_invalid":
            message += f" (got {error['input']!r:.60})"
        findings.append(f"{place}: {message}" if place else message)
    return "; ".join(findings)


_adapter: Callable[[type], TypeAdapter[Any]] = functools.cache(TypeAdapter)


def parse(kind: type[Parsed] | TypeAdapter[Parsed], value: object, within: str = "") -> Parsed:
    """Validate a value, or JSON given as bytes; raise `InvalidInput` if it is wrong."""
    adapter = kind if isinstance(kind, TypeAdapter) else _adapter(kind)
    try:
        if isinstance(value, bytes):
            return adapter.validate_json(value)
        return adapter.validate_python(plain(value))
    except ValidationError as error:
        raise InvalidInput(explain(error.errors(), within)) from None


def fields_for(kind: type[BaseModel], arguments: Mapping[str, Any]) -> dict[str, Any]:
    """Those of a function's arguments that are given, and are fields of this request."""
    return {name: arguments[name] for name in kind.model_fields if arguments.get(name) is not None}
