"""Options that several commands share."""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]


class WholeNumber(click.IntRange):
    """A whole number that may be written 1e4."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> int:
        number = value if str(value).isdecimal() else click.FLOAT.convert(value, param, ctx)
        if isinstance(number, float) and not number.is_integer():
            self.fail(f"{value!r} is not a whole number.", param, ctx)
        return super().convert(int(number), param, ctx)


COUNT = WholeNumber(min=0)
POSITIVE = WholeNumber(min=1)

seed = click.option("--seed", type=COUNT, help="Seeds the simulation.  [default: 0]")
threads = click.option("--threads", type=WholeNumber(1, 256), help="[default: 1]")
as_json = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
family = click.option(
    "--family",
    type=str.lower,
    metavar="NAME",
    help="Or logistic, poisson, binomial, negative-binomial, ordinal, multinomial.  "
    "[default: linear]",
)
criterion = click.option(
    "--criterion",
    help="aic, bic, hq, ric, aicc, ebic, cp, gcv, cv, or your own a(n) as name=formula.  "
    "[default: bic]",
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


def typed(options: dict[str, Any]) -> dict[str, Any]:
    """The options that the user set, so that the library's defaults hold for the rest."""
    source = click.get_current_context().get_parameter_source
    return {name: options[name] for name in options if source(name) is not ParameterSource.DEFAULT}


# The options that describe a subset study. `files.study_settings` reads them.
model = together(
    click.option("--p", type=POSITIVE, help="Number of predictors."),
    click.option("--beta", help="The first coefficients, such as 3,2. The rest are zero."),
    criterion,
    search,
    family,
    click.option("--true-family", help="The family that responses are drawn from, if another."),
    click.option("--trials", type=POSITIVE, help="Binomial: in each row."),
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
    click.option("--p-true", type=COUNT, help="Keep so many of the coefficients."),
    click.option(
        "--keep",
        multiple=True,
        metavar="A,B",
        help="What every model holds: predictors' numbers, or a pilot's columns.",
    ),
    work_limit,
)
