"""What the plain replication covers, and the settings that its two notebooks are given.

The notebooks know the papers' set-ups and no others. So each key of a study must be one that they
read, or have the one value that they assume; a key that selrate gains later is then safe too.
"""

from collections.abc import Callable, Mapping
from typing import Any

from selrate.studies.study import CandidateStudy, SubsetStudy, parse_study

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
_ALWAYS = {
    "aims",
    "measures",
    "per_replicate",
    "work_limit",
    "n",
    "sigma",
    "criteria",
    "replicates",
}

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
    _require("kind", described.get("kind") == "published-sample-sizes")
    return {key: described[key] for key in ("criterion", "p", "p_true", "reliability")}


def _joo(study: CandidateStudy) -> Settings:
    _require_defaults(study, but={"candidates", "cases", "encompassing"})
    for name, model in study.candidates.items():
        definition = model.model_dump(exclude={"label"}, exclude_none=True)
        _require("candidates", definition == _JOO_CANDIDATES.get(name))
    _require("cases", all((case.truth, case.mean, case.x) in _JOO_CASES for case in study.cases))
    _require("encompassing", study.encompassing is not None)
    _require("sigma", study.sigma * _MAX_SIGNAL >= 1)
    _require("n", study.n[0] <= _MAX_N)
    return {
        "cases": [(case.truth, *case.x) for case in study.cases],
        "n": [n for n in study.n if n <= _MAX_N],
        "sigma": study.sigma,
        "candidates": list(study.candidates),
        "criteria": _criteria(study, {"aic", "bic", "hq", "ric"}),
        "encompassing": study.encompassing,
        "replicates": min(study.replicates, 10_000),
    }


def _chaurasia(study: SubsetStudy) -> Settings:
    _require_defaults(
        study, but={"family", "design", "rho", "errors", "response", "beta", "p", "p_true"}
    )
    _require("family", study.family in _CELLS)
    _require("design", study.design in ("iid-normal", "correlated-normal", "correlated-gamma"))
    _require("errors", study.errors in ("normal", "t5", "laplace"))
    _require("response", study.family == "linear" or study.response == "threshold")
    largest = _MAX_SIGNAL * study.sigma
    _require("beta", all(isinstance(b, float) and 0 < abs(b) <= largest for b in study.beta))
    correlation = {} if study.design == "iid-normal" else {"rho": study.rho}
    return {
        "family": study.family,
        "design": study.design,
        **correlation,
        "errors": study.errors,
        "sigma": study.sigma,
        "beta": list(study.beta),
        "cells": _cells(study),
        "criteria": _criteria(study, {"aic", "bic"}),
        "replicates": min(study.replicates, 100),
    }


def _cells(study: SubsetStudy) -> list[tuple[int, int, int]]:
    sizes = [n for n in study.n if n <= _MAX_N]
    models = [(p, p_true) for p, p_true in study.cells if p <= _MAX_P[study.family]]
    _require("n", sizes)
    _require("p", models)
    cells = set()
    for n, p, p_true in _CELLS[study.family]:
        nearest_n = min(sizes, key=lambda size: abs(size - n))
        nearest = min(models, key=lambda model: abs(model[0] - p) + abs(model[1] - p_true))
        cells.add((nearest_n, *nearest))
    return sorted(cells)


def _criteria(study: CandidateStudy | SubsetStudy, known: set[str]) -> list[str]:
    """By name alone. The notebook has its own formulas, and never sees the engine's."""
    _require("criteria", all(rule.is_built_in and rule.name in known for rule in study.criteria))
    return [rule.name for rule in study.criteria]


def _require_defaults(study: CandidateStudy | SubsetStudy, but: set[str]) -> None:
    changed = study.model_dump(exclude_defaults=True, by_alias=True)
    for key in sorted(changed.keys() - _ALWAYS - but):
        _require(key, False)


def _require(key: str, covered: object) -> None:
    if not covered:
        raise NotCovered(f"its `{key}` is beyond the plain code")
