"""Which method leads on each measure, where, and whether beyond Monte Carlo error.

All methods see the same data sets, so a lead is judged by its paired standard error. A method's
closest rival is the one over which its lead is the fewest standard errors, and the leader is the
method whose lead over its closest rival is the most: no other is ahead of it.
"""

import pandas as pd

from selrate.config.labels import Labels, labels_of
from selrate.rates.intervals import Z
from selrate.render.report.results import Record, Results, records
from selrate.render.wording import as_prose, phrase, phrases
from selrate.studies.measures import Measure
from selrate.studies.study import SubsetStudy

FEWEST = 30  # data sets, from which a standard error is trusted
MOST_ROWS = 200  # of one measure's table on the page
_MOST_PLACES = 8  # that a sentence lists


def describe_leaders(results: Results) -> dict[str, list[Record]]:
    """For each study with paired differences, an answer for each measure that has a direction."""
    described = {}
    for name, study in results.sources.items():
        differences = results.tables.get(f"differences/{name}")
        if isinstance(study, SubsetStudy) and differences is not None:
            answers = (_answer(study, m, differences) for m in study.scored_measures if m.better)
            if found := list(filter(None, answers)):
                described[name] = found
    return described


def leads(pairs: pd.DataFrame, keys: list[str], better: str | None) -> pd.DataFrame:
    """Of one measure's differences, each cell's row that sets its leader against its closest rival.

    Adds the `lead`, its `z`, and whether it `is_clear` of Monte Carlo error.
    """
    pairs = pairs.dropna(subset="value")
    lead = pairs.value if better == "higher" else -pairs.value
    pairs = pairs.assign(lead=lead, z=(lead / pairs.se).fillna(0))  # 0 / 0 is a tie
    closest = pairs.loc[pairs.groupby([*keys, "method"], sort=False).z.idxmin()]
    best = closest.loc[closest.groupby(keys, sort=False).z.idxmax()]
    # The interval of a count's median may end at 0 exactly, and rounding must not decide that.
    excludes_zero = best.z > Z + 1e-9
    return best.assign(is_clear=excludes_zero & (best.replicates >= FEWEST))


def _answer(study: SubsetStudy, measure: Measure, differences: pd.DataFrame) -> Record | None:
    # The oracle is told the true model, so it is a yardstick and no rival.
    rivals = [method.name for method in study.methods if method.search != "oracle"]
    among_rivals = differences.method.isin(rivals) & differences.versus.isin(rivals)
    pairs = differences[among_rivals & (differences.measure == measure.name)]
    keys = list(pairs.columns[: pairs.columns.get_loc("method")])
    cells = leads(pairs, keys, measure.better)
    if cells.empty:
        return None
    labels = labels_of([study])
    varying = [key for key in keys if cells[key].nunique() > 1] or ["n"]
    cells = cells.assign(
        cell=list(map(as_prose, phrases(labels, cells, varying))),
        method=cells.method.map(labels["method"]),
        versus=cells.versus.map(labels["method"]),
    )
    leaders = [
        {"method": method, "count": len(own), "where": _where(labels, own, cells, varying)}
        for method, own in cells[cells.is_clear].groupby("method", sort=False)
    ]
    return {
        "measure": measure,
        "leaders": sorted(leaders, key=lambda leader: -leader["count"]),
        "undecided": (~cells.is_clear).sum(),
        "count": len(cells),
        "rows": records(cells[:MOST_ROWS]),
        "without_oracle": len(rivals) < len(study.methods),
    }


def _where(labels: Labels, own: pd.DataFrame, cells: pd.DataFrame, keys: list[str]) -> str:
    """Some of the cells in words. A key's value stands for all the cells that have it."""
    places = []
    for key in keys:
        counts = own[key].value_counts(sort=False)
        whole = counts.index[counts == cells[key].value_counts().reindex(counts.index)]
        places += [as_prose(phrase(labels, key, value)) for value in whole]
        own = own[~own[key].isin(whole)]
        cells = cells[~cells[key].isin(whole)]
    places += list(own.cell)
    return "; at ".join(places[:_MOST_PLACES]) + "; and elsewhere" * (len(places) > _MOST_PLACES)
