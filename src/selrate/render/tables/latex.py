"""LaTeX from templates, with every piece of text escaped."""

from collections.abc import Mapping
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
    "\N{FIGURE SPACE}": r"\hphantom{0}",
}
_COMMANDS = (
    "alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma "
    "varsigma tau upsilon varphi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Phi Psi Omega "
    "pm times le ge ne approx infty surd"
)
_CHARACTERS = "αβγδεζηθικλμνξπρσςτυφχψωΓΔΘΛΞΠΣΦΨΩ±×≤≥≠≈∞√"
_MATHS = {
    "−": "-",
    **{c: "\\" + name for c, name in zip(_CHARACTERS, _COMMANDS.split(), strict=True)},
    **{c: f"{{}}_{digit}" for digit, c in enumerate("₀₁₂₃₄₅₆₇₈₉")},
    **{c: f"{{}}^{digit}" for digit, c in enumerate("⁰¹²³⁴⁵⁶⁷⁸⁹")},
}
_ESCAPES = str.maketrans(_SPECIAL | {c: rf"\ensuremath{{{tex}}}" for c, tex in _MATHS.items()})


def escape(text: str) -> str:
    """Text that pdflatex prints as it stands."""
    return text.translate(_ESCAPES)


def _symbol(symbol: tuple[str, str]) -> str:
    letter, subscript = symbol
    lowered = rf"_{{\mathrm{{{subscript}}}}}" if subscript.isalpha() else f"_{subscript}"
    return f"${_MATHS.get(letter, letter)}{lowered * bool(subscript)}$"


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
    environment.filters |= {"tex": escape, "symbol": _symbol}
    return environment.from_string(template.read_text(encoding="utf-8")).render(values)


def newcommands(texts: Mapping[str, str]) -> str:
    """A macro for each text, by name. In braces, a comma adds no space in mathematics."""
    bodies = {name: escape(text).replace(",", "{,}") for name, text in texts.items()}
    return "".join(f"\\newcommand{{\\{name}}}{{{body}}}\n" for name, body in bodies.items())
