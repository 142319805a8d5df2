"""Times selrate beside other software in one run, and prints Markdown tables.

Without arguments it runs every section but `scale`. It exits 1 if a ratio misses its target.
"""

import argparse
import importlib
import os
import platform
import sys
from concurrent.futures import ProcessPoolExecutor

import measure

# Each is a module of this folder, with a function `main`.
SECTIONS = ["engine", "exact", "methods", "families", "reading", "commands", "workflow"]
EVERY = [*SECTIONS, "scale"]


def misses_in(section):
    importlib.import_module(section).main()
    return measure.missed


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", default=SECTIONS, help=", ".join(EVERY))
    names = parser.parse_args().sections
    if unknown := set(names) - set(EVERY):
        parser.error(f"no section is called {min(unknown)}; there are {', '.join(EVERY)}")
    print(f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}")
    missed = []
    for name in names:
        print(f"\n## {name}", flush=True)
        # A process each: Linux counts a parent's peak memory in that of the commands it starts.
        with ProcessPoolExecutor(1) as process:
            missed += process.submit(misses_in, name).result()
    sys.exit(f"Missed: {'; '.join(missed)}" if missed else 0)
