"""Put the closed forms beside a study's rates."""

from selrate.curves.comparison import compare_curves
from selrate.model.study import SubsetStudy
from selrate.pipeline.order import ordered
from selrate.pipeline.tables import input_tables, write_table

with ordered() as job:
    source, fit, tables = (
        job.spec["analysis"]["source"],
        job.spec["analysis"]["fit"],
        input_tables(job),
    )
    study = SubsetStudy.parse(job.spec["sources"][source])
    write_table(compare_curves(study, tables[source], tables[fit]), job.outputs["table"])
