"""Write the provenance record."""

import json

from selrate.pipeline.order import ordered
from selrate.pipeline.provenance import provenance

with ordered() as job:
    record = json.dumps(provenance(job), indent=1, ensure_ascii=False)
    job.outputs["json"].write_text(record + "\n", encoding="utf-8")
