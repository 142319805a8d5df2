# One job of each stage, for tests that break the workflow. Its signals are weak, so that
# any change to the study changes its rates.
papers: false
replicates: 100
style: {formats: [pdf], dpi: 50}
studies:
  small:
    beta: [0.5, 0.25]
    sigma: 1.5
    intercept: 0.75
    n: [20, 40, 80, 160]
    p: 4
    criteria: [aic, bic]
analyses:
  fitted: {kind: mean-function, source: small}
exhibits:
  table: {kind: table, source: small, rows: n, columns: criterion}
  figure: {kind: curves, source: small}
