"""Checks of Chaurasia's tables of sample sizes, and of the reliabilities that they promise."""

import bisect
import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

from selrate.audit.evidence import Evidence, NoEvidence, Record
from selrate.audit.observed import records
from selrate.audit.printed import ABSENT, Printed
from selrate.audit.rows import CLAIMED, PRINTED, SEPARATOR, Row, budget, figure, rounded_up
from selrate.audit.verdicts import (
    DIFFERS,
    EXPLAINED,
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


def least_size(criterion: str, p: Count, d: Count, reliability: Probability) -> list[Computed]:
    """The least n at which the exact bound, which rises with n, allows the reliability."""
    sizes = range(p + 2, LARGEST_N)
    place = bisect.bisect_left(sizes, reliability, key=lambda n: rate_bound(criterion, n, p, d))
    if place == len(sizes):
        raise NoEvidence("The bound allows it at no sample size.")
    return [Computed.exact(sizes[place])]


@dataclass(frozen=True)
class SizeChecks:
    printed: Printed
    alpha: float
    """For one delivered reliability."""

    def cells(self, evidence: Evidence) -> Iterator[Row]:
        source = self.printed.options.source
        criterion = evidence.description(source)["criterion"]
        for cell, ours in self.printed.beside(evidence.table(source), KEYS):
            setting = "p = {p}, R = {reliability:.2f}".format_map(cell)
            statement = f"Sample size for {criterion.upper()} at {setting}"
            row = self.printed.row(f"cell-{_name(cell)}", "cell", statement, cell["n"], digits=0)
            row = replace(row, exhibit=self.printed.exhibit, value="n")
            if ours:
                row = _matched(replace(row, row=ours["index"]), ours["n"])
                yield _by_float_rounding(row, criterion, ours)
            else:
                yield row.unchecked(ABSENT)

    def headings(self, evidence: Evidence) -> Iterator[Row]:
        """The d_max above each column, if the table has them."""
        if "d_max" not in self.printed.lines:
            return
        table = evidence.table(self.printed.options.source)
        for cell, ours in self.printed.headings(table, ["reliability"], "d_max"):
            column = f"{cell['reliability']:.2f}"
            statement = f"d_max at R = {column}"
            row = self.printed.row(f"dmax-R{column}", "number", statement, cell["d_max"], digits=0)
            if ours:
                yield _matched(row, ours["d_max"])
            else:
                yield row.unchecked(ABSENT)

    def delivered(self, evidence: Evidence) -> Iterator[Row]:
        """Does each printed n give the reliability at the head of its column? Proof comes first."""
        if not (name := self.printed.options.delivered):
            return
        options = evidence.description(self.printed.options.source)
        for cell, ours in self.printed.beside(evidence.table(name), KEYS, ["n"]):
            n = int(cell["n"])
            p = cell["p"]
            d = cell.get("d_max", p - options["p_true"])
            where = {"n": n, "p": p, "p_true": p - d}
            row = self._promised(cell, options["criterion"], where)
            bound = 1.0  # for a misprinted cell, to which the theory does not apply
            if 0 <= d <= p < n - 1:
                bound = rate_bound(options["criterion"], n, p, d)
            if bound < row.published:
                yield _refuted(row, bound, ours.get("limit", math.nan))
            elif probed := self._probed(row, where | {"criterion": options["criterion"]}, evidence):
                yield probed
            elif ours.get("n") == n and not math.isnan(ours["rate"]):
                yield self._simulated(row, ours, evidence)
            else:
                yield row.unchecked("This run does not simulate the printed sample size.")

    def _promised(self, cell: Record, criterion: str, where: dict[str, int]) -> Row:
        statement = (
            f"n = {where['n']} gives {criterion.upper()} a reliability of at least "
            f"{cell['reliability']:.2f} at p = {where['p']}, p* = {where['p_true']}"
        )
        beyond = [
            f"{key.replace('_true', '*')} from {low} to {high}"
            for key, (low, high) in self.printed.options.simulated.items()
            if not low <= where[key] <= high
        ]
        name = f"delivered-{_name(cell)}"
        row = self.printed.row(name, "delivered", statement, cell["reliability"])
        if beyond:
            note = f"It lies beyond the paper's simulations, which have {SEPARATOR.join(beyond)}."
            return replace(row, extrapolated=True, note=note)
        return row

    def _probed(self, row: Row, where: Record, evidence: Evidence) -> Row | None:
        """The row as a probe decides it, if one has its cell."""
        for probe in self.printed.options.probes:
            # With a record of its own, since the other cells have no alternative readings.
            aside = replace(evidence, read=set())
            try:
                found = records(aside.select(probe, where))[0]
            except NoEvidence:
                continue
            return self._simulated(replace(row, source=SEPARATOR.join(aside.sources)), found, aside)
        return None

    def _simulated(self, row: Row, found: Record, evidence: Evidence) -> Row:
        """A promise is a claim without a margin: one that is merely not refuted is undecided."""
        promised = row.published
        rate = found["rate"]
        replicates = int(found["replicates"])
        ours = Computed.of_rate(rate, replicates, self.alpha)
        decision = decide_claim(promised, "at least", 0, [ours])
        opening = CLAIMED[decision.verdict]
        if decision.verdict == DIFFERS:
            opening = f"Falls short by {promised - rate:.3f}"
            row = replace(row, shortfall=promised - rate)
        finding = f"{opening}: {CONDITION} the simulated rate is {rate:.3f}."
        z = (rate - promised) / math.sqrt(promised * (1 - promised) / replicates)
        beta = evidence.run.described[self.printed.options.delivered or ""]["beta"]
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
    return replace(row, shortfall=shortfall).decided(decision, finding, note)


def _matched(row: Row, computed: float) -> Row:
    """Whole numbers agree exactly or not at all. A dash is NaN, and matches only a dash."""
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
    if row.verdict != DIFFERS or math.isnan(ours["n"]):
        return row
    curve = published_curve(criterion)
    room = float(curve.limit(ours["d_max"])) - ours["reliability"]
    spare = (curve.w * ours["d_max"] / room) ** (1 / curve.c)  # n − p − 1, by eq. 11 or 12
    is_whole = math.isclose(spare + ours["p"] + 1, ours["n"], rel_tol=FLOAT_NOISE)
    if is_whole and math.ceil(spare) + ours["p"] + 1 == row.published:
        finding = f"{row.finding} Cause: floating-point rounding."
        return replace(row, verdict=EXPLAINED, finding=finding).noted(
            f"n − p − 1 is exactly {round(spare)}, double precision gives {spare!r}, and its "
            "ceiling leads to the printed n."
        )
    return row


def _name(cell: Record) -> str:
    return f"p{cell['p']}-R{cell['reliability']:.2f}"
