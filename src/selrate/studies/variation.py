"""`vary`: a study stands for every combination of the values of some of its keys."""

import itertools
import json
import math
from collections.abc import Iterator, Mapping
from typing import Any, TypeVar

from pydantic import ValidationError

from selrate.support.errors import InputError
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


def options(key: str, values: Any) -> list[tuple[float | str, Any]]:
    """Each value of a varied key, after its label."""
    if isinstance(values, Mapping):
        if {"start", "stop"} <= values.keys():
            raise InputError(f"vary.{key}: list the values; a mapping gives them names")
        found: list[tuple[float | str, Any]] = [(str(name), v) for name, v in values.items()]
    else:
        found = [(_label(value), value) for value in as_sequence(values)]
    if any(len(as_text(label)) > _LONGEST_LABEL for label, _ in found):
        raise InputError(f"vary.{key}: give its values short names, as in {{one: …, other: …}}")
    if not found:
        raise InputError(f"vary.{key}: it has no values")
    if len({as_text(label) for label, _ in found}) < len(found):
        raise InputError(f"vary.{key}: a value is listed twice")
    # A column of the outputs has one type, so beside a name a number is text too.
    if any(isinstance(label, str) for label, _ in found):
        return [(as_text(label), value) for label, value in found]
    return found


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


def combinations(vary: Mapping[str, Any]) -> Iterator[tuple[Labels, dict[str, Any]]]:
    """The labels and values of each scenario. The last key varies fastest."""
    choices = [options(key, values) for key, values in vary.items()]
    if (count := math.prod(map(len, choices))) > MAX_GRID:
        raise InputError(
            f"vary: it gives {count:,} scenarios, and a study has at most {MAX_GRID:,}"
        )
    for chosen in itertools.product(*choices):
        labels, values = zip(*chosen, strict=True)
        yield dict(zip(vary, labels, strict=True)), dict(zip(vary, values, strict=True))


def scenarios(
    model: type[Model], shared: dict[str, Any], vary: Mapping[str, Any]
) -> Iterator[tuple[Labels, Model]]:
    """Each scenario, validated. It does without those shared keys that it has no use for."""
    count = 0
    validated: dict[str, Any] = {}  # so that a file is read, and held, once
    unused: dict[str, list[str]] = {}  # for a shared key, each scenario's reason to refuse it
    for labels, values in combinations(vary):
        names = {key: f"{key} = {label!r}" for key, label in labels.items()}
        settings = shared | {key: validated.get(names[key], values[key]) for key in vary}
        while True:  # each turn drops one shared key that this scenario cannot use
            try:
                scenario = model.model_validate(settings)
                break
            except ValidationError as error:
                cause = error.errors()[0].get("ctx", {}).get("error")
                if not isinstance(cause, UnusedKey) or cause.key not in settings.keys() - vary:
                    where = ", ".join(f"{key} = {as_text(v)}" for key, v in labels.items())
                    raise InputError(f"vary: at {where}: {describe(error)}") from None
                del settings[cause.key]
                unused.setdefault(cause.key, []).append(str(cause))
        validated |= {name: getattr(scenario, key) for key, name in names.items()}
        count += 1
        yield labels, scenario
    for messages in unused.values():
        if len(messages) == count:  # no scenario uses it
            raise InputError(messages[0])
