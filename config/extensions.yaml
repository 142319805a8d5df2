# selrate's own additions: theory that the papers do not simulate, and better answers.
# docs/replication/extensions.md describes them.
studies:
  consistency_growing: &consistency
    n: [30, 100, 300, 1000, 3000]
    sigma: 0.15
    criteria: [aic, bic, hq, ric, aicc, cv]
    replicates: 2000
    candidates:
      spline: {knots: round(n^(1/5)), label: Spline}
      quadratic: &quadratic {terms: [1, x, x^2], label: Quad}
    cases:
      - {truth: T1, mean: 1 + sin(x) + 3*cos(x) + 4*log(x), x: [3, 5], best: spline}
      - {truth: T2, mean: 1 + x + x^2, x: [3, 5], best: quadratic}
  consistency_fixed:
    <<: *consistency
    candidates:
      spline: {knots: 2, label: Spline}
      quadratic: *quadratic
  consistency_skewed: &logspline
    n: [50, 100, 200, 500]
    errors: gumbel
    criteria: [aic, bic, hq, ric, aicc]
    replicates: 300
    candidates:
      logspline: {knots: round(n^(1/5)), density_knots: 2, label: Logspline}
      quadratic: *quadratic
    cases:
      - {truth: skewed, mean: x^2 / 2, x: [0, 1], best: logspline}
  consistency_normal:
    <<: *logspline
    errors: normal
    cases:
      - {truth: normal, mean: x^2 / 2, x: [0, 1], best: quadratic}

  formula_strong:
    beta: [3, 2]
    n: [20, 25, 30, 40, 50, 60, 80, 100, 120, 140, 160, 180, 200]
    p: [4, 12]
    replicates: 20000
  formula_weak:
    beta: [3, 2, 1, 0.5]
    design: correlated-normal
    n: [60, 100, 150, 200, 300, 400, 500, 700, 1000, 1300, 1600, 2000]
    p: 12
    replicates: 10000

  logistic_readings:  # Figure 12's study, under each pair of answers to two open questions
    family: logistic
    errors: t5
    vary:
      response: [threshold, bernoulli]
      beta: {"(3, 2, 1, 0.5)": [3, 2, 1, 0.5], "(3, 2, 1, 3)": [3, 2, 1, 3]}
    n: [20, 40, 60, 80, 100, 140, 200, 260, 340, 440, 560, 700, 1000]
    p: 7
    criteria: bic
    replicates: 300

analyses:
  logistic_readings_fit: {kind: mean-function, source: logistic_readings, equation: 14, known_a: {bic: 0}}

  joo_exact:
    kind: error-rates
    settings: {Table 1: joo_two}
  consistency:
    kind: error-rates
    settings:
      growing knots: consistency_growing
      fixed knots: consistency_fixed
      logspline: [consistency_skewed, consistency_normal]
    exact_n: [40, 55, 75, 140, 200, 450, 650, 1500, 2000, 5000, 10000, 30000, 100000]

  curves_strong: {kind: curve-comparison, source: formula_strong, fit: chaurasia_iid_normal_fit}
  curves_weak: {kind: curve-comparison, source: formula_weak, fit: chaurasia_correlated_normal_fit}

  bic_delivered: &bic {kind: delivered-reliability, source: chaurasia_bic_sizes, beta: [3, 2]}
  aic_delivered: &aic {kind: delivered-reliability, source: chaurasia_aic_sizes, beta: 3}
  bic_corrected: {<<: *bic, kind: corrected-sample-sizes}
  aic_corrected: {<<: *aic, kind: corrected-sample-sizes}
  bic_confirmed: {kind: confirmation, source: bic_corrected}
  aic_confirmed: {kind: confirmation, source: aic_corrected}

exhibits:
  extensions/exact_rates:
    kind: table
    source: joo_exact
    rows: [criterion, n]
    columns: [truth, x, method]
    value: larger_rate
    digits: 4
    caption: >-
      How often the spline is picked in Joo's Table 1: simulated, and exactly from the doubly
      noncentral F distribution.
  extensions/consistency:
    kind: error-rates
    source: consistency
    caption: >-
      Error rates in the choice between a flexible model and a quadratic. Lines are exact; points
      are simulated, with 95% intervals. In case (i) the flexible model is right (T1 on [3, 5], or
      Gumbel errors for the logspline) and in case (ii) the quadratic is. Growing knots and the
      logspline have round(n^(1/5)) knots in x.
  extensions/formula:
    kind: curve-comparison
    panels:
      - {source: curves_strong, title: strong signals, p: 4}
      - {source: curves_strong, title: strong signals, p: 12}
      - {source: curves_weak, title: weak signal, p: 12}
    caption: >-
      Three closed forms against precise simulation. Strong signals: coefficients (3, 2) and
      independent predictors. Weak signal: (3, 2, 1, 0.5) and correlation 0.85.
  extensions/logistic_readings:
    kind: curves
    source: logistic_readings
    mean_function: logistic_readings_fit
    beside_published: true
    facets: [response, beta]
    across: 2
    caption: >-
      BIC's success rate in logistic regression with t5 noise, under four joint readings of the
      text: how the response is drawn, and the fourth coefficient. Figure 12 takes the first.
  extensions/logistic_formula_t5: &logistic_formula
    kind: curves
    source: chaurasia_logistic_t5
    where: {criterion: bic, p: [5, 7, 10]}
    formula: true
    beside_published: true
    caption: >-
      Figure 12's rates beside selrate's formula, an approximation that is not fitted to
      them. Unlike eq. 9, it allows for missing the small fourth coefficient.
  extensions/logistic_formula_laplace:
    <<: *logistic_formula
    source: chaurasia_logistic_laplace
    caption: Figure 13's rates beside selrate's formula and eq. 9.
  extensions/delivered:
    kind: heat-map
    panels:
      - {source: bic_delivered, title: Table 1 (BIC)}
      - {source: aic_delivered, title: Table 2 (AIC)}
    caption: >-
      The reliability that each sample size of Chaurasia's tables delivers with independent normal
      predictors. Where an exact bound is below the promise, the cell gives that bound, which holds
      whatever the coefficients. The other cells are simulated with coefficients (3, 2).
  extensions/corrected_table1:
    kind: table
    source: bic_corrected
    rows: p
    columns: reliability
    value: n
    caption: >-
      Sample sizes that deliver each reliability for BIC, with independent normal predictors and
      coefficients (3, 2). Each aims up to two standard errors of its simulation above the
      reliability, which at high reliabilities puts it well above the least size that would do.
  extensions/corrected_table2:
    kind: table
    source: aic_corrected
    rows: p
    columns: [reliability, d_max, limit]
    value: n
    caption: >-
      Sample sizes that deliver each reliability for AIC, with independent normal predictors, every
      true coefficient 3, and the same margin as for BIC. Where
      the limit is below the reliability, no n does. Just below the limit the rate is nearly flat
      in n, so those sizes are safe rather than sharp.
