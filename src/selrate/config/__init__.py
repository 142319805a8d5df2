"""Validated descriptions of what a config asks for, besides its studies."""
