# The audit: what it compares, and the simulations that it runs for itself.
# See docs/replication/audit.md.
audit:
  false_alarm: 0.01  # so that two alarms in 20 seeds have a chance below 2%
  resolution: 0.03  # agreement must be close enough to rule out an error of 0.05
  tables:
    joo/table1: {file: joo_table1.csv, source: joo_two, replicates: 10000, exact: joo_exact}
    joo/table2: {file: joo_table2.csv, source: joo_three, replicates: 10000}
    chaurasia/table1:
      file: chaurasia_table1.csv
      source: chaurasia_bic_sizes
      delivered: bic_delivered
      probes: [printed_p5, printed_p6, printed_p34]
      simulated: &grid {n: [20, 2000], p: [2, 12], p_true: [2, 4]}
    chaurasia/table2:
      file: chaurasia_table2.csv
      source: chaurasia_aic_sizes
      delivered: aic_delivered
      simulated: *grid
  ledgers: [joo_ledger.yaml, chaurasia_ledger.yaml]
  evidence: [audit_rates, audit_fits, joo_closest, consistency, consistency_growing, consistency_fixed]
  questions:
    covariance:
      question: What is the covariance of Chaurasia's correlated normal predictors?
      default: equal correlations
      alternative: autoregressive correlations (ρ^|i − j|)
      why: >-
        The formula is lost from our copy of the text. Equal correlations match the gamma
        predictors, and give AIC the limit that the paper reports.
      settled_by: the covariance matrix of the correlated normal predictors
    rho: &rho
      question: How highly correlated are Chaurasia's correlated normal predictors?
      why: >-
        Our copy of the text gives 0.85 only for the gamma predictors. Of the normal ones it says
        that they are highly correlated, and no printed number identifies ρ.
      settled_by: the covariance matrix of the correlated normal predictors
    rho_half: *rho
    fourth_coefficient: &fourth
      question: What is Chaurasia's fourth true coefficient?
      why: >-
        Our copy of the text, a scan, has "3", as it often does for ½, and 0.5 continues the series
        3, 2, 1.
      settled_by: the fourth coefficient
    fourth_coefficient_one: *fourth
    gamma_correlation:
      question: Is 0.85 the correlation of Chaurasia's gamma predictors, or of their copula?
      default: a correlation of 0.85 between the gamma predictors
      alternative: a correlation of 0.85 in their Gaussian copula
      why: The paper speaks of the correlation between the columns.
      settled_by: how the gamma predictors were drawn
    logistic_response:
      question: How do the outliers ε enter Chaurasia's logistic response?
      default: y = 1 where Xβ + ε > 0
      alternative: y drawn as Bernoulli(expit(Xβ + ε))
      why: The text is silent, and the threshold comes closer to what §7 reports.
      settled_by: how the logistic response of §7 was drawn
    candidates:
      question: Which models compete in Chaurasia's simulations?
      default: all subsets of the predictors
      alternative: only the nested models with the first 0, 1, …, p predictors
      why: The text is silent, but AIC's printed limits fall geometrically in p − p*, as for all subsets.
    intercept:
      question: Do Chaurasia's candidate models have an intercept?
      default: no intercept
      alternative: an intercept in every candidate
      why: Eq. 1 has none, though §4 counts n − p − 1 degrees of freedom, as if one were fitted.
      settled_by: whether the models had an intercept
    ric_union:
      question: What is RIC's encompassing model in Joo's Table 2?
      default: the spline, with 6 coefficients
      alternative: all three candidates together, with 9 coefficients
      why: Both tables print a(n) = 1.79, which is log 6.

