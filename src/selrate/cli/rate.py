"""`selrate rate`"""

import sys
from typing import Any

import click

from selrate.cli import files, options


@click.command("rate")
@click.option("--n", type=options.WholeNumber(min=1), help="Sample size.")
@options.model
@click.option("--response", help="Logistic: bernoulli (the default) or threshold.")
@click.option("--replicates", type=options.WholeNumber(min=1), help="[default: 10000]")
@click.option(
    "--method",
    type=click.Choice(["simulate", "formula", "published"]),
    default="simulate",
    show_default=True,
    help="formula is selrate's closed form, checked by simulation; "
    "published is Chaurasia and Harel's eq. 8 or 9.",
)
@options.seed
@options.threads
@options.as_json
@files.reading
def command(as_json: bool, **given: Any) -> None:
    """How often the criterion picks exactly the true model."""
    from selrate.planning.rate import rate

    found = rate(**files.study_settings(given), progress=sys.stderr.isatty())
    if as_json:
        options.print_json(options.given(vars(found)))
    else:
        click.echo(found)
