"""From the keywords of `rate` and `plan` to a study's keys, which have the same names."""

from typing import Any

from selrate.studies.study import SubsetStudy
from selrate.support.errors import InputError


def study_keys(given: dict[str, Any]) -> dict[str, Any]:
    """The keywords that are set and are keys of a study, so that its defaults hold for the rest."""
    return {key: given[key] for key in SubsetStudy.config_keys() if given.get(key) is not None}


def require_model(keys: dict[str, Any], *sizes: str, hint: str = "") -> None:
    """Refuse keys that lack `beta`, or one of the `sizes` that no matrix `x` gives."""
    for key in ("beta",) if "x" in keys else (*sizes, "beta"):
        if key not in keys:
            raise InputError(f"`{key}=` is missing{hint}")
