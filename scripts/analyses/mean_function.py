"""Fit eq. 5 or 14 to a study."""

from selrate.config.analyses import MeanFunctionFit
from selrate.curves.fitting import fit_tally
from selrate.pipeline.job import current_job
from selrate.rates.tally import Tally
from selrate.studies.study import SubsetStudy
from selrate.support.tables import write_table

with current_job() as job:
    options = MeanFunctionFit.parse(job.params.analysis)
    study = SubsetStudy.parse(job.params.sources[options.source])
    write_table(fit_tally(study, Tally.load(job.input.counts[0]), options), job.output.table)
