"""How often the criterion would find the selected model again, were it true (Chaurasia §6.2)."""

from typing import Any

import numpy as np

from selrate.generate.streams import Streams
from selrate.selection import by_method
from selrate.selection.replicates import Runner
from selrate.selection.result import Reliability, share
from selrate.selection.selector import Fit, Selector
from selrate.support.arrays import Flags

LINEAR_REPLICATES = 10_000
GLM_REPLICATES = 1_000


def simulate_reliability(
    selector: Selector, truth: Fit, runner: Runner, asked: int | None
) -> Reliability | None:
    """Draw responses from `truth` at the data's X, and select again."""
    family = selector.family
    method = selector.method
    rows, columns = selector.design.x.shape

    def reselect(streams: Streams, max_work: float) -> tuple[list[list[int]], float]:
        if method.is_exact:
            batch = selector.simulated(truth, streams)
            found = selector.search(batch, streams.fork("ties").states, max_work=max_work)
            return [_tally(found.models[found.settled], truth, found.separated)], found.work
        picks = by_method.on_simulated(selector, truth, streams)
        models = np.delete(picks.selected(len(truth.model)), list(picks.failures), axis=0)
        return [_tally(models, truth, picks.separated)], len(streams) * by_method.work(selector)

    needs_rows = not family.least_squares or method.needs_rows
    values = rows * max(len(selector.design.categories), 1) if needs_rows else 10 * columns
    tallies, count = runner.run(
        reselect,
        ["select", family.name],
        what="simulation",
        option="replicates",
        asked=asked,
        usual=LINEAR_REPLICATES if family.least_squares else GLM_REPLICATES,
        work=20 * rows if needs_rows else 3 * columns**2,
        values=values if method.is_exact else rows * columns,
    )
    if not count:
        return None
    correct, complete, solved, separated = np.sum(tallies, axis=0).tolist()
    responses = "normal errors" if family.least_squares else f"{family.label.lower()} responses"
    overfit, overfit_interval = share(complete - correct, count)
    underfit, underfit_interval = share(solved - complete, count)
    return Reliability(
        **vars(Reliability.of_count(correct, count)),
        overfit=overfit,
        overfit_interval=overfit_interval,
        underfit=underfit,
        underfit_interval=underfit_interval,
        replicates=count,
        failed=count - solved,
        separated=separated,
        seed=runner.seed,
        assumes=(
            "This assumes that the selected model is true, with its fitted coefficients and "
            f"independent {responses}, at these same rows of X. It is not the probability that the "
            "selected model is true, and it tends to be optimistic: selection inflates the "
            "coefficients that it keeps and takes the others to be exactly 0."
        ),
    )


def _tally(models: Flags, truth: Fit, separated: Any) -> list[Any]:
    """How many of the models are the true one, how many hold it, how many there are, and how many
    data sets were separated."""
    correct = (models == truth.model).all(axis=1)
    complete = (models >= truth.model).all(axis=1)
    return [correct.sum(), complete.sum(), len(models), np.count_nonzero(separated)]
