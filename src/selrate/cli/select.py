"""`selrate select`: the best subset of a data file."""

import dataclasses
import math
import sys
import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from selrate.cli import files, options
from selrate.cli.options import wrap
from selrate.support.wording import counted, listing

if TYPE_CHECKING:
    from selrate.advice.reliability import Reliability
    from selrate.advice.selection import Selection


@click.command("select", short_help="The best subset of a data file, and its reliability.")
@click.argument("data", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--response", required=True, metavar="Y", help="The column to predict.")
@options.family
@options.criterion
@files.columns("--keep", help="Columns that every model holds.")
@click.option("--runners-up", type=int, metavar="K", help="How many to list.  [default: 5]")
@click.option(
    "--replicates",
    type=options.WholeNumber(min=0),
    help="For reliability; 0 skips it.  [default: 10,000 linear, 1,000 GLM; fewer if large]",
)
@click.option(
    "--time-limit",
    type=click.FloatRange(min=0),
    metavar="SECONDS",
    help="End the simulation early after this long.  [default: 30]",
)
@options.seed
@options.threads
@files.reading
@options.as_json
def command(data: Path, response: str, as_json: bool, **settings: Any) -> None:
    """Find the exact best subset of the columns of DATA, a CSV file with a header.

    Every model has an intercept. A text column is a factor, which enters or leaves whole.
    Reliability is how often the criterion would select the same model again if it were true.
    """
    from selrate.advice.selection import select

    form = files.take_format(settings)
    chosen = options.given(settings)
    result = select(data, response, file_format=form, progress=sys.stderr.isatty(), **chosen)
    if as_json:
        options.print_json(dataclasses.asdict(result))
        return
    parts = _model(result), _runners_up(result), _reliability(result.reliability), _data(result)
    click.echo("\n\n".join(filter(None, map("\n".join, parts))))


def _model(result: "Selection") -> Iterator[str]:
    yield wrap(f"{result.criterion} selects {result.response} ~ {_formula(result.selected)}")
    fit = f"deviance {result.deviance:.6g}" if result.sigma is None else f"sigma {result.sigma:.6g}"
    yield (
        f"{result.family}, {counted(result.rows, 'row')}, "
        f"{counted(result.parameters, 'parameter')}, {fit}, {result.criterion} {result.value:.3f}\n"
    )
    width = max(map(len, result.coefficients))
    for name, value in result.coefficients.items():
        yield f"  {name:<{width}}  {'not finite' if math.isnan(value) else f'{value:.6g}':>12}"


def _runners_up(result: "Selection") -> Iterator[str]:
    if result.runners_up:
        yield f"Runners-up, by their gap in {result.criterion}:"
    for other in result.runners_up:
        added = [f"+ {name}" for name in other.selected if name not in result.selected]
        removed = [f"- {name}" for name in result.selected if name not in other.selected]
        yield f"  {other.gap:9.3f}  {'  '.join(added + removed)}"


def _reliability(found: "Reliability | None") -> Iterator[str]:
    if found is None:
        return
    yield f"Reliability, from {counted(found.replicates, 'simulated data set')} (95% intervals):"
    for label, share, (low, high) in (
        ("this model again", found.rate, (found.low, found.high)),
        ("this model and more", found.overfit, found.overfit_interval),
        ("a term missed", found.underfit, found.underfit_interval),
    ):
        yield f"  {label:<20} {share:.3f}  ({low:.3f} to {high:.3f})"
    if found.failed or found.separated:
        yield f"  {found.failed:,} failed fits; {found.separated:,} data sets were separated"
    yield textwrap.fill(found.assumes, 88)


def _data(result: "Selection") -> Iterator[str]:
    yield wrap(f"Candidates: {', '.join(result.candidates)}")
    if result.kept:
        yield wrap(f"Kept in every model: {', '.join(result.kept)}")
    for name, (baseline, *levels) in result.factors.items():
        yield wrap(f"Factor {name}: {baseline} (baseline), {listing(levels)}")
    for name, reason in result.set_aside.items():
        yield wrap(f"Set aside: {name} ({reason})")
    if result.dropped_rows:
        gaps = listing(f"{name} ({count:,})" for name, count in result.missing.items())
        yield wrap(
            f"Dropped {counted(len(result.dropped_rows), 'row')} with values missing in {gaps}: "
            f"line {listing(result.dropped_rows)}"
        )
    if result.separation:
        yield wrap(
            f"Separation: some values of {result.response} are predicted perfectly by "
            f"{_formula(result.separation)}"
        )
    yield from (wrap(f"Note: {note}") for note in result.notes)


def _formula(names: list[str]) -> str:
    return " + ".join(names) or "1 (the intercept alone)"
