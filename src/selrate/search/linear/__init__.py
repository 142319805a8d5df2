"""Exact searches of linear models. `search` is the way in."""
