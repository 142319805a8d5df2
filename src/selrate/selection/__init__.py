"""The exact best subset of a data set, and how uncertain that choice is."""

from selrate.selection.api import select, selected_by_bic
from selrate.selection.result import Selection

__all__ = ["Selection", "select", "selected_by_bic"]