analyses:
  audit_rates:
    kind: probe-rates
    readings:
      covariance:
        chaurasia_correlated_normal: {covariance: ar1}
      rho:
        chaurasia_correlated_normal: {rho: 0.7}
      rho_half:
        chaurasia_correlated_normal: {rho: 0.5}
      fourth_coefficient:
        chaurasia_correlated_normal: &three {beta: [3, 2, 1, 3]}
        chaurasia_correlated_gamma: *three
        chaurasia_t5: *three
        chaurasia_laplace: *three
        chaurasia_logistic_t5: *three
        chaurasia_logistic_laplace: *three
      fourth_coefficient_one:
        chaurasia_correlated_normal: &one {beta: [3, 2, 1, 1]}
        chaurasia_t5: *one
        chaurasia_laplace: *one
        chaurasia_logistic_t5: *one
        chaurasia_logistic_laplace: *one
      gamma_correlation:
        chaurasia_correlated_gamma: {correlation: latent}
      logistic_response:
        chaurasia_logistic_t5: {response: bernoulli}
        chaurasia_logistic_laplace: {response: bernoulli}
      candidates:  # run on the study whose printed limits can rule it out
        chaurasia_iid_normal: {candidates: nested}
      intercept:
        chaurasia_iid_normal: {intercept: 0}
      ric_union:
        joo_three: {encompassing: 9}
    probes:
      joo_three: {source: joo_three, criteria: &four [aic, bic, hq, ric]}
      joo_ranking: {source: joo_three, criteria: *four, changes: {n: [50, 100], replicates: 40000}}
      joo_close_race:  # the printed rates of AIC and HQ are 0.001 apart
        source: joo_three
        criteria: [aic, hq]
        changes:
          n: 100
          cases: [{truth: T1, mean: &T1 1 + sin(x) + 3*cos(x) + 4*log(x), x: [3, 5], best: exact}]
          encompassing: 6  # of no use to these two, so its other reading is not run
          replicates: 3200000
      joo_middle:  # ranges on which neither the lightest penalty nor the heaviest is best
        source: joo_three
        criteria: *four
        changes:
          n: 100
          cases:
            - {truth: T1, mean: *T1, x: [2, 4], best: exact}
            - {truth: T1, mean: *T1, x: [3.3, 5.3], best: exact}
          encompassing: 6
          replicates: 200000
      joo_cv:
        source: consistency_growing
        criteria: [aic, cv]
        changes:
          n: 1000
          cases: [{truth: T2, mean: 1 + x + x^2, x: [3, 5], best: quadratic}]
          replicates: 8000
      joo_logspline: {source: consistency_skewed, criteria: bic, changes: {n: 500, replicates: 700}}

      iid:
        source: chaurasia_iid_normal
        without: intercept  # it takes one degree of freedom, which shows only in small samples
        changes: &drawn {n: [100, 260, 1000], p: [3, 5, 8], p_true: 2, replicates: 20000}
      correlated: {source: chaurasia_correlated_normal, changes: {<<: *drawn, replicates: 12000}}
      gamma:
        source: chaurasia_correlated_gamma
        without: gamma_correlation  # a difference of 0.02, which gamma_three tries at smaller n
        changes: {<<: *drawn, replicates: 14000}
      iid_small:
        source: chaurasia_iid_normal
        changes: {n: [20, 30], p: [3, 5, 8], p_true: 2, replicates: 12000}
      iid_late:  # the middle of the range from which the paper takes its limits, and far beyond
        source: chaurasia_iid_normal
        without: intercept
        changes: {n: [1800, 1000000000], p: {start: 3, stop: 8}, p_true: 2, replicates: 10000}
      iid_three:
        source: chaurasia_iid_normal
        without: &as_assumed [candidates, intercept]  # as the other laws, with which it is compared
        changes: &legible {n: [20, 40, 100, 260, 1000], p: [3, 4, 8], p_true: 3, replicates: 20000}
      correlated_three: {source: chaurasia_correlated_normal, changes: {<<: *legible, replicates: 8000}}
      gamma_three:
        source: chaurasia_correlated_gamma
        changes: {n: [20, 100, 260], p: [4, 8], p_true: 3, replicates: 14000}
      correlated_four:
        source: chaurasia_correlated_normal
        changes: &weak {n: 100, p: 8, p_true: 4, replicates: 8000}
      gamma_four:
        source: chaurasia_correlated_gamma
        without: gamma_correlation
        changes: {<<: *weak, replicates: 60000}
      scenario:
        source: chaurasia_iid_normal
        criteria: bic
        without: *as_assumed
        changes: {n: [100, 159], p: 10, p_true: 2, replicates: 100000}
      t5:
        source: chaurasia_t5
        changes: &outliers {n: [260, 1000], p: [5, 10], p_true: 4, replicates: 10000}
      laplace: {source: chaurasia_laplace, changes: *outliers}
      logistic_t5:
        source: chaurasia_logistic_t5
        changes: &logistic {n: [20, 40, 60, 100, 200, 400, 1000], p: 5, p_true: 4, replicates: 800}
      logistic_laplace: {source: chaurasia_logistic_laplace, criteria: bic, changes: *logistic}
      logistic_late:
        source: chaurasia_logistic_t5
        criteria: aic
        without: [fourth_coefficient, fourth_coefficient_one]  # at this n even 0.5 is seldom missed
        changes: {n: 1000, p: 5, p_true: 4, replicates: 7000}
      printed_p5: &printed  # the one promise that seems to fail, though the bound allows it
        source: chaurasia_iid_normal
        criteria: bic
        without: *as_assumed
        changes: {n: 21, p: 5, p_true: 2, replicates: 700000}
      printed_p6: {<<: *printed, changes: {n: 40, p: 6, p_true: 2, replicates: 10000}}
      printed_p34: {<<: *printed, changes: {n: 1060, p: 34, p_true: 2, replicates: 10000}}

  audit_fits:
    kind: probe-fits
    fit: chaurasia_iid_normal_fit
    cuts: 100  # §7 concedes the smaller sizes
    probes:
      refit:
        source: chaurasia_iid_normal
        changes:
          n: {start: 20, stop: 2000, step: 20}
          p: {start: 3, stop: 12}
          p_true: 2
          replicates: 300
