"""Simulate a table of sample sizes: what they deliver, corrected ones, or a check of those."""

from collections import ChainMap

from selrate.pipeline.job import current_job
from selrate.planning.delivered import confirmed, corrected, delivered, sample_size_table
from selrate.support.tables import read_table, write_table

KINDS = {
    "delivered-reliability": delivered,
    "corrected-sample-sizes": corrected,
    "confirmation": confirmed,
}

with current_job() as job:
    # Each setting is inherited from the analysis that this one reads.
    settings = ChainMap(job.params.analysis, *reversed(job.params.sources.values()))
    table = sample_size_table(
        KINDS[settings["kind"]],
        read_table(job.input.tables[0]),
        **{key: settings[key] for key in ("criterion", "beta", "replicates")},
        seed=job.params.seed,
        threads=job.threads,
    )
    write_table(table, job.output.table)
