"""Write an audited table as LaTeX, with each printed value beside ours."""

import json

from selrate.pipeline.job import current_job
from selrate.render.tables.latex import render_latex
from selrate.render.tables.printed import with_checks
from selrate.support.tables import read_table

with current_job() as job:
    layout = json.loads(job.input.layout.read_bytes())
    layout = with_checks(layout, read_table(job.input.audit), job.wildcards.name)
    layout["notes"].insert(0, "The published values are in brackets.")
    (template,) = job.input.template
    job.output.tex.write_text(render_latex(template, **layout), encoding="utf-8")
