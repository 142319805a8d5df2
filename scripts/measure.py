"""Make a study's measures and paired differences, or its table of replicates, from its shards."""

from selrate.pipeline.job import current_job
from selrate.pipeline.shards import by_part
from selrate.rates.shards import measure_shards
from selrate.studies.study import SubsetStudy
from selrate.support.tables import write_table

with current_job() as job:
    study = SubsetStudy.parse(job.params.study)
    paths = vars(job.output)
    for kind, table in measure_shards(study, by_part(job.input.shards), list(paths)).items():
        write_table(table, paths[kind])
