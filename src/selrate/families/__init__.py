"""The families of responses, and the table through which they are found.

Each family is one class: how to draw it, its likelihood with derivatives, and a certified bound
if it has one. Importing them does not load numba; a search compiles the family that it uses.
"""

from typing import Any

from selrate.families.base import Family, Linear
from selrate.families.binomial import Binomial, Logistic
from selrate.families.multinomial import Multinomial
from selrate.families.negative_binomial import NegativeBinomial
from selrate.families.ordinal import Ordinal
from selrate.families.poisson import Poisson
from selrate.support.errors import InputError
from selrate.support.registry import Registry

__all__ = ["FAMILIES", "Family", "family_named"]


FAMILIES: Registry[type[Family]] = Registry(
    "family", Linear, Logistic, Poisson, Binomial, NegativeBinomial, Ordinal, Multinomial
)


def family_named(name: str, **settings: Any) -> Family:
    """The family of this name.

    Parameters
    ----------
    name : str
        A key of `FAMILIES`.
    **settings
        Those that the family lists in its `settings`. None stands for the default.

    Examples
    --------
    >>> family_named("multinomial", categories=4).parameters(columns=2, intercept=True)
    9
    """
    family = FAMILIES[name]
    given = {key: value for key, value in settings.items() if value is not None}
    for key in given.keys() - set(family.settings):
        users = [other.name for other in FAMILIES.values() if key in other.settings]
        hint = f"; it is for {' or '.join(users)}" if users else ""
        raise InputError(f"{key}: the {name} family has no such setting{hint}")
    for key in family.settings:
        if key not in given and not hasattr(family, key):
            raise InputError(f"{key}: the {name} family needs this setting")
    return family(**given)
