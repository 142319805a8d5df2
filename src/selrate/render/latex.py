"""LaTeX from templates, with every piece of text escaped."""

from pathlib import Path
from typing import Any

import jinja2

_SPECIAL = {
    **{character: "\\" + character for character in "&%$#_{}"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    # After a row's \\, these would be read as its options.
    "[": "{[}",
    "*": "{*}",
    "\n": " ",
    "—": "---",
    "±": r"\ensuremath{\pm}",
    "−": r"\ensuremath{-}",
    "≤": r"\ensuremath{\le}",
    "≥": r"\ensuremath{\ge}",
    "√": r"\ensuremath{\surd}",
}
_GREEK = "alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu nu xi - pi rho varsigma sigma tau upsilon varphi chi psi omega"
_SPECIAL |= {
    chr(ord("α") + i): rf"\ensuremath{{\{name}}}"
    for i, name in enumerate(_GREEK.split())
    if name != "-"
}


def escape(text: str) -> str:
    """Text that pdflatex prints as it stands."""
    return text.translate(str.maketrans(_SPECIAL))


def render_latex(template: Path, **values: Any) -> str:
    """Templates write <% statements %> and << expressions >>, since LaTeX has the braces."""
    environment = jinja2.Environment(
        "<%",
        "%>",
        "<<",
        ">>",
        "<#",
        "#>",
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters["tex"] = escape
    return environment.from_string(template.read_text(encoding="utf-8")).render(values)
