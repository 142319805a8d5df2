"""What every study has: a response, sample sizes, methods, and perhaps a grid of scenarios."""

from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, Self

import numpy as np
from pydantic import (
    BeforeValidator,
    ConfigDict,
    Field,
    PrivateAttr,
    model_serializer,
    model_validator,
)

from selrate.families import FAMILIES, Family, family_named
from selrate.studies import laws, variation
from selrate.studies.criteria import Criterion
from selrate.studies.methods import Method
from selrate.studies.variation import Labels, UnusedKey
from selrate.support.errors import InputError
from selrate.support.limits import MAX_N, MAX_REPLICATES, MAX_ROW_VALUES, MAX_TABLE_ROWS
from selrate.support.schema import Count, Grid, Strict, as_sequence, one_of
from selrate.support.wording import close_to

DEFAULT_SEED = 0
TOO_MANY_ROWS = f"the study's tables would have over {MAX_TABLE_ROWS:,} rows; split it in several"

Replicates = Annotated[Count, Field(le=MAX_REPLICATES)]
NOT_OF_SCENARIOS = (
    "aims",
    "criteria",
    "methods",
    "measures",
    "per_replicate",
    "replicates",
    "vary",
    "work_limit",
)
_RESAMPLED = "resampled"


def _family_settings() -> list[str]:
    return [key for family in FAMILIES.values() for key in family.settings]


