"""The options that say how to read a data file, for `select`, `--pilot` and `--x`."""

from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

from selrate.cli import options

if TYPE_CHECKING:
    from selrate.datasets.options import FileFormat

FORMAT = ("separator", "decimal", "encoding", "missing", "not_missing", "skip_lines", "sheet")
ROLES = ("exclude", "factors", "numeric")
_SEPARATORS = {"tab": "\t", "\\t": "\t", "space": " "}


def columns(*names: str, help: str) -> options.Decorator:
    return click.option(*names, multiple=True, metavar="A,B", help=help)


def _line_numbers(context: click.Context, option: click.Parameter, given: list[str]) -> list[int]:
    number = options.WholeNumber(min=1)
    return [number.convert(part, option, context) for entry in given for part in entry.split(",")]


order = columns("--order", help="The response's categories, from the lowest or the baseline.")
response_options = options.together(
    click.option("--trials", metavar="COL", help="A binomial response's totals, or one number."),
    order,
    click.option("--offset", metavar="COL", help="A column to add to the linear predictor."),
    click.option("--weights", metavar="COL", help="A column of prior weights, as in R."),
)

reading = options.together(
    columns("--exclude", help="Columns that no model holds."),
    columns("--factor", "factors", help="Columns whose values are levels, exactly as written."),
    columns("--numeric", help="Columns to use as numbers: dates as a trend, or identifiers."),
    click.option(
        "--sheet", metavar="NAME", help="A workbook's sheet.  [default: the one that fits]"
    ),
    click.option(
        "--separator",
        callback=lambda context, option, given: _SEPARATORS.get(given, given),
        help="One character, tab or space.  [default: from the header]",
    ),
    click.option("--decimal", type=click.Choice(".,"), help="[default: from the numbers]"),
    click.option("--encoding", default="utf-8-sig", show_default=True),
    click.option(
        "--missing",
        multiple=True,
        metavar="[COLUMN=]CODE",
        help="Another spelling of NA, in every column or in one. Repeatable.",
    ),
    click.option(
        "--not-missing", multiple=True, metavar="TEXT", help="A label, though spelled like NA."
    ),
    click.option(
        "--skip-lines",
        multiple=True,
        metavar="2,35",
        callback=_line_numbers,
        help="Lines of the file to leave out, such as units or totals.",
    ),
)


def take_format(settings: dict[str, Any]) -> "FileFormat":
    """Remove the options of the file's format from `settings`."""
    from selrate.datasets.options import FileFormat

    return FileFormat.parse({name: settings.pop(name) for name in FORMAT})


def study_settings(given: dict[str, Any]) -> dict[str, Any]:
    """The keywords of `rate` or `plan`: only those that the user typed, or that have a default."""
    source = click.get_current_context().get_parameter_source
    typed = {name for name in given if source(name) is not ParameterSource.DEFAULT}
    if "x" in typed:
        from selrate.studies.matrix import DesignMatrix

        keys = {name: given.pop(name) for name in (*FORMAT, *ROLES, "resample")}
        given["x"] = DesignMatrix.parse({"file": given["x"], **keys})
        if sheet := given["x"].sheet:
            click.echo(f"Note: X is the table of sheet {sheet}.", err=True)
    elif given.pop("resample"):
        raise click.UsageError("--resample needs --x.")
    elif "pilot" not in given and typed.intersection([*FORMAT, *ROLES]):
        raise click.UsageError("The options for reading a file need --x.")
    elif typed.intersection(FORMAT):
        given["file_format"] = take_format(given)
    settings = options.given(given)
    settings = {name: v for name, v in settings.items() if v != () and name not in FORMAT}
    lists = {"beta", "thresholds", "margins", "residuals"}
    # The name of a pilot's column may hold a comma.
    if "keep" in settings and "pilot" not in settings:
        settings["keep"] = ",".join(settings["keep"])
        lists.add("keep")
    for name in settings.keys() & lists:
        settings[name] = [part.strip() for part in settings[name].split(",")]
    return settings
