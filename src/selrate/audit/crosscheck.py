"""Holds the engine to the plain replication, which is the `plain` cells of each paper's notebook.

There are three checks, each a kind of row in the table:

- `rate`: on its own random numbers, the plain code finds the engine's rate. This tests the laws.
- `choice`: in the engine's own data sets, the engine's choice always has the least plain score.
  This tests the penalties and the search, with no Monte Carlo error.
- `size`: a cell of Chaurasia's Table 1 or 2 is what the paper's equations give.
"""

from collections.abc import Iterator, Mapping, Sequence
from types import SimpleNamespace
from typing import Any

import jupytext
import numpy as np
import pandas as pd
from scipy.stats import hypergeom

from selrate.audit.plain import (
    SOURCES,
    TABLES,
    NotCovered,
    Settings,
    plain_settings,
    table_settings,
)
from selrate.generate.samples import samples
from selrate.rates.selections import selections
from selrate.rates.simulate import simulate
from selrate.studies.study import Study, SubsetStudy, parse_study
from selrate.support.arrays import Floats, Ints

FALSE_ALARM = 0.001  # the chance that a sound engine fails any comparison of rates in a run
TOLERANCE = 1e-4  # of a choice's score, on the scale of −2 log-likelihood
REPLICATES = {"linear": 10_000, "logistic": 2_000}
# A study that is run with very few replicates, to try things out, gets a quicker check too.
_FULL_CHECK_FROM = 100
_CHOICE_SHARE = 10  # one data set in so many is also scored by both sides

COLUMNS = (
    *("paper", "study", "check", "cell", "criterion", "outcome", "replicates"),
    *("plain", "engine", "p_value", "excess", "limit", "agrees", "note"),
)
Row = dict[str, Any]


def plain_code(notebook: str) -> SimpleNamespace:
    """What the cells tagged `plain` define, given a notebook's source."""
    names: dict[str, Any] = {}
    for cell in jupytext.reads(notebook, "py:percent").cells:
        if "plain" in cell.metadata.get("tags", ()):
            exec(cell.source, names)
    return SimpleNamespace(**names)


def crosscheck(
    notebooks: Mapping[str, str],
    described: Mapping[str, Settings],
    tables: Mapping[str, pd.DataFrame],
    seed: int,
) -> pd.DataFrame:
    """A row for each check, and one for each study that could not be checked.

    `notebooks` has each paper's source, `described` the settings of the studies and analyses, and
    `tables` the engine's sample sizes.
    """
    rows = []
    for paper, source in notebooks.items():
        plain = plain_code(source)
        for name in filter(described.__contains__, SOURCES[paper]):
            try:
                if name in TABLES:
                    found = list(_sizes(plain, table_settings(described[name]), tables[name]))
                else:
                    found = list(_study(plain, paper, described[name], seed))
            except NotCovered as reason:
                found = [{"check": "not checked", "note": str(reason)}]
            rows += [{"paper": paper, "study": name} | row for row in found]

    # Bonferroni's division holds however the rates depend on one another.
    rates = [row for row in rows if row["check"] == "rate"]
    for row in rates:
        row["limit"] = FALSE_ALARM / len(rates)
        row["agrees"] = row["p_value"] > row["limit"]
    return pd.DataFrame(rows, columns=COLUMNS, dtype=object)


def p_value(first: int, second: int, replicates: int) -> float:
    """Fisher's exact two-sided test that two counts, each of `replicates`, have the same rate."""
    tail = hypergeom.cdf(min(first, second), 2 * replicates, first + second, replicates)
    return min(1.0, 2 * float(tail))


def _study(plain: SimpleNamespace, paper: str, described: Settings, seed: int) -> Iterator[Row]:
    settings = plain_settings(paper, described)
    study = parse_study(described)
    share = min(study.replicates / _FULL_CHECK_FROM, 1)
    replicates = round(REPLICATES[study.family] * share)
    rates = plain.selection_rates(
        settings | {"replicates": replicates}, np.random.default_rng(seed)
    )

    # The engine runs the config's own study, so a slip in `settings` cannot reach both sides.
    compare = {"joo": _joo, "chaurasia": _chaurasia}[paper]
    yield from compare(plain, settings, rates, study.changed(replicates=replicates), seed)


