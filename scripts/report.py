"""Write the report."""

import json
from pathlib import Path

from selrate.config.config import Config
from selrate.pipeline.job import current_job
from selrate.pipeline.provenance import provenance
from selrate.render.report import render_report
from selrate.render.report.results import Results
from selrate.support.tables import read_tables

with current_job() as job:
    config = Config.parse(job.params.config)
    layouts = [json.loads(path.read_bytes()) for path in job.input.layouts]
    pictures = map(Path.read_bytes, job.input.pictures)
    results = Results(
        sources=config.sources,
        exhibits=config.exhibits,
        tables=read_tables(job.input.tables),
        layouts=dict(zip(job.params.tables, layouts, strict=True)),
        pictures=dict(zip(job.params.figures, pictures, strict=True)),
        scripts={need.name: need.script for need in job.order.needs},
        provenance=provenance(job.order),
        printed_tables=config.printed_tables,
        **read_tables(job.input.audit),
        **read_tables(job.input.crosscheck),
    )
    templates = {path.name: path.read_text(encoding="utf-8") for path in job.input.templates}
    job.output.html.write_text(render_report(results, templates), encoding="utf-8")
