"""Draw one shard's data sets."""

# What a script imports is loaded once for all its jobs, and not by each.
import selrate.generate.sampler  # noqa: F401
from selrate.pipeline.job import current_job
from selrate.pipeline.shards import replicates_of
from selrate.rates.shards import write_shard
from selrate.studies.study import parse_study

with current_job() as job:
    study = parse_study(job.params.study)
    replicates = replicates_of(job.wildcards.replicates)
    write_shard(study, job.params.seed, replicates, job.output.data, job.threads)
