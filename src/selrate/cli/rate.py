"""`selrate rate`"""

import sys
from typing import Any

import click

from selrate.cli import files, options
from selrate.cli.output import print_json


@click.command("rate")
@click.option("--n", type=options.POSITIVE, help="Sample size.")
@options.model
@click.option("--response", help="Logistic: bernoulli (the default) or threshold.")
@click.option("--replicates", type=options.POSITIVE, help="[default: 10000]")
@click.option(
    "--method",
    type=click.Choice(["simulate", "formula", "published"]),
    help="formula is selrate's closed form, checked by simulation; "
    "published is Chaurasia and Harel's eq. 8 or 9.  [default: simulate]",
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
        print_json({key: value for key, value in vars(found).items() if value is not None})
    else:
        click.echo(found)
