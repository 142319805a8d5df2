"""What the plain replication covers, and the settings that its two notebooks are given.

The notebooks know the papers' set-ups and no others. So each key of a study must be one that they
read, or have the one value that they assume; a key that selrate gains later is then safe too.
"""

import math
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from selrate.studies.study import CandidateStudy, Study, SubsetStudy, parse_study

# The studies and tables of each notebook, by their names in the config.
TABLES = ("chaurasia_bic_sizes", "chaurasia_aic_sizes")
SOURCES = {
    "joo": ("joo_two", "joo_three"),
    "chaurasia": (
        "chaurasia_iid_normal",
        "chaurasia_correlated_normal",
        "chaurasia_correlated_gamma",
        "chaurasia_t5",
        "chaurasia_laplace",
        "chaurasia_logistic_t5",
        "chaurasia_logistic_laplace",
        *TABLES,
    ),
}

# The (n, p, p*) to simulate, or the nearest that a study has. Small samples tell the laws apart.
_CELLS = {
    "linear": ((20, 5, 4), (20, 9, 4), (40, 6, 3), (100, 5, 2)),
    "logistic": ((20, 5, 4), (40, 5, 4), (60, 5, 4)),
}
# Fitting every candidate in every data set is slow past these.
_MAX_N = 200
_MAX_P = {"linear": 10, "logistic": 6}
# Past this ratio of a coefficient to σ, rounding could spoil the plain sums of squares.
_MAX_SIGNAL = 1000

_T1 = "1 + sin(x) + 3*cos(x) + 4*log(x)"
_JOO_CASES = [("T1", _T1, (1, 3)), ("T1", _T1, (3, 5)), ("T2", "1 + x + x^2", (3, 5))]
_JOO_CANDIDATES = {
    "spline": {"knots": "2"},
    "quadratic": {"terms": ("1", "x", "x^2")},
    "exact": {"terms": ("1", "sin(x)", "cos(x)", "log(x)")},
}
# Keys that change no choice of a criterion, and those that every notebook reads.
_ALWAYS = {"aims", "measures", "per_replicate", "work_limit", "n", "criteria", "replicates"}

Settings = dict[str, Any]


class NotCovered(Exception):
    """A study that the plain code cannot simulate. The message says why."""


def notebook_settings(paper: str, described: Mapping[str, Settings]) -> dict[str, Settings]:
    """The variables of a notebook's settings cell. No study has more replicates than the paper."""
    # A study of the other paper's kind is turned away by its keys, like any other.
    readers: dict[str, Callable[[Any], Settings]] = {"joo": _joo, "chaurasia": _chaurasia}
    studies = {}
    tables = {}
    not_covered = {}
    for name in filter(described.__contains__, SOURCES[paper]):
        try:
            if name in TABLES:
                tables[name] = _table(described[name])
            else:
                studies[name] = readers[paper](parse_study(described[name]))
        except NotCovered as reason:
            not_covered[name] = str(reason)
    return {"studies": studies, "tables": tables, "not_covered": not_covered}


def _table(described: Settings) -> Settings:
    _require(kind=described.get("kind") == "published-sample-sizes")
    return {key: described[key] for key in ("criterion", "p", "p_true", "reliability")}


def _joo(study: CandidateStudy) -> Settings:
    settings = _read(study, {"sigma", "encompassing"}, checked={"candidates", "cases"})
    unlabelled = {"candidates": {"__all__": {"label"}}}
    models = study.model_dump(exclude=unlabelled, exclude_none=True)["candidates"]
    sizes = [n for n in study.n if n <= _MAX_N]
    _require(
        candidates=models.items() <= _JOO_CANDIDATES.items(),
        cases=all((case.truth, case.mean, case.x) in _JOO_CASES for case in study.cases),
        encompassing=study.encompassing,
        sigma=study.sigma * _MAX_SIGNAL >= 1,
        n=sizes,
    )
    return settings | {
        "cases": [(case.truth, *case.x) for case in study.cases],
        "n": sizes,
        "candidates": list(models),
        "criteria": _criteria(study, {"aic", "bic", "hq", "ric"}),
        "replicates": min(study.replicates, 10_000),
    }


def _chaurasia(study: SubsetStudy) -> Settings:
    keys = {"family", "design", "rho", "errors", "sigma", "beta"}
    settings = _read(study, keys, checked={"response", "p", "p_true"})
    if study.design == "iid-normal":
        del settings["rho"]  # it has no effect there, and would puzzle a reader
    largest = _MAX_SIGNAL * study.sigma
    _require(
        family=study.family in _CELLS,
        design=study.design in ("iid-normal", "correlated-normal", "correlated-gamma"),
        errors=study.errors in ("normal", "t5", "laplace"),
        response=study.is_linear or study.response == "threshold",
        beta=all(isinstance(b, float) and 0 < abs(b) <= largest for b in study.beta),
    )
    return settings | {
        "cells": _cells(study),
        "criteria": _criteria(study, {"aic", "bic"}),
        "replicates": min(study.replicates, 100),
    }


def _cells(study: SubsetStudy) -> list[tuple[int, int, int]]:
    sizes = [n for n in study.n if n <= _MAX_N]
    models = [model for model in study.cells if model[0] <= _MAX_P[study.family]]
    _require(n=sizes, p=models)
    cells = set()
    for n, *model in _CELLS[study.family]:
        nearest_n = min(sizes, key=lambda size: abs(size - n))
        cells.add((nearest_n, *min(models, key=partial(math.dist, model))))
    return sorted(cells)


def _criteria(study: Study, known: set[str]) -> list[str]:
    """By name alone. The notebook has its own formulas, and never sees the engine's."""
    _require(criteria=all(rule.is_built_in and rule.name in known for rule in study.criteria))
    return [rule.name for rule in study.criteria]


def _read(study: Study, keys: set[str], checked: set[str]) -> Settings:
    """These keys as they stand. The caller sees to the `checked`; any other must be the default."""
    for key in sorted(study.model_dump(exclude_defaults=True).keys() - _ALWAYS - keys - checked):
        _require(**{key: False})
    return study.model_dump(mode="json", include=keys)


def _require(**covered: object) -> None:
    for key, is_covered in covered.items():
        if not is_covered:
            raise NotCovered(f"its `{key}` is beyond the plain code")
