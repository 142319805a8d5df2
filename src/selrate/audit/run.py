"""The whole audit: the verdicts, the alternative readings, the quoted values and the summary."""

from collections.abc import Mapping, Sequence
from dataclasses import fields
from typing import Any, NamedTuple

import pandas as pd

from selrate.audit.assumptions import reread
from selrate.audit.cells import CellChecks
from selrate.audit.decisions import Check, Decisions
from selrate.audit.entries import EntryCheck
from selrate.audit.evidence import RunTables
from selrate.audit.ledger import Ledger
from selrate.audit.macros import macros, value_table
from selrate.audit.papers.chaurasia_tables import KEYS, SizeChecks
from selrate.audit.printed import Printed
from selrate.audit.rows import Row
from selrate.audit.summary import summarise, summary_texts
from selrate.config.audit import Audit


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
    """
    run = RunTables(tables, described)
    printed = [Printed(name, item, published[item.file]) for name, item in options.tables.items()]
    decisions = Decisions(_checks(options, printed, ledgers, described), run)
    rows, readings = reread(decisions, options.questions)
    audit = pd.DataFrame(map(vars, rows), columns=[field.name for field in fields(Row)])
    audit = audit.astype({"row": "Int64"})
    values = value_table(ledgers, decisions)
    summary = summarise(audit, readings, ledgers, macros(audit, values))
    return Findings(audit, readings, summary, pd.concat([values, summary_texts(summary)]))


def _checks(
    options: Audit, tables: list[Printed], ledgers: Sequence[Ledger], described: Mapping[str, Any]
) -> list[Check]:
    """The printed values, the promised reliabilities and the entries each share one false alarm."""
    of_sizes = set()  # the tables of sample sizes; any other has rates or measures
    cells = 0
    promises = 0
    for table in tables:
        if described[table.options.source].get("kind") == "published-sample-sizes":
            table.validate(KEYS, [*KEYS, "n"])
            of_sizes.add(table.exhibit)
            promises += table.lines.n.count()
        else:
            per_line = len(table.options.values) + bool(table.options.exact)
            cells += len(table.lines) * per_line
    checks: list[Check] = []
    for table in tables:
        if table.exhibit in of_sizes:
            # Only one tail can refute a promise, so a two-sided interval takes twice the share.
            sizes = SizeChecks(table, 2 * options.false_alarm / max(promises, 1))
            checks += [sizes.cells, sizes.headings, sizes.delivered]
        else:
            values = CellChecks(table, options.false_alarm / max(cells, 1), options.resolution)
            checks += [values.cells, values.penalties, values.totals, values.exact_cells]
    entries = [(ledger, *named) for ledger in ledgers for named in ledger.entries.items()]
    return checks + [
        EntryCheck(*entry, options.false_alarm / len(entries), options.resolution)
        for entry in entries
    ]
