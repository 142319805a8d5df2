"""Which rows a study or an analysis will have, as far as its config tells."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from selrate.config import analyses
from selrate.config.analyses import Sources
from selrate.studies.study import CandidateStudy, Study, SubsetStudy
from selrate.support.errors import InputError
from selrate.support.wording import as_text, interval, listing

# A table has a row for every combination of one entry from each of its factors. The keys of one
# factor, such as p and p_true, do not combine freely.
Factor = list[dict[str, Any]]
Where = Mapping[str, Sequence[Any]]

# The keys of a study's tables besides the varied ones. Some may only repeat what others say.
_USUAL_KEYS = (
    *("n", "method", "criterion", "versus", "truth", "x", "candidate", "p", "p_true", "predictor"),
    *("family", "design", "errors"),
)


def factors(source: Any, sources: Sources) -> list[Factor]:
    """A study's are exact. An analysis may have more keys than these, or fewer rows."""
    match source:
        case SubsetStudy() | CandidateStudy():
            return [_levels("n", source.n), _methods(source), _scenarios(source)]
        case analyses.PublishedSampleSizes():
            return [_levels("p", source.p), _levels("reliability", source.reliability)]
        case analyses.ErrorRates():
            studies = [sources[name] for name in source.sources()]
            return [
                _levels("setting", source.settings),
                _levels("case", ("i", "ii")),
                _levels("method", ("simulated", "exact")),
                _levels("criterion", (c.name for study in studies for c in study.criteria)),
                _levels("n", (*(n for study in studies for n in study.n), *(source.exact_n or ()))),
                [row for study in studies for row in _scenarios(study)],
            ]
        case analyses.MeanFunctionFit():
            _, methods, scenarios = factors(sources[source.source], sources)
            pooled = [row | {"p_true": "all"} for row in scenarios]
            return [methods, scenarios + pooled, _levels("constant", "awkcr")]
        case _ if hasattr(source, "probes"):
            return [_levels("probe", source.probes)]
        case _ if hasattr(source, "source"):
            return factors(sources[source.source], sources)
    return []


def _levels(key: str, values: Iterable[Any]) -> Factor:
    return [{key: value} for value in dict.fromkeys(values)]


def _methods(study: Study) -> Factor:
    return [{"method": method.name, "criterion": method.name} for method in study.methods]


def _scenarios(study: Study) -> Factor:
    rows = []
    for labels, scenario in study.scenarios:
        if isinstance(scenario, SubsetStudy):
            laws = {key: getattr(scenario, key) for key in ("family", "design", "errors")}
            cells = [laws | {"p": p, "p_true": scenario.true_size(k)} for p, k in scenario.cells]
        else:
            cells = [
                {"truth": case.truth, "x": interval(*case.x), "candidate": name}
                for case in scenario.cases
                for name in scenario.candidates
            ]
        rows += [cell | labels for cell in cells]
    return rows


def narrowed(name: str, found: list[Factor], where: Where) -> list[Factor]:
    """What `where` leaves of the factors of the source `name`."""
    return [_narrowed(name, factor, where) for factor in found]


def _narrowed(name: str, factor: Factor, where: Where) -> Factor:
    left = factor
    keys = [key for key in where if key in factor[0]]
    for key in keys:
        wanted = {as_text(value) for value in where[key]}
        known = dict.fromkeys(as_text(row[key]) for row in factor)
        if missing := wanted.difference(known):
            raise InputError(
                f"where: {name!r} has no {key} {', '.join(sorted(missing))}; "
                f"it has {listing(map(repr, known))}"
            )
        left = [row for row in left if as_text(row[key]) in wanted]
    if not left:
        raise InputError(f"where: no row of {name!r} has these values of {' and '.join(keys)}")
    return left


def as_columns(factor: Factor) -> dict[str, list[Any]]:
    return {key: [row[key] for row in factor] for key in factor[0]}


def combinations(columns: Mapping[str, Any], keys: Iterable[str]) -> int:
    """How many different rows the table has in those of these keys that are its columns."""
    texts = (map(as_text, columns[key]) for key in keys if key in columns)
    return len(set(zip(*texts, strict=True))) or 1


def scenario_columns(columns: Iterable[str]) -> list[str]:
    """Those that a table has because its study varies them."""
    keys = {*SubsetStudy.config_keys(), *CandidateStudy.config_keys()} - {"replicates"}
    return [key for key in columns if key in keys and key not in _USUAL_KEYS]


def further_keys(columns: Mapping[str, Any], named: Sequence[str]) -> list[str]:
    """The keys that tell apart rows which the `named` ones do not. Varied keys come first."""
    # No other key follows from n, even in a table whose scenarios have sample sizes of their own.
    known = [key for key in named if key != "n"]
    count, found = combinations(columns, known), list[str]()
    for key in (*scenario_columns(columns), *_USUAL_KEYS[1:]):
        if key in columns and (more := combinations(columns, [*known, *found, key])) > count:
            count, found = more, [*found, key]
    return found + ["n"] * ("n" not in named and combinations(columns, ["n"]) > 1)
