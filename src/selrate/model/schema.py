"""Building blocks of every validated description: strict models, counts, grids, plain messages."""

import difflib
import functools
import operator
from collections.abc import Iterable
from typing import Annotated, Any, Self, get_args

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Discriminator,
    Field,
    GetCoreSchemaHandler,
    GetPydanticSchema,
    Tag,
    ValidationError,
    model_validator,
)
from pydantic_core import CoreSchema, ErrorDetails

from selrate.support.errors import InputError

MAX_GRID = 10_000


def close_to(word: str, known: Iterable[str]) -> str:
    """The end of a message about an unknown word: what was probably meant, or what there is."""
    known = list(known)
    guess = difflib.get_close_matches(word.lower(), known, n=1)
    return f"did you mean {guess[0]!r}?" if guess else f"choose from {', '.join(known) or '(none)'}"


class Strict(BaseModel):
    """A frozen model that refuses unknown keys."""

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        allow_inf_nan=False,
        coerce_numbers_to_str=True,
        defer_build=True,
    )

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, value: Any) -> Any:
        for key in value if isinstance(value, dict) else ():
            if key not in cls.model_fields:
                raise InputError(f"unknown key {key!r}: {close_to(str(key), cls.model_fields)}")
        return value

    @classmethod
    def parse(cls, value: Any) -> Self:
        """Validate `value`, or raise an `InputError` that names each key at fault."""
        try:
            return cls.model_validate(value)
        except ValidationError as error:
            raise InputError("\n".join(map(_describe, error.errors()[:5]))) from None

    def changed(self, **changes: Any) -> Self:
        """A validated copy with some values replaced."""
        return self.parse(self.model_dump() | changes)


def _describe(error: ErrorDetails) -> str:
    key = ".".join(str(part) for part in error["loc"] if not str(part).startswith("<"))
    message = error["msg"].removeprefix("Value error, ")
    if error["type"] not in ("value_error", "missing") and not isinstance(error["input"], dict):
        message += f" (got {error['input']!r:.60})"
    return f"{key}: {message}" if key else message


def _whole(value: Any) -> Any:
    if isinstance(value, bool):
        raise InputError(f"expected a whole number, got {value}")
    # YAML reads 1e4 as text.
    if isinstance(value, str) and "e" in value.lower():
        try:
            return float(value)
        except ValueError:
            return value
    return value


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


Grid = Annotated[
    tuple[Whole, ...],
    Field(min_length=1, max_length=MAX_GRID),
    BeforeValidator(_expand, json_schema_input_type=int | list[int] | Span),
    AfterValidator(lambda values: tuple(sorted(set(values)))),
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
