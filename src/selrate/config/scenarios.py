"""A study's scenarios in words, and where they depart from the published ones."""

from collections.abc import Iterator, Sequence
from pathlib import PurePath
from typing import Any

from selrate.config.analyses import Derived, Sources
from selrate.studies.study import CandidateStudy, Study, SubsetStudy
from selrate.studies.study_base import NOT_OF_SCENARIOS
from selrate.support.errors import InputError, under
from selrate.support.schema import WITHOUT_LABELS
from selrate.support.where import Where
from selrate.support.wording import as_text, listing

_CORRELATIONS = {"equicorrelated": "equal", "ar1": "AR(1)"}


def studies_behind(item: Derived | Study, sources: Sources) -> Iterator[Study]:
    """Those from which it is made, however indirectly. Behind a study is that study."""
    if not isinstance(item, Derived):
        yield item
        return
    for name in item.sources():
        yield from studies_behind(sources[name], sources)


def written(value: Any) -> str:
    """A config's value on one line: `(3, 2)`, `file X.csv`."""
    if isinstance(value, list | tuple):
        return f"({listing(map(written, value), 12)})"
    if isinstance(value, dict):
        given = (f"{key}: {written(item)}" for key, item in value.items() if item is not None)
        return "{" + ", ".join(given) + "}"
    return "none" if value is None else as_text(value)


def settings(study: Study, p_true: int | None = None) -> dict[str, list[Any]]:
    """The values that each scenario key takes. Of beta, those that `p_true` predictors keep."""
    found: dict[str, dict[str, Any]] = {}
    others = {study.config_keys().get(key, key) for key in (*NOT_OF_SCENARIOS, *study.grids)}
    for _, scenario in study.scenarios:
        keys = scenario.model_dump(mode="json", exclude=others, context=WITHOUT_LABELS)
        if isinstance(scenario, SubsetStudy):
            keys["beta"] = keys["beta"][: p_true or max(scenario.truths)]
        for key, value in keys.items():
            found.setdefault(key, {})[repr(value)] = value
    return {key: list(values.values()) for key, values in found.items()}


def stated_settings(study: Study, where: Where) -> dict[str, Any]:
    """The keys that all scenarios share, and that a reader could not take for granted.

    `predictors` says in words what is common to the laws of X in the scenarios that `where` keeps.
    """
    notable = {"family", "errors"}
    laws_of_x = []
    for labels, scenario in study.scenarios:
        notable.update(scenario.model_dump(exclude_defaults=True))
        if isinstance(scenario, SubsetStudy):
            if scenario.pattern in _CORRELATIONS:
                notable.add("rho")
            if all(
                as_text(labels[key]) in map(as_text, where[key]) for key in labels.keys() & where
            ):
                laws_of_x.append(_law_of_x(scenario))
    notable -= {*study.varied, "design", "correlation"}
    shared = {key: values[0] for key, values in settings(study).items() if len(values) == 1}
    if isinstance(shared.get("covariance"), str):
        del shared["covariance"]
    stated = {key: value for key, value in shared.items() if key in notable}
    common = [words[0] for words in zip(*laws_of_x, strict=True) if len(set(words)) == 1]
    if len(said := list(filter(None, common))) > 1:  # more than the noun
        stated["predictors"] = " ".join(said)
    return stated


def _law_of_x(scenario: SubsetStudy) -> tuple[str, str, str, str]:
    """The parts of "independent binary predictors", or of "normal predictors with AR(1) …"."""
    if x := scenario.x:
        how = "resampled" if x.resample else "fixed, taken"
        return "", "", "predictors", f"{how} from {PurePath(x.file or 'a matrix').name}"
    kinds = [margin.kind for margin in scenario.margins] or [scenario.design.partition("-")[2]]
    kind = " and ".join(dict.fromkeys(kinds)).replace("continuous", "normal")
    if (pattern := scenario.pattern) == "independent":
        return pattern, kind, "predictors", ""
    latent = "latent " * (scenario.correlation == "latent" and not scenario.normal_design)
    return (
        "",
        kind,
        "predictors",
        f"with {_CORRELATIONS.get(pattern, pattern)} {latent}correlations",
    )


def departures(exhibit: Any, sources: Sources) -> str:
    """A sentence on how an exhibit's study differs from its `scenario`; empty if it does not."""
    if exhibit.scenario is None:
        return ""
    if (study := next(studies_behind(exhibit, sources), None)) is None:
        raise InputError("scenario: this exhibit shows no study")
    # Only the coefficients of the true models that it shows can make it differ.
    shown: Sequence[float | str] = ()
    if isinstance(study, SubsetStudy) and study.p_true:
        shown = getattr(exhibit, "where", {}).get("p_true", ())
    p_true = max((int(size) for size in shown if not isinstance(size, str)), default=None)
    actual = settings(study, p_true)
    changes = []
    for key, published in settings(_published(study, exhibit.scenario), p_true).items():
        if actual[key] != published:
            now, then = (" or ".join(map(written, values)) for values in (actual[key], published))
            brief = len(now + then) < 80
            changes.append(f"{key} = {now} (published: {then})" if brief else f"other {key}")
    return f"Not the published scenario: {'; '.join(changes)}." if changes else ""


def _published(study: Study, scenario: dict[str, Any]) -> Study:
    """Keys that `scenario` leaves out have their defaults or, if they have none, the study's."""
    first = study.scenarios[0][1]
    if isinstance(first, CandidateStudy):
        own = first.model_dump(include={"candidates", "cases"}) | {"n": first.n[-1]}
    else:
        beta = scenario.get("beta", first.beta)
        p = max(first.width, len(beta) if isinstance(beta, list | tuple) else 1)
        own = {"beta": beta, "p": p, "n": first.n[-1], "methods": "oracle"}
        # Any method does that fits the scenario, and the oracle asks the least of n and p.
        if scenario.get("candidates") == "nested":
            own["methods"] = "bic"
    with under("scenario"):
        return type(study).parse(own | {k: v for k, v in scenario.items() if k not in study.grids})
