"""Put the closed forms beside a study's rates."""

from selrate.curves.comparison import compare_curves
from selrate.pipeline.job import current_job
from selrate.studies.study import SubsetStudy
from selrate.support.tables import read_tables, write_table

with current_job() as job:
    source = job.params.analysis["source"]
    fit = job.params.analysis["fit"]
    tables = read_tables(job.input.tables)
    study = SubsetStudy.parse(job.params.sources[source])
    write_table(compare_curves(study, tables[source], tables[fit]), job.output.table)
