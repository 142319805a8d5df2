"""Simulate a table of sample sizes: what they deliver, corrected ones, or a check of those."""

from selrate.pipeline.job import current_job
from selrate.planning.delivered import confirmed, corrected, delivered, sample_size_table
from selrate.support.tables import read_table, write_table

KINDS = {
    "delivered-reliability": delivered,
    "corrected-sample-sizes": corrected,
    "confirmation": confirmed,
}

with current_job() as job:
    options = job.params.analysis
    # Each setting is inherited from the analysis that this one reads.
    settings = {
        key: value for source in job.params.sources.values() for key, value in source.items()
    } | options
    table = sample_size_table(
        KINDS[options["kind"]],
        read_table(job.input.tables[0]),
        **{key: settings[key] for key in ("criterion", "beta", "replicates")},
        seed=job.params.seed,
        threads=job.threads,
    )
    write_table(table, job.output.table)
