"""Checks of a printed table of rates or measures, whatever its keys."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from selrate.audit.evidence import Evidence, Record
from selrate.audit.observed import records, simulated
from selrate.audit.printed import ABSENT, Printed
from selrate.audit.rows import Row, series
from selrate.audit.verdicts import DIFFERS, Computed
from selrate.support.errors import InputError
from selrate.support.wording import as_text, interval

PENALTY_ROUNDING = 0.005
_RESULTS = ("penalty", "rate", "overfit", "underfit", "low", "high", "se", "replicates")
_FIRST = ("criterion", "method", "n")


@dataclass(frozen=True)
class CellChecks:
    printed: Printed
    alpha: float
    """For one comparison."""
    resolution: float

    def cells(self, evidence: Evidence) -> Iterator[Row]:
        """Each printed value beside the computed one."""
        options = self.printed.options
        keys = self._keys(evidence)
        for value in options.values:
            table = evidence.select(options.source, {}, value)
            if table.duplicated(table.columns.intersection(keys)).any():
                raise InputError(
                    f"{options.file}: the keys {', '.join(keys)} do not tell the rows of "
                    f"{options.source} apart; give the file a column for each key that varies"
                )
            for line, ours in self.printed.beside(table, keys, [value]):
                row = self._cell(line, keys, value)
                row = replace(row, exhibit=self.printed.exhibit, value=value, digits=options.digits)
                if ours and not math.isnan(ours[value]):
                    row = replace(row, row=ours["index"])
                    yield self._compared(row, simulated(ours, value, self.alpha))
                else:
                    yield row.unchecked(ABSENT)

    def _cell(self, line: Record, keys: list[str], value: str) -> Row:
        name = _name(line, keys)
        if len(self.printed.options.values) > 1:
            name += f"-{value}"
        return self.printed.row(f"cell-{name}", "cell", _statement(line, keys, value), line[value])

    def penalties(self, evidence: Evidence) -> Iterator[Row]:
        """The a(n) of each criterion and n, if the table has them."""
        if "penalty" not in self.printed.lines:
            return
        self.printed.validate(self._keys(evidence), ["penalty"])
        table = evidence.select(self.printed.options.source, {}, "penalty")
        for line, ours in self.printed.headings(table, ["criterion", "n"], "penalty"):
            statement = f"a(n) of {line['criterion'].upper()} at n = {line['n']}"
            name = f"penalty-{line['criterion']}-n{line['n']}"
            row = self.printed.row(name, "penalty", statement, line["penalty"])
            if ours:
                yield self._compared(row, Computed.exact(ours["penalty"]), PENALTY_ROUNDING)
            else:
                yield row.unchecked(ABSENT)

    def totals(self, evidence: Evidence) -> Iterator[Row]:
        """One candidate is picked from each data set, so the rates of all of them add up to one."""
        options = self.printed.options
        keys = self._keys(evidence)
        if "candidate" not in keys or "rate" not in options.values:
            return
        setting = [key for key in keys if key != "candidate"]
        candidates = evidence.table(options.source).candidate.nunique()
        groups = self.printed.lines.dropna(subset="rate").groupby(setting)
        complete = [lines for _, lines in groups if len(lines) >= candidates]
        if not complete:
            return
        worst = max(complete, key=lambda lines: abs(math.fsum(lines.rate) - 1))
        lines = records(worst)
        where = _setting(lines[0], setting)
        statement = f"The total of one setting's rates, where furthest from 1: {where}"
        row = self.printed.row("total", "number", statement, round(worst.rate.sum(), 9))
        row = self._compared(row, Computed.exact(1), 10.0**-options.digits / 2 * len(lines))
        if row.verdict == DIFFERS:
            ids = [self._cell(line, keys, "rate").id for line in lines]
            verdicts = {cell.verdict for key in ids for cell in evidence.rows(key)}
            cause = "a misprint that is too small to show in any one rate"
            row = row.with_cause(cause, verdicts, f"the rates are {series(sorted(verdicts))}")
        yield row

    def exact_cells(self, evidence: Evidence) -> Iterator[Row]:
        """The printed rates beside exact ones: the only Monte Carlo error is the paper's."""
        options = self.printed.options
        if not options.exact:
            return
        setting = ["criterion", "n", "truth", "x_low", "x_high"]
        keys = [*setting, "candidate"]
        self.printed.validate(keys, ["rate"])
        table = evidence.table(options.exact)
        best = {(c.truth, *c.x): c.best for c in evidence.study(options.source).cases}
        for line, ours in self.printed.beside(table[table.method == "exact"], setting, ["rate"]):
            statement = f"{_statement(line, keys, 'rate')}, against the exact rate"
            name = f"exact-{_name(line, keys)}"
            row = self.printed.row(name, "number", statement, line["rate"], digits=4)
            if ours:
                right = best.get((line["truth"], line["x_low"], line["x_high"]))
                error = ours["error_rate"]
                rate = 1 - error if right == line["candidate"] else error
                yield self._compared(row, Computed.exact(rate))
            else:
                yield row.unchecked(ABSENT)

    def _keys(self, evidence: Evidence) -> list[str]:
        """The columns that identify a line, those in _FIRST leading."""
        options = self.printed.options
        known = evidence.table(options.source, options.values[0]).columns
        keys = options.keys or [
            column
            for column in self.printed.lines
            if column in known and column not in (*options.values, *_RESULTS)
        ]
        self.printed.validate(keys, options.values)
        return sorted(keys, key=lambda key: (*_FIRST, key).index(key))

    def _compared(self, row: Row, ours: Computed, rounding: float | None = None) -> Row:
        """A `rounding` of its own marks a number that the paper did not simulate."""
        options = self.printed.options
        resolution = options.resolution or self.resolution
        if ours.replicates and not ours.binomial and not options.resolution:
            # A mean has units of its own, so the yardstick is the paper's precision.
            resolution = math.inf if ours.replicates >= (options.replicates or 0) else 0
        return row.compared(
            ours,
            explain=False,
            rounding=rounding or 10.0**-options.digits / 2,
            replicates=None if rounding else options.replicates,
            alpha=self.alpha,
            resolution=resolution,
        )


def _name(line: Record, keys: list[str]) -> str:
    """For an id: `aic-n50-T1-x3to5-spline`."""
    parts = {
        key: line[key] if isinstance(line[key], str) else f"{key}{line[key]:g}" for key in keys
    }
    if {"x_low", "x_high"} <= parts.keys():
        parts |= {"x_low": f"x{line['x_low']:g}to{line['x_high']:g}", "x_high": ""}
    return re.sub(r"[^\w.-]+", "_", "-".join(filter(None, parts.values())))


def _setting(line: Record, keys: list[str]) -> str:
    """For a sentence: `AIC, n = 50, T1 on [3, 5]`."""
    parts = {key: f"{key.replace('p_true', 'p*')} = {as_text(line[key])}" for key in keys}
    parts |= {key: as_text(line[key]).upper() for key in ("criterion", "method") if key in keys}
    if {"truth", "x_low", "x_high"} <= parts.keys():
        parts["truth"] = f"{line['truth']} on {interval(line['x_low'], line['x_high'])}"
        parts |= {"x_low": "", "x_high": ""}
    return ", ".join(text for key, text in parts.items() if text and key != "candidate")


def _statement(line: Record, keys: list[str], value: str) -> str:
    what = value.replace("_", " ").capitalize()
    if "candidate" in keys:
        what += f" of picking the {line['candidate']} model"
    return f"{what}: {_setting(line, keys)}"
