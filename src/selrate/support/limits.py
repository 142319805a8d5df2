"""Every limit on a user's input. The manual's page of limits quotes them, with these words."""

# Searches
MAX_LINEAR_TERMS = 250
"""Terms of an exact search in a linear model."""
MAX_GLM_TERMS = 62
"""The same in the other families, where a model is one 64-bit mask."""
MAX_CV_TERMS = 12
"""The same by `cv`, which scores every subset."""
MAX_INEXACT_TERMS = 2_000
"""A study's predictors, if no search is exact."""
WORK_LIMIT = 1e11
"""Operations of one exact search, about a minute's, unless `work_limit` is set."""
MAX_KERNEL_VALUES = 75_000_000
"""Numbers in one array of a GLM's search, which grows as terms × parameters²."""
MAX_CATEGORIES = 30
"""Categories of a response."""
MAX_TRIALS = 10**9
"""Trials in a row of a binomial response. Past this, rounding could decide a selection."""
MAX_TOTAL_COUNT = 1e24
"""The sum of a data set's counts. Rounding moves a deviance by about 10⁻¹⁴ times its root."""

# Studies
MAX_N = 10**12
"""The sample size, where sufficient statistics stand in for rows."""
MAX_ROW_VALUES = 10**7
"""Rows × columns of a data set that is drawn in full."""
MAX_REPLICATES = 10**9
"""Replicates."""
MAX_SHARDS = 5_000
"""Jobs of one method, or of a study's criteria together."""
MAX_GRID = 10_000
"""Values of a grid, and scenarios of a study."""
MAX_TABLE_ROWS = 10**6
"""Rows of the tables of a study with `vary` or `measures`."""
MAX_SCORES = 5 * 10**7
"""Replicates × methods × measures at one n of one scenario, which are held together."""
MAX_REPLICATE_VALUES = 5 * 10**7
"""Rows × columns of the table that `per_replicate` writes."""
MAX_MARGIN_LEVELS = 30
"""Levels of a simulated predictor."""
MAX_CANDIDATE_COEFFICIENTS = 200
"""Coefficients of a named candidate."""
MAX_EXPRESSION_LENGTH = 400
"""Characters of a formula in a config."""
MAX_PANELS = 52
"""Panels of a figure."""
MAX_READINGS = 6
"""Readings of one study, since the audit runs every combination of them."""

# Data files
MAX_FILE_BYTES = 200_000_000
"""Bytes, unpacked."""
MAX_ROWS = 1_000_000
"""Rows."""
MAX_FILE_COLUMNS = 2_000
"""Columns."""
MAX_DESIGN_COLUMNS = 500
"""Columns that models are made from, with factors expanded."""
MAX_CELLS = 8_000_000
"""Rows × columns, of either kind."""

# `select`
MAX_PARAMETERS = 600
"""Parameters of the full model."""
MAX_CATEGORY_VALUES = 40_000_000
"""Rows × (K + 3)², for a response with K categories."""
MAX_RUNNERS_UP = 100
"""Runners-up."""
MAX_RESAMPLES = 20_000
"""Resamples."""
MAX_RELIABILITY_REPLICATES = 1_000_000
"""Replicates of the simulated reliability."""
