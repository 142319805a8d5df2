"""Add up a study's shards into its rates."""

import numpy as np

from selrate.model.study import parse_study
from selrate.pipeline.order import ordered
from selrate.pipeline.tables import write_table
from selrate.rates.tables import rate_table

with ordered() as job:
    counts = np.asarray(sum(np.load(path)["counts"] for path in job.inputs("counts").values()))
    write_table(rate_table(parse_study(job.spec["study"]), counts), job.outputs["table"])
    np.savez_compressed(job.outputs["counts"], counts=counts)
