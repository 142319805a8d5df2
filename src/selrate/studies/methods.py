"""Selection methods. A name such as `lasso-cv10` is a search, and the rule that stops it."""

import ast
import difflib
import pkgutil
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import BeforeValidator, Field, model_validator
from pydantic.json_schema import SkipJsonSchema

from selrate.families import Family
from selrate.studies.criteria import BUILT_IN, Criterion
from selrate.studies.plugins import read_source
from selrate.support.errors import InputError, under
from selrate.support.registry import Registry
from selrate.support.schema import Count, Labelled, Probability, Strict, as_sequence
from selrate.support.wording import close_to

Rule = Literal["criterion", "folds", "level"]
BEST_SUBSET = "best-subset"
_SPELLED: dict[Rule, str] = {"criterion": "bic", "folds": "cv10", "level": "p0.157"}
_ONE_SE = "-1se"


class _ElasticNet(Strict):
    alpha: Annotated[float, Field(ge=0, le=1)] = 0.5


class _Scad(Strict):
    gamma: Annotated[float, Field(gt=2)] = 3.7


class _Mcp(Strict):
    gamma: Annotated[float, Field(gt=1)] = 3.0


@dataclass(frozen=True)
class Search:
    """A way to select in a batch of data sets.

    Parameters
    ----------
    name, label
        What configs and exhibits call it.
    select
        A function of a batch (`DataSets`) and the `Method`, which returns `Selections`. Written
        as `module:function`, it is loaded when it is first used.
    rules
        What may follow its name: a `criterion`, a number of `folds` or a `level` for p-values.
    rows
        Whether it reads the rows of a linear data set, and not just their sufficient statistics.
        Cross-validation always gets rows.
    standardises
        Whether it scales columns by their standard deviations.
    wide
        Whether it takes more columns than rows.
    factors
        Whether it takes nominal predictors, whose columns enter and leave together.
    families
        The names of the families that it takes; by default, all.
    together
        Whether `select` takes a list of methods, so that they share work, and returns a list.
    description
        What it does, for the report. The rule is added: "… by BIC".
    work
        Roughly, the nanoseconds of one linear fit of n rows and p columns. It sizes the shards.
    settings
        A model of the `args` that it takes, with their defaults.
    one_se
        Whether `-1se` may follow its number of folds.

    Examples
    --------
    >>> import selrate
    >>> def strongest(data, method):
    ...     size = abs(data.gram[:, 0, 1:])
    ...     return selrate.Selections.of(size == size.max(axis=1, keepdims=True))
    >>> _ = selrate.METHODS.register(Search("strongest", "Strongest", strongest))
    >>> study = selrate.SubsetStudy(n=50, p=4, beta=[5], methods=["strongest"], replicates=100)
    >>> selrate.simulate(study).rate.item()
    1.0
    """

    name: str
    label: str
    select: Callable[..., Any] | str
    rules: tuple[Rule, ...] = ()
    rows: bool = False
    standardises: bool = False
    wide: bool = False
    factors: bool = True
    families: tuple[str, ...] | None = None
    together: bool = False
    description: str = ""
    work: Callable[[int, int], float] = lambda n, p: 100 * p * p
    settings: type[Strict] = Strict
    one_se: bool = False

    @property
    def forms(self) -> list[str]:
        """A method's name for each of its rules."""
        return [f"{self.name}-{_SPELLED[rule]}" for rule in self.rules] or [self.name]

    @property
    def function(self) -> Callable[..., Any]:
        return pkgutil.resolve_name(self.select) if isinstance(self.select, str) else self.select


def _stepwise(name: str, **options: Any) -> Search:
    return Search(
        name,
        name.capitalize(),
        f"selrate.methods.stepwise:{name}",
        tuple(_SPELLED),
        work=lambda n, p: 2000 + p * min(n, p) * (10 + min(n, p) / 5),
        **options,
    )


def _penalised(name: str, label: str, what: str, wide: bool = True, **options: Any) -> Search:
    return Search(
        name,
        label,
        f"selrate.methods.penalised.selecting:{name.replace('-', '_')}",
        ("criterion", "folds"),
        description=f"{what}, with its penalty chosen",
        wide=wide,
        one_se=True,
        standardises=True,
        factors=False,
        families=("linear", "logistic", "poisson", "binomial"),
        work=lambda n, p: 1000 * p + 10 * p * min(n, p),
        **options,
    )


