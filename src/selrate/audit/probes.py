"""Runs probes: narrowed studies, as configured and under each alternative reading."""

import logging
from collections.abc import Iterator, Mapping

import pandas as pd

from selrate.curves.fitting import fit_counts
from selrate.model.study import Study, SubsetStudy
from selrate.rates.engine import count_simulated
from selrate.rates.simulate import simulate
from selrate.specs.analyses import MeanFunctionFit
from selrate.specs.audit import Changes, Probe, ProbeFits, ProbeRates
from selrate.support.errors import InputError

AS_CONFIGURED = "default"


def probe_rates(
    options: ProbeRates, studies: Mapping[str, Study], *, seed: int, threads: int = 1
) -> pd.DataFrame:
    parts = [
        simulate(study, seed=seed, threads=threads).assign(probe=name, reading=reading)
        for name, reading, study in variants(options, studies)
    ]
    return _stacked(parts, options.columns)


def probe_fits(
    options: ProbeFits,
    studies: Mapping[str, Study],
    fit: MeanFunctionFit,
    *,
    seed: int,
    threads: int = 1,
) -> pd.DataFrame:
    parts = []
    for name, reading, study in variants(options, studies):
        assert isinstance(study, SubsetStudy)
        try:
            fit.check({fit.source: study})
        except InputError as error:
            logging.warning("%s is not fitted: %s", name, error)
            continue
        counts = count_simulated(study, seed, range(study.replicates), threads=threads)
        constants = fit_counts(study, counts, fit)
        parts.append(constants.assign(probe=name, reading=reading, replicates=study.replicates))
    return _stacked(parts, options.columns)


def variants(
    options: ProbeRates | ProbeFits, studies: Mapping[str, Study]
) -> Iterator[tuple[str, str, Study]]:
    """Each probe's name, a reading, and the study to run. A reading of no effect is left out."""
    for name, probe in options.probes.items():
        readings = {key: changes.get(probe.source, {}) for key, changes in options.readings.items()}
        seen: list[Study] = []
        for reading in (AS_CONFIGURED, *readings):
            changes = readings.get(reading, {})
            try:
                study = _narrowed(studies[probe.source], probe, changes, options.max_replicates)
            except InputError as error:
                # An overlay can leave a study without a probe's cells; its claims stay undecided.
                logging.warning("%s is not run under the %s reading: %s", name, reading, error)
                continue
            if study not in seen[:1]:
                seen.append(study)
                yield name, reading, study


def _narrowed(study: Study, probe: Probe, reading: Changes, most: int | None) -> Study:
    kept = [criterion for criterion in study.criteria if criterion.name in probe.criteria]
    study = study.changed(**{"criteria": kept} | reading | probe.changes)
    changes: Changes = {"replicates": min(study.replicates, most or study.replicates)}
    if isinstance(study, SubsetStudy):
        # So that a reading of a coefficient that the probe does not use changes nothing.
        changes["beta"] = study.beta[: max(study.truths)]
    return study.model_copy(update=changes)


def _stacked(parts: list[pd.DataFrame], columns: tuple[str, ...]) -> pd.DataFrame:
    return pd.concat(parts or [pd.DataFrame()]).reindex(columns=columns)
