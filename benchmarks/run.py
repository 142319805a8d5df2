"""Times selrate beside R, in one run. Needs Rscript and the leaps package.

    python benchmarks/run.py [engine] [workflow] [others] [scale]

Without arguments it runs all but `scale`. It exits 1 if a ratio misses its target.
"""

import os
import platform
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from measure import (
    LOGISTIC,
    SELRATE,
    in_r,
    missed,
    per_data_set,
    quickest,
    ratio,
    row,
    run,
    seconds,
    subsets,
    table,
)

import selrate

SNAKEMAKE = str(Path(sys.executable).with_name("snakemake"))


def engine():
    table("CPU time a data set", "selrate", "Against", "Ratio", "Target", "")
    for work, target, settings in [
        ("linear (100, 8)", 200, {"n": 100, "p": 8}),
        ("linear (1000, 8)", 600, {"n": 1000, "p": 8}),
        ("linear (2000, 12)", 600, {"n": 2000, "p": 12}),
        ("linear (1000, 20)", 300, {"n": 1000, "p": 20}),
        ("linear (1000, 8), t5 errors", 25, {"n": 1000, "p": 8, "errors": "t5"}),
        ("linear (1000, 8), gamma X", 8, {"n": 1000, "p": 8, "design": "correlated-gamma"}),
        ("logistic (1000, 10)", 150, {"n": 1000, "p": 10} | LOGISTIC),
    ]:
        ratio(work, per_data_set(subsets(**settings)), "R", in_r(**settings), at_least=target)
    wide, narrow = (per_data_set(subsets(n=1000, p=p)) for p in (35, 20))
    ratio("linear (1000, 35)", wide, "selrate (1000, 20)", narrow, at_most=5)


def workflow():
    r = 900_000 * in_r(n=1000, p=8) + 120_000 * in_r(n=1000, p=8, **LOGISTIC)
    table("Workflow", "selrate", "Against", "Ratio", "Target", "")
    costs = {}
    with tempfile.TemporaryDirectory() as scratch:
        for target, least in (("papers", 40), ("all", 15)):
            (folder := Path(scratch, target)).mkdir()
            costs[target] = run(
                [SELRATE, "run", target], folder, SELRATE_CACHE=str(folder / "cache")
            )
            ratio(
                f"`{target}` from nothing, CPU",
                costs[target].cpu,
                "R's simulations",
                r,
                at_least=least,
            )
        Path(scratch, "Snakefile").write_text('rule one:\n    output: "a"\n    shell: "touch a"\n')
        bare = quickest([SNAKEMAKE, "--dry-run"], scratch)
        ratio(
            "nothing to do, wall",
            quickest([SELRATE, "run"], folder),
            "a bare dry run",
            bare,
            at_most=2,
        )
        for work, output, most in (
            ("one figure", "figures/chaurasia/figure1.pdf", 4),
            ("the report", "results/report.html", None),
        ):
            wall = quickest([SELRATE, "run", output], folder, before=(folder / output).unlink)
            if most:
                ratio(f"{work}, wall", wall, "a bare dry run", bare, at_most=most)
            else:
                row(f"{work}, wall", seconds(wall), "", "", "", "")
    resources(costs)


def resources(costs):
    table("Run", "Wall", "CPU", "Largest job", "Data shards on disk")
    for name, cost in costs.items():
        sizes = f"{cost.megabytes:.0f} MB", f"{cost.shard_megabytes:.0f} MB"
        row(f"`{name}`", seconds(cost.wall), seconds(cost.cpu), *sizes)


def scale():
    """The papers at ten times Chaurasia's replicates, and the linear studies at a hundred."""
    precise = Path(__file__).resolve().parents[1] / "config" / "precise.yaml"
    costs = {}
    for name, arguments in {
        "papers": ["papers"],
        "papers --config replicates=1000": ["papers", "--config", "replicates=1000"],
        "--configfile config/precise.yaml": ["--configfile", str(precise)],
    }.items():
        with tempfile.TemporaryDirectory() as folder:
            costs[name] = run([SELRATE, "run", *arguments], folder, SELRATE_CACHE=f"{folder}/cache")
    resources(costs)
    once, tenfold, _ = costs.values()
    table("Scale", "selrate", "Against", "Ratio", "Target", "")
    ratio("ten times the replicates, CPU", tenfold.cpu, "`papers`", once.cpu, at_most=10)


def others():
    studies = selrate.load_config().studies
    weak = {"beta": [0.3] * 12, "covariance": "ar1", "rho": 0.95}
    table("Other work", "CPU time a data set")
    for work, study in {
        "AIC (1000, 20)": subsets(n=1000, p=20, criteria="aic"),
        "AIC (1000, 35)": subsets(n=1000, p=35, criteria="aic"),
        "AIC (45, 40)": subsets(n=45, p=40, criteria="aic"),
        "BIC (200, 30), 12 weak signals, AR(1) 0.95": subsets(n=200, p=30, **weak),
        "logistic (25, 10), mostly separated": subsets(n=25, p=10, **LOGISTIC),
        "logistic (1000, 20)": subsets(n=1000, p=20, **LOGISTIC),
        "Poisson (500, 10)": subsets(n=500, p=10, family="poisson", beta=(0.5, 0.3)),
        "CV(1), all subsets (100, 8)": subsets(n=100, p=8, criteria="cv"),
        "logspline against quadratic, n = 200": studies["consistency_skewed"].changed(n=200),
    }.items():
        row(work, seconds(per_data_set(study, 0.5)))

    table("Command", "Wall time")
    with tempfile.TemporaryDirectory() as folder:
        rng = np.random.default_rng(1)
        for name, rows, columns in (("small", 200, 10), ("large", 100_000, 30)):
            x = pd.DataFrame(rng.normal(size=(rows, columns))).add_prefix("x")
            x.assign(y=x.x0 - x.x1 / 2 + rng.normal(size=rows)).round(5).to_csv(
                f"{folder}/{name}.csv", index=False
            )
        for words, note in [
            ("--help", ""),
            ("rate --n 100 --p 8 --beta 3,2", ""),
            ("plan --p 10 --beta 3,2 --reliability 0.8", ""),
            ("plan --p 12 --beta 3,2,1,0.5 --design correlated-normal --reliability 0.8", ""),
            ("select small.csv --response y", ", 200 × 10"),
            ("select large.csv --response y", ", 100,000 × 30"),
        ]:
            row(f"`selrate {words}`{note}", seconds(quickest([SELRATE, *words.split()], folder)))


if __name__ == "__main__":
    parts = {part.__name__: part for part in (engine, workflow, others, scale)}
    if set(sys.argv[1:]) - set(parts):
        sys.exit(__doc__)
    print(f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}")
    for name in sys.argv[1:] or ["engine", "workflow", "others"]:
        parts[name]()
    sys.exit(bool(missed))
