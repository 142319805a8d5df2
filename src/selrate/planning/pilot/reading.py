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
    truth = as_list(given.get("truth"))
    keep = as_list(given.get("keep"))
    options = {key: given[key] for key in given.keys() & _READING}
    try:
        # A true predictor, like a kept one, must be a term of the design.
        design = read_design(given["pilot"], given["response"], keep=truth + keep, **options)
    except InputError as error:
        if not truth:
            raise
        source = "`truth=`" + " or `keep=`" * bool(keep)
        raise InputError(str(error).replace("`keep=`", source)) from None
    if np.ptp(getattr(design.family, "trials", 1)):
        raise InputError("`trials=` must be the same in every row of a pilot")
    names = [term.name for term in design.terms]
    return Pilot.of(design, find_names(truth, names, "truth"), find_names(keep, names, "keep"))
