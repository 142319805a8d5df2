"""Kernels are compiled once, and whatever becomes of the cache only costs time."""

import importlib.util
from pathlib import Path

import numba
import pytest
from numba.core.dispatcher import _FunctionCompiler

pytestmark = pytest.mark.skipif(numba.config.DISABLE_JIT, reason="nothing is compiled")

MODULE = """
from selrate.support.jit import entry

@entry
def double(x):
    return 2 * x
"""


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("SELRATE_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def compilations(cache, tmp_path, monkeypatch):
    """Loads the module anew, calls it with two types, and says how often numba compiled."""
    (path := tmp_path / "doubling.py").write_text(MODULE)
    calls, original = [], _FunctionCompiler.compile
    monkeypatch.setattr(_FunctionCompiler, "compile", lambda *a: calls.append(a) or original(*a))

    def count():
        calls.clear()
        spec = importlib.util.spec_from_file_location(__name__, path)
        spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
        assert (module.double(2), module.double(0.25)) == (4, 0.5)
        return len(calls)

    return count


@pytest.mark.parametrize(
    "damage",
    [lambda old: b"", lambda old: old[:-9], lambda old: old[:40] + bytes(20) + old[60:]],
    ids=["emptied", "cut short", "overwritten"],
)
def test_a_damaged_entry_is_compiled_again_and_replaced(cache, compilations, damage):
    assert (compilations(), compilations()) == (2, 0)
    for path in cache.iterdir():
        path.write_bytes(damage(path.read_bytes()))
    assert (compilations(), compilations()) == (2, 0)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_full_cache(compilations, monkeypatch):
    write = Path.write_bytes
    monkeypatch.setattr(Path, "write_bytes", lambda _, content: write(Path("/dev/full"), content))
    assert (compilations(), compilations()) == (2, 2)


def test_kernels_that_have_no_cache_folder_are_cached_nowhere_else(cache, compilations):
    cache.write_text("not a folder")
    assert (compilations(), compilations()) == (2, 2)


def test_two_versions_of_numba_keep_their_own_kernels(compilations, monkeypatch):
    counts = []
    for version in ("1", "2", "1", "2"):
        monkeypatch.setattr(numba, "__version__", version)
        counts.append(compilations())
    assert counts == [2, 2, 0, 0]
