"""The workflow from nothing and with little to do. Needs R's leaps."""

import sys
import tempfile
from pathlib import Path

from measure import LOGISTIC, SELRATE, in_r, quickest, ratio, resources, row, run, seconds, table

SNAKEMAKE = str(Path(sys.executable).with_name("snakemake"))


def main():
    r = 900_000 * in_r(n=1000, p=8) + 120_000 * in_r(n=1000, p=8, **LOGISTIC)
    table("Workflow", "selrate", "Against", "Ratio", "Target", "")
    costs = {}
    with tempfile.TemporaryDirectory() as scratch:
        for target, least in (("papers", 70), ("all", 22)):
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
