"""Write the provenance record."""

import json

from selrate.pipeline.job import current_job
from selrate.pipeline.provenance import provenance

with current_job() as job:
    record = json.dumps(provenance(job.order), indent=1, ensure_ascii=False)
    job.output.json.write_text(record + "\n", encoding="utf-8")
