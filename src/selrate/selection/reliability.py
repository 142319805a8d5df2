"""How often the criterion would find the selected model again, were it true (Chaurasia §6.2)."""

from typing import NamedTuple

import numpy as np

from selrate.generate.streams import Streams
from selrate.selection import by_method
from selrate.selection.replicates import Runner
from selrate.selection.result import Reliability, share
from selrate.selection.selector import Fits, Selector
from selrate.support.arrays import Flags

LINEAR_REPLICATES = 10_000
GLM_REPLICATES = 1_000


class _Reselected(NamedTuple):
    models: Flags
    """Of the data sets that did not fail."""
    data_sets: int
    separated: int
    work: float


def simulate_reliability(
    selector: Selector, truth: Fits, runner: Runner, asked: int | None
) -> Reliability | None:
    """Draw responses from `truth` at the data's X, and select again."""
    family = selector.family
    method = selector.method
    rows, columns = selector.design.x.shape

    def reselect(streams: Streams, max_work: float) -> _Reselected:
        count = len(streams)
        if method.is_exact:
            batch = selector.simulated(truth, streams)
            found = selector.search(batch, streams.fork("ties").states, max_work=max_work)
            models = found.models[found.solved, 0]
            return _Reselected(models, count, int(found.separated.sum()), found.work)
        picks = by_method.on_simulated(selector, truth, streams)
        models = np.delete(picks.selected(truth.models.shape[1]), list(picks.failures), axis=0)
        separated = 0 if picks.separated is None else int(picks.separated.sum())
        return _Reselected(models, count, separated, count * by_method.work(selector))

    needs_rows = not family.least_squares or method.needs_rows
    values = rows * max(len(selector.design.categories), 1) if needs_rows else 10 * columns
    batches = runner.run(
        reselect,
        ["select", family.name],
        what="simulation",
        option="replicates",
        asked=asked,
        usual=LINEAR_REPLICATES if family.least_squares else GLM_REPLICATES,
        work=20 * rows if needs_rows else 3 * columns**2,
        values=values if method.is_exact else rows * columns,
    )
    if not batches:
        return None
    models = np.concatenate([batch.models for batch in batches])
    count = sum(batch.data_sets for batch in batches)
    correct = int((models == truth.models).all(axis=1).sum())
    complete = int((models >= truth.models).all(axis=1).sum())
    responses = "normal errors" if family.least_squares else f"{family.label.lower()} responses"
    overfit, overfit_interval = share(complete - correct, count)
    underfit, underfit_interval = share(len(models) - complete, count)
    return Reliability(
        **vars(Reliability.of_count(correct, count)),
        overfit=overfit,
        overfit_interval=overfit_interval,
        underfit=underfit,
        underfit_interval=underfit_interval,
        replicates=count,
        failed=count - len(models),
        separated=sum(batch.separated for batch in batches),
        seed=runner.seed,
        assumes=(
            "This assumes that the selected model is true, with its fitted coefficients and "
            f"independent {responses}, at these same rows of X. It is not the probability that the "
            "selected model is true, and it tends to be optimistic: selection inflates the "
            "coefficients that it keeps and takes the others to be exactly 0."
        ),
    )
