"""Tables and macros: their rows for a CSV, their LaTeX, and their layout for the report."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from selrate.config.context import Context
from selrate.config.exhibits import Numbers, TableExhibit
from selrate.render.rows import Tables, estimates, matching, published_columns
from selrate.render.tables.latex import newcommands, render_latex
from selrate.render.tables.layout import Layout, lay_out
from selrate.render.tables.numbers import macro_rows, macros_layout


def tabulate(
    exhibit: Mapping[str, Any], tables: Tables, context: Context, template: Path
) -> tuple[pd.DataFrame, str, Layout]:
    """An exhibit as a config describes it: the rows that it shows, its LaTeX and its layout."""
    if exhibit["kind"] == "numbers":
        rows = macro_rows(Numbers.parse(exhibit), tables, context)
        commands = newcommands(dict(zip(rows.macro, rows.text, strict=True)))
        return rows, f"% Written by selrate.\n{commands}", macros_layout(rows, context)
    spec = TableExhibit.parse(exhibit)
    rows = estimates(spec.query, tables, context["measures"])
    layout = lay_out(spec, rows, context)
    return _for_csv(spec, rows, tables), render_latex(template, **layout), layout


def _for_csv(spec: TableExhibit, rows: pd.DataFrame, tables: Tables) -> pd.DataFrame:
    """The source's own rows, if they hold all that is shown; else a row for each number."""
    source = tables[spec.source]
    if {*spec.value} <= {*source} and not spec.versus and "measure" not in spec.where:
        return matching(source, spec.where)
    return published_columns(rows)
