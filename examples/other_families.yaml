# Chaurasia and Harel's open question: does their mean function hold for other responses and
# predictors? docs/replication/extensions.md gives the answer.
#   selrate run --configfile examples/other_families.yaml
papers: false
title: The published mean function under other responses and predictors

studies:
  families:
    aims: >-
      To find for which responses and predictors eqs. 8 and 9 of Chaurasia and Harel (2013)
      describe the rate of correct selection, and from what n.
    beta: [3, 2]
    p: 5
    intercept: 0
    n: [30, 50, 100, 200, 500, 1000, 2000]
    vary:
      family: [linear, logistic, binomial, poisson, negative-binomial, ordinal, multinomial]
      margins: [continuous, binary, proportion, ordinal, nominal]
    criteria: [aic, bic]
    replicates: 2000

exhibits:
  families/published:
    kind: curves
    source: families
    lines: margins
    facets: [family, method]
    across: 4
    log_n: true
    beside_published: true
    caption: >-
      Rates of correct selection for each kind of response and predictor, beside the published
      mean function; p = 5 and p* = 2.
