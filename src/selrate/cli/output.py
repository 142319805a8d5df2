"""How the commands print: paragraphs, tables and JSON."""

import json
import re
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import click


def with_flags(text: str, command: click.Command | None = None) -> str:
    """The library names its options as `keyword=`; on the command line they are flags."""
    options = (command or click.get_current_context().command).params
    flags = {option.name: option.opts[0] for option in options}
    # Those for reading a study's `x` are named as its keys.
    text = re.sub(r"`(\w+):`", lambda m: flags.get(m[1], m[0]), text)
    return re.sub(r"`(\w+)=`", lambda m: flags.get(m[1], f"--{m[1].replace('_', '-')}"), text)


def wrap(text: str, indent: str = "  ") -> str:
    return textwrap.fill(with_flags(text), 88, subsequent_indent=indent, break_on_hyphens=False)


def print_sections(sections: Iterable[Iterable[str]]) -> None:
    """Each one's lines, with a blank line between those that have any."""
    texts = ("\n".join(lines).strip() for lines in sections)
    click.echo("\n\n".join(filter(None, texts)))


def print_json(value: Any) -> None:
    """JSON has no NaN or infinity; they are written as null."""
    plain = json.loads(json.dumps(value), parse_constant=lambda _: None)
    click.echo(with_flags(json.dumps(plain, indent=2, ensure_ascii=False)))


def table(headings: Sequence[str], rows: Sequence[Sequence[Any]]) -> Iterator[str]:
    """Names on the left and numbers on the right, without the columns that are empty."""
    lines = [headings, *([f"  {name}", *map(_cell, cells)] for name, *cells in rows)]
    columns = [column for column in zip(*lines, strict=True) if any(column[1:])]
    widths = [max(map(len, column)) for column in columns]
    for name, *cells in zip(*columns, strict=True):
        yield "  ".join([name.ljust(widths[0]), *map(str.rjust, cells, widths[1:])]).rstrip()


def _cell(value: str | float | tuple[float, float] | None) -> str:
    if isinstance(value, tuple):
        return " to ".join(map(_cell, value))
    return f"{value:.3f}" if isinstance(value, float) else value or ""
