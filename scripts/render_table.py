"""Write one table as CSV and LaTeX, and its layout for the report."""

import json

from selrate.pipeline.order import ordered
from selrate.pipeline.tables import read_table, write_table
from selrate.render.latex import render_latex
from selrate.render.rows import matching
from selrate.render.table_layout import lay_out
from selrate.specs.exhibits import Table

with ordered() as job:
    table = Table.parse(job.spec["exhibit"])
    rows = matching(read_table(job.input("table")), table.where)
    layout = lay_out(table, rows, job.spec["labels"])
    write_table(rows, job.outputs["csv"])
    job.outputs["tex"].write_text(render_latex(job.files["template"], **layout), encoding="utf-8")
    job.outputs["layout"].write_text(json.dumps(layout))
