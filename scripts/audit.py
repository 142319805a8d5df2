"""Give every printed number and claim its verdict."""

from selrate.audit.evidence import Results
from selrate.audit.ledger import Ledger
from selrate.audit.run import run_audit
from selrate.pipeline.order import ordered
from selrate.pipeline.overlays import read_yaml
from selrate.pipeline.tables import input_tables, read_table, write_table
from selrate.specs.audit import Audit

with ordered() as job:
    options = Audit.parse(job.spec["audit"])
    findings = run_audit(
        options,
        {table.file: read_table(job.files[table.file]) for table in options.tables.values()},
        [Ledger.parse(read_yaml(job.files[name])) for name in options.ledgers],
        Results(input_tables(job), job.spec["sources"]),
    )
    write_table(findings.audit, job.outputs["audit"])
    write_table(findings.readings, job.outputs["readings"])
