"""Select in each of a shard's data sets, and count the outcomes."""

import numpy as np

from selrate.model.study import parse_study
from selrate.pipeline.order import ordered
from selrate.rates.engine import count_shard

with ordered() as job:
    study, replicates = parse_study(job.spec["study"]), range(*job.spec["replicates"])
    counts = count_shard(study, job.input("data"), replicates, threads=job.threads)
    np.savez_compressed(job.outputs["counts"], counts=counts)
