# A third paper, regenerated and audited by config and ledger alone.
# See docs/replication/adding-a-paper.md.
#   selrate run --configfile examples/third_paper/config.yaml
papers: false
title: Best subsets on an orthogonal design, regenerated and audited

publications:
  tian:
    title: On the use of information criteria for subset selection in least squares regression
    cite: Tian, Hurvich and Simonoff (2021)
    about: >-
      Its supplement (arXiv 1911.10191) tabulates what best subsets select on an orthogonal design.
      We check the rows with n = 200 and p = 14 or 30, for AICc, BIC and GCV.
    symbols:
      p: the number of predictors, of which six are true
      snr: the signal-to-noise ratio, Var(Xβ) / σ²
      Ex1: true coefficients that are all 1
      Ex2: true coefficients of 1, −1, 5, −5, 10 and −10
      AICc: Akaike's criterion with the small-sample correction
      GCV: generalised cross-validation, RSS / (n − k)² for k predictors

studies:
  tian_orthogonal:
    # sin(2πjt/n) for j = 1…15 and t = 0…199, then the cosines, each scaled to norm 1. The paper's
    # p = 14 has seven of each; the first 14 columns are as orthonormal, so its rates are the same.
    x: {file: design.csv}
    n: 200
    p: [14, 30]
    errors: centred-normal
    vary:
      beta: {Ex1: [1, 1, 1, 1, 1, 1], Ex2: [1, -1, 5, -5, 10, -10]}
      snr: [7, 1.5, 0.2]
    criteria: [aicc, bic, gcv]
    measures: [true_positives, false_positives]
    replicates: 2000

exhibits:
  tian/table1:
    kind: table
    source: tian_orthogonal
    rows: [beta, snr, p]
    columns: [measure, method]
    value: [true_positives, false_positives]
    digits: 2
    caption: The mean numbers of true and of noise predictors that each criterion selects.

audit:
  tables:
    tian/table1:
      file: printed.csv
      source: tian_orthogonal
      values: [true_positives, false_positives]
      digits: 1
      replicates: 1000
  ledgers: [ledger.yaml]
