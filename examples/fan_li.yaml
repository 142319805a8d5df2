# The set-up of Fan and Li (2001, JASA 96, example 4.1), across selection methods.
#   selrate run --configfile examples/fan_li.yaml
papers: false
title: Selection methods in Fan and Li's set-up

studies:
  fan_li:
    aims: >-
      To compare exact, stepwise and penalised selection when three of eight correlated
      predictors matter, as the sample grows and the noise falls.
    beta: [3, 1.5, 0, 0, 2, 0, 0, 0]
    p: 8
    covariance: ar1
    rho: 0.5
    intercept: 0
    n: [40, 60, 100, 200]
    vary: {sigma: [1, 3]}
    methods: [aic, bic, backward-p0.157, lasso-cv10, adaptive-lasso-bic, scad-cv10, oracle, full]
    measures:
      - true_positives
      - false_positives
      - model_error
      - inclusion
      # Their median relative model error: each method's over the full model's, in each data set.
      - {name: mrme, label: MRME, measure: model_error, summary: median, relative_to: full}
    replicates: 1000

exhibits:
  fan_li/measures:
    kind: curves
    source: fan_li
    y: [rate, false_positives, mrme]
    facets: [measure, sigma]
    across: 2
    caption: Correct selections, noise predictors kept, and the median relative model error (MRME).
  fan_li/against_bic:
    kind: curves
    source: fan_li
    y: model_error
    versus: bic
    free_y: true
    caption: Each method's model error less BIC's, on the same data sets.
  fan_li/inclusion:
    kind: inclusion
    source: fan_li
    where: {n: 40}
    caption: How often each predictor is selected at n = 40. Predictors 1, 2 and 5 are the true ones.
  fan_li/table:
    kind: table
    source: fan_li
    where: {n: 60}
    rows: [sigma, method]
    columns: measure
    value: [rate, true_positives, false_positives, model_error, mrme]
    se: true
    caption: The measures at n = 60, with Monte Carlo standard errors.
