"""The report's account of fitting: the mean functions' constants, and fits that went wrong."""

from dataclasses import asdict

import pandas as pd

from selrate.config.analyses import MeanFunctionFit
from selrate.config.labels import labels_of
from selrate.config.scenarios import studies_behind
from selrate.curves.published import PUBLISHED
from selrate.render.notes import failure_note
from selrate.render.report.results import Record, Results, records
from selrate.render.rows import without_failed
from selrate.render.wording import as_prose, label, phrases

# The rows of named candidates repeat their cell's tallies.
_PER_CANDIDATE = ["candidate", "parameters", "penalty", "outcome", "rate", "low", "high"]


def fitted_constants(results: Results) -> list[Record]:
    """For each mean-function analysis, a row a fit, with its constants by name."""
    return [
        _constants(results, name, analysis)
        for name, analysis in results.sources.items()
        if isinstance(analysis, MeanFunctionFit)
    ]


def _constants(results: Results, name: str, analysis: MeanFunctionFit) -> Record:
    table = results.tables[name]
    study = next(studies_behind(analysis, results.sources))
    labels = labels_of([study])["criterion"]
    keys = [*study.varied, "criterion", "p_true", "procedure"]
    rows = []
    for _, fit in table.groupby(keys, sort=False, dropna=False):
        row = records(fit)[0]
        row["scenario"] = as_prose(phrases({}, fit, study.varied)[0])
        row["criterion"] = labels[row["criterion"]]
        row["constants"] = {line["constant"]: line for line in records(fit)}
        rows.append(row)
    # The published constants are for linear models, and belong only in a report on the papers.
    printed = results.audit is not None and study.is_linear
    return {
        "name": name,
        "analysis": analysis,
        "constants": table.constant.unique(),
        "rows": rows,
        "published": {
            labels[key]: asdict(curve)
            for key, curve in PUBLISHED.items()
            if printed and key in labels
        },
    }


def fitting_troubles(results: Results) -> list[Record]:
    """Each table with a failed fit or with separation, and how far either goes."""
    found = (_troubles(name, table, results) for name, table in results.tables.items())
    return [trouble for trouble in found if trouble["failed"] or trouble["separated"]]


def _troubles(name: str, table: pd.DataFrame, results: Results) -> Record:
    kind, _, source = name.rpartition("/")
    if kind:  # a measure's replicates are those that are left
        table = table.assign(replicates=max(results.replicates([source])))
    if "candidate" in table:
        table = table.drop(columns=_PER_CANDIDATE, errors="ignore").drop_duplicates()
    labels = labels_of(studies_behind(results.sources[source], results.sources))
    reasons = [failure_note(without_failed(table), labels)]
    if "failure" in table:
        for row in table.dropna(subset="failure").drop_duplicates("method").itertuples():
            reasons.append(f"{label(labels, 'method', row.method)}, {row.failure}")
    return {
        "name": source,
        "kind": kind,
        "cells": len(table),
        "reasons": list(filter(None, reasons)),
        "failed": _extent(table, "failed"),
        "separated": _extent(table, "separated"),
    }


def _extent(table: pd.DataFrame, column: str) -> Record | None:
    """The cells in which a count of troubled data sets is above zero, if there are any."""
    if column not in table or not table[column].any():
        return None
    cells = table[table[column] > 0]
    (worst,) = records(cells.nlargest(1, column))
    return {"cells": len(cells), "worst": worst, "largest_n": cells.n.max()}
