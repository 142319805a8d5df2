"""Options and output that several commands share."""

import json
from collections.abc import Callable
from typing import Any

import click

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]


class WholeNumber(click.IntRange):
    """A whole number that may be written 1e4."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> int:
        number = value if str(value).isdecimal() else click.FLOAT.convert(value, param, ctx)
        if isinstance(number, float) and not number.is_integer():
            self.fail(f"{value!r} is not a whole number.", param, ctx)
        return super().convert(number, param, ctx)


seed = click.option("--seed", type=WholeNumber(min=0), help="Seeds the simulation.  [default: 0]")
threads = click.option("--threads", type=WholeNumber(1, 256), default=1, show_default=True)
as_json = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
family = click.option(
    "--family",
    type=click.Choice(["linear", "logistic", "poisson"], case_sensitive=False),
    default="linear",
    show_default=True,
)
criterion = click.option(
    "--criterion",
    default="bic",
    show_default=True,
    help="aic, bic, hq, ric, aicc, cv, or your own a(n) as name=formula.",
)


def given(options: dict[str, Any]) -> dict[str, Any]:
    """The options that the user set, so that the library's defaults hold for the rest."""
    return {name: value for name, value in options.items() if value is not None}


def print_json(value: Any) -> None:
    """JSON has no NaN or infinity; they are written as null."""
    plain = json.loads(json.dumps(value), parse_constant=lambda _: None)
    click.echo(json.dumps(plain, indent=2, ensure_ascii=False))
