"""Checks of a printed table of rates or measures, whatever its keys."""

import math
import re
from collections.abc import Iterator

from selrate.audit.evidence import Check, Evidence, Record, records
from selrate.audit.observed import METHOD, in_words, simulated
from selrate.audit.printed import ABSENT, Printed
from selrate.audit.rows import Row, series
from selrate.audit.verdicts import DIFFERS, Computed
from selrate.support.errors import InputError

PENALTY_ROUNDING = 0.005
_RESULTS = ("penalty", "rate", "overfit", "underfit", "low", "high", "se", "replicates")


class ValueTable(Printed):
    def comparisons(self) -> int:
        return len(self.lines) * (len(self.options.values) + bool(self.options.exact))

    def checks(self, evidence: Evidence) -> Iterator[Check]:
        """Those that apply. They share the `keys`: the columns that identify a line."""
        values = self.options.values
        known = evidence.table(self.options.source, values[0]).columns.difference(values + _RESULTS)
        keys = self.options.keys or [column for column in self.lines if column in known]
        self.keys = sorted(keys, key=lambda key: (*METHOD, "n", key).index(key))
        self.setting = [key for key in self.keys if key != "candidate"]
        self.validate(self.keys, values)
        yield self.cells
        if "penalty" in self.lines:
            yield self.penalties
        if "candidate" in keys and "rate" in values:
            yield self.totals
        if self.options.exact:
            yield self.exact_cells

    def cells(self, evidence: Evidence) -> Iterator[Row]:
        """Each printed value beside the computed one."""
        options = self.options
        for value in options.values:
            table = evidence.table(options.source, value)
            if table.duplicated(table.columns.intersection(self.keys)).any():
                raise InputError(
                    f"{options.file}: the keys {', '.join(self.keys)} do not tell the rows of "
                    f"{options.source} apart; give the file a column for each key that varies"
                )
            for line, ours in self.beside(table, self.keys, [value]):
                row = self._cell(line, value)._replace(row=ours["index"])
                yield self._compared(row, simulated(ours, value, self.alpha))

    def penalties(self, evidence: Evidence) -> Iterator[Row]:
        """The a(n) of each criterion and n."""
        self.validate(self.keys, ["penalty"])
        table = evidence.table(self.options.source, "penalty")
        for line, ours in self.headings(table, ["criterion", "n"], "penalty"):
            statement = f"a(n) of {in_words(line, ['criterion'])} at n = {line['n']}"
            name = "penalty-{criterion}-n{n}".format_map(line)
            row = self.row(name, "penalty", statement, line["penalty"])
            yield self._compared(row, Computed.exact(ours["penalty"]), PENALTY_ROUNDING)

    def totals(self, evidence: Evidence) -> Iterator[Row]:
        """One candidate is picked from each data set, so the rates of all of them add up to one."""
        candidates = evidence.table(self.options.source).candidate.nunique()
        # A table with no other key than the candidate is all one setting.
        groups = self.lines.dropna(subset="rate").groupby(self.setting or (lambda _: 0))
        complete = [lines for _, lines in groups if len(lines) >= candidates]
        if not complete:
            return
        worst = max(complete, key=lambda lines: abs(math.fsum(lines.rate) - 1))
        lines = records(worst)
        where = in_words(lines[0], self.setting)
        statement = f"The total of one setting's rates, where furthest from 1: {where}"
        row = self.row("total", "number", statement, round(worst.rate.sum(), 9))
        row = self._compared(row, Computed.exact(1), 10.0**-self.options.digits / 2 * len(lines))
        if row.verdict == DIFFERS:
            verdicts = {evidence.rows(self._cell(line, "rate").id)[0].verdict for line in lines}
            cause = "a misprint that is too small to show in any one rate"
            row = row.with_cause(cause, verdicts, f"the rates are {series(sorted(verdicts))}")
        yield row

    def exact_cells(self, evidence: Evidence) -> Iterator[Row]:
        """The printed rates beside exact ones: the only Monte Carlo error is the paper's."""
        setting = ["criterion", "n", "truth", "x_low", "x_high"]
        self.validate([*setting, "candidate"], ["rate"])
        table = evidence.table(self.options.exact or "").query("method == 'exact'")
        right = {(c.truth, *c.x, c.best) for c in evidence.study(self.options.source).cases}
        for line, ours in self.beside(table, setting, ["rate"]):
            statement = f"{self._cell(line, 'rate').statement}, against the exact rate"
            row = self.row(f"exact-{self._name(line)}", "number", statement, line["rate"], digits=4)
            rate = ours["error_rate"]
            if (line["truth"], line["x_low"], line["x_high"], line["candidate"]) in right:
                rate = 1 - rate
            yield self._compared(row, Computed.exact(rate))

    def _compared(self, row: Row, ours: Computed, rounding: float | None = None) -> Row:
        """A `rounding` of its own marks a number that the paper did not simulate."""
        if math.isnan(ours.value):
            return row.unchecked(ABSENT)
        options = self.options
        resolution = self.resolution
        if ours.replicates and not ours.binomial:
            # A mean has units of its own, so the yardstick is the paper's precision.
            resolution = math.inf if ours.replicates >= (options.replicates or 0) else 0
        return row.compared(
            ours,
            explain=False,
            rounding=rounding or 10.0**-options.digits / 2,
            replicates=None if rounding else options.replicates,
            alpha=self.alpha,
            resolution=options.resolution or resolution,
        )

    def _cell(self, line: Record, value: str) -> Row:
        name = f"cell-{self._name(line)}"
        if len(self.options.values) > 1:
            name += f"-{value}"
        what = value.replace("_", " ").capitalize()
        if "candidate" in self.keys:
            what += f" of picking the {line['candidate']} model"
        row = self.row(name, "cell", f"{what}: {in_words(line, self.setting)}", line[value])
        return row._replace(exhibit=self.exhibit, value=value, digits=self.options.digits)

    def _name(self, line: Record) -> str:
        """For an id: `aic-n50-T1-x3to5-spline`."""
        parts = (line[k] if isinstance(line[k], str) else f"{k}{line[k]:g}" for k in self.keys)
        name = re.sub(r"x_low(\S+)-x_high", r"x\1to", "-".join(parts))
        return re.sub(r"[^\w.-]+", "_", name)
