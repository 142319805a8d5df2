"""How often the criterion would find the selected model again, were it true (Chaurasia §6.2)."""

import numpy as np

from selrate.generate.streams import Streams
from selrate.selection.replicates import Runner
from selrate.selection.result import Reliability, share
from selrate.selection.selector import Fits, Found, Selector

LINEAR_REPLICATES, GLM_REPLICATES = 10_000, 1_000


def simulate_reliability(
    selector: Selector, truth: Fits, runner: Runner, asked: int | None
) -> Reliability | None:
    """Draw responses from `truth` at the data's X, and select again."""
    family, (rows, columns) = selector.family, selector.design.x.shape

    def reselect(streams: Streams, max_work: float) -> Found:
        batch = selector.simulated(truth, streams)
        return selector.search(batch, streams.fork("ties").states, max_work=max_work)

    needs_rows = not family.least_squares or selector.subsets.criterion.cross_validates
    batches = runner.run(
        reselect,
        ["select", family.name],
        what="simulation",
        option="replicates",
        asked=asked,
        usual=LINEAR_REPLICATES if family.least_squares else GLM_REPLICATES,
        work=20 * rows if needs_rows else 3 * columns**2,
        values=rows * max(len(selector.design.categories), 1) if needs_rows else 10 * columns,
    )
    if not batches:
        return None
    models = np.concatenate([batch.models[batch.solved, 0] for batch in batches])
    count = sum(len(batch.models) for batch in batches)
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
        separated=sum(int(batch.separated.sum()) for batch in batches),
        seed=runner.seed,
        assumes=(
            "This assumes that the selected model is true, with its fitted coefficients and "
            f"independent {responses}, at these same rows of X. It is not the probability that the "
            "selected model is true, and it tends to be optimistic: selection inflates the "
            "coefficients that it keeps and takes the others to be exactly 0."
        ),
    )
