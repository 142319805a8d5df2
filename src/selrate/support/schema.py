"""Building blocks of every validated description: strict models, counts, grids, plain messages."""

import functools
import math
import operator
from collections.abc import Callable, Iterable
from contextlib import suppress
from numbers import Real
from typing import Annotated, Any, ClassVar, Self, cast, get_args

import numpy as np
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Discriminator,
    Field,
    GetCoreSchemaHandler,
    GetPydanticSchema,
    SerializationInfo,
    Tag,
    ValidationError,
    model_serializer,
    model_validator,
)
from pydantic_core import CoreSchema, ErrorDetails

from selrate.support.errors import InputError
from selrate.support.limits import MAX_GRID
from selrate.support.wording import close_to

WITHOUT_LABELS = "without labels"  # a `context` for `model_dump`


class Strict(BaseModel):
    """A frozen model that refuses unknown keys."""

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        allow_inf_nan=False,
        coerce_numbers_to_str=True,
        defer_build=True,
        serialize_by_alias=True,
        ser_json_inf_nan="constants",
    )

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, value: Any) -> Any:
        known = cls.config_keys()
        for key, item in value.items() if isinstance(value, dict) else ():
            if key not in known:
                raise InputError(f"unknown key {key!r}: {close_to(str(key), known)}")
            if _refusing_booleans(cls).get(key) and _holds_boolean(item):
                raise InputError(f"{key}: true and false are not values of it (got {item!r:.60})")
        return value

    @classmethod
    def parse(cls, value: Any) -> Self:
        """Validate `value`, or raise an `InputError` that names each key at fault."""
        try:
            return cls.model_validate(value)
        except ValidationError as error:
            raise InputError(describe(error)) from None

    @classmethod
    def config_keys(cls) -> dict[str, str]:
        """Each key of a config, and the field that holds it."""
        return {field.alias or name: name for name, field in cls.model_fields.items()}

    def __copy__(self) -> Self:
        """Without what was cached, which a change to the copy would outdate."""
        copy = super().__copy__()
        for name in copy.__dict__.keys() - type(self).model_fields:
            del copy.__dict__[name]
        return copy

    def changed(self, **changes: Any) -> Self:
        """A validated copy with some values replaced."""
        return self.parse(self.model_dump() | changes)


class Labelled(Strict):
    """A model with a `label`, which is for exhibits and changes no number."""

    incidental: ClassVar[tuple[str, ...]] = ("label",)
    """All its keys that change no number."""

    @model_serializer(mode="wrap")
    def _dumped(self, dump: Callable[[Self], dict], info: SerializationInfo) -> dict[str, Any]:
        keys = dump(self)
        if info.context == WITHOUT_LABELS:
            for key in self.incidental:
                del keys[key]
        return keys


@functools.cache
def _refusing_booleans(model: type[Strict]) -> dict[str, bool]:
    """Each key, and whether it has no use for a boolean. pydantic would take false for 0."""

    def takes(annotation: Any) -> bool:
        own_keys = isinstance(annotation, type) and issubclass(annotation, BaseModel)
        return own_keys or annotation in (bool, Any) or any(map(takes, get_args(annotation)))

    return {f.alias or name: not takes(f.annotation) for name, f in model.model_fields.items()}


def _holds_boolean(value: Any) -> bool:
    if isinstance(value, list | tuple | dict):
        return any(map(_holds_boolean, value.values() if isinstance(value, dict) else value))
    return isinstance(value, bool) or getattr(value, "dtype", None) == np.bool_


def whole_number(name: str, value: Any, least: int = 0, most: float = math.inf) -> int:
    """The value of a function's option `name`, if it is a whole number from `least` to `most`."""
    if _holds_boolean(value) or not isinstance(value, Real) or value % 1 != 0 or value < least:
        raise InputError(f"`{name}=` must be a whole number, at least {least} (got {value!r})")
    number = int(cast(int, value))
    if number > most:
        raise InputError(f"`{name}=` must be from {least} to {most:,}.")
    return number


def describe(error: ValidationError) -> str:
    return "\n".join(map(_describe, error.errors()[:5]))


def _describe(error: ErrorDetails) -> str:
    key = ".".join(str(part) for part in error["loc"] if not str(part).startswith("<"))
    message = error["msg"].removeprefix("Value error, ")
    if error["type"] not in ("value_error", "missing") and not isinstance(error["input"], dict):
        message += f" (got {error['input']!r:.60})"
    return f"{key}: {message}" if key else message


def _whole(value: Any) -> Any:
    # PyYAML's own loaders read 1e4 as text.
    if isinstance(value, str) and "e" in value.lower():
        with suppress(ValueError):
            return float(value)
    return value


def one_of(known: Iterable[str], *others: str) -> AfterValidator:
    """For `Annotated`: a name in a table, as that stands at the time."""

    def check(name: str) -> str:
        if name not in (*known, *others):
            raise InputError(f"unknown name {name!r}: {close_to(name, known)}")
        return name

    return AfterValidator(check)


def as_sequence(value: Any) -> Any:
    """One value stands for a list of one."""
    if isinstance(value, str | dict | BaseModel) or not isinstance(value, Iterable):
        return (value,)
    return tuple(value)


Whole = Annotated[int, BeforeValidator(_whole), Field(ge=0)]
Count = Annotated[int, BeforeValidator(_whole), Field(gt=0)]
Name = Annotated[str, Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9_-]{0,59}$")]
Probability = Annotated[float, Field(gt=0, lt=1)]


class Span(Strict):
    """Whole numbers from `start` to `stop`, both included."""

    start: Whole
    stop: Whole
    step: Count = 1


def _expand(value: Any) -> Any:
    if not isinstance(value, dict):
        return as_sequence(value)
    span = Span.parse(value)
    if (span.stop - span.start) // span.step >= MAX_GRID:
        raise InputError(f"a grid has at most {MAX_GRID:,} values")
    return tuple(range(span.start, span.stop + 1, span.step))


Names = Annotated[tuple[str, ...], BeforeValidator(as_sequence)]
Sorted = AfterValidator(lambda values: tuple(sorted(set(values))))
Grid = Annotated[
    tuple[Whole, ...],
    Field(min_length=1, max_length=MAX_GRID),
    BeforeValidator(_expand, json_schema_input_type=int | list[int] | Span),
    Sorted,
]


def one_kind_of(base: type[Strict]) -> GetPydanticSchema:
    """For `Annotated`: any subclass of `base` with a literal `kind`, chosen by that key."""

    def descendants(model: type[Strict]) -> list[type[Strict]]:
        return [model, *(below for child in model.__subclasses__() for below in descendants(child))]

    def schema(_: Any, handler: GetCoreSchemaHandler) -> CoreSchema:
        kinds = {
            kind: Annotated[model, Tag(f"<{kind}>")]
            for model in descendants(base)
            for kind in get_args(model.model_fields["kind"].annotation)
        }
        chooser = Discriminator(
            lambda value: (
                f"<{value.get('kind') if isinstance(value, dict) else getattr(value, 'kind', '')}>"
            ),
            custom_error_type="value_error",
            custom_error_context={"error": f"needs a `kind`, one of {', '.join(kinds)}"},
        )
        return handler.generate_schema(
            Annotated[functools.reduce(operator.or_, kinds.values()), chooser]
        )

    return GetPydanticSchema(schema)
