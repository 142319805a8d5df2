"""Select in each of a shard's data sets, and count the outcomes."""

import numpy as np

from selrate.model.study import parse_study
from selrate.pipeline.job import current_job
from selrate.pipeline.shards import replicates_of
from selrate.rates.engine import count_shard

with current_job() as job:
    study, replicates = parse_study(job.params.study), replicates_of(job.wildcards.replicates)
    counts = count_shard(study, job.input.data, replicates, threads=job.threads)
    np.savez_compressed(job.output.counts, counts=counts)
