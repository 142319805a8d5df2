"""What a file's digest covers, and which modules it depends on."""

import pytest
from throwaway import ROOT

from selrate.support.sources import PACKAGE, outline, source_files


def test_every_form_of_import_is_found_and_no_text_is_taken_for_one(tmp_path):
    (path := tmp_path / "forms.py").write_text(
        "import a, b.c as d; from e import (f as g,\n h)\nfrom .i import j\n"
        "def k():\n    if d: import l\n    importlib.import_module('o')\nm = '''\nimport n\n'''\n"
    )
    assert set(outline(path).imports) == {"a", "b.c", "e", "e.f", "e.h", ".i", ".i.j", "l", "o"}


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("x = 1\n", '"""It\'s (new."""\n\n# So "is this\nx = 1  # and [this\n', True),
        ("def f():\n    return 1\n", 'def f():\n    r"""\\d."""\n\n    return 1\n', True),
        ("f(1, 2)\n", "f(\n    1,\n    2,\n)\n", True),
        ("x = 0\n", "x = None\n", False),
        ("x = 1\n", "x = 1.0\n", False),
        ("x[1:]\n", "x[:1]\n", False),
        ("{**a, b: c}\n", "{b: a, **c}\n", False),
        ("x = (\n", "x = ((\n", False),
        ('x = "#1"\n', 'x = "#2"\n', False),
        ('f(\n    """a"""\n)\n', 'f(\n    """b"""\n)\n', False),
        ('x = """\n\n"""\n', 'x = """\n"""\n', False),
        ("if a:\n    b\n    c\n", "if a:\n    b\nc\n", False),
    ],
)
def test_a_digest_changes_with_the_code_alone(tmp_path, one, other, same):
    (tmp_path / "one.py").write_text(one)
    (tmp_path / "other.py").write_text(other)
    assert (outline(tmp_path / "one.py").digest == outline(tmp_path / "other.py").digest) == same


def test_a_notebook_depends_on_the_whole_public_api(tmp_path):
    (tmp_path / "notebook.py").write_text("import selrate\n")
    assert PACKAGE / "render/style.py" in source_files(tmp_path / "notebook.py")
    assert PACKAGE / "render/style.py" not in source_files(ROOT / "scripts/estimate.py")


def test_a_function_that_is_named_in_a_table_is_followed(tmp_path):
    (path := tmp_path / "table.py").write_text('TABLE = ["selrate.support.wording:listing"]\n')
    assert PACKAGE / "support/wording.py" in source_files(path)
