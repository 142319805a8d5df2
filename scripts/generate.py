"""Draw one shard's data sets."""

from selrate.generate.shards import write_shard
from selrate.pipeline.order import ordered
from selrate.study import parse_study

with ordered() as job:
    study, replicates = parse_study(job.spec["study"]), range(*job.spec["replicates"])
    write_shard(study, job.spec["seed"], replicates, job.outputs["data"], threads=job.threads)
