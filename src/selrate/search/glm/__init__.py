"""Fits and exact searches in the families that Newton's method fits. `search` is the way in."""
