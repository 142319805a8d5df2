"""What exhibits call keys and their values. Between dollar signs is matplotlib's mathematics."""

import re
from collections.abc import Collection, Sequence
from functools import partial
from typing import Any

from selrate.config.labels import Labels
from selrate.support.wording import as_text

MISSING = "—"
# A key's letter, and its subscript.
SYMBOLS = {
    "n": ("n", ""),
    "p": ("p", ""),
    "p_true": ("p", "*"),
    "penalty": ("a(n)", ""),
    "x": ("x", ""),
    "d_max": ("d", "max"),
    "beta": ("β", ""),
    "rho": ("ρ", ""),
    "sigma": ("σ", ""),
    "theta": ("θ", ""),
}
_NAMES = {
    "n": "Sample size",
    "p": "Predictors",
    "p_true": "True predictors",
    "x": "Range of",
    "beta": "Coefficients",
    "rho": "Correlation",
    "sigma": "Error scale",
    "theta": "Dispersion",
    "rate": "Success rate",
    "overfit": "Overfit rate",
    "underfit": "Underfit rate",
    "snr": "Signal-to-noise ratio",
    "larger_rate": "Rate of the larger model",
}
# Keys whose values need no name beside them.
SELF_EXPLAINING = ("criterion", "method", "candidate", "measure")
_PHRASES = dict.fromkeys((*SELF_EXPLAINING, "truth", "predictors"), "{}") | {
    "family": "{} model",
    "errors": "{} errors",
    "response": "{} response",
    "candidates": "{} candidates",
    "covariance": "{} covariance",
    "predictor": "$x_{{{}}}$",
    "snr": "SNR = {}",
    "versus": "minus {}",
}
_SPELLED = {
    "ar1": "AR(1)",
    "none": "no",
    "bernoulli": "Bernoulli",
    "gumbel": "Gumbel",
    "laplace": "Laplace",
    "poisson": "Poisson",
}
_MATHS = re.compile(r"(?<!\\)\$(.*?)\$")


def plain(text: str) -> str:
    """A user's text, kept from being read as mathematics."""
    return text.replace("$", r"\$")


def without_maths(text: str) -> str:
    """The same words with upright symbols: `p*` for `$p_{\\!*}$`."""
    return _MATHS.sub(lambda found: re.sub(r"\\(!|mathdefault)|[_^{}]", "", found[1]), text)


def as_prose(text: str) -> str:
    """A figure's text as a table or a page prints it."""
    return without_maths(text).replace(r"\$", "$")


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:] if text[:1].isascii() else text


def span(counts: Collection[float]) -> str:
    """`100`, or `20 to 2,000`."""
    return " to ".join(f"{count:,.0f}" for count in sorted({min(counts), max(counts)}))


def label(labels: Labels, key: str, value: Any) -> str:
    """A value's name, as plain text."""
    if key == "measure":
        return measure_label(labels, value)
    return labels.get(key, {}).get(value) or as_text(value)


def measure_label(labels: Labels, name: str) -> str:
    """`Model error`; `Bias, predictor 2`."""
    known = labels.get("measure", {})
    stem, _, predictor = name.rpartition("_")
    if name not in known and stem in known:
        return f"{known[stem]}, predictor {predictor}"
    return known.get(name) or name_of(name)


def name_of(key: str) -> str:
    return _NAMES.get(key) or key.replace("_", " ").capitalize()


def axis_label(key: str) -> str:
    """`Sample size $n$`."""
    return f"{name_of(key)} {_symbol(key)}" if key in SYMBOLS else plain(name_of(key))


def phrase(labels: Labels, key: str, value: Any) -> str:
    """A key at one value: `$p$ = 3`, `BIC`, `Laplace errors`."""
    text = plain(label(labels, key, value))
    if key in _PHRASES:
        own_words = key in (*SELF_EXPLAINING, "truth", "versus")
        return _PHRASES[key].format(text if own_words else _SPELLED.get(text, text))
    name = _symbol(key) if key in SYMBOLS else plain(key.replace("_", " "))
    if text[:1].isalpha():
        return f"{name}: {text}"
    if key in SYMBOLS:
        text = text.replace("-", "−")
    return f"{name} {'∈' if key == 'x' else '='} {text}"


def key_values(rows: Any, keys: Sequence[str]) -> list[tuple[Any, ...]]:
    """For each row of a table, its values of these keys."""
    return list(map(tuple, rows[list(keys)].to_numpy(object, na_value=MISSING)))


def phrases(labels: Labels, rows: Any, keys: Sequence[str]) -> list[str]:
    """For each row of a table, its values of these keys in words."""
    values = key_values(rows, keys)
    said = {row: ", ".join(map(partial(phrase, labels), keys, row)) for row in set(values)}
    if labels and len(set(said.values())) < len(said):
        return phrases({}, rows, keys)  # labels may repeat, and names cannot
    return [said[row] for row in values]


def _symbol(key: str) -> str:
    letter, subscript = SYMBOLS[key]
    return rf"${letter}_{{\!{subscript}}}$" if subscript else f"${letter}$"
