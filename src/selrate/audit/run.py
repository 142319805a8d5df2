"""The whole audit: every check as configured, then again under each alternative reading."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import fields, replace
from typing import Any, NamedTuple

import pandas as pd

from selrate.audit.entries import EntryCheck
from selrate.audit.evidence import Evidence, Results
from selrate.audit.ledger import Ledger
from selrate.audit.printed import Printed
from selrate.audit.probes import AS_CONFIGURED
from selrate.audit.rate_tables import RateChecks
from selrate.audit.rows import SEPARATOR, Row
from selrate.audit.size_tables import SizeChecks
from selrate.specs.audit import Audit
from selrate.support.errors import InputError

READING_COLUMNS = (
    *("reading", "question", "default", "alternative", "id"),
    *("verdict", "alternative_verdict", "computed", "alternative_computed"),
)

Check = Callable[[Evidence], Iterable[Row]]
Decided = dict[str, tuple[Row, set[str]]]  # by id: a row, and the names that it read


class Findings(NamedTuple):
    audit: pd.DataFrame
    readings: pd.DataFrame


def run_audit(
    options: Audit,
    published: Mapping[str, pd.DataFrame],
    ledgers: Sequence[Ledger],
    results: Results,
) -> Findings:
    """`published` holds the papers' tables, by file name."""
    decided: Decided = {}
    ran = [
        (check, _run(check, results, AS_CONFIGURED, decided))
        for check in _checks(options, published, ledgers)
    ]
    if len(decided) < sum(len(ids) for _, ids in ran):
        raise InputError("two rows of the audit have one id")
    compared = [
        (reading, *_described(options, results, reading), *outcome)
        for reading in results.readings
        for outcome in _reread(ran, results, reading, decided)
    ]
    readings = pd.DataFrame(compared, columns=READING_COLUMNS)
    changed = readings[readings.verdict != readings.alternative_verdict]
    depends = changed.groupby("id").reading.agg(SEPARATOR.join).to_dict()
    rows = [
        vars(replace(row, depends_on=depends.get(key, ""))) for key, (row, _) in decided.items()
    ]
    audit = pd.DataFrame(rows, columns=[field.name for field in fields(Row)])
    return Findings(audit.astype({"row": "Int64"}), readings)


def _checks(
    options: Audit, published: Mapping[str, pd.DataFrame], ledgers: Sequence[Ledger]
) -> list[Check]:
    """The printed rates, the printed sample sizes and the entries each share one false alarm."""
    tables = [Printed(name, table, published[table.file]) for name, table in options.tables.items()]
    rates = sum(len(t.cells) * (1 + bool(t.options.exact)) for t in tables if t.has_rates)
    sizes = sum(t.cells.n.count() for t in tables if not t.has_rates)
    checks: list[Check] = []
    for table in tables:
        if table.has_rates:
            of_rates = RateChecks(table, options.false_alarm / rates, options.resolution)
            checks += [of_rates.cells, of_rates.penalties, of_rates.totals, of_rates.exact_cells]
        else:
            # Only one tail can refute a promise.
            of_sizes = SizeChecks(table, 2 * options.false_alarm / sizes, options.resolution)
            checks += [of_sizes.cells, of_sizes.headings, of_sizes.delivered]
    entries = [(ledger, name) for ledger in ledgers for name in ledger.entries]
    return checks + [
        EntryCheck(ledger, name, options.false_alarm / len(entries), options.resolution)
        for ledger, name in entries
    ]


def _run(check: Check, results: Results, reading: str, decided: Decided) -> list[str]:
    """Add a check's rows to those decided, and return their ids."""
    evidence = Evidence(results, reading, decided)
    rows = list(check(evidence))
    source = SEPARATOR.join(evidence.sources)
    decided.update(
        {row.id: (replace(row, source=row.source or source), evidence.read) for row in rows}
    )
    return [row.id for row in rows]


def _reread(
    ran: list[tuple[Check, list[str]]], results: Results, reading: str, decided: Decided
) -> Iterable[tuple[str, str, str, float, float]]:
    """Run again each check that read something which the reading changes."""
    altered = {name for name, under in results.tables if under == reading}
    again = dict(decided)
    for check, ids in ran:
        if ids and decided[ids[0]][1] & altered:
            for key in _run(check, results, reading, again):
                (row, _), (other, _) = decided[key], again[key]
                yield key, row.verdict, other.verdict, row.computed, other.computed


def _described(options: Audit, results: Results, reading: str) -> tuple[str, str, str]:
    """A reading's question, and its two answers as they stand in the config."""
    changes = results.readings[reading]
    name = next(name for name in changes if name in results.described)
    default = {key: results.described[name][key] for key in changes[name]}
    return options.questions.get(reading, reading), _settings(default), _settings(changes[name])


def _settings(values: Mapping[str, Any]) -> str:
    def text(value: Any) -> str:
        if isinstance(value, list | tuple):
            return f"({', '.join(map(text, value))})"
        return f"{value:g}" if isinstance(value, float) else str(value)

    return "; ".join(f"{key} = {text(value)}" for key, value in values.items())
