"""Select in each of a shard's data sets, and count and measure the outcomes."""

from selrate.model.study import parse_study
from selrate.pipeline.job import current_job
from selrate.pipeline.shards import replicates_of
from selrate.rates.shards import estimate_shard

with current_job() as job:
    study, replicates = parse_study(job.params.study), replicates_of(job.wildcards.replicates)
    data = job.input.data or None
    estimate_shard(study, job.params.seed, replicates, data, job.output.counts, job.threads)
