"""Find the polynomial closest to each true mean function."""

from selrate.curves.closest import closest_polynomials
from selrate.pipeline.job import current_job
from selrate.studies.study import CandidateStudy
from selrate.support.tables import write_table

with current_job() as job:
    options = job.params.analysis
    study = CandidateStudy.parse(job.params.sources[options["source"]])
    write_table(closest_polynomials(study, options["degree"]), job.output.table)
