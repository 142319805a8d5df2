"""Add up a study's shards into its rates."""

from selrate.pipeline.job import current_job
from selrate.pipeline.shards import by_part
from selrate.rates.shards import merge_shards
from selrate.studies.study import parse_study
from selrate.support.tables import write_table

with current_job() as job:
    study = parse_study(job.params.study)
    rates = merge_shards(study, by_part(job.input.shards), job.output.counts)
    write_table(rates, job.output.rates)
    if "failure" in rates:
        first = rates.dropna(subset="failure").iloc[0]
        print(f"Warning: `failed` is not 0. For {first.method} at n = {first.n}: {first.failure}")
