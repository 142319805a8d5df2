"""Single numbers of a study, as a manuscript quotes them."""

import pandas as pd

from selrate.config.context import Context
from selrate.config.exhibits.tables import Macro, Numbers
from selrate.config.labels import Labels
from selrate.render.notes import failure_note
from selrate.render.rows import FAILED, Tables, estimates
from selrate.render.tables.layout import COUNTS, Layout, rounded
from selrate.render.wording import as_prose, label, measure_label, phrase
from selrate.support.errors import InputError, under

_PARTS = {
    "estimate": "",
    "se": "standard error",
    "low": "lower 95% limit",
    "high": "upper 95% limit",
}


def macro_rows(spec: Numbers, tables: Tables, context: Context) -> pd.DataFrame:
    """A row for each macro: what it prints, the number in full, and what that number is."""
    labels = context["labels"]
    rows = []
    for name, macro in spec.macros.items():
        with under(f"macros.{name}"):
            found = estimates(spec.query(macro), tables, context["measures"])
            value = _one_number(found["value" if macro.part == "estimate" else macro.part])
        text = _text(macro, value)
        meaning = _meaning(spec, macro, labels)
        if failure := failure_note(found, labels):
            text = FAILED
            meaning += f". {failure}"
        elif pd.isna(value):
            text = "??"
        rows.append((name, text, value, meaning))
    return pd.DataFrame(rows, columns=["macro", "text", "value", "meaning"])


def _text(macro: Macro, value: float) -> str:
    if macro.digits is not None:
        digits = macro.digits
    elif macro.percent:
        digits = 1
    else:
        digits = 0 if macro.value in COUNTS else 3
    if macro.percent:
        return f"{rounded(100 * value, digits, ',')}%"
    return rounded(value, digits, ",")


def _one_number(values: pd.Series) -> float:
    if len(values) > 1:
        raise InputError(f"it fits {len(values):,} numbers; narrow it with `where`")
    if isinstance(values.item(), str):
        raise InputError(f"its value {values.item()!r} is not a number")
    return float(values.item())


def _meaning(spec: Numbers, macro: Macro, labels: Labels) -> str:
    where = (spec.where | macro.where).items()
    keys = [as_prose(phrase(labels, key, value)) for key, values in where for value in values]
    versus = [f"minus {label(labels, 'method', macro.versus)}"] if macro.versus else []
    parts = [measure_label(labels, macro.value), *keys, *versus, _PARTS[macro.part]]
    return "; ".join(filter(None, parts))


def macros_layout(rows: pd.DataFrame, context: Context) -> Layout:
    return {
        "stubs": 2,
        "header": [[{"text": text, "span": 1} for text in ("Macro", "Meaning", "Prints")]],
        "body": [
            [{"text": text} for text in ("\\" + row.macro, row.meaning, row.text)]
            for row in rows.itertuples()
        ],
        "gaps": [],
        "notes": [context["departures"]] * bool(context["departures"]),
    }