METHODS = Registry[Search](
    "method",
    Search(
        BEST_SUBSET,
        "Best subset",
        "selrate.methods.best_subset:best_subsets",
        ("criterion", "folds"),
        together=True,
        description="The best of all candidate models, found exactly and chosen",
    ),
    _stepwise(
        "forward", wide=True, description="Predictors are added to the empty model, one at a time,"
    ),
    _stepwise("backward", description="Predictors are dropped from the full model, one at a time,"),
    _stepwise(
        "stepwise",
        wide=True,
        description="From the empty model, predictors are added or dropped, one at a time,",
    ),
    _penalised("lasso", "Lasso", "The lasso"),
    _penalised("adaptive-lasso", "Adaptive lasso", "The lasso weighted by the full fit", False),
    _penalised("relaxed-lasso", "Relaxed lasso", "The lasso blended with its model's refit"),
    _penalised("elastic-net", "Elastic net", "The elastic net", settings=_ElasticNet),
    _penalised("scad", "SCAD", "Smoothly clipped absolute deviation", settings=_Scad),
    _penalised("mcp", "MCP", "The minimax concave penalty", settings=_Mcp),
    Search(
        "full",
        "Full model",
        "selrate.methods.yardsticks:full",
        description="Every predictor is kept",
    ),
    Search(
        "oracle",
        "Oracle",
        "selrate.methods.yardsticks:oracle",
        wide=True,
        description="Exactly the true predictors are kept",
    ),
    Search(
        "python",
        "Your function",
        "selrate.methods.user:users_function",
        rows=True,
        wide=True,
        work=lambda n, p: 2e6,
    ),
)


class Method(Labelled):
    """A name such as `bic`, `backward-p0.157` or `lasso-cv10`, or the keys below.

    Examples
    --------
    >>> method = Method.parse("lasso-cv10")
    >>> method.search, method.folds, method.label
    ('lasso', 10, 'Lasso, 10-fold CV')
    """

    incidental: ClassVar[tuple[str, ...]] = ("label", "seconds")

    name: Annotated[str, Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9_.-]{0,79}$")]
    label: str
    """What figures and tables call it."""
    search: str = BEST_SUBSET
    criterion: Criterion | None = None
    folds: Annotated[Count, Field(ge=2)] | None = None
    """Cross-validation with this many folds, in place of a criterion."""
    one_se: bool = False
    """Take the simplest model within one standard error of the least cross-validated error."""
    level: Probability | None = None
    """A p-value for entry and removal, in place of a criterion."""
    python: str | SkipJsonSchema[Callable[..., Any]] | None = None
    """`file.py:function`, which is called with (x, y, rng); in Python, the function itself."""
    args: dict[str, Any] = Field(default={})
    """Keywords for that function, or the settings of a built-in method, such as `alpha`."""
    files: Annotated[tuple[Path, ...], BeforeValidator(as_sequence)] = ()
    """The data files that it reads. An edit of one reruns the method."""
    seconds: Annotated[float, Field(gt=0, le=1e6)] | None = None
    """About how long one fit takes. It only divides the work."""

    @model_validator(mode="before")
    @classmethod
    def _spelled_out(cls, value: Any) -> Any:
        if isinstance(value, str):
            return _read(value)
        if isinstance(value, dict) and "a" in value:
            value = Criterion.parse(value)
        if isinstance(value, Criterion):
            return {"name": value.name, "label": value.label, "criterion": value}
        if callable(value):
            value = {"name": getattr(value, "__name__", "mine").strip("<>_"), "python": value}
        if not isinstance(value, dict) or "name" not in value:
            return value
        keys = {"label": value["name"]} | value
        if keys.get("python"):
            return {"search": "python"} | keys
        if "method" in keys:
            return _read(str(keys.pop("method"))) | keys
        if keys.keys() & {"search", *_SPELLED}:
            return keys
        return _read(str(value["name"])) | value

    @model_validator(mode="after")
    def _complete(self) -> Self:
        rules = self.searcher.rules
        given = {rule for rule in _SPELLED if getattr(self, rule)}
        with under(self.name):
            if len(given) != bool(rules) or not given.issubset(rules):
                raise InputError(f"write this method like {' or '.join(self.searcher.forms)}")
            if (self.search == "python") != (self.python is not None):
                raise InputError("write it {name: mine, python: mine.py:pick}")
            if self.one_se and not (self.searcher.one_se and self.cross_validates):
                raise InputError(f"{_ONE_SE} follows a method such as lasso-cv10")
            if self.files and not self.python:
                raise InputError("`files` goes with a `python` function")
            with under("args"):
                _ = self.settings
        if isinstance(self.python, str):
            _check_function(self.python)
        for path in self.files:
            if not path.is_file():
                raise InputError(f"files: {path} is not a file")
        return self

    @classmethod
    def of(cls, criterion: Criterion) -> "Method":
        """The best of all candidates by this criterion."""
        return cls.model_construct(name=criterion.name, label=criterion.label, criterion=criterion)

    @property
    def description(self) -> str:
        """One sentence, for the report."""
        given = ", ".join(f"{key} = {value}" for key, value in self.settings.items())
        if isinstance(self.python, str):
            return f"Your function {Path(self.python).name}{given and f', with {given}'}."
        rule = ""
        if self.criterion and self.criterion.is_built_in:
            rule = f" by {self.criterion.label}"
        elif self.criterion:
            rule = f" by the penalty {self.criterion.a} for each parameter"
        elif self.folds:
            rule = f" by {self.folds}-fold cross-validation"
        elif self.level:
            rule = f" by p-values, at the level {self.level:g}"
        if self.one_se:
            rule += " and the one-standard-error rule"
        search = self.searcher.description or self.searcher.label
        return f"{search.removesuffix('.')}{rule}{given and f' ({given})'}."

    @property
    def settings(self) -> dict[str, Any]:
        """`args`, with a built-in method's defaults."""
        return self.args if self.python else self.searcher.settings.parse(self.args).model_dump()

    @property
    def searcher(self) -> Search:
        return METHODS[self.search]

    @property
    def is_exact(self) -> bool:
        """Is it the best of all candidates by a criterion?"""
        return self.search == BEST_SUBSET and self.criterion is not None

    @property
    def cross_validates(self) -> bool:
        return bool(self.folds or (self.criterion and self.criterion.cross_validates))

    def fits(self, family: Family) -> bool:
        named = family.name in (self.searcher.families or [family.name])
        return named and (family.is_plain or not self.folds)

    def work(self, n: int, p: int, family: Family) -> float:
        """Roughly, the nanoseconds that a search other than the best subset takes on a data set."""
        fits = 1 + (self.folds or n * self.cross_validates)  # the whole, and each training set
        work = fits * self.searcher.work(n, p)
        if family.least_squares:
            gram_matrices = n * p * p * bool(self.folds)
            return work + gram_matrices
        if self.search == "backward":
            work *= 2 + p / 15  # most of its fits are of large models
        return work * family.linear_predictors**2 * (n + 50) / 8  # each step passes over the rows

    @property
    def needs_rows(self) -> bool:
        return self.searcher.rows or self.cross_validates

    @property
    def file(self) -> Path | None:
        return Path(self.python.rpartition(":")[0]) if isinstance(self.python, str) else None


