"""Fit eq. 5 or 14 to a study."""

import numpy as np

from selrate.curves.fitting import fit_counts
from selrate.model.study import SubsetStudy
from selrate.pipeline.order import ordered
from selrate.pipeline.tables import write_table
from selrate.specs.analyses import MeanFunctionFit

with ordered() as job:
    options = MeanFunctionFit.parse(job.spec["analysis"])
    study = SubsetStudy.parse(job.spec["sources"][options.source])
    counts = np.load(job.input("counts"))["counts"]
    write_table(fit_counts(study, counts, options), job.outputs["table"])
