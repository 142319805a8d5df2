# Both papers as published. config/README.md explains every key.
# Lines marked "reading" settle something that a paper's text leaves open.
# See docs/replication/papers.md.
include: [extensions.yaml, audit.yaml]

title: Two papers on model selection rates, regenerated and audited
seed: 0
replicates: 100  # Chaurasia's; Joo's studies name their own
notebooks: [joo, chaurasia]

publications:
  joo:
    title: Model selection error rates in nonparametric vs. parametric model comparisons
    cite: Joo, Casella and Wells (2006)
    about: >-
      It asks how often information criteria choose rightly between a spline and a parametric
      model. We follow the draft of 25 September 2006, not the version published in 2010.
    symbols:
      n: the sample size
      a(n): a criterion's penalty on the log-likelihood for each parameter
      AIC: Akaike's information criterion, with a(n) = 1
      BIC: the Bayesian information criterion, with a(n) = log(n) / 2
      HQ: Hannan and Quinn's criterion, with a(n) = log log n
      RIC: the risk inflation criterion; a(n) is the log of the size of the model that encompasses all candidates
      CV(1): leave-one-out cross-validation
      T1: the true mean 1 + sin x + 3 cos x + 4 log x
      T2: the true mean 1 + x + x²
      case (i): the truth lies outside the parametric model, so the spline is the right choice
      case (ii): the truth lies inside the parametric model, which is then the right choice
      consistent, inconsistent: with an error rate that does, or does not, tend to zero as n grows
  chaurasia:
    title: Model selection rates of information based criteria
    cite: Chaurasia and Harel (2013)
    about: >-
      It gives a formula for how often AIC and BIC pick exactly the true predictors of a
      regression, and derives sample sizes from it. Our copy lacks the figures and some formulas.
    symbols:
      n: the sample size
      AIC: Akaike's information criterion, which charges 2 for each parameter
      BIC: the Bayesian information criterion, which charges log n for each parameter
      p: the number of predictors on offer
      p*: the number of predictors in the true model
      d: the number of noise predictors, p − p*
      d_max: the most noise predictors at which AIC can reach a given reliability
      β: the true coefficients
      reliability, R: the chance, or rate, of picking exactly the true model
      eq. 5: the paper's formula for the reliability, 2^(−a·d) − w·d^k / (n − p − 1)^c
      a, w, k, c: the constants of eq. 5, which the paper fits for each criterion
      eq. 8: eq. 5 with AIC's constants, a = 0.2414, w = 0.25, k = 1 and c = 1
      eq. 9: eq. 5 with BIC's constants, a = 0, w = 0.5, k = 1 and c = 0.6
      eq. 14: eq. 5 with n − p − r in place of n − p − 1, for logistic regression
      t5: Student's t distribution with 5 degrees of freedom

style:
  width: 6.5
  font: STIXGeneral
  font_size: 9
  greyscale: false
  formats: [pdf, png, svg]
  bands: false
  curve: published  # or refitted

studies:
  joo_two: &joo
    n: [50, 100]
    sigma: 0.15
    criteria: [aic, bic, hq, ric]
    replicates: 10000
    encompassing: 6  # reading
    candidates:
      spline: &spline {knots: 2, label: Spline}
      quadratic: &quadratic {terms: [1, x, x^2], label: Quad}
    cases:
      - {truth: T1, mean: &T1 1 + sin(x) + 3*cos(x) + 4*log(x), x: [1, 3], best: spline}
      - {truth: T1, mean: *T1, x: [3, 5], best: spline}
      - {truth: T2, mean: 1 + x + x^2, x: [3, 5], best: quadratic}
  joo_three:
    <<: *joo
    candidates:
      spline: *spline
      quadratic: *quadratic
      exact: {terms: [1, sin(x), cos(x), log(x)], label: Exact}
    cases:
      - {truth: T1, mean: *T1, x: [1, 3], best: exact}
      - {truth: T1, mean: *T1, x: [3, 5], best: exact}

  chaurasia_iid_normal: &chaurasia
    design: iid-normal
    candidates: all-subsets  # reading
    beta: [3, 2, 1, 0.5]  # reading: the fourth coefficient
    n: {start: 20, stop: 2000, step: 20}
    p_true: [2, 3, 4]
    p: {start: 2, stop: 12}
    criteria: [aic, bic]
  chaurasia_correlated_normal:
    <<: *chaurasia
    design: correlated-normal
    covariance: equicorrelated  # reading
    rho: 0.85  # reading
  chaurasia_correlated_gamma:
    <<: *chaurasia
    design: correlated-gamma
    correlation: pearson  # reading
    rho: 0.85
  chaurasia_t5: &outliers
    <<: *chaurasia
    errors: t5
    p_true: 4
    p: {start: 5, stop: 10}
  chaurasia_laplace:
    <<: *outliers
    errors: laplace
  chaurasia_logistic_t5: &logistic
    <<: *outliers
    family: logistic
    response: threshold  # reading
  chaurasia_logistic_laplace:
    <<: *logistic
    errors: laplace

