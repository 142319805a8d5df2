"""Simulate a table of sample sizes: what they deliver, corrected ones, or a check of those."""

from selrate.curves.delivered import confirmed, corrected, delivered
from selrate.pipeline.order import ordered
from selrate.pipeline.tables import read_table, write_table

KINDS = {
    "delivered-reliability": delivered,
    "corrected-sample-sizes": corrected,
    "confirmation": confirmed,
}

with ordered() as job:
    options = job.spec["analysis"]
    # Each setting is inherited from the analysis that this one reads.
    settings = {
        key: value for source in job.spec["sources"].values() for key, value in source.items()
    } | options
    table = KINDS[options["kind"]](
        read_table(job.input("table")),
        **{key: settings[key] for key in ("criterion", "beta", "replicates")},
        seed=job.spec["seed"],
        threads=job.threads,
    )
    write_table(table, job.outputs["table"])