def _joo(
    plain: SimpleNamespace, settings: Settings, rates: dict, study: Study, seed: int
) -> Iterator[Row]:
    study = study.changed(n=settings["n"])
    keys = ["truth", "x_low", "x_high", "n", "criterion", "candidate"]
    engine = simulate(study, seed=seed).set_index(keys).rate
    for key, rate in rates.items():
        *case, n, criterion, candidate = key
        yield _rate(_joo_cell(case, n), criterion, candidate, rate, engine[key], study.replicates)

    fewer = study.changed(replicates=study.replicates // _CHOICE_SHARE)
    for number, case in enumerate(settings["cases"]):
        for n in settings["n"]:
            data = list(samples(fewer, n, seed=seed, case=number))
            responses = np.column_stack([sample.y for sample in data])
            picks = selections(fewer, n, seed=seed, case=number)
            for criterion, score in plain.scores(settings, data[0].x[:, 0], responses).items():
                picked = picks[picks.method == criterion]
                chosen = pd.Index(settings["candidates"]).get_indexer(picked.candidate)
                yield _choice(_joo_cell(case, n), criterion, -2 * score, chosen, picked)


def _joo_cell(case: Sequence, n: int) -> str:
    truth, x_low, x_high = case
    return f"{truth} on [{x_low:g}, {x_high:g}], n = {n}"


def _chaurasia(
    plain: SimpleNamespace, settings: Settings, rates: dict, study: Study, seed: int
) -> Iterator[Row]:
    assert isinstance(study, SubsetStudy)
    for n, p, p_true in settings["cells"]:
        cell = f"n = {n}, p = {p}, p* = {p_true}"
        # A study's searches start from those among more predictors, so let these do the same.
        widths = [width for width in (p, p + 1) if width in study.p]
        engine = simulate(study.changed(n=n, p=widths, p_true=p_true), seed=seed)
        engine = engine[engine.p == p].rename(columns={"rate": "correct"}).set_index("criterion")
        for criterion in settings["criteria"]:
            for outcome in ("correct", "overfit", "underfit"):
                plain_rate = rates[n, p, p_true, criterion, outcome]
                engine_rate = engine.loc[criterion, outcome]
                yield _rate(cell, criterion, outcome, plain_rate, engine_rate, study.replicates)

        fewer = study.changed(p=p, p_true=p_true, replicates=study.replicates // _CHOICE_SHARE)
        data = list(samples(fewer, n, seed=seed))
        x = np.array([sample.x for sample in data])
        y = np.array([sample.y for sample in data], float)
        picks = selections(fewer, n, seed=seed)
        numbers = {tuple(subset): number for number, subset in enumerate(plain.subsets(p).tolist())}
        for criterion, score in plain.scores(settings, x, y).items():
            picked = picks[picks.method == criterion]
            subsets = picked[[f"x{j + 1}" for j in range(p)]].to_numpy().tolist()
            chosen = np.array([numbers[tuple(subset)] for subset in subsets])
            yield _choice(cell, criterion, score, chosen, picked)


def _rate(
    cell: str, criterion: str, outcome: str, plain: float, engine: float, replicates: int
) -> Row:
    return {
        "check": "rate",
        "cell": cell,
        "criterion": criterion,
        "outcome": outcome,
        "replicates": replicates,
        "plain": plain,
        "engine": engine,
        "p_value": p_value(round(plain * replicates), round(engine * replicates), replicates),
    }


def _choice(cell: str, criterion: str, score: Floats, chosen: Ints, picks: pd.DataFrame) -> Row:
    """Scores are compared, and not models, since any of several tied models is a right choice."""
    excess = score[np.arange(len(score)), chosen] - score.min(axis=1)
    excess[(picks.outcome == "failed").to_numpy()] = np.inf
    agrees = bool(excess.max() <= TOLERANCE)
    return {
        "check": "choice",
        "cell": cell,
        "criterion": criterion,
        "replicates": len(score),
        "excess": excess.max(),
        "limit": TOLERANCE,
        "agrees": agrees,
        "note": None if agrees else f"the excess is largest in replicate {excess.argmax()}",
    }


def _sizes(plain: SimpleNamespace, settings: Settings, table: pd.DataFrame) -> Iterator[Row]:
    engine = table.dropna(subset="n").set_index(["p", "reliability"]).n.astype(object).to_dict()
    for p in settings["p"]:
        for reliability in settings["reliability"]:
            n = plain.sample_size(settings["criterion"], p, settings["p_true"], reliability)
            yield {
                "check": "size",
                "cell": f"p = {p}, reliability {reliability:g}",
                "criterion": settings["criterion"],
                "plain": n,
                "engine": engine.get((p, reliability)),
                "agrees": n == engine.get((p, reliability)),
            }