analyses:
  joo_closest: {kind: closest-polynomial, source: joo_two, degree: 2}

  chaurasia_iid_normal_fit: &eq5
    kind: mean-function
    source: chaurasia_iid_normal
    limit_from: 1600
    known_a: {bic: 0}
  chaurasia_correlated_normal_fit: {<<: *eq5, source: chaurasia_correlated_normal}
  chaurasia_correlated_gamma_fit: {<<: *eq5, source: chaurasia_correlated_gamma}
  chaurasia_t5_fit: {<<: *eq5, source: chaurasia_t5}
  chaurasia_laplace_fit: {<<: *eq5, source: chaurasia_laplace}
  chaurasia_logistic_t5_fit: &eq14
    <<: *eq5
    source: chaurasia_logistic_t5
    equation: 14
  chaurasia_logistic_laplace_fit: {<<: *eq14, source: chaurasia_logistic_laplace}

  chaurasia_bic_sizes:
    kind: published-sample-sizes
    criterion: bic
    p: {start: 3, stop: 35}
    p_true: 2
    reliability: [0.70, 0.75, 0.80, 0.85, 0.90, 0.95, 0.98, 0.99]
  chaurasia_aic_sizes:
    kind: published-sample-sizes
    criterion: aic
    p: {start: 2, stop: 35}
    p_true: 1
    reliability: [0.40, 0.45, 0.50, 0.55, 0.60, 0.65, 0.70, 0.75, 0.80]

