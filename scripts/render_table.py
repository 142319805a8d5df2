"""Write one table as CSV and LaTeX, and its layout for the report."""

import json

from selrate.pipeline.job import current_job
from selrate.render.tables import tabulate
from selrate.support.tables import read_tables, write_table

with current_job() as job:
    tables = read_tables(job.input.tables)
    (template,) = job.input.template
    rows, latex, layout = tabulate(job.params.exhibit, tables, job.params.context, template)
    write_table(rows, job.output.csv)
    job.output.tex.write_text(latex, encoding="utf-8")
    job.output.layout.write_text(json.dumps(layout))
