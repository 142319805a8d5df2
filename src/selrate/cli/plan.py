"""`selrate plan`: the sample size for a reliable selection."""

import dataclasses
import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

from selrate.cli import files, options
from selrate.cli.options import wrap
from selrate.support.wording import counted

if TYPE_CHECKING:
    from selrate.advice.pilot import PilotSummary, Sensitivity
    from selrate.advice.planning import Plan
    from selrate.curves.sample_size import Estimate

_VERDICTS = {
    "reached": "{} reaches a reliability of {} at n = {:,}.",
    "unreachable": "{} cannot reach a reliability of {} at any n.",
    "undecided": "Simulation cannot tell whether {} ever reaches a reliability of {}.",
    "not found": "{} reaches a reliability of {} at no n that was searched.",
}


@click.command("plan", short_help="The sample size for a reliable selection.")
@click.option("--reliability", type=float, required=True, help="The target rate, such as 0.8.")
@options.model
@click.option(
    "--replicates",
    type=options.WholeNumber(min=1),
    help="Of each simulation.  [default: 100,000; fewer if slow or for a pilot]",
)
@click.option(
    "--time-limit",
    type=float,
    metavar="SECONDS",
    help="End each simulation early after this long.  [default: 5]",
)
@options.seed
@options.threads
@click.option(
    "--plot",
    type=click.Path(dir_okay=False, writable=True, path_type=Path),
    help="Draw reliability against n in this .pdf, .png or .svg file.",
)
@options.as_json
@click.option(
    "--pilot",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Estimate the model from this CSV file. The options below describe it.",
)
@click.option("--response", metavar="Y", help="The column to predict.")
@click.option(
    "--truth", multiple=True, metavar="A,B", help="The true predictors.  [default: BIC's choice]"
)
@files.reading
def command(plot: Path | None, as_json: bool, **given: Any) -> None:
    """Find the smallest n at which the criterion picks exactly the true model often enough.

    Describe the model with --p and --beta, or estimate it from --pilot.
    """
    from selrate.advice.planning import plan

    found = plan(**_settings(given), curve=plot is not None)
    if plot:
        from selrate.render.plan import plot_plan

        plot_plan(found, plot)
    if as_json:
        options.print_json(dataclasses.asdict(found))
        return
    parts = _answer(found), _pilot(found.pilot), (wrap(f"Note: {note}") for note in found.notes)
    click.echo("\n\n".join(filter(None, map("\n".join, parts))))


def _settings(given: dict[str, Any]) -> dict[str, Any]:
    """Only what the user set, so that the library can refuse what does not go together."""
    source = click.get_current_context().get_parameter_source
    if any(source(name) is not ParameterSource.DEFAULT for name in files.FORMAT):
        given["file_format"] = files.take_format(given)
    return options.study_settings(
        {k: v for k, v in given.items() if v != () and k not in files.FORMAT}
    )


def _answer(found: "Plan") -> Iterator[str]:
    yield _VERDICTS[found.status].format(found.criterion, found.reliability, found.n) + "\n"
    if found.n:
        yield f"rate       {_rate(found)}"
        yield f"overfit    {found.overfit:.4f}"
        yield f"underfit   {found.underfit:.4f}"
        yield f"replicates {_replicates(found)}"
        if found.n_low != found.n_high:
            yield f"n could be {found.n_low:,} to {_size(found.n_high)}  (Monte Carlo error)"
    if found.n_last:
        yield f"falls back below the target after about n = {found.n_last:,}"
    if found.best:
        yield f"best seen  {_rate(found.best)} at n = {found.best.n:,}"
        yield f"replicates {_replicates(found.best)}"
    if found.limit is not None:
        interval = f"95% interval {found.limit_low:.4f} to {found.limit_high:.4f}"
        exact = found.limit_low == found.limit_high
        yield f"limit      {found.limit:.4f}  ({'exact' if exact else interval})"
    if found.published_n:
        delivers = f", which delivers {_rate(found.published)}" if found.published else ""
        yield f"published  n = {found.published_n:,}{delivers}"


def _pilot(pilot: "PilotSummary | None") -> Iterator[str]:
    if pilot is None:
        return
    dropped = f" ({pilot.dropped_rows:,} more had missing values)" if pilot.dropped_rows else ""
    yield wrap(
        f"Pilot: {counted(pilot.rows, 'row')}{dropped}, candidates {', '.join(pilot.candidates)}"
    )
    values = pilot.coefficients | ({} if pilot.sigma is None else {"(sigma)": pilot.sigma})
    if not pilot.coefficients:
        yield "  no predictor is taken to be true"
    yield from (f"  {name:<{max(map(len, values))}}  {v:>12.6g}" for name, v in values.items())
    yield from (wrap(f"Set aside: {name} ({reason})") for name, reason in pilot.set_aside.items())
    if pilot.sensitivity:
        yield "\n" + textwrap.fill(_sensitivity(pilot.sensitivity), 88)
    yield "\n" + textwrap.fill(pilot.assumes, 88, break_on_hyphens=False)


def _sensitivity(spread: "Sensitivity") -> str:
    return (
        f"Over {spread.resamples} bootstrap resamples of the pilot, the middle 80% of n runs from "
        f"{_size(spread.low)} to {_size(spread.high)}, with median {_size(spread.median)} "
        f"({spread.unreachable} had no n; {spread.failed} could not be fitted)."
    )


def _rate(found: "Plan | Estimate") -> str:
    return f"{found.rate:.4f}  (95% interval {found.low:.4f} to {found.high:.4f})"


def _replicates(found: "Plan | Estimate") -> str:
    return f"{found.replicates:,}  ({found.separated:,} separated, {found.failed:,} failed)"


def _size(n: int | None) -> str:
    return f"{n:,}" if n else "infinity"
