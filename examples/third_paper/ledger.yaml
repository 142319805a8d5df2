# What the printed table says, put as claims. docs/replication/adding-a-paper.md explains the keys.
paper: tian
margins:
  last_digit: {size: 0.05, reason: half of the table's last digit}

entries:
  table:
    location: Supplement
    statement: The table gives the means of the stated simulation
    quantity: the number of cells that disagree
    measure: {kind: differing, rows: tian-table1-cell-*}
    claim: [at most, 0]
    digits: 0
  bic-keeps-less-noise:
    location: Supplement
    statement: BIC selects fewer noise predictors than AICc or GCV in every setting
    quantity: their excess
    measure: &excess
      kind: contrast
      of: tian_orthogonal
      where: {}
      column: false_positives
      by: method
      pairs: [[aicc, bic], [gcv, bic]]
    claim: [at least, 0]
    digits: 1
  bic-misses-more:
    location: Supplement
    statement: At the lowest signal-to-noise ratio, BIC also selects fewer true predictors
    quantity: the others' excess
    measure: {<<: *excess, where: {snr: 0.2}, column: true_positives}
    claim: [at least, 0]
    digits: 1
  strong-signals-found:
    location: Supplement
    statement: With equal coefficients and a ratio of 7, every criterion finds all six true predictors
    quantity: the mean number found
    measure: {kind: rate, of: tian_orthogonal, where: {beta: Ex1, snr: 7}, column: true_positives}
    claim: [equal to, 6]
    margin: last_digit

values:
  cells: {measure: {kind: over-rows, rows: tian-table1-cell-*}, digits: 0}

summary:
  - verdict: reproduced
    rows: tian-table
    covers: tian-table1-cell-*
    text: All {cells} printed means are regenerated within rounding and Monte Carlo error.
  - verdict: reproduced
    rows: [tian-bic-keeps-less-noise, tian-bic-misses-more]
    text: >-
      BIC selects at least {bic-keeps-less-noise} fewer noise predictors than AICc or GCV. When the
      signal is weak, it pays with at least {bic-misses-more} fewer true ones.
