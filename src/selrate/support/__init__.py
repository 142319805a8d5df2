"""Plumbing that knows no statistics: array types, errors, compiling, threads."""
