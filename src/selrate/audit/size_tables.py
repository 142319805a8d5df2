"""Checks of a printed table of sample sizes: Chaurasia's Tables 1 and 2."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from selrate.audit.evidence import Evidence, NoEvidence
from selrate.audit.printed import ABSENT, SIZE_KEYS, Printed, by_cell, key_of
from selrate.audit.rows import SEPARATOR, Row, budget
from selrate.audit.verdicts import (
    DIFFERS,
    EXPLAINED,
    FLOAT_NOISE,
    REPRODUCED,
    UNDETERMINED,
    Decision,
    Estimate,
    clopper_pearson,
    critical_z,
)
from selrate.curves.published import published_curve


@dataclass(frozen=True)
class SizeChecks:
    printed: Printed
    alpha: float
    """For one delivered reliability."""
    resolution: float

    def cells(self, evidence: Evidence) -> Iterator[Row]:
        computed = by_cell(evidence.table(self.printed.options.source), SIZE_KEYS)
        criterion = self._criterion(evidence)
        for cell in self.printed.cells.itertuples():
            statement = f"Sample size for {criterion.upper()} at {_setting(cell)}"
            row = self.printed.row(f"cell-{_name(cell)}", "cell", statement, cell.n, digits=0)
            row = replace(row, exhibit=self.printed.exhibit)
            if ours := computed.get(key_of(cell, SIZE_KEYS)):
                row = _matched(replace(row, row=ours.Index), ours.n)
                yield _by_float_rounding(row, criterion, ours) if row.verdict == DIFFERS else row
            else:
                yield row.noted(ABSENT)

    def headings(self, evidence: Evidence) -> Iterator[Row]:
        """The d_max above each column, if the table has them."""
        if "d_max" not in self.printed.cells:
            return
        computed = by_cell(evidence.table(self.printed.options.source), ["reliability"])
        for reliability, printed in self.printed.cells.groupby("reliability").d_max:
            name, statement = f"dmax-R{reliability:.2f}", f"d_max at R = {reliability:.2f}"
            row = self.printed.row(name, "number", statement, printed.iloc[0], digits=0)
            if ours := computed.get((reliability,)):
                furthest = printed[(printed - ours.d_max).abs().idxmax()]
                yield _matched(replace(row, published=furthest), ours.d_max)
            else:
                yield row.noted(ABSENT)

    def delivered(self, evidence: Evidence) -> Iterator[Row]:
        """Does each printed n give the reliability at the head of its column?"""
        if not (name := self.printed.options.delivered):
            return
        computed = by_cell(evidence.table(name), SIZE_KEYS)
        for cell in self.printed.cells.dropna(subset="n").itertuples():
            statement = f"Reliability delivered by n = {cell.n:.0f} at {_setting(cell)}"
            row = self.printed.row(
                f"delivered-{_name(cell)}", "delivered", statement, cell.reliability
            )
            ours = computed.get(key_of(cell, SIZE_KEYS))
            if not ours:
                yield row.noted(ABSENT)
            elif ours.n == cell.n:
                yield self._promise(row, ours.rate, int(ours.replicates), ours.limit)
            else:
                yield self._probed(row, evidence, cell, ours)

    def _criterion(self, evidence: Evidence) -> str:
        return evidence.results.described[self.printed.options.source]["criterion"]

    def _probed(self, row: Row, evidence: Evidence, cell: Any, ours: Any) -> Row:
        """The analysis simulated the regenerated n, and the printed one is another."""
        where = {"n": cell.n, "p": cell.p, "p_true": cell.p - ours.d_max}
        where["criterion"] = self._criterion(evidence)
        for probe in self.printed.options.probes:
            # With a record of its own, since the other cells have no alternative readings.
            aside = Evidence(evidence.results, evidence.reading, {})
            try:
                found = next(aside.select(probe, where).itertuples())
            except NoEvidence:
                continue
            row = replace(row, source=SEPARATOR.join(aside.sources))
            return self._promise(row, found.rate, int(found.replicates), ours.limit)
        return row.noted("This run does not simulate the printed sample size.")

    def _promise(self, row: Row, rate: float, replicates: int, limit: float) -> Row:
        """One-sided: a rate above the promised one keeps the promise."""
        promised, ours = row.published, Estimate.of_rate(rate, replicates, self.alpha)
        tolerance = promised - clopper_pearson(promised, replicates, self.alpha)[0]
        z = (rate - promised) / tolerance * critical_z(self.alpha)
        note = f"Promised {promised:.2f}, delivered {rate:.3f}{budget(replicates)}."
        if limit < promised:
            verdict, note = DIFFERS, f"{note} The exact limit as n grows is {limit:.4f}."
        elif promised - rate > tolerance:
            verdict = DIFFERS
        elif ours.low < promised and tolerance > min(self.resolution, 1 - promised):
            verdict, note = UNDETERMINED, f"{note} Too few to rule out a shortfall."
        else:
            verdict = REPRODUCED
            note += " The shortfall is within Monte Carlo error." * (rate < promised)
        return row.decided(Decision(verdict, ours, tolerance, z), note)


def _matched(row: Row, computed: float) -> Row:
    """Whole numbers agree exactly or not at all. A dash is NaN, and matches only a dash."""
    printed, ours = ("a dash" if math.isnan(n) else f"{n:.0f}" for n in (row.published, computed))
    same = row.published == computed or printed == ours == "a dash"
    plain = same and not math.isnan(computed)
    note = "" if plain else f"Printed {printed}; the equation gives {ours}."
    return row.decided(Decision(REPRODUCED if same else DIFFERS, Estimate.exact(computed), 0), note)


def _by_float_rounding(row: Row, criterion: str, ours: Any) -> Row:
    """The registered cause: the value is a whole number, and floating point lands just above it."""
    if math.isnan(ours.n):
        return row
    curve = published_curve(criterion)
    room = float(curve.limit(ours.d_max)) - ours.reliability
    spare = (curve.w * ours.d_max / room) ** (1 / curve.c)
    is_whole = math.isclose(spare + ours.p + 1, ours.n, rel_tol=FLOAT_NOISE)
    if is_whole and math.ceil(spare) + ours.p + 1 == row.published:
        return replace(row, verdict=EXPLAINED).noted(
            f"Float rounding: n − p − 1 is exactly {round(spare)}, double precision gives "
            f"{spare!r}, and its ceiling leads to the printed n."
        )
    return row


def _name(cell: Any) -> str:
    return f"p{cell.p}-R{cell.reliability:.2f}"


def _setting(cell: Any) -> str:
    return f"p = {cell.p}, R = {cell.reliability:.2f}"
