"""Average a study's measures over its shards, and compare its methods in pairs."""

import pandas as pd

from selrate.pipeline.job import current_job
from selrate.pipeline.shards import by_part
from selrate.rates.shards import measure_shards
from selrate.studies.study import SubsetStudy
from selrate.support.tables import write_table

with current_job() as job:
    study = SubsetStudy.parse(job.params.study)
    tables = measure_shards(study, by_part(study.parts, job.input.shards))
    for kind, path in vars(job.output).items():
        # One method has no differences.
        write_table(tables.get(kind, pd.DataFrame(columns=study.columns(kind))), path)
