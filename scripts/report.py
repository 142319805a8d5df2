"""Write the report."""

import json

from selrate.pipeline.config import Config
from selrate.pipeline.order import ordered
from selrate.pipeline.provenance import provenance
from selrate.pipeline.tables import input_tables, read_table
from selrate.render.report import render_report
from selrate.render.report_results import Results

with ordered() as job:
    config = Config.parse(job.spec["config"])
    results = Results(
        sources=config.sources,
        exhibits=config.exhibits,
        tables=input_tables(job),
        layouts={name: json.loads(p.read_bytes()) for name, p in job.inputs("layout").items()},
        pictures={name: path.read_bytes() for name, path in job.inputs("png").items()},
        scripts={name: need["script"] for name, need in job.needs.items()},
        provenance=provenance(job),
        audit=read_table(job.input("audit")) if config.audit else None,
        readings=read_table(job.input("readings")) if config.audit else None,
    )
    templates = {name: path.read_text(encoding="utf-8") for name, path in job.files.items()}
    job.outputs["html"].write_text(render_report(results, templates), encoding="utf-8")
