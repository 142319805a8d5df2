"""Hold the engine to the plain replication."""

from selrate.audit.crosscheck import crosscheck
from selrate.pipeline.job import current_job
from selrate.support.tables import read_tables, write_table

with current_job() as job:
    notebooks = {path.stem: path.read_text(encoding="utf-8") for path in job.input.notebooks}
    table = crosscheck(
        notebooks, job.params.sources, read_tables(job.input.tables), job.params.seed
    )
    write_table(table, job.output.table)
