"""Runs probes: narrowed studies, as configured and under the alternative readings."""

import itertools
import logging
import math
from collections.abc import Iterator, Mapping
from functools import partial

import pandas as pd

from selrate.audit.pairing import with_batches
from selrate.audit.readings import AS_CONFIGURED, Joint, joint_readings, name_of
from selrate.config.analyses import MeanFunctionFit
from selrate.config.audit import Changes, ProbeFits, ProbeRates
from selrate.curves.fitting import fit_tally
from selrate.rates.engine import count_simulated
from selrate.rates.tables import rate_table
from selrate.studies.study import Study, SubsetStudy
from selrate.support.errors import InputError

PIECE = 4000  # replicates that are worth the fixed cost of a run
MOST_PIECES = 20


def probe_rates(
    options: ProbeRates, studies: Mapping[str, Study], *, seed: int, threads: int = 1
) -> pd.DataFrame:
    parts = [
        _rates_by_batch(study, seed, threads).assign(probe=name, reading=reading)
        for name, reading, study in variants(options, studies)
    ]
    return _stacked(parts, options, studies)


def _rates_by_batch(study: Study, seed: int, threads: int) -> pd.DataFrame:
    """A tally has ten batches, too few for a sharp interval. So a large probe runs in pieces."""
    pieces = min(math.ceil(study.replicates / PIECE), MOST_PIECES)
    ends = [study.replicates * piece // pieces for piece in range(pieces + 1)]
    tallies = [
        count_simulated(study, seed, range(start, stop), threads=threads)
        for start, stop in itertools.pairwise(ends)
    ]
    return with_batches(rate_table(study, sum(tallies[1:], tallies[0])), tallies)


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
        tally = count_simulated(study, seed, range(study.replicates), threads=threads)
        for n_from in dict.fromkeys([fit.n_from, *(options.cuts or ())]):
            cut = fit.changed(n_from=n_from)
            try:
                cut.check({fit.source: study})
            except InputError as error:
                logging.warning("%s is not fitted: %s", name, error)
                continue
            fits = fit_tally(study, tally, cut).assign(replicates=study.replicates, n_from=n_from)
            parts.append(fits.assign(probe=name, reading=reading))
    return _stacked(parts, options, studies)


def variants(
    options: ProbeRates | ProbeFits, studies: Mapping[str, Study]
) -> Iterator[tuple[str, str, Study]]:
    """Each probe's name, a reading, and the study to run. A reading of no effect is left out."""
    for name, probe in options.probes.items():
        under = partial(_variant, options, name, studies[probe.source])
        configured = under(AS_CONFIGURED)
        if configured is None:
            continue
        effective = [
            reading
            for reading, changes in options.readings.items()
            if probe.source in changes
            and reading not in probe.without
            and under(frozenset([reading])) not in (configured, None)
        ]
        for joint in [AS_CONFIGURED, *joint_readings(effective, options.readings)]:
            if study := under(joint):
                yield name, name_of(joint), study


def _variant(
    options: ProbeRates | ProbeFits, name: str, study: Study, joint: Joint
) -> Study | None:
    """The probe's study under some readings. A key that the probe sets overrides theirs."""
    probe = options.probes[name]
    changes: Changes = {"criteria": [c for c in study.criteria if c.name in probe.criteria]}
    if isinstance(study, SubsetStudy):
        methods = [method for method in study.listed_methods if method.name in probe.criteria]
        changes.update(methods=methods, measures=(), per_replicate=False)
    for reading in joint:
        changes |= options.readings[reading][probe.source]
    try:
        study = study.changed(**changes | probe.changes)
        changes = {"replicates": min(study.replicates, options.max_replicates or math.inf)}
        if isinstance(study, SubsetStudy) and not study.vary:
            # So that a reading of a coefficient that the probe does not use changes nothing.
            changes["beta"] = study.beta[: max(study.truths)]
        return study.changed(**changes)
    except InputError as error:
        # An overlay can leave a study without a probe's cells; its claims stay undecided.
        logging.warning("%s is not run under the %s reading: %s", name, name_of(joint), error)
        return None


def _stacked(
    parts: list[pd.DataFrame], options: ProbeRates | ProbeFits, studies: Mapping[str, Study]
) -> pd.DataFrame:
    varied = [key for probe in options.probes.values() for key in studies[probe.source].varied]
    columns = list(dict.fromkeys([*options.columns, *varied]))
    return pd.concat(parts or [pd.DataFrame()]).reindex(columns=columns)
