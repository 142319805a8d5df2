"""Checks of a printed table of selection rates: Joo's Tables 1 and 2."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from selrate.audit.evidence import Evidence
from selrate.audit.printed import ABSENT, RATE_KEYS, Printed, by_cell, key_of
from selrate.audit.rows import Row, comparison_note
from selrate.audit.verdicts import REPRODUCED, Estimate, compare
from selrate.support.wording import interval

RATE_ROUNDING = 0.0005
PENALTY_ROUNDING = 0.005
_SETTING = RATE_KEYS[:-1]


@dataclass(frozen=True)
class RateChecks:
    printed: Printed
    alpha: float
    """For one comparison."""
    resolution: float

    def cells(self, evidence: Evidence) -> Iterator[Row]:
        computed = by_cell(evidence.table(self.printed.options.source), RATE_KEYS)
        for cell in self.printed.cells.itertuples():
            row = self.printed.row(f"cell-{_name(cell)}", "cell", _statement(cell), cell.rate)
            row = replace(row, exhibit=self.printed.exhibit)
            if ours := computed.get(key_of(cell, RATE_KEYS)):
                estimate = Estimate.of_rate(ours.rate, ours.replicates, self.alpha)
                yield self._compared(replace(row, row=ours.Index), estimate, RATE_ROUNDING, True)
            else:
                yield row.noted(ABSENT)

    def exact_cells(self, evidence: Evidence) -> Iterator[Row]:
        """The printed rates beside exact ones: the only Monte Carlo error is the paper's."""
        if not self.printed.options.exact:
            return
        table = evidence.table(self.printed.options.exact)
        exact = by_cell(table[table.method == "exact"], _SETTING)
        best = {(c.truth, *c.x): c.best for c in evidence.study(self.printed.options.source).cases}
        for cell in self.printed.cells.itertuples():
            statement = f"{_statement(cell)}, against the exact rate"
            row = self.printed.row(f"exact-{_name(cell)}", "number", statement, cell.rate, digits=4)
            if ours := exact.get(key_of(cell, _SETTING)):
                right = best.get(key_of(cell, RATE_KEYS[:3])) == cell.candidate
                rate = 1 - ours.error_rate if right else ours.error_rate
                yield self._compared(row, Estimate.exact(rate), RATE_ROUNDING, True)
            else:
                yield row.noted(ABSENT)

    def penalties(self, evidence: Evidence) -> Iterator[Row]:
        keys = ["criterion", "n"]
        computed = by_cell(evidence.table(self.printed.options.source), keys)
        for (criterion, n), printed in self.printed.cells.groupby(keys, sort=False).penalty:
            statement = f"a(n) of {criterion.upper()} at n = {n}"
            row = self.printed.row(
                f"penalty-{criterion}-n{n}", "penalty", statement, printed.iloc[0]
            )
            if ours := computed.get((criterion, n)):
                # The file repeats a penalty in each cell of its line: check the furthest.
                row = replace(row, published=printed[(printed - ours.penalty).abs().idxmax()])
                yield self._compared(row, Estimate.exact(ours.penalty), PENALTY_ROUNDING, False)
            else:
                yield row.noted(ABSENT)

    def totals(self, evidence: Evidence) -> Iterator[Row]:
        """One candidate is picked from each data set, so a setting's rates add up to one."""
        totals = self.printed.cells.groupby(_SETTING).rate.agg(["sum", "size"]).reset_index()
        worst = totals.loc[(totals["sum"] - 1).abs().idxmax()]
        statement = f"The total of one setting's rates, where furthest from 1: {_setting(worst)}"
        row = self.printed.row("total", "number", statement, round(worst["sum"], 9))
        yield self._compared(row, Estimate.exact(1), RATE_ROUNDING * worst["size"], False)

    def _compared(self, row: Row, ours: Estimate, rounding: float, simulated: bool) -> Row:
        decision = compare(
            row.published,
            ours,
            rounding=rounding,
            replicates=self.printed.options.replicates if simulated else None,
            alpha=self.alpha,
            resolution=self.resolution,
        )
        note = "" if decision.verdict == REPRODUCED else comparison_note(row.published, decision)
        return row.decided(decision, note)


def _name(cell: Any) -> str:
    x = f"x{cell.x_low:g}to{cell.x_high:g}"
    return f"{cell.criterion}-n{cell.n}-{cell.truth}-{x}-{cell.candidate}"


def _setting(cell: Any) -> str:
    x = interval(cell.x_low, cell.x_high)
    return f"{cell.criterion.upper()}, n = {cell.n}, {cell.truth} on {x}"


def _statement(cell: Any) -> str:
    return f"Rate of picking the {cell.candidate} model: {_setting(cell)}"
