"""The papers at ten times Chaurasia's replicates, and the linear studies at a hundred."""

import tempfile

from measure import PROJECT, SELRATE, ratio, resources, run, table


def main():
    precise = PROJECT / "config" / "precise.yaml"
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
