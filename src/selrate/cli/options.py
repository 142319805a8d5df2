"""Options and output that several commands share."""

import functools
import json
import re
import textwrap
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]


class WholeNumber(click.IntRange):
    """A whole number that may be written 1e4."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> int:
        number = value if str(value).isdecimal() else click.FLOAT.convert(value, param, ctx)
        if isinstance(number, float) and not number.is_integer():
            self.fail(f"{value!r} is not a whole number.", param, ctx)
        return super().convert(int(number), param, ctx)


seed = click.option("--seed", type=WholeNumber(min=0), help="Seeds the simulation.  [default: 0]")
threads = click.option("--threads", type=WholeNumber(1, 256), default=1, show_default=True)
as_json = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
family = click.option(
    "--family",
    type=str.lower,
    metavar="NAME",
    default="linear",
    show_default=True,
    help="Or logistic, poisson, binomial, negative-binomial, ordinal, multinomial.",
)
criterion = click.option(
    "--criterion",
    default="bic",
    show_default=True,
    help="aic, bic, hq, ric, aicc, ebic, cp, gcv, cv, or your own a(n) as name=formula.",
)
search = click.option(
    "--search",
    help="best-subset (the default), forward, backward, stepwise, lasso, scad and so on. "
    "The criterion may then be cv10 for 10 folds or, stepwise, p0.157 for p-values.",
)
work_limit = click.option(
    "--work-limit",
    type=click.FloatRange(min=0, min_open=True),
    metavar="OPERATIONS",
    help="Of one exact search; 1e9 is about a second.",
)


def plot(what: str) -> Decorator:
    return click.option(
        "--plot",
        type=click.Path(dir_okay=False, writable=True, path_type=Path),
        callback=_checked_plot,
        help=f"Draw {what} in this PDF, SVG or PNG file.",
    )


def _checked_plot(_: click.Context, option: click.Parameter, path: Path | None) -> Path | None:
    """Refused now, and not after minutes of simulation."""
    if path and path.suffix.lower() not in (".pdf", ".svg", ".png", ".eps", ".tif", ".tiff"):
        raise click.BadParameter("name a PDF, SVG, PNG, EPS or TIFF file.")
    if path and not path.parent.is_dir():
        raise click.BadParameter(f"there is no folder {path.parent}.")
    return path


def together(*decorators: Decorator) -> Decorator:
    """Several options as one decorator, listed by --help in this order."""
    return lambda command: functools.reduce(
        lambda inner, add: add(inner), reversed(decorators), command
    )


def wrap(text: str) -> str:
    return textwrap.fill(text, 88, subsequent_indent="  ", break_on_hyphens=False)


def given(options: dict[str, Any]) -> dict[str, Any]:
    """The options that the user set, so that the library's defaults hold for the rest."""
    return {name: value for name, value in options.items() if value is not None}


def with_flags(text: str, command: click.Command | None = None) -> str:
    """The library names its options as `keyword=`; on the command line they are flags."""
    options = (command or click.get_current_context().command).params
    flags = {option.name: option.opts[0] for option in options}
    # Those for reading a study's `x` are named as its keys.
    text = re.sub(r"`(\w+):`", lambda m: flags.get(m[1], m[0]), text)
    return re.sub(r"`(\w+)=`", lambda m: flags.get(m[1], f"--{m[1].replace('_', '-')}"), text)


def print_json(value: Any) -> None:
    """JSON has no NaN or infinity; they are written as null."""
    plain = json.loads(json.dumps(value), parse_constant=lambda _: None)
    click.echo(json.dumps(plain, indent=2, ensure_ascii=False))


# The options that describe a subset study. `files.study_settings` reads them.
model = together(
    click.option("--p", type=WholeNumber(min=1), help="Number of predictors."),
    click.option("--beta", help="The first coefficients, such as 3,2. The rest are zero."),
    criterion,
    search,
    family,
    click.option("--true-family", help="The family that responses are drawn from, if another."),
    click.option("--trials", type=WholeNumber(min=1), help="Binomial: in each row."),
    click.option("--theta", type=float, help="Negative binomial: the variance is μ + μ²/theta."),
    click.option("--categories", type=WholeNumber(min=2), help="Ordinal or multinomial."),
    click.option("--thresholds", help="Ordinal: increasing logits, such as -1,0,1."),
    click.option(
        "--margins",
        help="Each predictor's law: continuous, binary, proportion, ordinal or nominal. "
        "The last stands for the rest, as in binary,continuous.",
    ),
    click.option(
        "--design", help="iid-normal (the default), correlated-normal or correlated-gamma."
    ),
    click.option(
        "--covariance", help="Of a correlated design: equicorrelated (the default) or ar1."
    ),
    click.option("--rho", type=float, help="Of a correlated design.  [default: 0.85]"),
    click.option("--correlation", help="With other margins, --rho is pearson or latent."),
    click.option("--x", metavar="FILE", help="Your own predictors, of which n rows are used."),
    click.option("--resample", is_flag=True, help="Draw the rows of --x with replacement."),
    click.option(
        "--errors", help="normal, t5, laplace or gumbel.  [default: normal; none in a GLM]"
    ),
    click.option("--residuals", help="Draw the errors from these numbers, such as -2,0.5,1.5."),
    click.option("--sigma", type=float, help="Multiplies the errors.  [default: 1]"),
    click.option("--snr", type=float, help="Var(Xβ) / Var(σε), in place of --sigma."),
    click.option("--intercept", type=float, help="The true intercept; every model then fits one."),
    click.option("--candidates", help="all-subsets (the default) or nested."),
    click.option("--p-true", type=WholeNumber(min=0), help="Keep so many of the coefficients."),
    click.option(
        "--keep",
        multiple=True,
        metavar="A,B",
        help="What every model holds: predictors' numbers, or a pilot's columns.",
    ),
    work_limit,
)
