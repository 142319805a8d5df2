"""Find the polynomial closest to each true mean function."""

from selrate.curves.closest import closest_polynomials
from selrate.model.study import CandidateStudy
from selrate.pipeline.order import ordered
from selrate.pipeline.tables import write_table

with ordered() as job:
    options = job.spec["analysis"]
    study = CandidateStudy.parse(job.spec["sources"][options["source"]])
    write_table(closest_polynomials(study, options["degree"]), job.outputs["table"])
