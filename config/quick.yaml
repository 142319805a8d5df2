# Every target at a small size, to try the workflow out. Its rates are too noisy to quote.
replicates: 20
style: {dpi: 100}
studies:
  joo_two: {replicates: 1000}
  joo_three: {replicates: 1000}
  chaurasia_iid_normal: &coarse {n: [20, 60, 100, 200, 400, 800, 1600, 2000]}
  chaurasia_correlated_normal: *coarse
  chaurasia_correlated_gamma: *coarse
  chaurasia_t5: *coarse
  chaurasia_laplace: *coarse
  chaurasia_logistic_t5: *coarse
  chaurasia_logistic_laplace: *coarse
  consistency_growing: {replicates: 100}
  consistency_fixed: {replicates: 100}
  consistency_skewed: {replicates: 20}
  consistency_normal: {replicates: 20}
  logistic_readings: {replicates: 20}
  formula_strong: {replicates: 500}
  formula_weak: {replicates: 500}
analyses:
  consistency: {exact_n: [10000]}
  chaurasia_bic_sizes: {p: [3, 4, 10]}
  chaurasia_aic_sizes: {p: [2, 4, 10]}
  bic_delivered: &few {replicates: 500}
  aic_delivered: *few
  bic_corrected: *few
  aic_corrected: *few
  audit_rates: {max_replicates: 200}
  audit_fits: {max_replicates: 20, probes: {refit: {changes: *coarse}}}
