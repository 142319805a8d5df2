"""Write the report."""

import json

from selrate.config.config import Config
from selrate.pipeline.job import current_job
from selrate.pipeline.provenance import provenance
from selrate.render.report import render_report
from selrate.render.report.results import Results
from selrate.support.tables import read_tables

with current_job() as job:
    config = Config.parse(job.params.config)
    results = Results(
        sources=config.sources,
        exhibits=config.exhibits,
        tables=read_tables(job.input.tables),
        layouts={
            name: json.loads(p.read_bytes()) for name, p in job.named(job.input.layouts).items()
        },
        pictures={name: path.read_bytes() for name, path in job.named(job.input.pictures).items()},
        scripts={name: need["script"] for name, need in job.needs.items()},
        provenance=provenance(job),
        printed_tables=config.printed_tables,
        **read_tables(job.input.audit),
        **read_tables(job.input.crosscheck),
    )
    templates = {path.name: path.read_text(encoding="utf-8") for path in job.input.templates}
    job.output.html.write_text(render_report(results, templates), encoding="utf-8")
