"""Checks of Chaurasia's tables of sample sizes, and of the reliabilities that they promise."""

import bisect
import math
from collections.abc import Iterator
from contextlib import suppress

from selrate.audit.evidence import Check, Evidence, NoEvidence, Record
from selrate.audit.printed import ABSENT, Printed
from selrate.audit.rows import CLAIMED, PRINTED, SEPARATOR, Row, budget, figure, rounded_up
from selrate.audit.verdicts import (
    DIFFERS,
    FLOAT_NOISE,
    REPRODUCED,
    Computed,
    Decision,
    decide_claim,
)
from selrate.curves.bounds import rate_bound
from selrate.curves.published import published_curve
from selrate.support.schema import Count, Probability
from selrate.support.wording import as_text

KEYS = ["p", "reliability"]
CONDITION = "with independent normal predictors"
LARGEST_N = 10**9


def least_size(criterion: str, p: Count, d: Count, reliability: Probability) -> int:
    """The least n at which the exact bound, which rises with n, allows the reliability."""
    sizes = range(p + 2, LARGEST_N)
    place = bisect.bisect_left(sizes, reliability, key=lambda n: rate_bound(criterion, n, p, d))
    if place == len(sizes):
        raise NoEvidence("The bound allows it at no sample size.")
    return sizes[place]


class SizeTable(Printed):
    def comparisons(self) -> float:
        """Only one tail can refute a promise, so it counts as half a two-sided comparison."""
        self.validate(KEYS, [*KEYS, "n"])
        return self.lines.n.count() / 2

    def checks(self, evidence: Evidence) -> Iterator[Check]:
        self.criterion = evidence.description(self.options.source)["criterion"]
        yield self.cells
        if "d_max" in self.lines:
            yield self.most_noise
        if self.options.delivered:
            yield self.delivered

    def cells(self, evidence: Evidence) -> Iterator[Row]:
        for cell, ours in self.beside(evidence.table(self.options.source), KEYS):
            setting = "p = {p}, R = {reliability:.2f}".format_map(cell)
            statement = f"Sample size for {self.criterion.upper()} at {setting}"
            row = self.row(f"cell-{_name(cell)}", "cell", statement, cell["n"], row=ours["index"])
            row = _matched(row._replace(exhibit=self.exhibit, value="n"), ours, "n")
            if row.verdict == DIFFERS and not math.isnan(row.computed):
                row = _by_float_rounding(row, self.criterion, ours)
            yield row

    def most_noise(self, evidence: Evidence) -> Iterator[Row]:
        """The d_max above each column."""
        table = evidence.table(self.options.source)
        for cell, ours in self.headings(table, ["reliability"], "d_max"):
            column = f"{cell['reliability']:.2f}"
            row = self.row(f"dmax-R{column}", "number", f"d_max at R = {column}", cell["d_max"])
            yield _matched(row, ours, "d_max")

    def delivered(self, evidence: Evidence) -> Iterator[Row]:
        """Does each printed n give the reliability at the head of its column? Proof comes first."""
        name = self.options.delivered or ""
        least = evidence.description(self.options.source)["p_true"]
        for cell, ours in self.beside(evidence.table(name), KEYS, ["n"]):
            n = int(cell["n"])
            p = cell["p"]
            d = cell.get("d_max", p - least)
            where = {"n": n, "p": p, "p_true": p - d, "criterion": self.criterion}
            row = self._promised(cell, where)
            bound = 1.0  # for a misprinted cell, to which the theory does not apply
            if 0 <= d <= p < n - 1:
                bound = rate_bound(self.criterion, n, p, d)
            if bound < row.published:
                yield _refuted(row, bound, ours["limit"])
                continue
            # The first probe that has the cell decides it.
            for probe in reversed(self.options.probes):
                # With a record of its own, since the other cells have no alternative readings.
                aside = Evidence(evidence.run, evidence.joint)
                with suppress(NoEvidence):
                    ours = aside.select(probe, where)[0]
                    row = row._replace(source=aside.sources)
            if ours["n"] != n or math.isnan(ours["rate"]):
                yield row.unchecked("This run does not simulate the printed sample size.")
            else:
                yield _simulated(row, ours, evidence.description(name)["beta"], self.alpha)

    def _promised(self, cell: Record, where: Record) -> Row:
        statement = (
            "n = {n} gives {} a reliability of at least {:.2f} at p = {p}, p* = {p_true}"
        ).format(self.criterion.upper(), cell["reliability"], **where)
        row = self.row(f"delivered-{_name(cell)}", "delivered", statement, cell["reliability"])
        beyond = SEPARATOR.join(
            f"{key.replace('_true', '*')} from {low} to {high}"
            for key, (low, high) in self.options.simulated.items()
            if not low <= where[key] <= high
        )
        if beyond:
            note = f"It lies beyond the paper's simulations, which have {beyond}."
            return row._replace(extrapolated=True, note=note)
        return row


