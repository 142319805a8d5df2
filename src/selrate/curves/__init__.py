"""Rates as functions of n: exact forms, mean functions and sample sizes."""
