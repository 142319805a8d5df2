# The numbers and claims in the text of Chaurasia and Harel (2013), paraphrased.
# docs/replication/adding-a-paper.md explains the keys.
paper: chaurasia
margins:
  figure_noise: {size: 0.05, reason: the standard error of one of the paper's plotted rates near a half}
  line_width: {size: 0.01, reason: about the width of a line in the paper's figures}
  arithmetic: {size: 1.0e-9, reason: the accuracy of the computation}

entries:
  table-sizes:
    location: Tables 1 and 2
    statement: The sample sizes of Tables 1 and 2 follow from eqs. 11 to 13
    quantity: the number of cells that disagree
    measure: {kind: differing, rows: chaurasia-table?-cell-*}
    claim: &none [at most, 0]
    digits: 0
    headline: true
    context: A cell that float rounding explains is not counted.
  bic-sizes-short:
    location: §6, Table 1
    statement: Table 1's sample sizes give BIC at least the stated reliability
    quantity: &short with independent normal predictors, the number of cells that fall short
    measure: {kind: differing, rows: chaurasia-table1-delivered-*}
    claim: *none
    digits: 0
    headline: true
    context: >-
      A cell that the exact bound refutes falls short whatever the coefficients. The others are
      simulated with the paper's coefficients, (3, 2). §6 names no law of X, since the paper takes
      its equations to hold for all three. An intercept in every model would only lower the bound.
  aic-sizes-short:
    location: §6, Table 2
    statement: Table 2's sample sizes give AIC at least the stated reliability
    quantity: *short
    measure: {kind: differing, rows: chaurasia-table2-delivered-*}
    claim: *none
    digits: 0
    headline: true
    context: >-
      A cell that the exact bound refutes falls short whatever the coefficients. Eq. 8 sees only
      n − p and d, while AIC's overfitting grows with p*/n.
  aic-delivered-first:
    location: §6.1, Table 2
    statement: n = 49 gives AIC a reliability of at least 0.40 at p = 10, d = 5
    quantity: &any_beta with independent normal predictors and any coefficients, the rate
    measure: {kind: rate-bound, criterion: aic, n: 49, p: 10, d: 5}
    claim: [at least, 0.4]
  aic-delivered-last:
    location: Table 2
    statement: n = 17 gives AIC a reliability of at least 0.80 at p = 10, d = 1
    quantity: *any_beta
    measure: {kind: rate-bound, criterion: aic, n: 17, p: 10, d: 1}
    claim: [at least, 0.8]
  aic-limit-three:
    location: Table 2
    statement: AIC can reach a reliability of 0.60 with three noise predictors
    quantity: &exact_limit with independent normal predictors, its exact limit
    measure: {kind: aic-limit, d: 3}
    claim: [at least, 0.6]
    digits: 4
    context: &exponent Eq. 8's exponent is a little below the exact one, and a promised minimum gets no margin.

  # Sections 4 and 5.1
  curve-minimum:
    location: §4, after eq. 7
    statement: The mean function is a proportion
    quantity: eq. 9 at the corner of the paper's grid (n = 20, p = 12, p* = 2)
    measure: {kind: curve, criterion: bic, n: 20, p: 12, d: 10}
    claim: &positive [at least, 0]
    digits: 2
    context: §7 says that the fit is poorer in small samples.
  series:
    location: §4, before eq. 4
    statement: The limits at d = 0, 1, 2, … are a geometric series, whose sum is 1 / (1 − 2^(−a))
    quantity: the sum of 1,000 of eq. 8's limits, divided by that value,
    measure:
      kind: formula
      of: total * (1 - ratio)
      let:
        total: {kind: limit-sum, criterion: aic, terms: 1000}
        ratio: {kind: curve, criterion: aic, n: 2000, p: 3, d: 1, part: limit}
    claim: [equal to, 1]
    margin: arithmetic
    context: The formula is damaged in our copy, and is completed from §5.2.1. It needs a > 0, which leaves out BIC.
  trade-off:
    location: §4 and §5.2.3
    statement: Eq. 5 implies that a criterion gains consistency (a smaller a) only by losing efficiency (a wider gap)
    quantity: the factor by which eq. 8's gap widens if a falls to 0
    measure:
      kind: formula
      of: consistent / printed
      let:
        printed: &gap {kind: curve, criterion: aic, n: 100, p: 8, d: 6, part: gap}
        consistent: {<<: *gap, a: 0}
    claim: [at least, 1.001]
    proof: >-
      The gap w·d^k / (n − p − 1)^c has no a in it, and the paper's bounds on w, k and c do not
      depend on a. So eq. 5 admits a = 0 together with AIC's gap.
    context: >-
      Any factor above 1 would do. Only the implication fails: AIC and BIC themselves do differ in
      this way, as chaurasia-aic-gap, chaurasia-bic-gap and chaurasia-exponent-order show.
  configurations-two:
    location: §5.1
    statement: Configurations of n, p and the law of X with p* = 2
    measure: {kind: formula, of: (2000 / 20) * (12 - 2 + 1) * 3}
    printed: "3267"
    cause:
      text: &one_fewer the count has 99 sample sizes where the stated grid has 100
      measure: {kind: formula, of: 99 * (12 - 2 + 1) * 3}
  configurations-three:
    location: §5.1
    statement: Configurations of n, p and the law of X with p* = 3
    measure: {kind: formula, of: (2000 / 20) * (12 - 3 + 1) * 3}
    printed: "2970"
    cause:
      text: *one_fewer
      measure: {kind: formula, of: 99 * (12 - 3 + 1) * 3}
  configurations-four:
    location: §5.1
    statement: Configurations of n, p and the law of X with p* = 4
    measure: {kind: formula, of: (2000 / 20) * (12 - 4 + 1) * 3}
    printed: "2673"
    cause:
      text: *one_fewer
      measure: {kind: formula, of: 99 * (12 - 4 + 1) * 3}

  # Section 5.2
  aic-exponent-decimal:
    location: §5.2.1
    statement: Eq. 8's exponent as a decimal
    measure: {kind: formula, of: -log2(limit), let: {limit: {kind: curve, criterion: aic, n: 2000, p: 3, d: 1, part: limit}}}
    printed: "0.2414"
  aic-exponent-exact:
    location: §5.2.3
    statement: AIC's a, against the exact −log2 P(χ²₁ < 2)
    measure: {kind: formula, of: -log2(limit), let: {limit: {kind: aic-limit, d: 1}}}
    printed: "0.25"
    digits: 4
    context: §5.2.1 gives the same constant as 0.2414.
  aic-a:
    location: §5.2.1
    statement: AIC's a, refitted
    measure: &aic_a {kind: constant, of: refit, where: {criterion: aic, procedure: paper, constant: a}}
    printed: "0.2414"
    replicates: 100
    resolution: &quarter 0.25  # of the range that the paper allows each constant
    context: &refitted >-
      Least squares on the paper's grid of n, with independent normal predictors and p* = 2, pooled
      over p. The tolerance includes the error of such a fit to the paper's 100 replicates.
      A constant printed as 1 is read as 1.0; if it was rounded to a whole number, it agrees
      with any value above a half.
  aic-a-from-series:
    location: §5.2.1
    statement: AIC's a, from setting 1 / (1 − 2^(−a)) equal to the sum of the limits at p = 2 to 12
    measure: {kind: formula, of: -log2(1 - 1 / total), let: {total: {kind: limit-sum, criterion: aic, terms: 11}}}
    printed: "0.2414"
    cause:
      text: the series is infinite and the simulations stop at p = 12, while a fit to their limits gives the printed value
      rows: chaurasia-aic-a
    context: >-
      The limits are eq. 8's own, so no Monte Carlo error enters. The equation is damaged in our
      copy. Without the sum it has no solution, since its left side exceeds 1.
  aic-w:
    location: §5.2.1
    statement: AIC's w, refitted
    measure: {kind: constant, of: refit, where: {criterion: aic, procedure: paper, constant: w}}
    printed: "0.25"
    replicates: 100
    resolution: *quarter
    digits: 2
    context: *refitted
  aic-k:
    location: §5.2.1
    statement: AIC's k, refitted
    measure: {kind: constant, of: refit, where: {criterion: aic, procedure: paper, constant: k}}
    printed: "1.0"
    replicates: 100
    resolution: *quarter
    digits: 2
    context: *refitted
  aic-c:
    location: §5.2.1
    statement: AIC's c, refitted
    measure: {kind: constant, of: refit, where: {criterion: aic, procedure: paper, constant: c}}
    printed: "1.0"
    replicates: 100
    resolution: *quarter
    digits: 2
    context: *refitted
  bic-w:
    location: §5.2.2
    statement: BIC's w, refitted on n ≥ 100 with a = 0
    measure: &late_w {kind: constant, of: refit, where: &bic_w {criterion: bic, procedure: adjusted, n_from: 100, constant: w}}
    printed: "0.5"
    replicates: 100
    resolution: *quarter
    digits: 2
    context: &cut >-
      The text does not say which n it fits, and §7 concedes the small ones, so the fit starts where
      the checks of the curves do. On the whole grid, k and c come out lower, by about as much as the
      error of the paper's 100 replicates allows, so that no number of ours could decide them.
      Otherwise as chaurasia-aic-a.
  bic-k:
    location: §5.2.2
    statement: BIC's k, refitted on n ≥ 100 with a = 0
    measure: &late_k {kind: constant, of: refit, where: &bic_k {<<: *bic_w, constant: k}}
    printed: "1.0"
    replicates: 100
    resolution: *quarter
    digits: 2
    context: *cut
  bic-c:
    location: §5.2.2
    statement: BIC's c, refitted on n ≥ 100 with a = 0
    measure: &late_c {kind: constant, of: refit, where: &bic_c {<<: *bic_w, constant: c}}
    printed: "0.6"
    replicates: 100
    resolution: *quarter
    digits: 2
    context: *cut
  aic-limit-at-three:
    location: §5.2.1
    statement: AIC's large-sample rate at p = 3, p* = 2
    measure: {kind: rate, of: iid_late, where: {criterion: aic, n: 1800, p: 3}}
    printed: "0.85"
    replicates: 2100  # 21 sample sizes
    resolution: 0.06  # the error of those replicates alone passes the usual one
  aic-limit-at-four:
    location: §5.2.1
    statement: AIC's large-sample rate at p = 4, p* = 2
    measure: {kind: rate, of: iid_late, where: {criterion: aic, n: 1800, p: 4}}
    printed: "0.72"
    replicates: 2100
    resolution: 0.06
  aic-limit-at-five:
    location: §5.2.1
    statement: AIC's large-sample rate at p = 5, p* = 2
    measure: {kind: rate, of: iid_late, where: {criterion: aic, n: 1800, p: 5}}
    printed: "0.61"
    replicates: 2100
    resolution: 0.06
  aic-limit-at-six:
    location: §5.2.1
    statement: AIC's large-sample rate at p = 6, p* = 2
    measure: {kind: rate, of: iid_late, where: {criterion: aic, n: 1800, p: 6}}
    printed: "0.52"
    replicates: 2100
    resolution: 0.06
  aic-limit-at-seven:
    location: §5.2.1
    statement: AIC's large-sample rate at p = 7, p* = 2
    measure: {kind: rate, of: iid_late, where: {criterion: aic, n: 1800, p: 7}}
    printed: "0.44"
    replicates: 2100
    resolution: 0.06
  aic-limit-at-eight:
    location: §5.2.1
    statement: AIC's large-sample rate at p = 8, p* = 2
    measure: {kind: rate, of: iid_late, where: {criterion: aic, n: 1800, p: 8}}
    printed: "0.37"
    replicates: 2100
    resolution: 0.06
  bic-limit:
    location: §5.2.2
    statement: BIC's a is 0, so that its rate tends to 1
    quantity: the rate at n = 10⁹
    measure: {kind: rate, of: iid_late, where: {criterion: bic, n: 1000000000}}
    claim: [at least, 1]
    margin: line_width
  exponent-order:
    location: §4 and §5.2.3
    statement: AIC's a exceeds BIC's
    quantity: the difference, refitted,
    measure:
      kind: formula
      of: aic - bic
      let:
        aic: *aic_a
        bic: {kind: constant, of: refit, where: {criterion: bic, procedure: paper, constant: a}}
    claim: *positive
  aic-curve-iid:
    location: §5.2.1, Figure 1
    statement: Eq. 8 describes AIC's rate with independent normal predictors and p* = 2
    quantity: the rate less the equation
    measure: {kind: misfit, of: iid, where: {criterion: aic}}
    claim: &same [equal to, 0]
    margin: figure_noise
    headline: true
    context: &from_hundred Checked from n = 100 on, since §7 says that the fit is poorer in small samples.
  bic-curve-iid:
    location: §5.2.2, Figure 2
    statement: Eq. 9 describes BIC's rate with independent normal predictors and p* = 2
    quantity: the rate less the equation
    measure: {kind: misfit, of: iid, where: {criterion: bic}}
    claim: *same
    margin: figure_noise
    headline: true
    context: *from_hundred
  aic-curve-correlated:
    location: §5.2.1, Figure 4
    statement: Eq. 8 describes AIC's rate with correlated normal predictors and p* = 2
    quantity: the rate less the equation
    measure: {kind: misfit, of: correlated, where: {criterion: aic}}
    claim: *same
    margin: figure_noise
    context: *from_hundred
  bic-curve-correlated:
    location: §5.2.2, Figure 5
    statement: Eq. 9 describes BIC's rate with correlated normal predictors and p* = 2
    quantity: the rate less the equation
    measure: {kind: misfit, of: correlated, where: {criterion: bic}}
    claim: *same
    margin: figure_noise
    context: *from_hundred
  aic-curve-gamma:
    location: §5.2.1, Figure 6
    statement: Eq. 8 describes AIC's rate with correlated gamma predictors and p* = 2
    quantity: the rate less the equation
    measure: {kind: misfit, of: gamma, where: {criterion: aic}}
    claim: *same
    margin: figure_noise
    context: *from_hundred
  bic-curve-gamma:
    location: §5.2.2, Figure 7
    statement: Eq. 9 describes BIC's rate with correlated gamma predictors and p* = 2
    quantity: the rate less the equation
    measure: {kind: misfit, of: gamma, where: {criterion: bic}}
    claim: *same
    margin: figure_noise
    context: *from_hundred
  same-limit:
    location: §5.2.1
    statement: AIC's a is the same for every law of X
    quantity: the difference in rates at n = 1000 and p* = 2
    measure:
      kind: contrast
      of: [iid, correlated]
      where: {criterion: aic, n: 1000}
      by: design
      pairs: &designs [[correlated-normal, iid-normal]]
    claim: *same
    margin: figure_noise
    context: The two normal laws are compared here, and the gamma law in chaurasia-aic-curve-gamma.
  same-constants-aic:
    location: §5.2.1
    statement: AIC's w, k and c are the same in every configuration
    quantity: &by_correlation at p* = 3 and n = 20 or 40, the rate with correlated normal predictors less that with independent ones
    measure: &by_design
      {kind: contrast, of: [iid_three, correlated_three], where: {criterion: aic, n: [20, 40], p: [4, 8]}, by: design, pairs: *designs}
    claim: *same
    margin: figure_noise
    context: &implied >-
      Equal constants imply equal rates at one n, p and p*, and the smallest sizes weigh most in a
      fit on the whole grid. The coefficients (3, 2, 1) are legible. From n = 100 on, see
      chaurasia-curves-three-correlated.
  same-constants-bic:
    location: §5.2.2
    statement: BIC's w, k and c are the same in every configuration
    quantity: *by_correlation
    measure: {<<: *by_design, where: {criterion: bic, n: [20, 40], p: [4, 8]}}
    claim: *same
    margin: figure_noise
    context: *implied
  curves-three:
    location: §5.2
    statement: The findings are the same at p* = 3, with independent normal predictors
    quantity: &either the rate less eq. 8 or 9
    measure: {kind: misfit, of: iid_three, where: &three {n: [100, 260, 1000], p: [4, 8]}}
    claim: *same
    margin: figure_noise
    context: *from_hundred
  curves-three-correlated:
    location: §5.2
    statement: The findings are the same at p* = 3, with correlated normal predictors
    quantity: *either
    measure: {kind: misfit, of: correlated_three, where: *three}
    claim: *same
    margin: figure_noise
    context: *from_hundred
  curves-three-gamma:
    location: §5.2
    statement: The findings are the same at p* = 3, with correlated gamma predictors
    quantity: *either
    measure: {kind: misfit, of: gamma_three, where: {n: [100, 260]}}
    claim: *same
    margin: figure_noise
    context: *from_hundred
  curves-four-gamma:
    location: §5.2
    statement: The findings are the same at p* = 4, with correlated gamma predictors
    quantity: *either
    measure: {kind: misfit, of: gamma_four, where: {n: 100}}
    claim: *same
    margin: figure_noise
    context: Checked at n = 100, where a small fourth coefficient is most often missed.
  curves-four-correlated:
    location: §5.2
    statement: The findings are the same at p* = 4, with correlated normal predictors
    quantity: *either
    measure: {kind: misfit, of: correlated_four, where: {n: 100}}
    claim: *same
    margin: figure_noise
    context: Checked at n = 100. A small fourth coefficient is often missed when predictors are correlated.
  no-noise:
    location: §4, eq. 5, and §5.1
    statement: With no noise predictor (p = p*), both criteria always find the true model
    quantity: the rate at p = p* = 3
    measure: {kind: rate, of: [iid_three, correlated_three], where: {n: [100, 260, 1000], p: 3}}
    claim: [equal to, 1]
    margin: figure_noise
    context: >-
      Checked from n = 100 on, since §7 says that the fit is poorer in small samples. Below that,
      a correlated predictor is often missed, which eq. 5 cannot describe.
  aic-gap:
    location: §5.2.1
    statement: From about n = 250, eq. 8 cannot be told from its limit
    quantity: the gap at p = 8
    measure: {kind: curve, criterion: aic, n: 250, p: 8, d: 6, part: gap}
    claim: *none
    margin: line_width
  bic-gap:
    location: §5.2.2
    statement: At n = 2000, eq. 9 can still be told from its limit
    quantity: the gap at p = 8
    measure: {kind: curve, criterion: bic, n: 2000, p: 8, d: 6, part: gap}
    claim: [at least, 0.01]
    context: The bound is about the width of a line in the paper's figures.
  aic-never-underfits:
    location: §5.2.1 and §8
    statement: At large n, AIC picks the true model or a larger one
    quantity: the rate of missing a predictor
    measure: {kind: rate, of: iid_late, where: {criterion: aic}, column: underfit}
    claim: *none
    margin: line_width
  equal-gaps:
    location: §5.2.3, eq. 10
    statement: Eq. 10 gives the n at which BIC's gap equals AIC's
    quantity: their ratio, for AIC at n = 250,
    measure:
      kind: formula
      of: bic / aic
      let:
        aic: {kind: curve, criterion: aic, n: 250, p: 8, d: 6, part: gap}
        bic: {kind: curve, criterion: bic, n: (2 * (250 - 8 - 1))^(10/6) + 8 + 1, p: 8, d: 6, part: gap}
    claim: [equal to, 1]
    margin: arithmetic
  rates-fall-with-p:
    location: §5.2.3, Figure 3
    statement: Both criteria's rates fall as p goes from 3 to 5 to 8
    quantity: the fall
    measure: {kind: contrast, of: [iid_small, iid], where: {}, by: p, pairs: [[3, 5], [5, 8]]}
    claim: *positive
  bic-leads-figure:
    location: §5.2.3, Figure 3
    statement: BIC's rate exceeds AIC's in the setting of Figure 3
    quantity: its lead
    measure: &lead {kind: contrast, of: [iid_small, iid], where: {}, by: criterion, pairs: [[bic, aic]]}
    claim: *positive
  bic-always-leads:
    location: §5.2.3
    statement: BIC's rate exceeds AIC's for every n > p > p*
    quantity: its lead at p* = 3, p = 4 and n = 20, with correlated normal predictors,
    measure: {<<: *lead, of: correlated_three, where: {n: 20, p: 4}}
    claim: *positive
    context: >-
      The paper draws this from Figure 3, and says in §5.2 that all configurations agree. With
      gamma predictors, whose correlation it does state, see chaurasia-bic-leads-gamma.
  bic-leads-gamma:
    location: §5.2.3
    statement: BIC's rate exceeds AIC's with correlated gamma predictors too
    quantity: its lead at p* = 3
    measure: {<<: *lead, of: gamma_three}
    claim: *positive
  aic-at-thirty:
    location: §5.2.3
    statement: Eq. 8 at n = 30, p = 8, p* = 2
    measure: &aic30 {kind: curve, criterion: aic, n: 30, p: 8, d: 6}
    printed: "0.27"
    cause:
      text: &read_off the printed value is that of a straight line between the grid's n = 20 and n = 40
      measure: {kind: formula, of: (a + b) / 2, let: {a: {<<: *aic30, n: 20}, b: {<<: *aic30, n: 40}}}
  bic-at-thirty:
    location: §5.2.3
    statement: Eq. 9 at n = 30, p = 8, p* = 2
    measure: &bic30 {kind: curve, criterion: bic, n: 30, p: 8, d: 6}
    printed: "0.45"
    cause:
      text: *read_off
      measure: {kind: formula, of: (a + b) / 2, let: &ends {a: {<<: *bic30, n: 20}, b: {<<: *bic30, n: 40}}}
  bic-failure-at-thirty:
    location: §5.2.3
    statement: BIC's failures there by eq. 9, in percent
    measure: {kind: formula, of: 100 * (1 - rate), let: {rate: *bic30}}
    printed: "55"
    cause:
      text: *read_off
      measure: {kind: formula, of: 100 * (1 - (a + b) / 2), let: *ends}
  bic-rate-at-thirty:
    location: §5.2.3
    statement: BIC picks the true model about 45% of the time at n = 30, p = 8, p* = 2
    quantity: the simulated rate
    measure: &thirty {kind: rate, of: iid_small, where: {criterion: bic, n: 30, p: 8}}
    claim: [equal to, 0.45]
    margin: figure_noise
  aic-rate-at-thirty:
    location: §5.2.3
    statement: AIC picks the true model about 27% of the time at n = 30, p = 8, p* = 2
    quantity: the simulated rate
    measure: {<<: *thirty, where: {criterion: aic, n: 30, p: 8}}
    claim: [equal to, 0.27]
    margin: figure_noise
  failures-are-overfits:
    location: §5.2.3
    statement: BIC's failures at n = 30, p = 8 are overfits
    quantity: the rate of missing a predictor
    measure: {<<: *thirty, column: underfit}
    claim: *none
    margin: line_width

  # Section 6
  bic-size:
    location: §6.1, eq. 11
    statement: BIC's sample size for p = 10, p* = 2 and a reliability of 0.80
    measure: {kind: sample-size, criterion: bic, p: 10, d: 8, reliability: 0.8}
    printed: "159"
  aic-most-noise:
    location: §6.1, eq. 13
    statement: d_max for a reliability of 0.40
    measure: {kind: most-noise, reliability: 0.4}
    printed: "5"
  aic-size:
    location: §6.1, eq. 12
    statement: AIC's sample size for p = 10, d = 5 and a reliability of 0.40
    measure: {kind: sample-size, criterion: aic, p: 10, d: 5, reliability: 0.4}
    printed: "49"
  aic-limit-percent:
    location: §6.1
    statement: Eq. 8's limit at d = 8, in percent
    measure: {kind: formula, of: 100 * limit, let: &limit {limit: {kind: curve, criterion: aic, n: 100, p: 10, d: 8, part: limit}}}
    printed: "26.22"
  aic-overfit-percent:
    location: §6.1
    statement: The chance of overfitting that this leaves, in percent
    measure: {kind: formula, of: 100 * (1 - limit), let: *limit}
    printed: "73.78"
  aic-limit-eight:
    location: §6.1
    statement: With infinite n, AIC finds the true model at d = 8 at least 26.22% of the time
    quantity: *exact_limit
    measure: {kind: aic-limit, d: 8}
    claim: [at least, 0.2622]
    digits: 4
    context: *exponent
  bic-percent-at-hundred:
    location: §6.2
    statement: Eq. 9 at n = 100, p = 10, d = 8, in percent
    measure: {kind: formula, of: 100 * rate, let: {rate: {kind: curve, criterion: bic, n: 100, p: 10, d: 8}}}
    printed: "72.93"
  bic-rate-at-hundred:
    location: §6.2
    statement: BIC's reliability at n = 100, p = 10, d = 8 is at least 72.93%
    quantity: &strong with independent normal predictors and coefficients (3, 2), the rate
    measure: {kind: rate, of: scenario, where: {criterion: bic, n: 100}}
    claim: [at least, 0.7293]
  aic-percent-at-hundred:
    location: §6.2
    statement: Eq. 8 at n = 100, p = 10, d = 8, in percent
    measure: {kind: formula, of: 100 * rate, let: {rate: {kind: curve, criterion: aic, n: 100, p: 10, d: 8}}}
    printed: "23.97"
  aic-rate-at-hundred:
    location: §6.2
    statement: AIC's reliability at n = 100, p = 10, d = 8 is at least 23.97%
    quantity: *any_beta
    measure: {kind: rate-bound, criterion: aic, n: 100, p: 10, d: 8}
    claim: [at least, 0.2397]
  bic-boosted:
    location: §6.2
    statement: n = 159 raises BIC's reliability at p = 10, d = 8 to at least 0.80
    quantity: *strong
    measure: {kind: rate, of: scenario, where: {criterion: bic, n: 159}}
    claim: [at least, 0.8]
  aic-boosted:
    location: §6.2
    statement: n = 49 raises AIC's reliability at p = 10, d = 8 to at least 0.40
    quantity: *any_beta
    measure: {kind: rate-bound, criterion: aic, n: 49, p: 10, d: 8}
    claim: [at least, 0.4]
    context: Table 2's n = 49 is for d = 5, and the example's reliability is for d = 8.

  # Section 7
  student-tail:
    location: §7
    statement: P(|ε| > 3) for t5 errors
    measure: &t5_tail {kind: tail, law: t5, beyond: 3}
    printed: "0.03"
  student-tail-ratio:
    location: §7
    statement: P(|ε| > 3) for t5 errors, as a multiple of the normal one
    measure: {kind: formula, of: heavy / normal, let: {heavy: *t5_tail, normal: {<<: *t5_tail, law: normal}}}
    printed: "11"
  aic-curve-student:
    location: §7, Figure 8
    statement: Eq. 8 describes AIC's rate in large samples with t5 errors
    quantity: the rate less the equation
    measure: {kind: misfit, of: t5, where: {criterion: aic}}
    claim: *same
    margin: figure_noise
    context: &large Checked from n = 260 on, since §7 makes the claim for large samples.
  bic-curve-student:
    location: §7, Figure 10
    statement: Eq. 9 describes BIC's rate in large samples with t5 errors
    quantity: the rate less the equation
    measure: {kind: misfit, of: t5, where: {criterion: bic}}
    claim: *same
    margin: figure_noise
    context: *large
  logistic-form-student:
    location: §7, Figure 12
    statement: Eq. 5's form holds for BIC in logistic regression with t5 noise
    quantity: the rate at n = 1000 less the most that the form allows
    measure:
      kind: formula
      # With a = 0, d = 1 and w < 1, the gap g at n = 200 needs c < −log(g) / log(194), so the gap
      # at n = 1000 exceeds g^(log(994) / log(194)). The first rate gets the margin too.
      of: &allowed late - 1 + max(1 - early - 0.05, 0)^(log(994) / log(194))
      let:
        late: {kind: rate, of: logistic_t5, where: {criterion: bic, n: 1000}}
        early: {kind: rate, of: logistic_t5, where: {criterion: bic, n: 200}}
    claim: *none
    margin: figure_noise
    context: &necessary >-
      A necessary condition that needs no constants: with w below 1, the rate at n = 200 bounds
      the rate at n = 1000. It does not apply to eq. 14, whose r can shift the curve.
  laplace-tail:
    location: §7
    statement: P(|ε| > 3) for Laplace errors
    measure: &laplace_tail {kind: tail, law: laplace, beyond: 3}
    printed: "0.05"
  laplace-tail-ratio:
    location: §7
    statement: P(|ε| > 3) for Laplace errors, as a multiple of the normal one
    measure: {kind: formula, of: heavy / normal, let: {heavy: *laplace_tail, normal: {<<: *laplace_tail, law: normal}}}
    printed: "18"
  aic-curve-laplace:
    location: §7, Figure 9
    statement: Eq. 8 describes AIC's rate in large samples with Laplace errors
    quantity: the rate less the equation
    measure: {kind: misfit, of: laplace, where: {criterion: aic}}
    claim: *same
    margin: figure_noise
    context: *large
  bic-curve-laplace:
    location: §7, Figure 11
    statement: Eq. 9 describes BIC's rate in large samples with Laplace errors
    quantity: the rate less the equation
    measure: {kind: misfit, of: laplace, where: {criterion: bic}}
    claim: *same
    margin: figure_noise
    context: *large
  logistic-form-laplace:
    location: §7, Figure 13
    statement: Eq. 5's form holds for BIC in logistic regression with Laplace noise
    quantity: the rate at n = 1000 less the most that the form allows
    measure:
      kind: formula
      of: *allowed
      let:
        late: {kind: rate, of: logistic_laplace, where: {criterion: bic, n: 1000}}
        early: {kind: rate, of: logistic_laplace, where: {criterion: bic, n: 200}}
    claim: *none
    margin: figure_noise
    context: *necessary
  logistic-aic-limit:
    location: §7, footnote 2
    statement: Logistic regression gives similar results for AIC, in large samples
    quantity: the rate at n = 1000 with t5 noise, less eq. 8,
    measure: {kind: misfit, of: logistic_late, where: {criterion: aic}}
    claim: *same
    margin: figure_noise
  logistic-aic-form:
    location: §7, footnote 2
    statement: Eq. 5's form holds for AIC too in logistic regression
    quantity: the rate at n = 1000 with t5 noise, less the most that the form allows,
    measure:
      kind: formula
      # As for BIC, but the gaps are to AIC's limit.
      of: late - limit + max(limit - early - 0.05, 0)^(log(994) / log(194))
      let:
        late: {kind: rate, of: logistic_late, where: {criterion: aic}}
        early: {kind: rate, of: logistic_t5, where: {criterion: aic, n: 200}}
        limit: {kind: aic-limit, d: 1}
    claim: *none
    margin: figure_noise
    context: *necessary
  shift-improves-student:
    location: §7, eq. 14
    statement: Eq. 14 describes BIC's logistic rates with t5 noise better than eq. 5 does
    quantity: &gain the fall in root mean square error, with each fitted within the paper's bounds,
    measure: {kind: shift-gain, of: logistic_t5, where: {criterion: bic}}
    claim: &better [at least, 0.01]
    context: &nests >-
      Eq. 14 includes eq. 5, so it must gain at least the width of a line in the paper's figures.
      Better need not be close: the second of the two errors is what eq. 14 still misses by.
  shift-improves-laplace:
    location: §7, eq. 14
    statement: Eq. 14 describes BIC's logistic rates with Laplace noise better than eq. 5 does
    quantity: *gain
    measure: {kind: shift-gain, of: logistic_laplace, where: {criterion: bic}}
    claim: *better
    context: *nests
  logistic-constants:
    location: §7, Figures 12 and 13
    statement: The constants of the curves drawn for logistic regression
    context: They are not in the text used here.
  shift-condition:
    location: §7, eq. 14
    statement: Eq. 14 is defined where p + r > n
    quantity: the share of such n at which it is defined
    measure: &shifted {kind: defined, p: 10, r: 100, n: {start: 20, stop: 100, step: 20}}
    claim: [equal to, 1]
    digits: 0
    cause:
      text: a misprint of n > p + r
      measure: {<<: *shifted, n: {start: 120, stop: 2000, step: 20}}

values:
  replicates: {setting: chaurasia_iid_normal.replicates}
  beta: {setting: chaurasia_iid_normal.beta}
  beta-four:
    quantity: the fourth true coefficient, as assumed
    setting: chaurasia_iid_normal.beta.3
  rho:
    quantity: the correlation of the correlated normal predictors, as assumed
    setting: chaurasia_correlated_normal.rho
  rho-lower:
    quantity: a lower correlation, which the text allows too
    setting: audit_rates.readings.rho.chaurasia_correlated_normal.rho
  rho-lowest: {setting: audit_rates.readings.rho_half.chaurasia_correlated_normal.rho}
  gamma-rho: {setting: chaurasia_correlated_gamma.rho}
  small-n: {setting: chaurasia_iid_normal.n.0}
  large-n: {setting: chaurasia_iid_normal.n.-1}
  large-p: {setting: chaurasia_iid_normal.p.-1}
  figure-noise:
    quantity: the standard error of a rate of a half from the paper's 100 replicates
    measure: {kind: formula, of: sqrt(0.5 * 0.5 / 100)}
    digits: 2
  cells:
    quantity: the cells of Tables 1 and 2
    measure: &cells {kind: over-rows, rows: "chaurasia-table?-cell-*"}
    digits: 0
  cells-rounded:
    quantity: the cells that floating-point rounding explains
    measure: {<<: *cells, where: {verdict: explained}}
    digits: 0

  bic-promises:
    quantity: the sample sizes of Table 1
    measure: &bic_promises {kind: over-rows, rows: chaurasia-table1-delivered-*}
    digits: 0
  bic-proven:
    quantity: Table 1's sizes at which the exact bound is below the promise
    measure: &bic_proven {<<: *bic_promises, where: {basis: proof}}
    digits: 0
  bic-median-shortfall:
    quantity: the median, over those sizes, of the promise less the bound
    measure: {<<: *bic_proven, take: median, column: shortfall}
  bic-largest-shortfall:
    quantity: the largest such shortfall
    measure: {<<: *bic_proven, take: max, column: shortfall}
  bic-kept:
    quantity: Table 1's sizes whose simulated rate has its whole interval above the promise
    measure: {<<: *bic_promises, where: {verdict: reproduced}}
    digits: 0
  bic-open:
    quantity: Table 1's sizes that this run does not decide
    measure: {<<: *bic_promises, where: {verdict: undetermined}}
    digits: 0
  bic-short-rate:
    quantity: BIC's rate at n = 21, p = 5 and p* = 2
    measure: {kind: rate, of: printed_p5, where: {}}
  aic-promises:
    quantity: the sample sizes of Table 2
    measure: &aic_promises {kind: over-rows, rows: chaurasia-table2-delivered-*}
    digits: 0
  aic-proven:
    quantity: Table 2's sizes at which the exact bound is below the promise
    measure: &aic_proven {<<: *aic_promises, where: {basis: proof}}
    digits: 0
  aic-median-shortfall:
    quantity: the median, over those sizes, of the promise less the bound
    measure: {<<: *aic_proven, take: median, column: shortfall}
    digits: 2
  aic-largest-shortfall:
    quantity: the largest such shortfall
    measure: {<<: *aic_proven, take: max, column: shortfall}
    digits: 2
  aic-beyond-grid:
    quantity: those sizes whose n, p or p* lies outside the paper's simulations
    measure: {<<: *aic_promises, where: {basis: proof, extrapolated: true}}
    digits: 0
  aic-shortfall-in-grid:
    quantity: the median shortfall of the others
    measure: {<<: *aic_promises, where: {basis: proof, extrapolated: false}, take: median, column: shortfall}

  # One cell of Table 1, with which the article shows what the corrected table's margin adds.
  example-p: {measure: {kind: formula, of: &example_p 10}, digits: 0}
  example-reliability: {measure: {kind: formula, of: &example_reliability 0.99}, digits: 2}
  example-size:
    measure: &example {kind: sample-size, criterion: bic, p: *example_p, d: 8, reliability: *example_reliability}
    digits: 0
  example-least-size: {measure: {<<: *example, kind: least-size}, digits: 0}

  bic-whole-w:
    quantity: BIC's w, refitted on the whole grid with a = 0
    measure: {kind: constant, of: refit, where: {<<: *bic_w, n_from: 0}}
    digits: 2
  bic-whole-k:
    quantity: BIC's k, refitted on the whole grid with a = 0
    measure: {kind: constant, of: refit, where: {<<: *bic_k, n_from: 0}}
    digits: 2
  bic-whole-c:
    quantity: BIC's c, refitted on the whole grid with a = 0
    measure: {kind: constant, of: refit, where: {<<: *bic_c, n_from: 0}}
    digits: 2
  bic-late-w: {measure: *late_w, digits: 2}
  bic-late-k: {measure: *late_k, digits: 2}
  bic-late-c: {measure: *late_c, digits: 2}
  bic-three-independent:
    quantity: BIC's rate at n = 40, p = 4 and p* = 3, with independent predictors
    measure: &at_forty {kind: rate, of: iid_three, where: {criterion: bic, n: 40, p: 4}}
    digits: 2
  bic-three-correlated:
    quantity: that rate with correlated normal predictors, as assumed
    measure: {<<: *at_forty, of: correlated_three}
    digits: 2
  aic-at-twenty:
    quantity: AIC's rate at n = 20, p = 4 and p* = 3, with correlated normal predictors
    measure: {kind: rate, of: correlated_three, where: {criterion: aic, n: 20, p: 4}}
    digits: 2
  bic-at-twenty:
    quantity: BIC's rate in the same data sets
    measure: {kind: rate, of: correlated_three, where: {criterion: bic, n: 20, p: 4}}
    digits: 2
  bic-three-weaker:
    quantity: that rate at the lower correlation
    measure: {<<: *at_forty, of: correlated_three}
    readings: rho
    digits: 2
  shift-error:
    quantity: the root mean square error of eq. 14, fitted to BIC's logistic rates with t5 noise
    measure: &shift_error {kind: fit-error, of: logistic_t5, where: {criterion: bic}, equation: 14}
    digits: 2
  shift-error-large:
    quantity: that error if the fourth coefficient is 3
    measure: *shift_error
    readings: fourth_coefficient
    digits: 2
  bic-thirty-printed:
    quantity: the rate that §5.2.3 quotes
    measure: {kind: over-rows, rows: chaurasia-bic-at-thirty, take: min, column: published}
    digits: 2
  bic-four:
    quantity: BIC's rate at n = 100, p = 8 and p* = 4, with correlated normal predictors
    measure: &four {kind: rate, of: correlated_four, where: {criterion: bic, n: 100}}
    digits: 2
  bic-four-large:
    quantity: that rate if the fourth coefficient is 3
    measure: *four
    readings: fourth_coefficient
    digits: 2
  bic-four-equation:
    quantity: eq. 9 at n = 100, p = 8 and p* = 4
    measure: {kind: curve, criterion: bic, n: 100, p: 8, d: 4}
    digits: 2
  aic-limit-printed:
    {measure: {kind: over-rows, rows: chaurasia-aic-limit-at-eight, take: min, column: published}, digits: 2}
  aic-limit-nested: {measure: {kind: rate, of: iid_late, where: {criterion: aic, n: 1800, p: 8}}, readings: candidates, digits: 2}

opening:
  - verdict: reproduced
    rows: chaurasia-?ic-curve-iid
    text: >-
      Their formula for how often AIC and BIC pick exactly the true predictors holds within
      {figure-noise} in their setting of independent normal predictors and errors, from 100
      observations on.
  - verdict: differs
    rows: chaurasia-?ic-sizes-short
    text: >-
      Yet with such predictors their sample sizes often provably miss the promised reliability:
      {bic-proven} of {bic-promises} for BIC, by a median of at least {bic-median-shortfall}, and
      {aic-proven} of {aic-promises} for AIC, by {aic-median-shortfall}. Of the latter,
      {aic-beyond-grid} lie beyond their simulations.
  - verdict: undetermined
    rows: [chaurasia-curves-four-correlated, chaurasia-logistic-form-*]
    text: Our copy of the text leaves correlated normal predictors and logistic regression undecided.

summary:
  - verdict: reproduced
    rows: [chaurasia-?ic-curve-iid, chaurasia-?ic-curve-gamma, chaurasia-?ic-curve-student, chaurasia-?ic-curve-laplace, chaurasia-curves-three]
    text: >-
      The main result holds in the settings that the paper plots, with independent normal or
      correlated gamma predictors: eqs. 8 and 9 give AIC's and BIC's rates to within {figure-noise},
      the noise of one plotted rate. We checked this from n = 100 on, and with heavy-tailed
      errors from n = 260 on.
  - verdict: reproduced
    rows: chaurasia-table-sizes
    covers: chaurasia-table?-cell-*
    text: >-
      All {cells} cells of Tables 1 and 2 follow from those equations, {cells-rounded} of them
      through floating-point rounding.
  - verdict: reproduced
    rows: chaurasia-shift-improves-*
    text: >-
      In logistic regression, eq. 14 fits better than eq. 5 under every reading of the text that we
      tried. Yet it still misses BIC's rates by {shift-error} (root mean square, with t5 noise), or by
      {shift-error-large} if the fourth true coefficient is 3.
  - verdict: reproduced
    rows: [chaurasia-bic-k, chaurasia-bic-c]
    text: >-
      BIC's printed exponents come back from a fit on n ≥ 100, where w, k and c are {bic-w}, {bic-k}
      and {bic-c}. The smaller sizes, which §7 concedes, pull them to {bic-whole-w}, {bic-whole-k}
      and {bic-whole-c}.
  - verdict: explained
    rows: [chaurasia-configurations-*, chaurasia-*ic-at-thirty, chaurasia-bic-failure-at-thirty, chaurasia-shift-condition]
    text: >-
      The counts of simulated configurations leave out one sample size, and the inequality under
      eq. 14 is reversed. The rates quoted at n = 30 are those of a straight line between n = 20
      and 40, not of the equations.
  - verdict: explained
    rows: chaurasia-aic-a-from-series
    text: >-
      §5.2.1 takes AIC's a from an infinite series. Cut off where the simulations stop, that gives
      {aic-a-from-series}; a fit to the limits gives {aic-a}, which agrees with the printed value.
  - verdict: differs
    rows: chaurasia-bic-sizes-short
    covers: chaurasia-table1-delivered-*
    text: >-
      With independent normal predictors, {bic-proven} of Table 1's {bic-promises} sample sizes
      cannot give BIC the promised reliability, whatever the coefficients. The proof gives a
      lower bound on each shortfall. Those bounds are small: their median is {bic-median-shortfall},
      and the largest is {bic-largest-shortfall}.
  - verdict: differs
    rows: chaurasia-table1-delivered-p5-R0.70
    covers: chaurasia-table1-delivered-*
    text: >-
      One more of Table 1's sample sizes falls short with the paper's own coefficients: at p = 5,
      n = 21 delivers {bic-short-rate} for a promised 0.70. Of the rest, {bic-kept} are shown to keep
      the promise, and {bic-open} are too close to it to tell.
  - verdict: differs
    rows: [chaurasia-aic-sizes-short, chaurasia-aic-delivered-*, chaurasia-aic-limit-three, chaurasia-aic-limit-eight, chaurasia-aic-rate-at-hundred, chaurasia-aic-boosted]
    covers: chaurasia-table2-delivered-*
    text: >-
      With independent normal predictors, {aic-proven} of Table 2's {aic-promises} sample sizes
      cannot give AIC the promised reliability, whatever the coefficients, and neither can those of
      the examples in §6. Here the lower bounds on the table's shortfalls are large: their median is
      {aic-median-shortfall}, and the largest is {aic-largest-shortfall}. But {aic-beyond-grid} of its
      cells lie beyond the paper's own simulations, and among the rest the median is
      {aic-shortfall-in-grid}.
  - verdict: differs
    rows: chaurasia-curve-minimum
    text: Eq. 9 is not always a proportion, since it gives {curve-minimum} at n = 20, p = 12 and p* = 2.
  - verdict: differs
    rows: chaurasia-trade-off
    text: >-
      Eq. 5 does not imply that consistency costs efficiency, since its gap does not depend on a.
      AIC and BIC themselves do show that trade-off.
  - verdict: differs
    rows: chaurasia-bic-rate-at-thirty
    text: BIC's rate in the paper's example at n = 30 is {bic-rate-at-thirty}, where it quotes {bic-thirty-printed}.
  - verdict: undetermined
    rows: [chaurasia-same-constants-*, chaurasia-bic-always-leads]
    text: >-
      Whether the law of the predictors matters in small samples depends on the correlation of the
      normal ones, which our copy does not give. At n = 40, p = 4 and p* = 3, BIC's rate is
      {bic-three-independent} with independent predictors, {bic-three-correlated} at a correlation
      of {rho} and {bic-three-weaker} at {rho-lower}. Only at the higher correlation does AIC beat BIC, at
      n = 20 ({aic-at-twenty} to {bic-at-twenty}).
  - verdict: undetermined
    rows: [chaurasia-?ic-curve-correlated, chaurasia-same-limit, chaurasia-curves-*-correlated, chaurasia-logistic*-form*]
    text: >-
      Whether the equations hold with correlated normal predictors, and eq. 5 in logistic
      regression, depends on settings that are lost from our copy of the text or not stated. At
      n = 100, p = 8 and p* = 4 with correlated predictors, eq. 9 gives {bic-four-equation}; BIC's
      rate is {bic-four} if the fourth true coefficient is {beta-four}, and {bic-four-large} if it is 3.
  - verdict: undetermined
    rows: [chaurasia-aic-w, chaurasia-aic-k, chaurasia-aic-c, chaurasia-bic-w, chaurasia-logistic-constants]
    text: >-
      The paper's 100 replicates are too few to pin down AIC's w, k and c or BIC's w,
      and our copy has no logistic constants. The authors' own rates and fits would settle these.
