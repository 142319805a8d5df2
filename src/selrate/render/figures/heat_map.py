"""The reliability that each printed sample size delivers, against the one that it promises."""

from collections.abc import Mapping

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from selrate.render.figures.panels import panel_grid
from selrate.render.style import plain
from selrate.specs.exhibits import HeatMap
from selrate.specs.labels import Labels
from selrate.specs.style import Style
from selrate.support.errors import InputError


def draw_heat_map(
    spec: HeatMap, tables: Mapping[str, pd.DataFrame], labels: Labels, style: Style
) -> Figure:
    for name in spec.sources():
        if tables[name].empty:
            raise InputError(f"{name!r} is empty: no sample size reaches any of its reliabilities")
    titles = [plain(panel.title) for panel in spec.panels]
    most = max(tables[panel.source].p.nunique() for panel in spec.panels)
    ems = 5 + 2 * max(tables[panel.source].reliability.nunique() for panel in spec.panels)
    across = min(len(titles), 2 if style.width * 72 >= 2 * ems * style.font_size else 1)
    aspect = (most * style.font_size * 1.15 / 72 + 0.9) / (style.width / across)
    figure, axes = panel_grid(
        style,
        titles,
        across,
        "Promised reliability",
        "Predictors $p$",
        aspect=aspect,
        sharex=False,
        sharey=False,
    )
    shades = mpl.colormaps["Greys_r" if style.greyscale else "RdBu"]
    for axis, panel in zip(axes, spec.panels, strict=True):
        rows = tables[panel.source]
        rate, high = (
            rows.pivot(index="p", columns="reliability", values=v) for v in ("rate", "high")
        )
        gap = (rate - rate.columns).to_numpy()
        reach = np.nanmax(np.abs(gap))
        mesh = axis.pcolormesh(gap, cmap=shades, vmin=-reach, vmax=reach)
        for i, j in zip(*np.nonzero(np.isfinite(gap)), strict=True):
            dark = np.mean(shades(0.5 + gap[i, j] / reach / 2)[:3]) < 0.5
            short = high.iloc[i, j] < rate.columns[j]
            axis.text(
                j + 0.5,
                i + 0.55,
                f"{rate.iloc[i, j]:.3f}".removeprefix("0"),
                ha="center",
                va="center",
                size=0.72 * style.font_size,
                in_layout=False,
                color="white" if dark else "black",
                weight="bold" if short else "normal",
            )
        axis.set_xticks(
            np.arange(rate.shape[1]) + 0.5,
            [np.format_float_positional(value, min_digits=2) for value in rate.columns],
        )
        axis.set_yticks(np.arange(len(rate)) + 0.5, rate.index)
        axis.invert_yaxis()
        axis.tick_params(length=0)
        axis.spines[:].set_visible(False)
        figure.colorbar(
            mesh, ax=axis, location="bottom", aspect=30, pad=0.02, label="Delivered − promised"
        )
    return figure
