"""Select in each of a shard's data sets, and count and measure the outcomes."""

# What a script imports is loaded once for all its jobs, and not by each.
import tqdm  # noqa: F401

import selrate.methods.best_subset
import selrate.rates.engine  # noqa: F401
from selrate.pipeline.job import current_job
from selrate.pipeline.shards import replicates_of
from selrate.rates.shards import estimate_shard
from selrate.studies.study import parse_study

with current_job() as job:
    study = parse_study(job.params.study)
    replicates = replicates_of(job.wildcards.replicates)
    data = job.input.data or None
    estimate_shard(study, job.params.seed, replicates, data, job.output.counts, job.threads)
