"""`selrate plan`: the sample size for a reliable selection."""

import dataclasses
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from selrate.cli import files, options
from selrate.cli.output import print_json, print_sections, table, wrap
from selrate.support.wording import counted

if TYPE_CHECKING:
    from selrate.planning.result import PilotSummary, Plan, Sensitivity


@click.command("plan", short_help="The sample size for a reliable selection.")
@click.option("--reliability", type=float, required=True, help="The target rate, such as 0.8.")
@click.option(
    "--goal",
    type=click.Choice(["exact", "retain"]),
    help="exact (the default): just the true predictors. retain: all of them, whatever else.",
)
@options.model
@click.option(
    "--replicates",
    type=options.POSITIVE,
    help="Of each simulation.  [default: 100,000; fewer if slow or for a pilot]",
)
@click.option(
    "--time-limit",
    type=float,
    metavar="SECONDS",
    help="End each simulation after this long, and report every cut.  [default: none]",
)
@options.seed
@options.threads
@options.plot("reliability against n")
@options.as_json
@click.option(
    "--pilot",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Estimate the model from this data file. The options below describe it.",
)
@click.option("--response", metavar="Y", help="The column to predict. With no pilot, as for rate.")
@files.columns("--truth", help="The true predictors.  [default: BIC's choice]")
@click.option(
    "--assurance",
    type=float,
    help="The probability that n is enough, given the pilot's error.  [default: 0.8]",
)
@files.order
@files.reading
def command(plot: Path | None, as_json: bool, **given: Any) -> None:
    """Find the smallest n at which a method picks the true model often enough.

    Describe the model with --p and --beta, or estimate it from --pilot.
    """
    from selrate.planning.plan import plan

    found = plan(
        **files.study_settings(given), curve=plot is not None, progress=sys.stderr.isatty()
    )
    if plot:
        from selrate.render.plan import plot_plan

        plot_plan(found, plot)
    if as_json:
        print_json(dataclasses.asdict(found))
    else:
        notes = (wrap(f"Note: {note}") for note in found.notes)
        print_sections([_answer(found), _pilot(found.pilot), notes])


def _answer(found: "Plan") -> Iterator[str]:
    from selrate.rates.intervals import Estimate

    yield wrap(found.verdict, indent="") + "\n"
    if found.plug_in_n:
        yield f"plug-in    n = {found.plug_in_n:,}, were the pilot's estimates exact"
    if found.simulated:
        rate, *details = str(found.simulated).splitlines()
        yield rate + ", in the cautious model" * bool(found.pilot)
        yield from details
    if found.n_low != found.n_high and not found.pilot:
        yield f"n could be {found.n_low:,} to {_size(found.n_high)}  (Monte Carlo error)"
    if found.n_last:
        yield f"falls back below the target after about n = {found.n_last:,}"
    if found.best:
        yield f"best seen  {found.best.with_interval} at n = {found.best.n:,}"
        yield f"replicates {found.best.counts}"
    if found.limit is not None:
        limit = Estimate(found.limit, found.limit_low, found.limit_high)  # type: ignore[arg-type]
        yield f"limit      {limit.with_interval}"
    if found.published_n:
        delivers = f", which delivers {found.published.with_interval}" if found.published else ""
        yield f"published  n = {found.published_n:,}{delivers}"


def _pilot(pilot: "PilotSummary | None") -> Iterator[str]:
    if pilot is None:
        return
    dropped = f" ({pilot.dropped_rows:,} more had missing values)" if pilot.dropped_rows else ""
    names = ", ".join(name + " (kept)" * (name in pilot.kept) for name in pilot.candidates)
    yield wrap(f"Pilot: {counted(pilot.rows, 'row')}{dropped}, candidates {names}")
    if not pilot.coefficients:
        yield "  no predictor is taken to be true"
    others = {f"({key})": getattr(pilot, key) for key in ("sigma", "dispersion", "theta")}
    values = pilot.coefficients | {name: value for name, value in others.items() if value}
    planned = {name: f"{value:.6g}" for name, value in (pilot.planned_coefficients or {}).items()}
    rows = [(name, f"{value:.6g}", planned.get(name)) for name, value in values.items()]
    yield from table(["", "estimate", "cautious"], rows)
    yield from (wrap(f"Set aside: {name} ({reason})") for name, reason in pilot.set_aside.items())
    if pilot.sensitivity:
        yield "\n" + wrap(_sensitivity(pilot.sensitivity), indent="")
    yield "\n" + wrap(pilot.assumes, indent="")


def _sensitivity(spread: "Sensitivity") -> str:
    return (
        f"Over {spread.resamples:,} bootstrap resamples of the pilot, the middle 80% of n runs "
        f"from about {_size(spread.low)} to {_size(spread.high)}, with median "
        f"{_size(spread.median)} ({spread.unreachable} had no n; {spread.failed} could not be "
        "fitted)."
    )


def _size(n: int | None) -> str:
    return f"{n:,}" if n else "infinity"
