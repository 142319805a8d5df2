"""The picture of a selection's uncertainty."""

import os
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.markers import CARETLEFT, CARETRIGHT

from selrate.config.style import Style
from selrate.render.formats import save
from selrate.render.style import colour, styled
from selrate.render.wording import plain
from selrate.selection import Selection
from selrate.support.errors import InputError

MOST_ROWS = 40


def selection_figure(
    result: Selection, *, style: Style | None = None, save_as: str | os.PathLike[str] | None = None
) -> Figure:
    """Draw each term's inclusion, and its coefficients in the full, selected and averaged models.

    Parameters
    ----------
    result : Selection
        From `select`, with its weights or its bootstrap.
    style : Style, optional
    save_as : path, optional
        Its suffix names the format.

    Examples
    --------
    >>> import pandas as pd, selrate
    >>> data = pd.DataFrame(np.random.default_rng(0).normal(size=(50, 3)), columns=["a", "b", "y"])
    >>> len(selection_figure(selrate.select(data, "y", bootstrap=100, replicates=0)).axes)
    2
    """
    if not result.inclusion:
        raise InputError("There is nothing to draw, since `replicates=` 0 skipped the weights.")
    style = style or Style()
    ranked = result.ranked_terms()
    columns = [(term, *column) for term in ranked for column in result.spreads(term).items()]
    terms, names, spreads = zip(*columns[:MOST_ROWS], strict=True)
    with styled(style):
        figure = Figure(figsize=(style.width, 1.3 + 0.24 * len(names)), layout="constrained")
        left, right = figure.subplots(1, 2, sharey=True, width_ratios=(2, 3))
        _inclusion(left, result, terms)
        scaled = result.table().reindex(names).mul(list(spreads), axis="index")
        _coefficients(right, scaled, style)
        left.set_yticks(range(len(names)), list(map(plain, names)))
        left.set_ylim(len(names) - 0.5, -0.5)
        for label, term in zip(left.get_yticklabels(), terms, strict=True):
            label.set_fontweight("bold" if term in result.selected else "normal")
        shown = len(set(terms))
        some = f"; the first {shown} of {len(ranked)} terms" if shown < len(ranked) else ""
        title = f"{result.method} selection for {result.response} (selected terms in bold{some})"
        figure.suptitle(plain(title), fontsize="medium")
        figure.legend(loc="outside lower center", ncols=3)
        if save_as is not None:
            save(figure, Path(save_as))
    return figure


def _inclusion(axes: Axes, result: Selection, terms: Sequence[str]) -> None:
    """A term of several columns is drawn beside each."""
    rows = range(len(terms))
    found = [result.inclusion[term] for term in terms]
    if result.weight is not None:
        weights = np.array([term.weight for term in found])
        axes.barh(rows, weights, 0.6, color="0.8", label=plain(f"{result.criterion} weight"))
    if result.bootstrap:
        low, high = np.array([term.bootstrap_interval for term in found]).T
        axes.hlines(rows, low, high, color="black", linewidth=0.8)
        shares = np.array([term.bootstrap for term in found])
        axes.plot(shares, rows, "D", color="black", clip_on=False, label="Bootstrap frequency")
    axes.set(xlim=(0, 1), xlabel="Inclusion")


def _coefficients(axes: Axes, table: pd.DataFrame, style: Style) -> None:
    rows = np.arange(len(table))
    axes.axvline(0, color="0.5", linewidth=0.6)
    models = table.columns.intersection(["full", "selected", "averaged"])
    for index, (model, shape) in enumerate(zip(models, "so^", strict=False)):
        places = rows + 0.22 * (index - 1)
        name = f"{model.capitalize()} model"
        axes.plot(table[model], places, shape, color=colour(style, index), label=name, zorder=3)
    if "low" in table:
        # An infinite percentile runs to the edge of what is finite, and ends in an arrow.
        values = np.append(table[[*models, "low", "high"]], 0)
        finite = 1.1 * values[np.isfinite(values)]
        ends = table.clip(finite.min(), finite.max())
        ink = colour(style, 1)
        axes.hlines(rows, ends.low, ends.high, color=ink, label="Bootstrap 2.5% to 97.5%")
        for end, infinity, arrow in (("low", -np.inf, CARETLEFT), ("high", np.inf, CARETRIGHT)):
            axes.plot(ends[end].where(table[end] == infinity), rows, marker=arrow, ls="", color=ink)
    axes.set_xlabel("Coefficient × its column's standard deviation")
    axes.tick_params(axis="y", length=0)
