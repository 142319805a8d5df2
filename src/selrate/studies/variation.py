"""`vary`: a study stands for every combination of the values of some of its keys."""

import itertools
import json
import math
from collections.abc import Iterator, Mapping
from typing import Any, TypeVar

from pydantic import ValidationError

from selrate.support.errors import InputError, under
from selrate.support.limits import MAX_GRID
from selrate.support.schema import Strict, as_sequence, describe
from selrate.support.wording import as_text

_LONGEST_LABEL = 1000

Model = TypeVar("Model", bound=Strict)
# For each varied key, what outputs call its value: the value itself, or its name.
Labels = dict[str, float | str]


class UnusedKey(InputError):
    """A key that means nothing here. Under `vary`, it is enough that some scenario uses it."""

    def __init__(self, key: str, message: str) -> None:
        super().__init__(message)
        self.key = key


def options(key: str, values: Any) -> dict[float | str, Any]:
    """The values of a varied key, by their labels."""
    with under(f"vary.{key}"):
        if isinstance(values, Mapping):
            if {"start", "stop"} <= values.keys():
                raise InputError("list the values; a mapping gives them names")
            labels: list[Any] = list(map(str, values))
            values = values.values()
        else:
            values = as_sequence(values)
            labels = list(map(_label, values))
        texts = list(map(as_text, labels))
        if not texts:
            raise InputError("it has no values")
        if max(map(len, texts)) > _LONGEST_LABEL:
            raise InputError("give its values short names, as in {one: …, other: …}")
        if min(len(set(labels)), len(set(texts))) < len(texts):
            raise InputError("a value is listed twice")
    # A column of the outputs has one type, so beside a name a number is text too.
    if any(isinstance(label, str) for label in labels):
        labels = texts
    return dict(zip(labels, values, strict=True))


def _label(value: Any) -> float | str:
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, str):
        try:
            return float(value)  # YAML reads 1e-3 as text
        except ValueError:
            return value
    if isinstance(value, int | float):
        return value
    if isinstance(value, list | tuple):
        return f"({', '.join(as_text(_label(item)) for item in value)})"
    return "none" if value is None else json.dumps(value, default=str)


def scenarios(
    model: type[Model], shared: dict[str, Any], choices: dict[str, dict[float | str, Any]]
) -> Iterator[tuple[Labels, Model]]:
    """A scenario for each combination of the varied keys' `options`. The last key varies fastest.

    Each is validated, and does without those shared keys that it has no use for.
    """
    if (count := math.prod(map(len, choices.values()))) > MAX_GRID:
        raise InputError(
            f"vary: it gives {count:,} scenarios, and a study has at most {MAX_GRID:,}"
        )
    used: set[str] = set()
    refused: dict[str, UnusedKey] = {}
    for chosen in itertools.product(*choices.values()):
        labels = dict(zip(choices, chosen, strict=True))
        settings = shared | {key: choices[key][label] for key, label in labels.items()}
        while True:  # each turn drops one shared key that this scenario cannot use
            try:
                scenario = model.model_validate(settings)
                break
            except ValidationError as error:
                cause = error.errors()[0].get("ctx", {}).get("error")
                if not isinstance(cause, UnusedKey) or cause.key not in settings.keys() - choices:
                    where = ", ".join(f"{key} = {as_text(v)}" for key, v in labels.items())
                    raise InputError(f"vary: at {where}: {describe(error)}") from None
                del settings[cause.key]
                refused.setdefault(cause.key, cause)
        # Later scenarios take the validated values, so that a file is read, and held, once.
        for key, label in labels.items():
            choices[key][label] = getattr(scenario, key)
        used.update(settings)
        yield labels, scenario
    for key, cause in refused.items():
        if key not in used:
            raise cause
