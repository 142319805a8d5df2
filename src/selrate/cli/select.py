"""`selrate select`: the best subset of a data file."""

import dataclasses
import math
import sys
import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from selrate.advice.wording import counted, listing
from selrate.cli import options

if TYPE_CHECKING:
    from selrate.advice.reliability import Reliability
    from selrate.advice.selection import Selection

_SEPARATORS = {"tab": "\t", "\\t": "\t", "space": " "}


def _columns(*names: str, help: str) -> options.Decorator:
    return click.option(*names, multiple=True, metavar="A,B", help=help)


def _line_numbers(context: click.Context, option: click.Parameter, given: list[str]) -> list[int]:
    number = options.WholeNumber(min=1)
    return [number.convert(part, option, context) for entry in given for part in entry.split(",")]


@click.command("select", short_help="The best subset of a data file, and its reliability.")
@click.argument("data", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--response", required=True, metavar="Y", help="The column to predict.")
@options.family
@options.criterion
@_columns("--keep", help="Columns that every model holds.")
@_columns("--exclude", help="Columns that no model holds.")
@_columns("--factor", "factors", help="Columns whose values are levels, exactly as written.")
@_columns("--numeric", help="Columns that are numbers, though named like identifiers or dates.")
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
@click.option("--separator", help="One character, tab or space.  [default: from the header]")
@click.option("--decimal", type=click.Choice(".,"), help="[default: from the numbers]")
@click.option("--encoding", default="utf-8-sig", show_default=True)
@click.option(
    "--missing", multiple=True, metavar="TEXT", help="Another spelling of NA. Repeatable."
)
@click.option(
    "--skip-lines",
    multiple=True,
    metavar="2,35",
    callback=_line_numbers,
    help="Lines of the file to leave out, such as units or totals.",
)
@options.as_json
def command(data: Path, response: str, as_json: bool, **settings: Any) -> None:
    """Find the exact best subset of the columns of DATA, a CSV file with a header.

    Every model has an intercept. A text column is a factor, which enters or leaves whole.
    Reliability is how often the criterion would select the same model again if it were true.
    """
    from selrate.advice.datafile import FileFormat
    from selrate.advice.selection import select

    settings["separator"] = _SEPARATORS.get(settings["separator"], settings["separator"])
    form = FileFormat(**{f.name: settings.pop(f.name) for f in dataclasses.fields(FileFormat)})
    chosen = options.given(settings)
    result = select(data, response, file_format=form, progress=sys.stderr.isatty(), **chosen)
    if as_json:
        options.print_json(dataclasses.asdict(result))
        return
    parts = _model(result), _runners_up(result), _reliability(result.reliability), _data(result)
    click.echo("\n\n".join(filter(None, map("\n".join, parts))))


def _model(result: "Selection") -> Iterator[str]:
    yield _wrap(f"{result.criterion} selects {result.response} ~ {_formula(result.selected)}")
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
    yield _wrap(f"Candidates: {', '.join(result.candidates)}")
    if result.kept:
        yield _wrap(f"Kept in every model: {', '.join(result.kept)}")
    for name, (baseline, *levels) in result.factors.items():
        yield _wrap(f"Factor {name}: {baseline} (baseline), {listing(levels)}")
    for name, reason in result.set_aside.items():
        yield _wrap(f"Set aside: {name} ({reason})")
    if result.dropped_rows:
        gaps = listing(f"{name} ({count:,})" for name, count in result.missing.items())
        yield _wrap(
            f"Dropped {counted(len(result.dropped_rows), 'row')} with values missing in {gaps}: "
            f"line {listing(result.dropped_rows)}"
        )
    if result.separation:
        yield _wrap(
            f"Separation: some values of {result.response} are predicted perfectly by "
            f"{_formula(result.separation)}"
        )
    yield from (_wrap(f"Note: {note}") for note in result.notes)


def _formula(names: list[str]) -> str:
    return " + ".join(names) or "1 (the intercept alone)"


def _wrap(text: str) -> str:
    return textwrap.fill(text, 88, subsequent_indent="  ", break_on_hyphens=False)
