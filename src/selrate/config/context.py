"""What an exhibit needs to know of its studies besides their tables."""

from collections.abc import Iterable
from typing import Any, TypedDict

from selrate.config.analyses import Sources
from selrate.config.exhibits import Curves, ExhibitKind, InclusionFigure
from selrate.config.labels import Labels, labels_of
from selrate.config.scenarios import departures, stated_settings, studies_behind
from selrate.studies.measures import Measure
from selrate.studies.study import SubsetStudy

# For each measure: whether it is a proportion, and which data sets it counts.
Traits = dict[str, tuple[bool | None, str]]


class Context(TypedDict):
    """Plain data, so that an exhibit is made again only if something that it shows changes."""

    labels: Labels
    measures: Traits
    settings: dict[str, Any]
    """The scenario keys that a figure states beneath its panels."""
    departures: str
    """A warning, if the scenario is not the published one."""
    truths: list[tuple[dict[str, Any], list[int]]]
    """For each scenario's keys, its true predictors, from 1."""
    study: dict[str, Any] | None
    """The whole study, if its formula is drawn."""


NO_CONTEXT: Context = {
    "labels": {},
    "measures": {},
    "settings": {},
    "departures": "",
    "truths": [],
    "study": None,
}


def context_of(exhibit: ExhibitKind, sources: Sources) -> Context:
    studies = list(studies_behind(exhibit, sources))
    truths = _truths(sources[exhibit.source]) if isinstance(exhibit, InclusionFigure) else []
    return {
        "labels": labels_of(studies),
        "measures": traits_of(m for s in studies for m in getattr(s, "scored_measures", ())),
        "settings": stated_settings(studies[0], exhibit.where)
        if isinstance(exhibit, Curves | InclusionFigure)
        else {},
        "departures": departures(exhibit, sources),
        "truths": truths,
        "study": studies[0].model_dump(mode="json") if getattr(exhibit, "formula", False) else None,
    }


def traits_of(measures: Iterable[Measure]) -> Traits:
    return {measure.name: (measure.proportion, measure.among) for measure in measures}


def _truths(study: SubsetStudy) -> list[tuple[dict[str, Any], list[int]]]:
    return [
        (
            labels | {"p_true": scenario.true_size(truth)},
            [j + 1 for j, true in enumerate(scenario.true_model(scenario.width, truth)) if true],
        )
        for labels, scenario in study.scenarios
        for truth in scenario.truths
    ]
