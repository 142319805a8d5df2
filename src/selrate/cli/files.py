"""The options that say how to read a data file, for `select`, `--pilot` and `--x`."""

from collections.abc import Iterable
from typing import Any

import click

from selrate.cli import options

FORMAT = ("separator", "decimal", "encoding", "missing", "not_missing", "skip_lines", "sheet")
ROLES = ("exclude", "factors", "numeric")
_SEPARATORS = {"tab": "\t", "\\t": "\t", "space": " "}


def columns(*names: str, help: str) -> options.Decorator:
    return click.option(*names, multiple=True, metavar="A,B", help=help)


def _line_numbers(context: click.Context, option: click.Parameter, given: list[str]) -> list[int]:
    parts = (part for entry in given for part in entry.split(","))
    return [options.POSITIVE.convert(part, option, context) for part in parts]


order = columns("--order", help="The response's categories, from the lowest or the baseline.")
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
    click.option("--encoding", help="[default: utf-8-sig]"),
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


def with_format(settings: dict[str, Any]) -> dict[str, Any]:
    """The settings, with those of the file's format as one `file_format`."""
    if keys := _take(settings, FORMAT):
        from selrate.datasets.options import FileFormat

        settings["file_format"] = FileFormat.parse(keys)
    return settings


def study_settings(given: dict[str, Any]) -> dict[str, Any]:
    """The keywords of `rate` or `plan`."""
    settings = options.typed(given)
    if "x" in settings:
        from selrate.studies.matrix import DesignMatrix

        keys = _take(settings, [*FORMAT, *ROLES, "resample"])
        settings["x"] = DesignMatrix.parse({"file": settings["x"], **keys})
        if sheet := settings["x"].sheet:
            click.echo(f"Note: X is the table of sheet {sheet}.", err=True)
    elif "resample" in settings:
        raise click.UsageError("--resample needs --x.")
    elif "pilot" not in given and settings.keys() & {*FORMAT, *ROLES}:
        raise click.UsageError("The options for reading a file need --x.")
    lists = {"beta", "thresholds", "margins", "residuals"}
    # The name of a pilot's column may hold a comma.
    if "keep" in settings and "pilot" not in settings:
        settings["keep"] = ",".join(settings["keep"])
        lists.add("keep")
    for name in settings.keys() & lists:
        settings[name] = [part.strip() for part in settings[name].split(",")]
    return with_format(settings)


def _take(settings: dict[str, Any], names: Iterable[str]) -> dict[str, Any]:
    return {name: settings.pop(name) for name in names if name in settings}
