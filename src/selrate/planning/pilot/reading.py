"""From `plan`'s options to a pilot."""

from typing import Any

import numpy as np

from selrate.datasets.options import as_list, find_names
from selrate.planning.pilot.model import Pilot
from selrate.selection.design import read_design
from selrate.support.errors import InputError

_READING = {"family", "trials", "order", "exclude", "factors", "numeric", "file_format"}


def read_pilot(given: dict[str, Any]) -> Pilot:
    """`given` has the keywords of `plan` that are set."""
    named = {key: as_list(given[key]) for key in ("truth", "keep") if key in given}
    options = {key: given[key] for key in given.keys() & _READING}
    try:
        # A true predictor, like a kept one, must be a term of the design.
        held = [name for names in named.values() for name in names]
        design = read_design(given["pilot"], given["response"], keep=held, **options)
    except InputError as error:
        source = " or ".join(f"`{key}=`" for key in named)
        raise InputError(str(error).replace("`keep=`", source or "`keep=`")) from None
    if np.ptp(getattr(design.family, "trials", 1)):
        raise InputError("`trials=` must be the same in every row of a pilot")
    names = [term.name for term in design.terms]
    truth, keep = (find_names(named.get(key, ()), names, key) for key in ("truth", "keep"))
    return Pilot.of(design, truth, keep)
