# The numbers and claims in the text of Chaurasia and Harel (2013), paraphrased.
# docs/audit.md explains the keys.
paper: chaurasia
margins:
  figure_noise: {size: 0.05, reason: the standard error of one of the paper's plotted rates near a half}
  line_width: {size: 0.01, reason: about the width of a line in the paper's figures}
  arithmetic: {size: 1.0e-9, reason: the accuracy of the computation}

entries:
  table-sizes:
    location: Tables 1 and 2
    statement: Chaurasia's printed sample sizes follow from eqs. 11 to 13 (exceptions)
    measure: {kind: differing, rows: chaurasia-table?-cell-*}
    claim: &none [at most, 0]
    digits: 0
    headline: true
    context: A cell that float rounding explains is not counted.
  bic-sizes-short:
    location: §6, Table 1
    statement: Table 1's sample sizes give BIC the stated reliability (cells that fall short)
    measure: {kind: differing, rows: chaurasia-table1-delivered-*}
    claim: *none
    digits: 0
    headline: true
    context: Simulated with independent normal predictors, coefficients (3, 2) and all subsets.
  aic-sizes-short:
    location: §6, Table 2
    statement: Table 2's sample sizes give AIC the stated reliability (cells that fall short)
    measure: {kind: differing, rows: chaurasia-table2-delivered-*}
    claim: *none
    digits: 0
    headline: true
    context: >-
      Simulated with independent normal predictors, every true coefficient 3 and all subsets.
      The count is not repeated with nested candidates; chaurasia-aic-delivered-first and -last are.
  aic-delivered-first:
    location: §6.1, Table 2
    statement: n = 49 gives AIC a reliability of 0.40 at p = 10, d = 5
    measure: {kind: rate, of: table_first, where: {}}
    claim: [at least, 0.4]
    context: &one_cell One cell of the table, repeated so that it is also run under the other readings.
  aic-delivered-last:
    location: Table 2
    statement: n = 17 gives AIC a reliability of 0.80 at p = 10, d = 1
    measure: {kind: rate, of: table_last, where: {}}
    claim: [at least, 0.8]
    context: *one_cell
  aic-limit-three:
    location: Table 2
    statement: AIC can reach a reliability of 0.60 with three noise predictors (its exact limit)
    measure: {kind: aic-limit, d: 3}
    claim: [at least, 0.6]
    digits: 4
    context: For independent predictors. Eq. 8's exponent is a little below the exact one.

  # Sections 4 and 5.1
  curve-minimum:
    location: §4, after eq. 7
    statement: The mean function is a proportion (eq. 9 at the corner of the paper's grid)
    measure: {kind: curve, criterion: bic, n: 20, p: 12, d: 10}
    claim: &positive [at least, 0]
    digits: 2
    context: §7 says that the fit is poorer in small samples.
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
      Least squares on the paper's grid, with independent normal predictors and p* = 2, pooled
      over p. The tolerance includes the error of such a fit to the paper's 100 replicates.
      A constant printed as 1 is read as 1.0; if it was rounded to a whole number, it agrees
      with any value above a half.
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
    statement: BIC's w, refitted with a = 0
    measure: {kind: constant, of: refit, where: {criterion: bic, procedure: adjusted, constant: w}}
    printed: "0.5"
    replicates: 100
    resolution: *quarter
    digits: 2
    context: *refitted
  bic-k:
    location: §5.2.2
    statement: BIC's k, refitted with a = 0
    measure: {kind: constant, of: refit, where: {criterion: bic, procedure: adjusted, constant: k}}
    printed: "1.0"
    replicates: 100
    resolution: *quarter
    digits: 2
    context: *refitted
  bic-c:
    location: §5.2.2
    statement: BIC's c, refitted with a = 0
    measure: {kind: constant, of: refit, where: {criterion: bic, procedure: adjusted, constant: c}}
    printed: "0.6"
    replicates: 100
    resolution: *quarter
    digits: 2
    context: *refitted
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
    measure: {kind: rate, of: iid_late, where: {criterion: bic, n: 1000000000}}
    claim: [at least, 1]
    margin: line_width
  exponent-order:
    location: §4 and §5.2.3
    statement: AIC's a exceeds BIC's (the difference, refitted)
    measure:
      kind: formula
      of: aic - bic
      let:
        aic: *aic_a
        bic: {kind: constant, of: refit, where: {criterion: bic, procedure: paper, constant: a}}
    claim: *positive
  aic-curve-iid:
    location: §5.2.1, Figure 1
    statement: Eq. 8 describes AIC's rate with independent normal predictors and p* = 2 (rate less equation)
    measure: {kind: misfit, of: iid, where: {criterion: aic}}
    claim: &same [equal to, 0]
    margin: figure_noise
    context: &from_hundred Checked from n = 100 on, since §7 says that the fit is poorer in small samples.
  bic-curve-iid:
    location: §5.2.2, Figure 2
    statement: Eq. 9 describes BIC's rate with independent normal predictors and p* = 2 (rate less equation)
    measure: {kind: misfit, of: iid, where: {criterion: bic}}
    claim: *same
    margin: figure_noise
    context: *from_hundred
  aic-curve-correlated:
    location: §5.2.1, Figure 4
    statement: Eq. 8 describes AIC's rate with correlated normal predictors and p* = 2 (rate less equation)
    measure: {kind: misfit, of: correlated, where: {criterion: aic}}
    claim: *same
    margin: figure_noise
    context: *from_hundred
  bic-curve-correlated:
    location: §5.2.2, Figure 5
    statement: Eq. 9 describes BIC's rate with correlated normal predictors and p* = 2 (rate less equation)
    measure: {kind: misfit, of: correlated, where: {criterion: bic}}
    claim: *same
    margin: figure_noise
    context: *from_hundred
  aic-curve-gamma:
    location: §5.2.1, Figure 6
    statement: Eq. 8 describes AIC's rate with correlated gamma predictors and p* = 2 (rate less equation)
    measure: {kind: misfit, of: gamma, where: {criterion: aic}}
    claim: *same
    margin: figure_noise
    context: *from_hundred
  bic-curve-gamma:
    location: §5.2.2, Figure 7
    statement: Eq. 9 describes BIC's rate with correlated gamma predictors and p* = 2 (rate less equation)
    measure: {kind: misfit, of: gamma, where: {criterion: bic}}
    claim: *same
    margin: figure_noise
    context: *from_hundred
  same-limit:
    location: §5.2.1
    statement: AIC's a is the same for every law of X (difference in rates at n = 1000, p* = 2)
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
    statement: AIC's w, k and c are the same in every configuration (difference in rates, p* = 4)
    measure: &by_design
      {kind: contrast, of: [iid_four, correlated_four], where: {criterion: aic, n: 100}, by: design, pairs: *designs}
    claim: *same
    margin: figure_noise
    context: &implied >-
      Equal constants imply equal rates at one n, p and p*. With correlated predictors a small
      fourth coefficient is often missed; that coefficient is not legible in the text used here.
  same-constants-bic:
    location: §5.2.2
    statement: BIC's w, k and c are the same in every configuration (difference in rates at p* = 4)
    measure: {<<: *by_design, where: {criterion: bic, n: 100}}
    claim: *same
    margin: figure_noise
    headline: true
    context: *implied
  aic-gap:
    location: §5.2.1
    statement: From about n = 250, eq. 8 cannot be told from its limit (the gap at p = 8)
    measure: {kind: curve, criterion: aic, n: 250, p: 8, d: 6, part: gap}
    claim: *none
    margin: line_width
  bic-gap:
    location: §5.2.2
    statement: At n = 2000, eq. 9 can still be told from its limit (the gap at p = 8)
    measure: {kind: curve, criterion: bic, n: 2000, p: 8, d: 6, part: gap}
    claim: [at least, 0.01]
    context: The bound is about the width of a line in the paper's figures.
  aic-never-underfits:
    location: §5.2.1 and §8
    statement: At large n, AIC picks the true model or a larger one (the rate of missing a predictor)
    measure: {kind: rate, of: iid_late, where: {criterion: aic}, column: underfit}
    claim: *none
    margin: line_width
  equal-gaps:
    location: §5.2.3, eq. 10
    statement: Eq. 10 gives the n at which BIC's gap equals AIC's (their ratio, for AIC at n = 250)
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
    statement: Both criteria's rates fall as p goes from 3 to 5 to 8 (the smallest fall)
    measure: {kind: contrast, of: [iid_small, iid], where: {}, by: p, pairs: [[3, 5], [5, 8]]}
    claim: *positive
  bic-leads-figure:
    location: §5.2.3, Figure 3
    statement: BIC's rate exceeds AIC's in the setting of Figure 3 (its smallest lead)
    measure: &lead {kind: contrast, of: [iid_small, iid], where: {}, by: criterion, pairs: [[bic, aic]]}
    claim: *positive
  bic-always-leads:
    location: §5.2.3
    statement: BIC's rate exceeds AIC's for every n, p and p* (its smallest lead at p* = 4)
    measure: {<<: *lead, of: [iid_four, correlated_four]}
    claim: *positive
    context: The paper draws this from Figure 3, and says in §5.2 that all configurations agree.
  aic-at-thirty:
    location: §5.2.3
    statement: Eq. 8 at n = 30, p = 8, p* = 2
    measure: &aic30 {kind: curve, criterion: aic, n: 30, p: 8, d: 6}
    printed: "0.27"
    cause:
      text: &read_off the value is read from a line drawn between the grid's n = 20 and n = 40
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
    measure: &thirty {kind: rate, of: iid_small, where: {criterion: bic, n: 30, p: 8}}
    claim: [equal to, 0.45]
    margin: figure_noise
  aic-rate-at-thirty:
    location: §5.2.3
    statement: AIC picks the true model about 27% of the time at n = 30, p = 8, p* = 2
    measure: {<<: *thirty, where: {criterion: aic, n: 30, p: 8}}
    claim: [equal to, 0.27]
    margin: figure_noise
  failures-are-overfits:
    location: §5.2.3
    statement: BIC's failures at n = 30, p = 8 are overfits (the rate of missing a predictor)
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
    statement: AIC's limit at d = 8 is about 0.2622 (the exact limit)
    measure: {kind: aic-limit, d: 8}
    claim: [equal to, 0.2622]
    margin: figure_noise
    digits: 4
  bic-percent-at-hundred:
    location: §6.2
    statement: Eq. 9 at n = 100, p = 10, d = 8, in percent
    measure: {kind: formula, of: 100 * rate, let: {rate: {kind: curve, criterion: bic, n: 100, p: 10, d: 8}}}
    printed: "72.93"
  bic-rate-at-hundred:
    location: §6.2
    statement: BIC's reliability at n = 100, p = 10, d = 8 is at least that
    measure: {kind: rate, of: scenario, where: {criterion: bic, n: 100}}
    claim: [at least, 0.7293]
    margin: figure_noise
  aic-percent-at-hundred:
    location: §6.2
    statement: Eq. 8 at n = 100, p = 10, d = 8, in percent
    measure: {kind: formula, of: 100 * rate, let: {rate: {kind: curve, criterion: aic, n: 100, p: 10, d: 8}}}
    printed: "23.97"
  aic-rate-at-hundred:
    location: §6.2
    statement: AIC's reliability at n = 100, p = 10, d = 8 is at least that
    measure: {kind: rate, of: scenario, where: {criterion: aic, n: 100}}
    claim: [at least, 0.2397]
    margin: figure_noise
  bic-boosted:
    location: §6.2
    statement: n = 159 raises BIC's reliability in that example to 0.80
    measure: {kind: rate, of: scenario, where: {criterion: bic, n: 159}}
    claim: [at least, 0.8]
    margin: figure_noise
  aic-boosted:
    location: §6.2
    statement: n = 49 raises AIC's reliability in the example with p = 10 and d = 8 to 0.40 (simulated reliability)
    measure: {kind: rate, of: scenario, where: {criterion: aic, n: 49}}
    claim: [at least, 0.4]
    margin: figure_noise
    headline: true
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
    statement: Eq. 8 describes AIC's rate in large samples with t5 errors (rate less equation)
    measure: {kind: misfit, of: t5, where: {criterion: aic}}
    claim: *same
    margin: figure_noise
  bic-curve-student:
    location: §7, Figure 10
    statement: Eq. 9 describes BIC's rate in large samples with t5 errors (rate less equation)
    measure: {kind: misfit, of: t5, where: {criterion: bic}}
    claim: *same
    margin: figure_noise
  logistic-form-student:
    location: §7, Figure 12
    statement: Eq. 5's form holds for BIC in logistic regression with t5 noise (rate less the most it allows)
    measure:
      kind: formula
      # With a = 0, d = 1 and w < 1, the gap g at n = 200 needs c < −log(g) / log(194), so the gap
      # at n = 1000 exceeds g^(log(994) / log(194)). The first rate gets the margin too.
      of: &allowed late - 1 + max(1 - early - 0.05, 0)^(log(994) / log(194))
      let:
        late: {kind: rate, of: logistic_t5, where: {n: 1000, p: 5}}
        early: {kind: rate, of: logistic_t5, where: {n: 200, p: 5}}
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
    statement: Eq. 8 describes AIC's rate in large samples with Laplace errors (rate less equation)
    measure: {kind: misfit, of: laplace, where: {criterion: aic}}
    claim: *same
    margin: figure_noise
  bic-curve-laplace:
    location: §7, Figure 11
    statement: Eq. 9 describes BIC's rate in large samples with Laplace errors (rate less equation)
    measure: {kind: misfit, of: laplace, where: {criterion: bic}}
    claim: *same
    margin: figure_noise
  logistic-form-laplace:
    location: §7, Figure 13
    statement: Eq. 5's form holds for BIC in logistic regression with Laplace noise (rate less the most it allows)
    measure:
      kind: formula
      of: *allowed
      let:
        late: {kind: rate, of: logistic_laplace, where: {n: 1000, p: 5}}
        early: {kind: rate, of: logistic_laplace, where: {n: 200, p: 5}}
    claim: *none
    margin: figure_noise
    context: *necessary
  logistic-constants:
    location: §7, Figures 12 and 13
    statement: The constants of the curves drawn for logistic regression
    context: They are not in the text used here, so there is nothing to compare with the fits.
  shift-condition:
    location: §7, eq. 14
    statement: Eq. 14 is defined where p + r > n (the share of such n at which it is)
    measure: &shifted {kind: defined, p: 10, r: 100, n: {start: 20, stop: 100, step: 20}}
    claim: [equal to, 1]
    digits: 0
    cause:
      text: a misprint of n > p + r
      measure: {<<: *shifted, n: {start: 120, stop: 2000, step: 20}}
