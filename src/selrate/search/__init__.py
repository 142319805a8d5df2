"""The exact best model of a data set."""
