"""An audit of the shipped config and ledgers, run in this process on a small budget."""

import functools
from dataclasses import dataclass, replace

import pandas as pd
import pytest

from selrate.audit.ledger import Ledger
from selrate.audit.probes import probe_fits, probe_rates
from selrate.audit.run import run_audit
from selrate.config.config import Config
from selrate.curves.closest import closest_polynomials
from selrate.curves.error_rates import error_rates
from selrate.curves.published import sample_size_rows
from selrate.pipeline.config import load_config
from selrate.pipeline.locations import PROJECT
from selrate.pipeline.overlays import overlaid
from selrate.planning.delivered import delivered, sample_size_table
from selrate.rates.simulate import simulate
from selrate.support.tables import read_table
from selrate.support.yamlfiles import read_yaml

PUBLISHED = PROJECT / "config" / "published"
# Joo's studies and both tables of sample sizes keep their full size.
SMALL = {
    "studies": {
        name: {"replicates": 5, "n": [50, 500]}
        for name in (f"consistency_{s}" for s in ("growing", "fixed", "skewed", "normal"))
    },
    "analyses": {
        "consistency": {"exact_n": [10000]},
        "audit_rates": {"max_replicates": 20},
        "audit_fits": {
            "max_replicates": 10,
            "probes": {"refit": {"changes": {"n": [20, 100, 400, 2000], "p": [3, 8]}}},
        },
        "bic_delivered": {"replicates": 2000},
        "aic_delivered": {"replicates": 2000},
    },
}


def compute(config, name):
    """The table that the workflow would write for a study or an analysis."""
    item, table = config.sources[name], functools.partial(compute, config)
    match getattr(item, "kind", "study"):
        case "study":
            return simulate(item, seed=config.seed)
        case "probe-rates":
            return probe_rates(item, config.studies, seed=config.seed)
        case "probe-fits":
            return probe_fits(item, config.studies, config.analyses[item.fit], seed=config.seed)
        case "closest-polynomial":
            return closest_polynomials(config.studies[item.source])
        case "error-rates":
            return error_rates(item, config.studies, {n: table(n) for n in item.sources()})
        case "published-sample-sizes":
            rows = sample_size_rows(item.criterion, item.p, item.p_true, item.reliability)
            return pd.DataFrame(rows)
        case "delivered-reliability":
            rows, criterion = table(item.source), config.analyses[item.source].criterion
            rows = rows[rows.p.isin([3, 6])]
            return sample_size_table(
                delivered, rows, criterion=criterion, beta=item.beta, replicates=item.replicates
            )


@dataclass(frozen=True)
class Bench:
    config: Config
    tables: dict
    published: dict
    ledgers: list
    computed = staticmethod(compute)

    def recomputed(self, overlay, *names):
        """Under an overlay, with these tables (or all) made anew."""
        config = load_config(overlaid(SMALL, overlay))
        fresh = {name: compute(config, name) for name in names or config.audit.sources()}
        return replace(self, config=config, tables=self.tables | fresh)

    def edited(self, file, row, column, by):
        table = self.published[file].copy()
        table.loc[row, column] += by
        return replace(self, published=self.published | {file: table})

    def run(self, *, readings=False):
        described = {k: item.model_dump(mode="json") for k, item in self.config.sources.items()}
        tables = {
            name: table if readings or "reading" not in table else table[table.reading == "default"]
            for name, table in self.tables.items()
        }
        options = self.config.audit
        return run_audit(options, self.published, self.ledgers, tables=tables, described=described)

    def rows(self):
        return self.run().audit.set_index("id")


@pytest.fixture(scope="session")
def bench():
    config = load_config()
    published = {t.file: read_table(PUBLISHED / t.file) for t in config.audit.tables.values()}
    ledgers = [Ledger.parse(read_yaml(PUBLISHED / name)) for name in config.audit.ledgers]
    return Bench(config, {}, published, ledgers).recomputed({})


@pytest.fixture(scope="session")
def rows(bench):
    return bench.rows()