def _simulated(row: Row, found: Record, beta: list[float], alpha: float) -> Row:
    """A promise is a claim without a margin: one that is merely not refuted is undecided."""
    promised = row.published
    rate = found["rate"]
    replicates = found["replicates"]
    decision = decide_claim(promised, "at least", 0, [Computed.of_rate(rate, replicates, alpha)])
    opening = CLAIMED[decision.verdict]
    if decision.verdict == DIFFERS:
        row = row._replace(shortfall=promised - rate)
        opening = f"Falls short by {row.shortfall:.3f}"
    finding = f"{opening}: {CONDITION} the simulated rate is {rate:.3f}."
    z = (rate - promised) / math.sqrt(promised * (1 - promised) / replicates)
    note = f"Coefficients {SEPARATOR.join(map(figure, beta))}; rate{budget(replicates)}."
    return row.decided(decision._replace(z=z), finding, note)


def _refuted(row: Row, bound: float, limit: float) -> Row:
    shortfall = row.published - bound
    # Enough decimals to show two figures of the shortfall.
    digits = max(3, 1 - math.floor(math.log10(shortfall)))
    shown = rounded_up(bound, digits)
    finding = (
        f"Falls short by at least {row.published - shown:.{digits}f}: {CONDITION} the rate is at "
        f"most {shown:.{digits}f}, whatever the coefficients."
    )
    note = f"Proven by the bound F^d = {bound:.6f}."
    if limit < row.published:
        note += f" No n would do: the limit is {limit:.4f}."
    decision = Decision(DIFFERS, Computed.rate_at_most(bound), 0)
    return row._replace(shortfall=shortfall).decided(decision, finding, note)


def _matched(row: Row, found: Record, column: str) -> Row:
    """Whole numbers agree exactly or not at all. A dash is NaN, and matches only a dash."""
    row = row._replace(digits=0)
    if math.isnan(found["index"]):
        return row.unchecked(ABSENT)
    computed = found[column]
    printed, ours = ("a dash" if math.isnan(n) else as_text(n) for n in (row.published, computed))
    verdict = REPRODUCED
    note = ""
    if printed != ours:
        verdict = DIFFERS
        note = f"The equation, in exact arithmetic, gives {ours}."
    finding = f"{PRINTED[verdict]}: printed {printed}, and the equation gives {ours}."
    return row.decided(Decision(verdict, Computed.exact(computed), 0), finding, note)


def _by_float_rounding(row: Row, criterion: str, ours: Record) -> Row:
    """The registered cause: the value is a whole number, and floating point lands just above it."""
    curve = published_curve(criterion)
    room = float(curve.limit(ours["d_max"])) - ours["reliability"]
    spare = (curve.w * ours["d_max"] / room) ** (1 / curve.c)  # n − p − 1, by eq. 11 or 12
    is_whole = math.isclose(spare + ours["p"] + 1, ours["n"], rel_tol=FLOAT_NOISE)
    if is_whole and math.ceil(spare) + ours["p"] + 1 == row.published:
        check = (
            f"n − p − 1 is exactly {round(spare)}, double precision gives {spare}, and its "
            "ceiling leads to the printed n"
        )
        return row.with_cause("floating-point rounding", {REPRODUCED}, check)
    return row


def _name(cell: Record) -> str:
    return f"p{cell['p']}-R{cell['reliability']:.2f}"
