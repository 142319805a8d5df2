"""Each study in words: its aims, data, methods and measures."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

from selrate.config.scenarios import stated_settings, written
from selrate.render.report.results import Record, Results
from selrate.render.wording import SYMBOLS, as_prose, axis_label, name_of
from selrate.studies.measures import CORRECT
from selrate.studies.study import CandidateStudy, Study, SubsetStudy
from selrate.studies.variation import options
from selrate.support.wording import as_text, counted, interval

_KEYS = {
    "design": "Law of X",
    "predictors": "Law of X",
    "errors": "Law of the errors",
    "x": "Matrix X",
}


def describe_studies(results: Results) -> list[Record]:
    return [
        {
            "name": name,
            "aims": study.aims,
            "size": f"{counted(len(study.scenarios), 'scenario')}, "
            f"{counted(study.replicates, 'data set')} a cell",
            "data": dict(_data(study)),
            "methods": {method.label: method.description for method in study.methods},
            "measures": _measures(study),
            "paired": "differences" in study.tables,
        }
        for name, study in results.sources.items()
        if isinstance(study, SubsetStudy | CandidateStudy) and name in results.tables
    ]


def _data(study: Study) -> Iterator[tuple[str, str]]:
    for key in study.grids:
        if values := getattr(study, key):
            yield _key(key), _grid(values)
    stated = stated_settings(study, {})
    for key in ("candidates", "intercept"):  # these are stated even at their defaults
        if isinstance(study, SubsetStudy) and key not in study.varied:
            stated.setdefault(key, getattr(study, key))
    for key, value in stated.items():
        yield _key(key), _value(study, key, value)
    for key, values in study.vary.items():
        named = (
            f"{name} = {written(value)}" if isinstance(values, dict) else as_text(name)
            for name, value in options(key, values).items()
        )
        yield f"{_key(key)}, varied", "; ".join(named)


def _key(key: str) -> str:
    return _KEYS.get(key) or (as_prose(axis_label(key)) if key in SYMBOLS else name_of(key))


def _grid(values: Sequence[int]) -> str:
    steps = {b - a for a, b in pairwise(values)}
    if len(values) > 5 and len(steps) == 1:
        return f"{values[0]}, {values[1]}, …, {values[-1]}"
    return ", ".join(map(str, values))


def _value(study: Study, key: str, value: Any) -> str:
    if isinstance(study, CandidateStudy) and key == "cases":
        return "; ".join(
            f"{case.truth}: {case.mean} for x in {interval(*case.x)}, where {case.best} is correct"
            for case in study.cases
        )
    if isinstance(study, CandidateStudy) and key == "candidates":
        return "; ".join(f"{name} {written(model)}" for name, model in value.items())
    if key == "x":
        sheet = f", sheet {value['sheet']}" if value["sheet"] else ""
        return f"{value['file']}{sheet}, {'its rows resampled' if value['resample'] else 'fixed'}"
    return written(value) + ", and zero for the rest" * (key == "beta")


def _measures(study: Study) -> dict[str, str]:
    if isinstance(study, CandidateStudy):
        return {"Selection rate": "The share of data sets in which each candidate is picked."}
    others = {m.label: m.description for m in study.scored_measures if m is not CORRECT}
    return {name_of("rate"): CORRECT.description} | others
