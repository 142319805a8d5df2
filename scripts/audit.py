"""Give every printed number and claim its verdict."""

from selrate.audit.ledger import Ledger
from selrate.audit.pairing import with_batches
from selrate.audit.run import run_audit
from selrate.config.audit import Audit
from selrate.pipeline.job import current_job
from selrate.rates.tally import Tally
from selrate.support.tables import read_table, read_tables, write_table
from selrate.support.yamlfiles import read_yaml

with current_job() as job:
    options = Audit.parse(job.params.audit)
    files = dict(zip(options.files, job.input.published, strict=True))
    tables = read_tables(job.input.tables)
    for path in job.input.counts:
        tables[path.stem] = with_batches(tables[path.stem], [Tally.load(path)])
    findings = run_audit(
        options,
        {table.file: read_table(files[table.file]) for table in options.tables.values()},
        [Ledger.parse(read_yaml(files[name])) for name in options.ledgers],
        tables=tables,
        described=job.params.sources,
    )
    write_table(findings.audit, job.output.audit)
    write_table(findings.readings, job.output.readings)
    write_table(findings.summary, job.output.summary)
    write_table(findings.values, job.output.quoted)
