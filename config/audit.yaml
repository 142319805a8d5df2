# The audit: what it compares, and the simulations that it runs for itself. See docs/audit.md.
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
      probes: [printed_p6, printed_p34]
    chaurasia/table2:
      file: chaurasia_table2.csv
      source: chaurasia_aic_sizes
      delivered: aic_delivered
  ledgers: [joo_ledger.yaml, chaurasia_ledger.yaml]
  evidence: [audit_rates, audit_fits, joo_closest, consistency, consistency_growing, consistency_fixed]
  questions:
    covariance: What is the covariance of the correlated normal predictors?
    fourth_coefficient: What is the fourth true coefficient?
    gamma_correlation: Is 0.85 the correlation of the gamma predictors, or of their copula?
    logistic_response: How do the outliers enter a logistic response?
    candidates: Which models compete?
    ric_union: What is RIC's encompassing model in Joo's Table 2?

analyses:
  audit_rates:
    kind: probe-rates
    readings:
      covariance:
        chaurasia_correlated_normal: {covariance: ar1}
      fourth_coefficient:
        chaurasia_iid_normal: &three {beta: [3, 2, 1, 3]}
        chaurasia_correlated_normal: *three
        chaurasia_t5: *three
        chaurasia_laplace: *three
        chaurasia_logistic_t5: *three
        chaurasia_logistic_laplace: *three
      gamma_correlation:
        chaurasia_correlated_gamma: {correlation: latent}
      logistic_response:
        chaurasia_logistic_t5: {response: threshold}
        chaurasia_logistic_laplace: {response: threshold}
      candidates:
        chaurasia_iid_normal: &nested {candidates: nested}
        chaurasia_correlated_normal: *nested
        chaurasia_correlated_gamma: *nested
        chaurasia_t5: *nested
        chaurasia_laplace: *nested
        chaurasia_logistic_t5: *nested
        chaurasia_logistic_laplace: *nested
      ric_union:
        joo_three: {encompassing: 9}
    probes:
      joo_three: {source: joo_three, criteria: &four [aic, bic, hq, ric]}
      joo_ranking: {source: joo_three, criteria: *four, changes: {n: [50, 100], replicates: 100000}}
      joo_close_race:  # the printed rates of AIC and HQ are 0.001 apart
        source: joo_three
        criteria: [aic, hq]
        changes:
          n: 100
          cases: [{truth: T1, mean: 1 + sin(x) + 3*cos(x) + 4*log(x), x: [3, 5], best: exact}]
          replicates: 4000000
      joo_cv:
        source: consistency_growing
        criteria: [aic, cv]
        changes:
          n: 1000
          cases: [{truth: T2, mean: 1 + x + x^2, x: [3, 5], best: quadratic}]
          replicates: 20000

      iid:
        source: chaurasia_iid_normal
        changes: &drawn {n: [100, 260, 1000], p: [3, 5, 8], p_true: 2, replicates: 20000}
      correlated: {source: chaurasia_correlated_normal, changes: *drawn}
      gamma: {source: chaurasia_correlated_gamma, changes: {<<: *drawn, replicates: 10000}}
      iid_small:
        source: chaurasia_iid_normal
        changes: {n: [20, 30], p: [3, 5, 8], p_true: 2, replicates: 20000}
      iid_late:  # the middle of the range from which the paper takes its limits, and far beyond
        source: chaurasia_iid_normal
        changes: {n: [1800, 1000000000], p: {start: 3, stop: 8}, p_true: 2, replicates: 10000}
      iid_four:
        source: chaurasia_iid_normal
        changes: &weakest {n: [40, 100], p: 8, p_true: 4, replicates: 20000}
      correlated_four: {source: chaurasia_correlated_normal, changes: *weakest}
      scenario:
        source: chaurasia_iid_normal
        changes: {n: [49, 100, 159], p: 10, p_true: 2, replicates: 20000}
      table_first:  # two cells of Table 2, so that the readings reach it
        source: chaurasia_iid_normal
        criteria: aic
        changes: {n: 49, p: 10, p_true: 5, beta: [3, 3, 3, 3, 3], replicates: 20000}
      table_last:
        source: chaurasia_iid_normal
        criteria: aic
        changes: {n: 17, p: 10, p_true: 9, beta: [3, 3, 3, 3, 3, 3, 3, 3, 3], replicates: 20000}
      t5:
        source: chaurasia_t5
        changes: &outliers {n: [260, 1000], p: [5, 10], p_true: 4, replicates: 10000}
      laplace: {source: chaurasia_laplace, changes: *outliers}
      logistic_t5:
        source: chaurasia_logistic_t5
        criteria: bic
        changes: &logistic {n: [200, 1000], p: 5, p_true: 4, replicates: 1500}
      logistic_laplace: {source: chaurasia_logistic_laplace, criteria: bic, changes: *logistic}
      printed_p6:
        source: chaurasia_iid_normal
        criteria: bic
        changes: {n: 40, p: 6, p_true: 2, replicates: 10000}
      printed_p34:
        source: chaurasia_iid_normal
        criteria: bic
        changes: {n: 1060, p: 34, p_true: 2, replicates: 10000}

  audit_fits:
    kind: probe-fits
    fit: chaurasia_iid_normal_fit
    readings:
      candidates:
        chaurasia_iid_normal: *nested
    probes:
      refit:
        source: chaurasia_iid_normal
        changes:
          n: {start: 20, stop: 2000, step: 20}
          p: {start: 3, stop: 12}
          p_true: 2
          replicates: 500
