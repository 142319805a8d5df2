"""Times selrate beside other software in one run, and prints Markdown tables.

Without arguments it runs every section but `scale`. It exits 1 if a ratio misses its target.
"""

import argparse
import importlib
import os
import platform
import sys

from measure import missed

# Each is a module of this folder, with a function `main`.
SECTIONS = ["engine", "exact", "methods", "families", "reading", "commands", "workflow"]
EVERY = [*SECTIONS, "scale"]

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", default=SECTIONS, help=", ".join(EVERY))
    names = parser.parse_args().sections
    if unknown := set(names) - set(EVERY):
        parser.error(f"no section is called {min(unknown)}; there are {', '.join(EVERY)}")
    print(f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}")
    for name in names:
        print(f"\n## {name}", flush=True)
        importlib.import_module(name).main()
    sys.exit(f"Missed: {'; '.join(missed)}" if missed else 0)
