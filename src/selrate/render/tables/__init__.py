"""Tables: their rows for a CSV, their LaTeX, and their layout for the report."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from selrate.render.rows import matching
from selrate.render.tables.latex import render_latex
from selrate.render.tables.layout import lay_out
from selrate.specs.exhibits import Table


def tabulate(
    exhibit: Mapping[str, Any],
    tables: Mapping[str, pd.DataFrame],
    context: Mapping[str, Any],
    template: Path,
) -> tuple[pd.DataFrame, str, dict[str, Any]]:
    """A table as a config describes it: the rows that it shows, its LaTeX and its layout."""
    spec = Table.parse(exhibit)
    rows = matching(tables[spec.source], spec.where)
    layout = lay_out(spec, rows, context["labels"])
    return rows, render_latex(template, **layout), layout
