"""Draw one shard's data sets."""

from selrate.generate.shards import write_shard

from selrate.model.study import parse_study
from selrate.pipeline.job import current_job
from selrate.pipeline.shards import replicates_of

with current_job() as job:
    study, replicates = parse_study(job.params.study), replicates_of(job.wildcards.replicates)
    write_shard(study, job.params.seed, replicates, job.output.data, threads=job.threads)
