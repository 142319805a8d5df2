"""The papers, what the audit reads, and the simulations that it runs for itself."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from selrate.config.analyses import (
    AnalysisKind,
    MeanFunctionFit,
    PublishedSampleSizes,
    Sources,
    check_values,
    expect,
)
from selrate.studies.study import CandidateStudy, Replicates, SubsetStudy
from selrate.support.errors import InputError, under
from selrate.support.limits import MAX_READINGS
from selrate.support.schema import Count, Grid, Name, Names, Probability, Strict, Whole
from selrate.support.wording import close_to

Changes = dict[str, Any]


class Publication(Strict):
    """A paper. Its name is also that of its exhibits' folder, its ledger and its target."""

    title: str = ""
    cite: str = ""
    """Its authors and year, as in "Chaurasia and Harel (2013)"."""
    short: str = ""
    """What running text calls it."""
    about: str = ""
    """A sentence or two on what it studies."""
    symbols: dict[str, str] = {}
    """The meaning of each symbol that its claims use."""

    def completed(self, name: str) -> Self:
        short = self.short or name.capitalize()
        return self.changed(short=short, cite=self.cite or short)


class Probe(Strict):
    """A study, narrowed to a few cells so that it can have the replicates to decide a claim."""

    source: str
    criteria: Names = ("aic", "bic")
    """Those of the study's criteria and methods to keep."""
    changes: Changes = {}
    """The study's keys to replace, such as n, p and replicates."""
    without: Names = ()
    """Readings that it is not run under, since they cannot bear on its claims."""


class _Probes(AnalysisKind):
    script = "probes"
    simulates = True
    reads_results = False
    probes: Annotated[dict[Name, Probe], Field(min_length=1)]
    readings: dict[Name, dict[str, Changes]] = {}
    """For each alternative reading, the keys that it replaces in each study."""
    max_replicates: Replicates | None = None
    """Caps every probe's replicates."""

    def sources(self) -> list[str]:
        return list(dict.fromkeys(probe.source for probe in self.probes.values()))

    def check(self, sources: Sources) -> None:
        changed = [(probe.source, probe.changes) for probe in self.probes.values()]
        changed += [item for reading in self.readings.values() for item in reading.items()]
        for name, changes in changed:
            study = expect(sources, name, SubsetStudy | CandidateStudy, "a study")
            known = study.config_keys()
            for key in changes.keys() - known:
                raise InputError(f"a study has no key {key!r}: {close_to(key, known)}")
        for name in self.sources():
            if sum(name in reading for reading in self.readings.values()) > MAX_READINGS:
                raise InputError(f"readings: at most {MAX_READINGS} may change {name!r}")


class ProbeRates(_Probes):
    """The rates of probes, as configured and under the readings, singly and jointly."""

    columns = (
        *("probe", "reading", "design", "n", "p", "p_true", "truth", "x_low", "x_high"),
        *("criterion", "penalty", "candidate", "replicates", "rate", "overfit", "underfit"),
        *("low", "high", "failed", "rate_by_batch", "overfit_by_batch", "underfit_by_batch"),
    )
    kind: Literal["probe-rates"]


class ProbeFits(_Probes):
    """The mean function fitted to probes, as configured and under each reading."""

    columns = ("probe", "reading", "replicates", "n_from", *MeanFunctionFit.columns)
    kind: Literal["probe-fits"]
    fit: str
    """The mean-function analysis whose options are used."""
    cuts: Grid | None = None
    """Fit again on the sample sizes from each of these on."""

    def sources(self) -> list[str]:
        return [*super().sources(), self.fit]

    def check(self, sources: Sources) -> None:
        super().check(sources)
        expect(sources, self.fit, MeanFunctionFit, "a mean-function analysis")
        for name in super().sources():
            expect(sources, name, SubsetStudy, "a subset study")


class PrintedTable(Strict):
    """A paper's table, and what its cells are compared with."""

    file: str
    """A CSV with a line for each setting. A bare name is in config/published/."""
    source: str
    """The study or analysis that regenerates it."""
    values: Annotated[Names, Field(min_length=1)] = ("rate",)
    """The file's columns of printed values, named as the source's columns or measures are."""
    keys: Names | None = None
    """The columns that identify a line. By default, all the others that the source has too."""
    digits: Annotated[Whole, Field(le=12)] = 3
    """The decimals that the paper prints."""
    replicates: Count | None = None
    """The paper's, if it simulated the values."""
    resolution: Annotated[float, Field(gt=0)] | None = None
    """In place of the audit's, in the units of the values."""
    exact: str | None = None
    """For the rates of two candidates: an error-rates analysis with their exact values."""
    delivered: str | None = None
    """For a table of sample sizes: a delivered-reliability analysis."""
    probes: Names = ()
    """Probes at printed sample sizes that are not the regenerated ones, or need more replicates."""
    simulated: dict[Literal["n", "p", "p_true"], tuple[Whole, Whole]] = {}
    """For a table of sample sizes: the ranges that the paper's own simulations cover."""


class Question(Strict):
    """What a paper's text leaves open. One line of text stands for `question`."""

    question: str
    default: str = ""
    """The reading that the config takes, in words. By default, its keys and values."""
    alternative: str = ""
    why: str = ""
    """The reason for the default."""
    settled_by: str = ""
    """The fact that would answer it."""

    @model_validator(mode="before")
    @classmethod
    def _spelled_out(cls, value: Any) -> Any:
        return {"question": value} if isinstance(value, str) else value


class Audit(Strict):
    tables: dict[Annotated[str, Field(pattern=r"^\w+/[\w-]+$")], PrintedTable] = {}
    """By the name of the exhibit."""
    ledgers: Names = ()
    """Files of numbers and claims. A bare name is in config/published/."""
    evidence: Names = ()
    """The studies and analyses that the ledgers read, besides those of the tables."""
    questions: dict[Name, Question] = {}
    """By the name of the reading that gives it another answer."""
    false_alarm: Probability = 0.01
    """The most chance that Monte Carlo error makes any row of one family differ."""
    resolution: Probability = 0.03
    """Agreement within a wider tolerance than this is `undetermined`."""

    @property
    def files(self) -> list[str]:
        return [*(table.file for table in self.tables.values()), *self.ledgers]

    def sources(self) -> list[str]:
        """The names of the studies and analyses that it reads."""
        named = [n for t in self.tables.values() for n in (t.source, t.exact, t.delivered) if n]
        return list(dict.fromkeys([*named, *self.evidence]))

    def check(self, sources: Sources) -> None:
        """Raise an `InputError` if a printed table names what its source will not have."""
        for name, table in self.tables.items():
            if not isinstance(sources[table.source], PublishedSampleSizes):
                with under(f"tables.{name}"):
                    check_values(sources, table.source, table.values + (table.keys or ()))
