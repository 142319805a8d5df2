"""Work out the sample sizes that eq. 8 or 9 implies."""

import pandas as pd

from selrate.curves.published import sample_size_rows
from selrate.pipeline.job import current_job
from selrate.support.tables import write_table

with current_job() as job:
    options = job.params.analysis
    rows = sample_size_rows(*(options[key] for key in ("criterion", "p", "p_true", "reliability")))
    write_table(pd.DataFrame(rows), job.output.table)
