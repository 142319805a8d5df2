"""Add up a study's shards into its rates."""

from selrate.model.study import parse_study
from selrate.pipeline.job import current_job
from selrate.pipeline.shards import by_part
from selrate.pipeline.tables import write_table
from selrate.rates.shards import merge_shards

with current_job() as job:
    study = parse_study(job.params.study)
    rates = merge_shards(study, by_part(study.parts, job.input.shards), job.output.counts)
    write_table(rates, job.output.rates)