class StudyBase(Strict):
    # A plugin's family may have settings that are no field here. `config_keys` lets only those in.
    model_config = ConfigDict(extra="allow", json_schema_extra={"additionalProperties": False})
    grids: ClassVar[tuple[str, ...]] = ("n",)

    family: Annotated[str, one_of(FAMILIES)] = "linear"
    true_family: Annotated[str, one_of(FAMILIES)] | None = None
    """The family that responses are drawn from, if the fitted one is to be wrong."""
    trials: Count | None = None
    """Binomial: the number of trials in each row."""
    theta: Annotated[float, Field(gt=0)] | None = None
    """Negative binomial: the variance is μ + μ² / theta."""
    thresholds: Annotated[tuple[float, ...], BeforeValidator(as_sequence)] | None = None
    """Ordinal: P(y ≤ k) = expit(thresholdₖ − η)."""
    categories: Count | None = None
    """Ordinal and multinomial: how many values the response has."""
    errors: Annotated[str, one_of(laws.ERRORS, _RESAMPLED)] = "normal"
    """The law of ε. Outside linear studies it joins the linear predictor, and is `none` unless
    named."""
    residuals: Annotated[tuple[float, ...], Field(min_length=3)] | None = None
    """Draw ε from these numbers, less their mean, with replacement."""
    sigma: Annotated[float, Field(ge=1e-9, le=1e9)] = 1.0
    """ε is multiplied by this."""
    response: Literal["bernoulli", "threshold"] = "bernoulli"
    """Logistic: y ~ Bernoulli(expit(η + σε)), or y = 1 where η + σε > 0."""
    n: Grid
    criteria: Annotated[
        tuple[Criterion, ...],
        Field(max_length=32, validate_default=True),
        BeforeValidator(as_sequence, json_schema_input_type=list[str | Criterion]),
    ] = ("aic", "bic")  # type: ignore[assignment]
    """Each stands for the method that picks the best of all candidates by it."""
    replicates: Replicates = 10_000
    vary: dict[str, Any] = Field(default={})
    """For any keys, a list of values or a mapping from names to values. Each combination is a
    scenario."""
    aims: str = ""
    """What the study is for, in plain text, for the report."""
    _scenarios: list[tuple[Labels, Any]] = PrivateAttr(default_factory=list)

    @classmethod
    def config_keys(cls) -> dict[str, str]:
        fields = super().config_keys()
        return fields | {key: key for key in _family_settings() if key not in fields}

    @classmethod
    def _add_implied(cls, keys: dict[str, Any]) -> None:
        """Fill in the defaults that depend on other keys."""
        if keys.get("residuals") is not None:
            keys.setdefault("errors", _RESAMPLED)
        if keys.get("family", "linear") != "linear":
            keys.setdefault("errors", "none")

    @model_validator(mode="wrap")
    @classmethod
    def _with_scenarios(cls, value: Any, validate: Callable[[Any], Self]) -> Self:
        """Check the study if it is one scenario; else make each scenario a study, and check it."""
        if not isinstance(value, dict):
            return validate(value)
        value, vary = cls._with_grids_unvaried(value)
        choices = {key: variation.options(key, values) for key, values in vary.items()}
        # The study itself takes the first scenario's values, so that none is missing.
        keys = value | {key: next(iter(values.values())) for key, values in choices.items()}
        cls._add_implied(keys)
        study = validate(keys)
        # Only what was named is handed on to the scenarios, and not what it implied.
        fields = cls.config_keys()
        study.model_fields_set.intersection_update(fields[key] for key in value.keys() - vary)
        if not vary:
            study._check()
            return study
        shared = study._given()
        del shared["vary"]
        rows = 0
        for labels, scenario in variation.scenarios(cls, shared, choices):
            study._scenarios.append((labels, scenario))
            rows += scenario.table_rows
            if rows > MAX_TABLE_ROWS:
                raise InputError(f"vary: {TOO_MANY_ROWS}")
        return study

    @classmethod
    def _with_grids_unvaried(cls, value: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
        """The keys, and their `vary`. n, p and p_true take lists as it is, so they move out."""
        if not isinstance(value.get("vary"), dict):
            return value, {}
        vary = dict(value["vary"])
        grids = {key: vary.pop(key) for key in cls.grids if key in vary}
        known = [key for key in cls.config_keys() if key not in NOT_OF_SCENARIOS]
        for key in sorted(vary.keys() - known, key=str):
            raise InputError(f"vary: {key!r} is no key of a scenario: {close_to(str(key), known)}")
        return value | grids | {"vary": vary}, vary

    def _given(self) -> dict[str, Any]:
        """The keys that were named, with their values. The others' defaults depend on them."""
        return {
            key: getattr(self, name)
            for key, name in self.config_keys().items()
            if name in self.model_fields_set
        }

    @model_serializer(mode="wrap")
    def _as_given(self, serialize: Callable[[Self], dict[str, Any]]) -> dict[str, Any]:
        """Under `vary`, a default can differ from one scenario to the next."""
        keys = serialize(self)
        return {key: keys[key] for key in self._given() if key in keys} if self.vary else keys

    def changed(self, **changes: Any) -> Self:
        """The study that was described, had these keys had these values. They no longer vary."""
        vary = {key: values for key, values in self.vary.items() if key not in changes}
        return self.parse(self._given() | {"vary": vary} | changes)

    def _with_less(self, **fields: Any) -> Self:
        """A copy that asks for less, and so need not be validated again."""
        if all(getattr(self, name) == value for name, value in fields.items()):
            return self
        copy = self.model_copy(update=fields)
        copy._scenarios = [(labels, s.model_copy(update=fields)) for labels, s in self._scenarios]
        return copy

    def __getstate__(self) -> dict[Any, Any]:
        """Without what was cached, some of which cannot be pickled."""
        return Strict.__getstate__(self.model_copy())

    def __eq__(self, other: object) -> bool:
        """Whatever either has cached."""
        if not isinstance(other, StudyBase):
            return False
        if self.vary:
            return self._scenarios == other._scenarios
        return Strict.__eq__(self.model_copy(), other.model_copy())

    def _check(self) -> None:
        """Raise an `InputError` if this one scenario cannot be run."""
        if not self.methods:
            raise InputError("criteria: a study needs a criterion or a method")
        for key in ("name", "label"):
            used = [getattr(method, key) for method in self.methods]
            if len({text.lower() if key == "name" else text for text in used}) < len(used):
                raise InputError(f"criteria: each needs a {key} of its own, got {', '.join(used)}")
        if self.is_linear and self.errors == "none":
            raise InputError("errors: a linear study needs errors")
        if (self.errors == _RESAMPLED) != (self.residuals is not None):
            raise UnusedKey("residuals", "residuals: they go with `errors: resampled`, and only so")
        if self.residuals and np.ptp(self.residuals) == 0:
            raise InputError("residuals: they are all the same")
        if self.errors == "none" and self.sigma != 1:
            raise UnusedKey(
                "sigma", "sigma: it scales the errors, and this study has none; set `errors`"
            )
        if self.response_family.response != "binary" and self.response != "bernoulli":
            raise UnusedKey("response", "response: only logistic studies have this choice")
        self._check_family()
        if self.n[-1] > MAX_N:
            raise InputError(f"n: at most {MAX_N:,}")

    def _check_family(self) -> None:
        taken = {*self.response_family.settings, *self.drawn_family.settings}
        for key in _family_settings():
            if key in self.model_fields_set - taken and getattr(self, key) is not None:
                raise UnusedKey(key, f"{key}: a {self.family} study has no use for it")
        if not self.response_family.stands_in_for(self.drawn_family):
            raise UnusedKey(
                "true_family",
                f"true_family: {self.true_family} cannot stand in for {self.family}; it needs the "
                "same kind of response and link, as poisson and negative-binomial have",
            )
        for method in self.methods:
            if not self.is_linear and method.criterion and method.criterion.linear_only:
                raise InputError(f"criteria: {method.criterion.name} is for linear studies")
            if not method.fits(self.response_family):
                raise InputError(f"methods: {method.name} does not fit {self.family} models")

    def check_rows(self, columns: int) -> None:
        if self.n[-1] * columns > MAX_ROW_VALUES:
            raise InputError(
                f"n: this study draws {columns} numbers for each row of a data set, "
                f"so n is at most {MAX_ROW_VALUES // columns:,}, not {self.n[-1]:,}"
            )

    @cached_property
    def methods(self) -> tuple[Method, ...]:
        return tuple(map(Method.of, self.criteria))

    @cached_property
    def response_family(self) -> Family:
        """The family that is fitted."""
        return self._family(self.family)

    @property
    def is_linear(self) -> bool:
        """Are its models fitted by least squares?"""
        return self.response_family.least_squares

    @cached_property
    def drawn_family(self) -> Family:
        return self._family(self.true_family or self.family)

    def _family(self, name: str) -> Family:
        return family_named(name, **{k: getattr(self, k, None) for k in FAMILIES[name].settings})

    @cached_property
    def error_law(self) -> laws.ErrorLaw:
        if self.residuals:
            return laws.resampled(np.array(self.residuals))
        return laws.ERRORS[self.errors]

    @property
    def cross_validates(self) -> bool:
        """Does a method score every candidate by leave-one-out cross-validation?"""
        return any(m.is_exact and m.cross_validates for m in self.methods)

    @property
    def varied(self) -> tuple[str, ...]:
        return tuple(self.vary)

    @property
    def scenarios(self) -> list[tuple[Labels, Self]]:
        """Each combination of the varied keys: what outputs call it, and a study of it alone."""
        return self._scenarios if self.vary else [({}, self)]

    @property
    def parts(self) -> dict[str, Self]:
        """Studies of the same data sets that share out its methods, and can run apart."""
        return {"criteria": self._with_less(aims="")}

    @property
    def files(self) -> list[Path]:
        """The user's files that it reads."""
        return []

    @property
    def tables(self) -> tuple[str, ...]:
        """The kinds of table that it gives."""
        return ("rates",)

    @property
    def table_rows(self) -> int:
        """How many rows one scenario adds to those tables."""
        raise NotImplementedError

    def _rate_columns(self, *keys: str, shares: tuple[str, ...] = ()) -> tuple[str, ...]:
        counted = ("replicates", "rate", *shares, "low", "high", "separated", "failed")
        columns = [*self.varied, *keys, *counted]
        if not all(scenario.response_family.is_plain for _, scenario in self.scenarios):
            columns.append("boundary")
        # A varied key, such as `family`, may be among the others too.
        return tuple(dict.fromkeys([*columns, "method"]))
