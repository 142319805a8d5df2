"""The whole audit: the verdicts, the alternative readings, the quoted values and the summary."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cache, partial
from typing import Any, NamedTuple

import pandas as pd

from selrate.audit.assumptions import reread
from selrate.audit.cells import ValueTable
from selrate.audit.decisions import Origin, Run
from selrate.audit.entries import check_entry
from selrate.audit.evidence import Check, Evidence
from selrate.audit.ledger import Ledger
from selrate.audit.macros import macros, value_table
from selrate.audit.papers.chaurasia_tables import SizeTable
from selrate.audit.readings import Joint
from selrate.audit.rows import Row
from selrate.audit.summary import summarise, summary_texts
from selrate.config.audit import Audit
from selrate.support.errors import InputError


class Findings(NamedTuple):
    """The files of results/audit/."""

    audit: pd.DataFrame
    readings: pd.DataFrame
    summary: pd.DataFrame
    values: pd.DataFrame


def run_audit(
    options: Audit,
    published: Mapping[str, pd.DataFrame],
    ledgers: Sequence[Ledger],
    *,
    tables: Mapping[str, pd.DataFrame],
    described: Mapping[str, Any],
) -> Findings:
    """`published` holds the papers' tables by file name, and the rest are by source.

    A study's further tables are `tables["measures/STUDY"]` and `tables["differences/STUDY"]`.
    The printed values, the promised reliabilities and the entries each share one false alarm.
    """
    run = Run(tables, described)
    printed: list[SizeTable | ValueTable] = []
    comparisons: dict[type, float] = defaultdict(float)
    for name, table in options.tables.items():
        of_sizes = described[table.source].get("kind") == "published-sample-sizes"
        kind = SizeTable if of_sizes else ValueTable
        printed.append(kind(name, table, published[table.file], options.resolution))
        comparisons[kind] += printed[-1].comparisons()
    for each in printed:
        each.alpha = options.false_alarm / max(comparisons[type(each)], 1)
        for check in each.checks(Evidence(run)):
            _decide(run, check)
    entries = [(ledger, name) for ledger in ledgers for name in ledger.entries]
    for entry in entries:
        alpha = options.false_alarm / len(entries)
        _decide(run, partial(check_entry, *entry, alpha, options.resolution))

    rows, readings = reread(run, options.questions)
    audit = pd.DataFrame(rows, columns=Row._fields).astype({"row": "Int64"})
    values = value_table(ledgers, run)
    summary = summarise(audit, readings, ledgers, macros(audit, values))
    return Findings(audit, readings, summary, pd.concat([values, summary_texts(summary)]))


def _decide(run: Run, check: Check) -> None:
    """Add a check's rows to the run. It may read only the rows of the checks before it."""
    earlier = len(run.rows)

    @cache
    def rerun(joint: Joint) -> dict[str, Row]:
        return {row.id: row for row in check(Evidence(run, joint, earlier))}

    evidence = Evidence(run)
    for row in list(check(evidence)):
        if row.id in run.rows:
            raise InputError(f"two rows of the audit have the id {row.id!r}")
        run.rows[row.id] = row._replace(source=row.source or evidence.sources)
        run.origin[row.id] = Origin(evidence.read, rerun)
