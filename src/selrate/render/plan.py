"""Reliability against n, with a plan's target and answer."""

from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter, StrMethodFormatter

from selrate.config.style import Style
from selrate.planning.result import Curve, Plan
from selrate.render.formats import save
from selrate.render.style import colour, dashes, styled
from selrate.render.wording import plain
from selrate.support.errors import InputError


def plot_plan(plan: Plan, path: Path | str) -> None:
    """Save the figure of a plan that was made with `curve=True`."""
    if plan.curve is None:
        raise InputError("this plan has no curve to plot; make it with curve=True")
    with styled(style := Style()):
        figure = Figure(layout="constrained")
        axes = figure.subplots()
        _rates(axes, plan, plan.curve, style)
        _answer(axes, plan, style)
        figure.legend(loc="outside lower center", ncols=3)
        save(figure, Path(path))


def _rates(axes: Axes, plan: Plan, curve: Curve, style: Style) -> None:
    lines = {"selrate's approximation": curve.formula, "Chaurasia and Harel": curve.published}
    for index, (label, rates) in enumerate(lines.items()):
        if rates:
            axes.plot(curve.n, rates, color=colour(style, index), ls=dashes(index), label=label)
    points = "Simulated"
    if plan.pilot:
        points = "Cautious model" if plan.n else "At the estimates"
    n, rate, low, high = np.array([(e.n, e.rate, e.low, e.high) for e in curve.points]).T
    bars = [rate - low, high - rate]
    axes.errorbar(n, rate, bars, fmt="o", color="black", label=f"{points}, 95% interval")

    axes.set(xscale="log", ylim=(0, 1.02), xlabel="Sample size $n$", ylabel="Reliability")
    if curve.n[-1] < 1000 * curve.n[0]:
        axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
        axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    axes.xaxis.set_minor_formatter(NullFormatter())


def _answer(axes: Axes, plan: Plan, style: Style) -> None:
    axes.axhline(plan.reliability, color="0.4", lw=0.7, label=f"Target, {plan.reliability:g}")
    if plan.limit is not None:
        axes.axhline(plan.limit, color="0.4", ls=dashes(3), label=f"Limit, {plan.limit:.3g}")
    if plan.n:
        axes.axvline(plan.n, color=colour(style, 2), ls=dashes(2), label=f"$n$ = {plan.n:,}")
    axes.set_title(plain(plan.verdict), wrap=True)
