"""Which rows a study or an analysis will have, as far as its config tells."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from selrate.config import analyses
from selrate.config.analyses import Sources
from selrate.studies.study import CandidateStudy, Study, SubsetStudy
from selrate.support.where import Where, rows_where
from selrate.support.wording import as_text, interval

# A table has a row for every combination of one row from each of its factors. The keys of one
# factor, such as p and p_true, do not combine freely. A factor is a small table, held by columns.
Factor = dict[str, list[Any]]

# The keys of a study's tables besides the varied ones. Some may only repeat what others say.
_USUAL_KEYS = (
    *("n", "method", "criterion", "versus", "truth", "x", "candidate", "p", "p_true", "predictor"),
    *("family", "design", "errors"),
)


def factors(source: Any, sources: Sources) -> list[Factor]:
    """A study's are exact: n, then the method, then the rest.

    An analysis may have more keys than these, or fewer rows.
    """
    match source:
        case SubsetStudy() | CandidateStudy():
            names = [method.name for method in source.methods]
            return [{"n": [*source.n]}, {"method": names, "criterion": names}, _cells([source])]
        case analyses.PublishedSampleSizes():
            return [{"p": [*source.p]}, {"reliability": [*source.reliability]}]
        case analyses.ErrorRates():
            studies = [sources[name] for name in source.sources()]
            simulated_n = [n for study in studies for n in study.n]
            return [
                {"setting": [*source.settings]},
                {"case": ["i", "ii"]},
                {"method": ["simulated", "exact"]},
                {"criterion": [c.name for study in studies for c in study.criteria]},
                {"n": [*simulated_n, *(source.exact_n or ())]},
                _cells(studies),
            ]
        case analyses.MeanFunctionFit():
            _, methods, cells = factors(sources[source.source], sources)
            # Each cell is fitted by itself, and again with the true models pooled.
            twice = {key: values * 2 for key, values in cells.items()}
            twice["p_true"] = cells["p_true"] + ["all"] * len(cells["p_true"])
            return [methods, twice, {"constant": [*"awkcr"]}]
        case _ if hasattr(source, "probes"):
            return [{"probe": [*source.probes]}]
        case _ if hasattr(source, "source"):
            return factors(sources[source.source], sources)
    return []


def _cells(studies: list[Study]) -> Factor:
    """All the keys of these studies but n and the method."""
    rows = [
        cell | labels
        for study in studies
        for labels, scenario in study.scenarios
        for cell in _cells_of(scenario)
    ]
    return {key: [row[key] for row in rows] for key in rows[0]}


def _cells_of(scenario: Study) -> list[dict[str, Any]]:
    if isinstance(scenario, SubsetStudy):
        return scenario.cell_keys
    return [
        {"truth": case.truth, "x": interval(*case.x), "candidate": name}
        for case in scenario.cases
        for name in scenario.candidates
    ]


def keys_of(found: list[Factor]) -> list[str]:
    return [key for factor in found for key in factor]


def narrowed(name: str, factor: Factor, where: Where) -> Factor:
    """What `where` leaves of a factor of the source `name`. It may name no value that none has."""
    own = {key: values for key, values in where.items() if key in factor}
    for key, values in own.items():
        rows_where(factor, {key: values}, repr(name), every=True)
    rows = rows_where(factor, own, repr(name))
    return {key: [values[row] for row in rows] for key, values in factor.items()}


def combinations(columns: Mapping[str, Any], keys: Iterable[str]) -> int:
    """How many different rows the table has in those of these keys that are its columns."""
    rows = set(zip(*(columns[key] for key in keys if key in columns), strict=True))
    return len({tuple(map(as_text, row)) for row in rows}) or 1


def scenario_columns(columns: Iterable[str]) -> list[str]:
    """Those that a table has because its study varies them."""
    keys = {*SubsetStudy.config_keys(), *CandidateStudy.config_keys()} - {"replicates"}
    return [key for key in columns if key in keys and key not in _USUAL_KEYS]


def further_keys(columns: Mapping[str, Any], named: Sequence[str]) -> list[str]:
    """The keys that tell apart rows which the `named` ones do not. Varied keys come first."""
    # No other key follows from n, even in a table whose scenarios have sample sizes of their own.
    known = [key for key in named if key != "n"]
    count = combinations(columns, known)
    found: list[str] = []
    for key in (*scenario_columns(columns), *_USUAL_KEYS):
        if key == "n" or key not in columns:
            continue
        # A key that follows from the earlier ones makes no new combination.
        with_key = combinations(columns, [*known, *found, key])
        if with_key > count:
            count = with_key
            found.append(key)
    if "n" not in named and combinations(columns, ["n"]) > 1:
        found.append("n")
    return found
