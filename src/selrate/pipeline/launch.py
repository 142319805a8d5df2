"""Starts a job: `python -m selrate.pipeline.launch SCRIPT NAME THREADS`.

Most of a short job is loading libraries, whose objects live as long as it does. Searching them for
garbage, on the way in and again on the way out, would add a fifth to its time.
"""

import gc
import runpy
import sys

gc.set_threshold(200_000)
del sys.argv[0]
runpy.run_path(sys.argv[0], run_name="__main__")
gc.freeze()
