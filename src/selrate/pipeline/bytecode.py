"""Makes sure that jobs run the code that was fingerprinted.

Python reuses bytecode while its source has the same size and the same time in whole seconds,
which an edit can leave true. Bytecode that carries its source's hash has no such gap (PEP 552).
"""

import py_compile
from collections.abc import Iterable
from contextlib import suppress
from importlib.util import cache_from_source, source_hash
from pathlib import Path

from selrate.support.sources import is_library


def compile_by_hash(sources: Iterable[Path]) -> None:
    # A read-only install cannot be edited either.
    with suppress(OSError):
        for source in filter(is_library, sources):
            cached = Path(cache_from_source(str(source)))
            if not cached.exists() or cached.read_bytes()[8:16] != source_hash(source.read_bytes()):
                mode = py_compile.PycInvalidationMode.CHECKED_HASH
                py_compile.compile(str(source), invalidation_mode=mode, quiet=2)
