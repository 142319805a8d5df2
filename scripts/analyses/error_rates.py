"""Gather the simulated and exact error rates of two-candidate studies."""

from selrate.curves.error_rates import error_rates
from selrate.model.study import CandidateStudy
from selrate.pipeline.order import ordered
from selrate.pipeline.tables import input_tables, write_table
from selrate.specs.analyses import ErrorRates

with ordered() as job:
    studies = {name: CandidateStudy.parse(study) for name, study in job.spec["sources"].items()}
    table = error_rates(ErrorRates.parse(job.spec["analysis"]), studies, input_tables(job))
    write_table(table, job.outputs["table"])
