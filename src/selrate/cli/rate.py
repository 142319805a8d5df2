"""`selrate rate`"""

import sys
from typing import Any

import click

from selrate.cli import options


@click.command("rate")
@click.option("--n", type=options.WholeNumber(min=1), required=True, help="Sample size.")
@options.model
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
def command(method: Any, seed: int | None, threads: int, as_json: bool, **model: Any) -> None:
    """How often the criterion picks exactly the true model."""
    for name in ("p", "beta"):
        if model[name] is None:
            raise click.UsageError(f"Missing option '--{name}'.")
    from selrate.planning.rate import rate

    settings = options.study_settings(model) | options.given({"seed": seed})
    found = rate(**settings, method=method, threads=threads, progress=sys.stderr.isatty())
    if as_json:
        options.print_json(options.given(vars(found)))
    else:
        click.echo(found)
