"""Draw one figure, in each format, and write the numbers that it plots."""

from selrate.pipeline.job import current_job
from selrate.render.figures import write_figure
from selrate.support.tables import read_tables, write_table

with current_job() as job:
    tables = read_tables(job.input.tables)
    paths = [path for path in vars(job.output).values() if path != job.output.csv]
    rows = write_figure(job.params.exhibit, tables, job.params.context, job.params.style, paths)
    write_table(rows, job.output.csv)
