"""Draw one figure, in each format."""

from selrate.pipeline.job import current_job
from selrate.render.figures import write_figure
from selrate.support.tables import read_tables

with current_job() as job:
    tables, paths = read_tables(job.input.tables), vars(job.output).values()
    write_figure(job.params.exhibit, tables, job.params.context, job.params.style, paths)
