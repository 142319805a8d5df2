"""`selrate select`: the best subset of a data file, and how uncertain it is."""

import dataclasses
import math
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from selrate.cli import files, options
from selrate.cli.options import COUNT
from selrate.cli.output import print_json, print_sections, table, wrap
from selrate.support.wording import counted, listing

if TYPE_CHECKING:
    from selrate.selection import Selection

_MODELS = 5
_HEADINGS = {"full_se": "SE", "low": "2.5%", "high": "97.5%"}


@click.command("select", short_help="The best subset of a data file, and how uncertain it is.")
@click.argument("data", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--response", metavar="Y", help="The column to predict from all the others.")
@click.option("--formula", help="In place of --response, such as 'y ~ a*b + log(c)'.")
@options.family
@click.option("--trials", metavar="COL", help="A binomial response's totals, or one number.")
@files.order
@click.option("--offset", metavar="COL", help="A column to add to the linear predictor.")
@click.option("--weights", metavar="COL", help="A column of prior weights, as in R.")
@options.criterion
@options.search
@files.columns("--keep", help="Terms that every model holds.")
@click.option("--runners-up", type=COUNT, metavar="K", help="How many to list.  [default: 5]")
@click.option("--bootstrap", type=COUNT, help="Resamples.  [default: 1,000; fewer if large]")
@click.option(
    "--replicates",
    type=COUNT,
    help="For the simulated reliability. 0 also skips the weights and the bootstrap.  "
    "[default: 10,000 linear, 1,000 GLM; fewer if large]",
)
@options.work_limit
@click.option(
    "--time-limit",
    type=click.FloatRange(min=0),
    metavar="SECONDS",
    help="End the bootstrap, and then the simulation, early after this long.",
)
@options.plot("the inclusion and the coefficients")
@options.seed
@options.threads
@files.reading
@options.as_json
def command(data: Path, plot: Path | None, as_json: bool, **settings: Any) -> None:
    """Select among the columns of DATA, by default exactly, and say how uncertain that is.

    DATA is a CSV file with a header, or an xlsx, Stata, SPSS or Parquet file. Every model has an
    intercept. A text column is a factor, which enters or leaves whole.
    """
    from selrate.selection import select

    if plot and settings["replicates"] == 0 and not settings["bootstrap"]:
        raise click.UsageError("--plot draws what --replicates 0 skips; add --bootstrap 1000.")
    settings = files.with_format(options.typed(settings))
    result = select(data, **settings, progress=sys.stderr.isatty())
    if as_json:
        print_json(dataclasses.asdict(result))
    else:
        sections = _headline, _cautions, _models, _terms, _coefficients, _reliability, _data
        print_sections(section(result) for section in sections)
    if plot:
        from selrate.render.selection import selection_figure

        selection_figure(result, save_as=plot)


def _headline(result: "Selection") -> Iterator[str]:
    yield from map(wrap, result.summary().split("\n"))
    fit = f"deviance {result.deviance:.6g}" if result.sigma is None else f"sigma {result.sigma:.6g}"
    theta = "" if result.theta is None else f", theta {result.theta:.6g}"
    value = "" if result.value is None else f", {result.criterion} {result.value:.3f}"
    dropped = f" (and {len(result.dropped_rows):,} incomplete)" * bool(result.dropped_rows)
    yield wrap(
        f"{result.family}, {counted(result.rows, 'row')}{dropped}, "
        f"{counted(result.parameters, 'parameter')}, {fit}{theta}{value}"
    )


def _cautions(result: "Selection") -> Iterator[str]:
    """These come before the tables, since they may change how the headline is to be read."""
    if result.separation:
        yield wrap(
            f"Separation: some values of {result.response} are predicted perfectly by "
            f"{' + '.join(result.separation)}"
        )
    yield from (wrap(f"Note: {note}") for note in result.notes)


def _models(result: "Selection") -> Iterator[str]:
    found = result.bootstrap
    if found and result.weight is None:
        frequent = [(_change(result, m.selected), m.frequency) for m in found.models[:_MODELS]]
        yield from table(["Most frequent models", "bootstrap"], frequent)
    if not result.runners_up:
        return
    rows = [("selected", 0.0, result.weight, found and found.frequency)]
    for other in result.runners_up:
        rows.append((_change(result, other.selected), other.gap, other.weight, other.bootstrap))
    yield from table(["Best models", f"{result.criterion} gap", "weight", "bootstrap"], rows)
    shown = [result.selected, *(other.selected for other in result.runners_up)]
    if found and found.models and (first := found.models[0]).selected not in shown:
        change = _change(result, first.selected)
        yield wrap(f"The bootstrap's most frequent model ({first.frequency:.3f}): {change}")


def _terms(result: "Selection") -> Iterator[str]:
    rows = []
    for name in result.ranked_terms():
        mark = " *" if name in result.selected else ""
        rows.append([name + mark, *dataclasses.astuple(result.inclusion[name])])
    yield from table(["Terms (* selected)", "weight", "bootstrap", "95% interval"], rows)
    if (found := result.bootstrap) and (found.failed or found.separated):
        yield wrap(
            f"Of {counted(found.resamples, 'resample')}, {found.failed:,} failed and count as "
            f"selecting no term; {found.separated:,} selected a model with infinite coefficients."
        )


def _coefficients(result: "Selection") -> Iterator[str]:
    frame = result.table().drop(columns=["weight", "bootstrap"], errors="ignore")
    digits = 4 if result.estimates else 6

    def shown(column: str, value: float) -> str:
        if math.isnan(value):
            return "" if column == "full_se" else "not finite"
        return f"{value:.0f}" if 10**digits <= abs(value) < 1e9 else f"{value:.{digits}g}"

    rows = [[name, *map(shown, frame, values)] for name, *values in frame.itertuples()]
    yield from table(["Coefficients", *(_HEADINGS.get(name, name) for name in frame)], rows)
    if result.bootstrap:
        yield "The last three are bootstrap percentiles, with 0 where a resample drops the term."


def _reliability(result: "Selection") -> Iterator[str]:
    if found := result.reliability:
        failed = f", {found.failed:,} failed" if found.failed else ""
        separated = f", {found.separated:,} separated" if found.separated else ""
        yield wrap(
            f"Simulated reliability, if the selected model were true: {found.rate:.3f} "
            f"({found.low:.3f} to {found.high:.3f}{failed}{separated})"
        )


def _data(result: "Selection") -> Iterator[str]:
    if not result.inclusion:
        yield wrap(f"Candidates: {', '.join(result.candidates)}")
    if result.kept:
        yield wrap(f"Kept in every model: {', '.join(result.kept)}")
    if len(result.categories) > 2:
        from selrate.families import FAMILIES

        sign = " < " if FAMILIES[result.family].response == "ordered" else ", "
        yield wrap(f"Categories of {result.response}: {sign.join(result.categories)}")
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


def _change(result: "Selection", other: list[str]) -> str:
    added = [f"+ {name}" for name in other if name not in result.selected]
    dropped = [f"- {name}" for name in result.selected if name not in other]
    return "  ".join(added + dropped) or "selected"
