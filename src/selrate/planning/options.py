"""From the keywords of `rate` and `plan` to a study's keys, which have the same names."""

from typing import Any

from selrate.families import FAMILIES
from selrate.studies.study import SubsetStudy
from selrate.support.errors import InputError
from selrate.support.wording import close_to


def study_keys(given: dict[str, Any]) -> dict[str, Any]:
    """The keywords that are set and are keys of a study, so that its defaults hold for the rest."""
    settings = given["settings"]
    for key in settings:
        if not any(key in family.settings for family in FAMILIES.values()):
            raise InputError(f"unknown keyword {key!r}: {close_to(key, given)}")
    given = given | settings
    return {key: given[key] for key in SubsetStudy.config_keys() if given.get(key) is not None}


def require_model(keys: dict[str, Any], *sizes: str, hint: str = "") -> None:
    """Refuse keys that lack `beta`, or one of the `sizes` that no matrix `x` gives."""
    for key in ("beta",) if "x" in keys else (*sizes, "beta"):
        if key not in keys:
            raise InputError(f"`{key}=` is missing{hint}")
