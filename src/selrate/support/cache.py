"""The user's cache folder, for what is slow to work out from source: kernels and parsed files.

An entry's key says all that it depends on, so entries are never out of date. A cache that is
damaged, full or read-only only costs time.
"""

import hashlib
import os
import zlib
from contextlib import suppress
from pathlib import Path

from platformdirs import user_cache_path


def path_of(key: object) -> Path:
    folder = Path(os.environ.get("SELRATE_CACHE") or user_cache_path("selrate"))
    return folder / hashlib.sha256(repr(key).encode()).hexdigest()


def read(key: object) -> bytes | None:
    """zlib's checksum rejects an entry that is empty, damaged or still being written."""
    try:
        return zlib.decompress(path_of(key).read_bytes())
    except (OSError, zlib.error):
        return None


def write(key: object, content: bytes) -> None:
    path = path_of(key)
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(zlib.compress(content, level=1))
