"""Add up a study's shards into its rates."""

import numpy as np

from selrate.model.study import parse_study
from selrate.pipeline.job import current_job
from selrate.pipeline.tables import write_table
from selrate.rates.tables import rate_table

with current_job() as job:
    counts = np.asarray(sum(np.load(path)["counts"] for path in job.input.shards))
    write_table(rate_table(parse_study(job.params.study), counts), job.output.rates)
    np.savez_compressed(job.output.counts, counts=counts)
