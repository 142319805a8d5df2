"""Fit eq. 5 or 14 to a study."""

import numpy as np

from selrate.curves.fitting import fit_counts
from selrate.model.study import SubsetStudy
from selrate.pipeline.job import current_job
from selrate.pipeline.tables import write_table
from selrate.specs.analyses import MeanFunctionFit

with current_job() as job:
    options = MeanFunctionFit.parse(job.params.analysis)
    study = SubsetStudy.parse(job.params.sources[options.source])
    counts = np.load(job.input.counts[0])["counts"]
    write_table(fit_counts(study, counts, options), job.output.table)
