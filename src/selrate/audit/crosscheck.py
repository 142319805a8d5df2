"""Holds the engine to the plain replication, which is the `plain` cells of each paper's notebook.

There are three checks, each a kind of row in the table:

- `rate`: on its own random numbers, the plain code finds the engine's rate. This tests the laws.
- `choice`: in the engine's own data sets, the engine's choice always has the least plain score.
  This tests the penalties and the search, with no Monte Carlo error.
- `size`: a cell of Chaurasia's Table 1 or 2 is what the paper's equations give.
"""

from collections.abc import Iterable, Iterator, Mapping
from types import SimpleNamespace
from typing import Any

import jupytext
import numpy as np
import pandas as pd
from scipy import special

from selrate.audit.plain import Settings, notebook_settings
from selrate.generate.samples import samples
from selrate.rates.selections import selections
from selrate.rates.simulate import simulate
from selrate.studies.study import Study, SubsetStudy, parse_study
from selrate.support.arrays import Floats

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
_Cell = tuple[tuple, str, pd.DataFrame, dict[str, Floats], pd.DataFrame]
"""The engine's side of a cell of the plain code:

1. its key there, and 2. its label;
3. the engine's rates, by criterion and outcome;
4. the plain scores of the engine's data sets, by criterion, as −2 log-likelihood plus penalty;
5. the engine's selections, each with its `column` in those scores.
"""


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
        studies, sizes, not_covered = notebook_settings(paper, described).values()
        found: dict[str, Iterable[Row]] = {}
        for name, settings in studies.items():
            found[name] = _study(plain, settings, parse_study(described[name]), seed)
        for name, settings in sizes.items():
            found[name] = _sizes(plain, settings, tables[name])
        for name, reason in not_covered.items():
            found[name] = [{"check": "not checked", "note": reason}]
        rows += [{"paper": paper, "study": name} | row for name in found for row in found[name]]

    # Bonferroni's division holds however the rates depend on one another.
    rates = [row for row in rows if row["check"] == "rate"]
    for row in rates:
        row["limit"] = FALSE_ALARM / len(rates)
        row["agrees"] = row["p_value"] > row["limit"]
    return pd.DataFrame(rows, columns=COLUMNS, dtype=object)


def p_value(first: float, second: float, replicates: int) -> float:
    """Fisher's exact two-sided test that two rates, each from `replicates`, have the same mean."""
    fewer, more = sorted(round(rate * replicates) for rate in (first, second))
    # Given their total, a count is hypergeometric. scipy.stats takes most of a second to load.
    counts = np.arange(fewer + more + 1)
    log_ways = -special.gammaln(counts + 1) - special.gammaln(replicates - counts + 1)
    chances = special.softmax(log_ways + log_ways[::-1])
    return min(1.0, 2 * chances[: fewer + 1].sum())


def _study(plain: SimpleNamespace, settings: Settings, study: Study, seed: int) -> Iterator[Row]:
    """The engine runs the config's own study, so a slip in `settings` cannot reach both sides."""
    replicates = round(REPLICATES[study.family] * min(study.replicates / _FULL_CHECK_FROM, 1))
    rates = plain.selection_rates(
        settings | {"replicates": replicates}, np.random.default_rng(seed)
    )
    cells = _chaurasia if isinstance(study, SubsetStudy) else _joo
    study = study.changed(replicates=replicates)
    for key, label, engine, scores, picks in cells(plain, settings, study, seed):
        for criterion, score in scores.items():
            about = {"cell": label, "criterion": criterion}
            for outcome, by_engine in engine.loc[criterion].items():
                by_plain = rates[*key, criterion, outcome]
                yield about | {
                    "check": "rate",
                    "outcome": outcome,
                    "replicates": replicates,
                    "plain": by_plain,
                    "engine": by_engine,
                    "p_value": p_value(by_plain, by_engine, replicates),
                }
            yield about | _choice(score, picks[picks.method == criterion])


def _joo(plain: SimpleNamespace, settings: Settings, study: Study, seed: int) -> Iterator[_Cell]:
    rates = simulate(study.changed(n=settings["n"]), seed=seed).pivot_table(
        "rate", ["truth", "x_low", "x_high", "n", "criterion"], "candidate"
    )
    for number, case in enumerate(settings["cases"]):
        for n in settings["n"]:
            x, y, picks = _engines_data(study, n=n, case=number, seed=seed)
            scores = plain.scores(settings, x[0, :, 0], y.T)
            scores = {criterion: -2 * score for criterion, score in scores.items()}
            picks["column"] = pd.Index(settings["candidates"]).get_indexer(picks.candidate)
            key = (*case, n)
            yield key, "{} on [{:g}, {:g}], n = {}".format(*key), rates.loc[key], scores, picks


def _chaurasia(
    plain: SimpleNamespace, settings: Settings, study: Any, seed: int
) -> Iterator[_Cell]:
    for key in settings["cells"]:
        n, p, p_true = key
        # A study's searches start from those among more predictors, so let these do the same.
        wider = study.changed(n=n, p=sorted({p, p + 1}.intersection(study.p)), p_true=p_true)
        rates = simulate(wider, seed=seed).rename(columns={"rate": "correct"})
        rates = rates[rates.p == p].set_index("criterion")[["correct", "overfit", "underfit"]]

        x, y, picks = _engines_data(wider, n=n, p=p, seed=seed)
        # `plain.subsets` counts in binary, with the first predictor as the highest digit.
        picks["column"] = picks.filter(regex=r"^x\d") @ 2 ** np.arange(p)[::-1]
        yield key, f"n = {n}, p = {p}, p* = {p_true}", rates, plain.scores(settings, x, y), picks


def _engines_data(study: Study, **cell: int) -> tuple[Floats, Floats, pd.DataFrame]:
    """X and y of the engine's first data sets in a cell, and its selections in them."""
    fewer = study.changed(replicates=study.replicates // _CHOICE_SHARE)
    x, y = zip(*((sample.x, sample.y) for sample in samples(fewer, **cell)), strict=True)
    return np.array(x), np.array(y, float), selections(fewer, **cell)


def _choice(score: Floats, picks: pd.DataFrame) -> Row:
    """Scores are compared, and not models, since any of several tied models is a right choice."""
    excess = score[picks.replicate, picks.column] - score.min(axis=1)
    excess[picks.outcome == "failed"] = np.inf
    agrees = bool(excess.max() <= TOLERANCE)
    return {
        "check": "choice",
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
            by_plain = plain.sample_size(settings["criterion"], p, settings["p_true"], reliability)
            by_engine = engine.get((p, reliability))
            yield {
                "check": "size",
                "cell": f"p = {p}, reliability {reliability:g}",
                "criterion": settings["criterion"],
                "plain": by_plain,
                "engine": by_engine,
                "agrees": by_plain == by_engine,
            }
