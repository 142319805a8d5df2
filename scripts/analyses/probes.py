"""Simulate the audit's probes, as configured and under each alternative reading."""

from selrate.audit.probes import probe_fits, probe_rates
from selrate.config.analyses import MeanFunctionFit
from selrate.config.audit import ProbeFits, ProbeRates
from selrate.pipeline.job import current_job
from selrate.studies.study import parse_study
from selrate.support.tables import write_table

with current_job() as job:
    options = job.params.analysis
    sources = job.params.sources
    seed = job.params.seed
    studies = {name: parse_study(item) for name, item in sources.items() if "kind" not in item}
    if "fit" in options:
        fit = MeanFunctionFit.parse(sources[options["fit"]])
        table = probe_fits(ProbeFits.parse(options), studies, fit, seed=seed, threads=job.threads)
    else:
        table = probe_rates(ProbeRates.parse(options), studies, seed=seed, threads=job.threads)
    write_table(table, job.output.table)
