"""The report's account of fitting: the mean functions' constants, and fits that went wrong."""

from dataclasses import asdict

import pandas as pd

from selrate.config.analyses import MeanFunctionFit
from selrate.config.labels import labels_of
from selrate.config.scenarios import studies_behind
from selrate.curves.published import PUBLISHED
from selrate.render.report.results import Record, Results, records
from selrate.render.rows import failure_note, without_failed
from selrate.render.wording import as_prose, label, phrase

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
    table, study = results.tables[name], next(studies_behind(analysis, results.sources))
    labels = labels_of([study])["criterion"]
    keys = list(table.columns[: table.columns.get_loc("constant")])
    varied = [key for key in keys if key not in ("criterion", "p_true", "procedure")]
    rows = [
        (first := records(fit)[0])
        | {
            "criterion": labels[first["criterion"]],
            "scenario": ", ".join(as_prose(phrase({}, key, first[key])) for key in varied),
            "constants": {row["constant"]: row for row in records(fit)},
        }
        for _, fit in table.groupby(keys, sort=False, dropna=False)
    ]
    printed = results.audit is not None and study.is_linear
    return {
        "name": name,
        "study": analysis.source,
        "equation": analysis.equation,
        "constants": list(table.constant.unique()),
        "rows": rows,
        "varied": bool(varied),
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
    trouble: Record = {"name": source, "kind": kind, "cells": len(table)}
    labels = labels_of(studies_behind(results.sources[source], results.sources))
    trouble["reasons"] = [*filter(None, [failure_note(without_failed(table), labels)])]
    if "failure" in table:
        firsts = table.dropna(subset="failure").drop_duplicates("method")
        trouble["reasons"] += [
            f"{label(labels, 'method', row.method)}, {row.failure}" for row in firsts.itertuples()
        ]
    for column in ("failed", "separated"):
        cells = table[table[column] > 0] if column in table else table[:0]
        trouble[column] = not cells.empty and {
            "cells": len(cells),
            "worst": records(cells.nlargest(1, column))[0],
            "largest_n": cells.n.max(),
        }
    return trouble
