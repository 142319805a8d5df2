"""The patterns that read source files agree with Python's own parser."""

import ast
import io
import tokenize

import pytest
from throwaway import ROOT

from selrate.support.sources import PACKAGE, code_digest, code_of, imported_names, source_files

SOURCES = sorted([*PACKAGE.rglob("*.py"), *(ROOT / "scripts").rglob("*.py")])


def tokens(text):
    found = tokenize.generate_tokens(io.StringIO(text).readline)
    layout = (tokenize.COMMENT, tokenize.NL, tokenize.NEWLINE, tokenize.INDENT, tokenize.DEDENT)
    return [token for token in found if token.type not in layout]


@pytest.mark.slow
def test_only_comments_and_docstrings_are_left_out():
    for path in SOURCES:
        text = path.read_text(encoding="utf-8")
        docstrings = {
            node.lineno
            for node in ast.walk(ast.parse(text))
            if isinstance(node, ast.Expr) and isinstance(getattr(node.value, "value", 0), str)
        }
        expected = [(t.string, t.start[1]) for t in tokens(text) if t.start[0] not in docstrings]
        assert [(t.string, t.start[1]) for t in tokens(code_of(path))] == expected, path


def test_imports_are_found_as_python_finds_them():
    for path in SOURCES:
        names = set()
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                names |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom):
                names |= {node.module, *(f"{node.module}.{alias.name}" for alias in node.names)}
        assert names <= imported_names(path), path


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("x = 1\n", '"""It\'s (new."""\n\n# So "is this\nx = 1  # and [this\n', True),
        ("def f():\n    return 1\n", 'def f():\n    r"""\\d."""\n\n    return 1\n', True),
        ('x = "#1"\n', 'x = "#2"\n', False),
        ('f(\n    """a"""\n)\n', 'f(\n    """b"""\n)\n', False),
        ('x = """\n\n"""\n', 'x = """\n"""\n', False),
        ("if a:\n    b\n    c\n", "if a:\n    b\nc\n", False),
    ],
)
def test_a_digest_changes_with_the_code_alone(tmp_path, one, other, same):
    (tmp_path / "one.py").write_text(one)
    (tmp_path / "other.py").write_text(other)
    assert (code_digest(tmp_path / "one.py") == code_digest(tmp_path / "other.py")) == same


def test_a_notebook_depends_on_the_whole_public_api(tmp_path):
    (tmp_path / "notebook.py").write_text("import selrate\n")
    assert PACKAGE / "render/style.py" in source_files(tmp_path / "notebook.py")
    assert PACKAGE / "render/style.py" not in source_files(ROOT / "scripts/estimate.py")


def test_a_function_that_is_named_in_a_table_is_followed(tmp_path):
    (path := tmp_path / "table.py").write_text('TABLE = ["selrate.support.wording:listing"]\n')
    assert PACKAGE / "support/wording.py" in source_files(path)
