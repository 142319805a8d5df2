"""From a user's data and options to the design matrix of a selection or a pilot."""

from selrate.selection.design.matrix import Design
from selrate.selection.design.reading import read_design
from selrate.selection.design.terms import Term

__all__ = ["Design", "Term", "read_design"]