# `scenario` records the published settings. If its study is changed, an exhibit says so.
exhibits:
  joo/table1:
    kind: table
    source: joo_two
    scenario: &joo_published
      sigma: 0.15
      encompassing: 6
      candidates: {spline: {knots: 2}, quadratic: &terms {terms: [1, x, x^2]}}
      cases:
        - &near {truth: T1, mean: 1 + sin(x) + 3*cos(x) + 4*log(x), x: [1, 3], best: spline}
        - &far {<<: *near, x: [3, 5]}
        - {truth: T2, mean: 1 + x + x^2, x: [3, 5], best: quadratic}
    rows: [criterion, n, penalty]
    columns: [truth, x, candidate]
    caption: How often each criterion picks the spline or the quadratic.
  joo/table2:
    kind: table
    source: joo_three
    scenario:
      <<: *joo_published
      candidates: {spline: {knots: 2}, quadratic: *terms, exact: {terms: [1, sin(x), cos(x), log(x)]}}
      cases: [{<<: *near, best: exact}, {<<: *far, best: exact}]
    rows: [criterion, n, penalty]
    columns: [x, candidate]
    caption: How often each criterion picks the spline, the quadratic or the exact model; the truth is T1.
  joo/figure1:
    kind: closest-polynomial
    source: joo_closest
    scenario: *joo_published
    where: {truth: T1}
    caption: The mean function T1 and the quadratic closest to it in L1, on two ranges of x.

  chaurasia/table1:
    kind: table
    source: chaurasia_bic_sizes
    rows: p
    columns: reliability
    value: n
    caption: The least n at which eq. 9 gives BIC each reliability; p* = 2.
  chaurasia/table2:
    kind: table
    source: chaurasia_aic_sizes
    rows: p
    columns: [reliability, d_max]
    value: n
    caption: The least n at which eq. 8 gives AIC each reliability, with d_max noise predictors.
  chaurasia/figure1:
    kind: curves
    source: chaurasia_iid_normal
    scenario: &iid_published {beta: [3, 2, 1, 0.5]}
    mean_function: chaurasia_iid_normal_fit
    published: true
    where: {criterion: aic, p_true: 2, p: [3, 4, 5, 6, 7, 8]}
    caption: AIC's success rate with independent normal predictors; p* = 2.
  chaurasia/figure2:
    kind: curves
    source: chaurasia_iid_normal
    scenario: *iid_published
    mean_function: chaurasia_iid_normal_fit
    published: true
    where: {criterion: bic, p_true: 2, p: [3, 4, 5, 6, 7, 8]}
    caption: BIC's success rate with independent normal predictors; p* = 2.
  chaurasia/figure3:
    kind: curves
    source: chaurasia_iid_normal
    scenario: *iid_published
    mean_function: chaurasia_iid_normal_fit
    published: true
    where: {criterion: [aic, bic], p_true: 2, p: [3, 5, 8]}
    lines: p
    caption: Success rates of (a) AIC and (b) BIC for three numbers of independent normal predictors; p* = 2.
  chaurasia/figure4:
    kind: curves
    source: chaurasia_correlated_normal
    scenario: &normal_published {<<: *iid_published, design: correlated-normal, rho: 0.85}
    mean_function: chaurasia_correlated_normal_fit
    published: true
    where: {criterion: aic, p_true: 2, p: [3, 4, 5, 6, 7, 8]}
    caption: AIC's success rate with correlated normal predictors; p* = 2.
  chaurasia/figure5:
    kind: curves
    source: chaurasia_correlated_normal
    scenario: *normal_published
    mean_function: chaurasia_correlated_normal_fit
    published: true
    where: {criterion: bic, p_true: 2, p: [3, 4, 5, 6, 7, 8]}
    caption: BIC's success rate with correlated normal predictors; p* = 2.
  chaurasia/figure6:
    kind: curves
    source: chaurasia_correlated_gamma
    scenario: &gamma_published {<<: *iid_published, design: correlated-gamma, rho: 0.85}
    mean_function: chaurasia_correlated_gamma_fit
    published: true
    where: {criterion: aic, p_true: 2, p: [3, 4, 5, 6, 7, 8]}
    caption: AIC's success rate with correlated gamma predictors; p* = 2.
  chaurasia/figure7:
    kind: curves
    source: chaurasia_correlated_gamma
    scenario: *gamma_published
    mean_function: chaurasia_correlated_gamma_fit
    published: true
    where: {criterion: bic, p_true: 2, p: [3, 4, 5, 6, 7, 8]}
    caption: BIC's success rate with correlated gamma predictors; p* = 2.
  chaurasia/figure8:
    kind: curves
    source: chaurasia_t5
    scenario: &t5_published {<<: *iid_published, errors: t5}
    mean_function: chaurasia_t5_fit
    published: true
    where: {criterion: aic, p_true: 4, p: [5, 6, 7, 8, 9, 10]}
    caption: AIC's success rate with t5 errors; p* = 4.
  chaurasia/figure9:
    kind: curves
    source: chaurasia_laplace
    scenario: &laplace_published {<<: *iid_published, errors: laplace}
    mean_function: chaurasia_laplace_fit
    published: true
    where: {criterion: aic, p_true: 4, p: [5, 6, 7, 8, 9, 10]}
    caption: AIC's success rate with Laplace errors; p* = 4.
  chaurasia/figure10:
    kind: curves
    source: chaurasia_t5
    scenario: *t5_published
    mean_function: chaurasia_t5_fit
    published: true
    where: {criterion: bic, p_true: 4, p: [5, 6, 7, 8, 9, 10]}
    caption: BIC's success rate with t5 errors; p* = 4.
  chaurasia/figure11:
    kind: curves
    source: chaurasia_laplace
    scenario: *laplace_published
    mean_function: chaurasia_laplace_fit
    published: true
    where: {criterion: bic, p_true: 4, p: [5, 6, 7, 8, 9, 10]}
    caption: BIC's success rate with Laplace errors; p* = 4.
  chaurasia/figure12:
    kind: curves
    source: chaurasia_logistic_t5
    scenario: {<<: *t5_published, family: logistic, response: threshold}
    beside_published: true
    mean_function: chaurasia_logistic_t5_fit
    where: {criterion: bic, p_true: 4, p: [5, 6, 7, 8, 9, 10]}
    caption: BIC's success rate in logistic regression with t5 noise; p* = 4. The curves are eq. 9, and eq. 14 as fitted here with a = 0 and within the paper's bounds, since its text gives no logistic constants.
  chaurasia/figure13:
    kind: curves
    source: chaurasia_logistic_laplace
    scenario: {<<: *laplace_published, family: logistic, response: threshold}
    beside_published: true
    mean_function: chaurasia_logistic_laplace_fit
    where: {criterion: bic, p_true: 4, p: [5, 6, 7, 8, 9, 10]}
    caption: BIC's success rate in logistic regression with Laplace noise; p* = 4. The curves are eq. 9, and eq. 14 as fitted here with a = 0 and within the paper's bounds, since its text gives no logistic constants.