def method_of(search: str, rule: str | Criterion | Method) -> Method:
    """From the two options of `rate` and `plan`. `rule` may also name a whole method."""
    if search == BEST_SUBSET:
        return Method.parse(rule)
    searcher = METHODS[str(search).lower()]
    if isinstance(rule, Criterion):
        names = {"name": f"{searcher.name}-{rule.name}", "label": f"{searcher.label}, {rule.label}"}
        return Method.parse(names | {"search": searcher.name, "criterion": rule})
    if not isinstance(rule, str):
        raise InputError("`criterion=` is a whole method, so it takes no `search=`")
    return Method.parse(f"{searcher.name}-{rule}" if searcher.rules else searcher.name)


def _read(text: str) -> dict[str, Any]:
    """The keys of a name such as `forward-cv10`, or `forward-root=sqrt(n)/4`."""
    name, equals, formula = map(str.strip, text.partition("="))
    name = name if equals or name in METHODS else name.lower()
    if name in METHODS and not equals:
        return {"name": name, "search": name, "label": METHODS[name].label}
    prefixes = [search for search in METHODS if name.startswith(f"{search}-")]
    search = max(prefixes, key=len, default=BEST_SUBSET)
    keys: dict[str, Any] = {"name": name, "search": search, "one_se": name.endswith(_ONE_SE)}
    rule = name.removesuffix(_ONE_SE).removeprefix(f"{search}-") + equals + formula
    if match := re.fullmatch(r"cv(\d+)", rule):
        keys["folds"] = match[1]
        label = f"{match[1]}-fold CV"
    elif match := re.fullmatch(r"p(\d*\.?\d+)", rule):
        keys["level"] = match[1]
        label = f"p < {match[1]}"
    elif equals or rule in BUILT_IN:
        keys["criterion"] = Criterion.parse(rule)
        label = keys["criterion"].label
    else:
        raise InputError(
            f"unknown criterion or method {name!r}: {_suggestion(name)} (your own criterion is "
            "written name=formula, such as root=sqrt(n)/4, and your own method "
            "{name: mine, python: mine.py:pick})"
        )
    label += ", 1 SE" * keys["one_se"]
    alone = search == BEST_SUBSET and "criterion" in keys
    return keys | {"label": label if alone else f"{METHODS[search].label}, {label}"}


def _suggestion(name: str) -> str:
    searches = [search for search in METHODS if search not in (BEST_SUBSET, "python")]
    forms = [form for search in searches for form in METHODS[search].forms]
    # A shared rule makes two names look alike, but says nothing of which search was meant.
    search, _, _ = name.removesuffix(_ONE_SE).rpartition("-")
    if search and not difflib.get_close_matches(search, searches):
        return f"the searches are {', '.join(searches)}"
    return close_to(name, [*BUILT_IN, "cv10", *forms])


def _check_function(reference: str) -> None:
    """Without running the file, which may load slow libraries."""
    file, _, function = reference.rpartition(":")
    if not file or not function.isidentifier():
        raise InputError(f"python: expected FILE.py:FUNCTION, got {reference!r}")
    try:
        tree = ast.parse(read_source(Path(file)), file)
    except (SyntaxError, ValueError) as error:
        raise InputError(f"python: {file} is not Python: {error}") from None
    names = {
        getattr(node, key, None) for node in ast.walk(tree) for key in ("name", "asname", "id")
    }
    if not {function, "*"} & names:
        raise InputError(f"python: {file} defines no {function!r}")
