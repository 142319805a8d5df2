"""Gather the simulated and exact error rates of two-candidate studies."""

from selrate.config.analyses import ErrorRates
from selrate.curves.error_rates import error_rates
from selrate.pipeline.job import current_job
from selrate.studies.study import CandidateStudy
from selrate.support.tables import read_tables, write_table

with current_job() as job:
    studies = {name: CandidateStudy.parse(study) for name, study in job.params.sources.items()}
    table = error_rates(
        ErrorRates.parse(job.params.analysis), studies, read_tables(job.input.tables)
    )
    write_table(table, job.output.table)
