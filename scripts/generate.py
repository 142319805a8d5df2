"""Draw one shard's data sets."""

from selrate.generate.shards import write_shard
from selrate.model.study import parse_study
from selrate.pipeline.order import ordered

with ordered() as job:
    study, replicates = parse_study(job.spec["study"]), range(*job.spec["replicates"])
    write_shard(study, job.spec["seed"], replicates, job.outputs["data"], threads=job.threads)
