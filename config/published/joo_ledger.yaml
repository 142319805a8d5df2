# The numbers and claims in the text of Joo, Casella and Wells (2006 draft), paraphrased.
# docs/replication/adding-a-paper.md explains the keys.
paper: joo
margins:
  last_digit: {size: 0.001, reason: the last digit of the paper's rates}
  near_zero: {size: 0.005, reason: a rate that rounds to 0.00}
  same_rate: {size: 0.025, reason: the tolerance of one printed rate near a half}
  five_percent: {size: 0.05, reason: the usual level of a test; the study has few replicates}
  arithmetic: {size: 1.0e-6, reason: the accuracy of the computation}

entries:
  table-rates:
    location: Tables 1 and 2
    statement: Tables 1 and 2 give the rates of the stated simulations
    quantity: the number of cells that disagree
    measure: {kind: differing, rows: joo-table?-cell-*}
    claim: [at most, 0]
    digits: 0
    headline: true

  # Sections 1 to 3
  example-spline-size:
    location: §1, Example 1
    statement: Coefficients of the spline with knots at 1 and 2
    measure:
      kind: dimension
      x: [0, 3]
      models: [&knotted {terms: [1, x, x^2, x^3, "max(x - 1, 0)^3", "max(x - 2, 0)^3"]}]
    printed: "6"
  example-parametric-size:
    location: §1, Example 1
    statement: Coefficients of the exponential model
    measure: {kind: dimension, x: [0, 3], models: [&exponential {terms: [1, exp(x)]}]}
    printed: "2"
  example-union-size:
    location: §1, Example 1
    statement: Coefficients of the model that encompasses both
    measure: {kind: dimension, x: [0, 3], models: [*knotted, *exponential]}
    printed: "7"
  normal-is-logspline:
    location: §2, Example 2
    statement: A normal regression spline is a logspline model
    quantity: the difference of their log-likelihoods
    measure: &as_normal
      {kind: logspline-as-normal, model: {knots: 2}, y: log(x) + sin(997 * x^2), x: [1, 3], part: log-likelihood}
    claim: [equal to, 0]
    margin: arithmetic
    digits: 6
  normal-extra-parameters:
    location: §2, Example 2
    statement: Parameters of that model beyond the q coefficients of its mean
    measure: {<<: *as_normal, part: parameters}
    printed: "1"

  theorem-case-one:
    location: §3, Theorem 1
    statement: With round(n^(1/5)) knots, the error of BIC, HQ and RIC vanishes in case (i)
    quantity: the exact error rate at n = 10⁴
    measure:
      kind: value
      of: consistency
      where: {setting: growing knots, case: i, method: exact, criterion: [bic, hq, ric], n: 10000}
      column: error_rate
    claim: [at most, 0]
    margin: last_digit
    context: &instance One instance, computed exactly at a large n; it is not a check of the proof.
  theorem-case-two:
    location: §3, Theorem 1 and Remark 2
    statement: With round(n^(1/5)) knots, the error of BIC, HQ and RIC vanishes in case (ii)
    quantity: the exact error rate at n = 10¹¹
    measure: &null_error {kind: null-error, of: consistency_growing, criteria: [bic, hq, ric], n: 1e11}
    claim: [at most, 0]
    margin: last_digit
    context: *instance
  theorem-logspline:
    location: §3, Theorem 1
    statement: BIC's error is small by n = 500 with a logspline candidate, in both cases
    quantity: the larger error rate
    measure:
      kind: formula
      of: max(1 - found, overfit)
      let:
        found: {kind: rate, of: joo_logspline, where: {candidate: logspline}}
        overfit: {kind: rate, of: consistency, where: {setting: logspline, case: ii, criterion: bic, n: 500}, column: error_rate}
    claim: [at most, 0]
    margin: five_percent
  fixed-consistent:
    location: §3, Remark 1
    statement: Between two fixed models, the error of BIC and HQ vanishes in case (ii)
    quantity: the exact error rate at n = 10¹¹
    measure: {<<: *null_error, of: consistency_fixed, criteria: [bic, hq]}
    claim: [at most, 0]
    margin: last_digit
    digits: 4
    context: *instance
  fixed-inconsistent:
    location: §3, Remark 1
    statement: Between two fixed models, the error of AIC and RIC does not vanish
    quantity: the exact error rate at n = 10¹¹
    measure: {<<: *null_error, of: consistency_fixed, criteria: [aic, ric]}
    claim: &persists [at least, 0.001]
    context: *instance
  aic-inconsistent:
    location: §3, Remark 2
    statement: AIC is inconsistent when the spline's knots grow with n
    quantity: its exact error rate at n = 10¹¹
    measure: &aic_growing {<<: *null_error, criteria: aic}
    claim: *persists
    digits: 12
    headline: true
    proof: >-
      With a quadratic truth and k extra coefficients in the spline, AIC's error rate tends to
      P(χ²ₖ > 2k), which is at most (2/e)^(k/2). That vanishes as the knots, and so k, grow.
    context: >-
      The remark is the 2006 draft's; the version published in 2010 was not available. Theorem 1's
      conditions are sufficient, and the remark needs them to be necessary. With a fixed number of
      knots it holds: see joo-fixed-inconsistent.
  splines-equivalent:
    location: §3, Remark 3
    statement: Two splines whose knots grow at different rates both approach the true mean
    quantity: their root mean square distance from it at n = 10⁴
    measure:
      kind: approximation-error
      models: [{knots: round(n^(1/5))}, {knots: round(n^(1/4))}]
      mean: 1 + sin(x) + 3*cos(x) + 4*log(x)
      x: [1, 3]
      n: 10000
    claim: [at most, 0]
    margin: last_digit
    digits: 6
    context: The rest of the remark is advice, and has nothing to compute.
  cv-like-aic:
    location: Appendix B
    statement: CV(1) behaves as AIC does at large n
    quantity: the difference of their error rates in case (ii) at n = 1000
    measure: {kind: contrast, of: joo_cv, where: {candidate: spline}, by: criterion, pairs: [[cv, aic]]}
    claim: [equal to, 0]
    margin: same_rate
  cv-inconsistent:
    location: §3, Corollary 1
    statement: CV(1) is inconsistent when the spline's knots grow with n
    quantity: its error rate at n = 10¹¹
    measure: {kind: cv-error-bound, knots: round(n^(1/5)), n: 1e11}
    claim: *persists
    digits: 12
    proof: >-
      With a quadratic truth and J coefficients in the spline, leaving one out costs the spline
      about 2Jσ² and its fit gains about Jσ². Markov's inequality bounds the chance that it wins by
      a multiple of (2/e)^(J/2), which vanishes as the knots grow.
    context: >-
      The paper's own proof reduces CV(1) to AIC, and so fails with Remark 2. With a fixed number of
      knots the corollary holds: see joo-cv-inconsistent-fixed.
  cv-inconsistent-fixed:
    location: §3, Corollary 1
    statement: With two knots at every n, CV(1)'s error remains at n = 3000
    quantity: the error rate
    measure:
      kind: rate
      of: consistency_fixed
      where: {truth: T2, candidate: spline, criterion: cv, n: 3000}
    claim: *persists

  # Section 4.1
  knots-at-fifty:
    location: §4.1
    statement: Knots at n = 50 by the suggested rule, the integer nearest n^(1/5)
    measure: {kind: formula, of: round(50^(1/5))}
    printed: "2"
  knots-at-hundred:
    location: §4.1
    statement: Knots at n = 100 by the suggested rule, the integer nearest n^(1/5)
    measure: {kind: formula, of: round(100^(1/5))}
    printed: "2"
    cause:
      text: a slip, since 100^(1/5) = 2.51 is rounded down, and Table 1 agrees with two knots
      measure: {kind: formula, of: floor(100^(1/5))}
      rows: joo-table1-exact-*-n100-*
  grid-step:
    location: §4.1
    statement: The step between n points of [1, 3], times n − 1
    measure: {kind: grid-step, of: joo_two}
    printed: "1"
    cause:
      text: a misprint, since Table 1 agrees with points that span the whole range
      rows: joo-table1-exact-*-x1to3-*
  size-gap:
    location: §4.1, eq. 4
    statement: The spline's coefficients less the quadratic's
    measure:
      kind: formula
      of: spline - quadratic
      let:
        spline: {kind: sizes, of: joo_two, place: 1}
        quadratic: {kind: sizes, of: joo_two, place: 2}
    printed: "3"
  hq-factor:
    location: §4.1
    statement: The factor on log log n in HQ's a(n)
    measure:
      kind: formula
      of: a / log(log(50))
      let:
        a: {kind: value, of: joo_two, where: {criterion: hq, n: 50, truth: T2, candidate: spline}, column: penalty}
    printed: "1.5"
    cause:
      text: a misprint, since the penalties and rates in the tables follow §3's log log n
      rows: joo-table?-*-hq-*
  penalty-order:
    location: §4.1
    statement: a(n) rises from AIC to HQ, RIC and BIC
    quantity: the smallest step
    measure:
      kind: contrast
      of: joo_two
      where: {n: [50, 100], truth: T2, candidate: spline}
      column: penalty
      exact: true
      by: criterion
      pairs: &rising [[hq, aic], [ric, hq], [bic, ric]]
    claim: &positive [at least, 0]
  error-order-case-one:
    location: §4.1
    statement: Under T1 the error rate rises from AIC to HQ, RIC and BIC
    quantity: the smallest step
    measure: &exact_errors
      kind: contrast
      of: joo_exact
      where: {method: exact, truth: T1, n: [50, 100]}
      column: error_rate
      exact: true
      by: criterion
      pairs: *rising
    claim: *positive
    digits: 6
  error-order-case-two:
    location: §4.1
    statement: Under T2 that order is reversed
    quantity: the step nearest to zero
    measure: {<<: *exact_errors, where: {method: exact, truth: T2, n: [50, 100]}}
    claim: [at most, 0]
  harder-range:
    location: §4.1
    statement: Under T1 errors are more frequent on [3, 5] than on [1, 3]
    quantity: the excess
    measure: {<<: *exact_errors, by: x_low, pairs: [[3, 1]]}
    claim: *positive
  errors-fall:
    location: §4.1
    statement: Every error rate of Table 1 falls from n = 50 to 100
    quantity: the fall
    measure: {<<: *exact_errors, where: {method: exact}, by: n, pairs: [[50, 100]]}
    claim: *positive
    digits: 4
  closer-range:
    location: §4.1, Figure 1
    statement: T1 is nearer to a quadratic on [3, 5] than on [1, 3]
    quantity: the difference in L1 distance
    measure:
      {kind: contrast, of: joo_closest, where: {truth: T1}, column: distance, exact: true, by: x_low, pairs: [[1, 3]]}
    claim: *positive
  aic-spline-rate:
    location: §4.1
    statement: AIC's rate of picking the spline under T1 on [3, 5], n = 100
    measure: {kind: rate, of: joo_two, where: {criterion: aic, n: 100, truth: T1, x_low: 3, candidate: spline}}
    printed: "0.684"
    replicates: 10000
  two-quadratics:
    location: §4.1 and the note to Table 1
    statement: T2 is given as 1 + x + x² and as 1 + x²; the rates do not depend on which
    quantity: the difference in exact rates
    measure:
      kind: formula
      of: text - note
      let:
        text: {kind: exact-error, of: joo_two, case: &T2 {truth: T2, mean: 1 + x + x^2, x: [3, 5], best: quadratic}}
        note: {kind: exact-error, of: joo_two, case: {<<: *T2, mean: 1 + x^2}}
    claim: [equal to, 0]
    margin: arithmetic

  # Section 4.2
  spline-size:
    location: §4.2
    statement: Coefficients of the spline model
    measure: &size1 {kind: sizes, of: joo_three, place: 1}
    printed: "3"
    cause:
      text: &sorted_sizes the sizes are listed in ascending order, not in that of the models
      measure: {<<: *size1, ascending: true}
  quadratic-size:
    location: §4.2
    statement: Coefficients of the quadratic model
    measure: &size2 {kind: sizes, of: joo_three, place: 2}
    printed: "4"
    cause:
      text: *sorted_sizes
      measure: {<<: *size2, ascending: true}
  exact-size:
    location: §4.2
    statement: Coefficients of the exact model
    measure: &size3 {kind: sizes, of: joo_three, place: 3}
    printed: "6"
    cause:
      text: *sorted_sizes
      measure: {<<: *size3, ascending: true}
  ric-penalty:
    location: §3 and Table 2
    statement: RIC's a(n) for three candidates, from the model that encompasses all three
    measure:
      kind: formula
      of: log(J)
      let:
        J: {kind: dimension, x: [1, 3], models: [{knots: 2}, {terms: [1, sin(x), cos(x), log(x)]}]}
    printed: "1.79"
    cause:
      text: Table 2 keeps Table 1's encompassing model, the spline
      measure: {kind: formula, of: log(J), let: {J: {kind: dimension, x: [1, 3], models: [{knots: 2}]}}}
      rows: joo-table2-cell-ric-*
  aic-success-fifty:
    location: §4.2
    statement: AIC's success rate on [3, 5], n = 50
    measure: &aic50 {kind: rate, of: joo_three, where: {criterion: aic, n: 50, x_low: 3, candidate: exact}}
    printed: "0.574"
    replicates: 10000
  aic-error-fifty:
    location: §4.2
    statement: AIC's error rate on [3, 5], n = 50
    measure: {kind: formula, of: 1 - success, let: {success: *aic50}}
    printed: "0.426"
    replicates: 10000
  aic-spline-fifty:
    location: §4.2
    statement: AIC's rate of picking the spline on [3, 5], n = 50
    measure: {kind: rate, of: joo_three, where: {criterion: aic, n: 50, x_low: 3, candidate: spline}}
    printed: "0.147"
    replicates: 10000
  aic-quadratic-fifty:
    location: §4.2
    statement: AIC's rate of picking the quadratic on [3, 5], n = 50
    measure: {kind: rate, of: joo_three, where: {criterion: aic, n: 50, x_low: 3, candidate: quadratic}}
    printed: "0.279"
    replicates: 10000
  aic-success-hundred:
    location: §4.2
    statement: AIC's success rate on [3, 5], n = 100
    measure: &aic100 {kind: rate, of: joo_three, where: {criterion: aic, n: 100, x_low: 3, candidate: exact}}
    printed: "0.739"
    replicates: 10000
  aic-error-hundred:
    location: §4.2
    statement: AIC's error rate on [3, 5], n = 100
    measure: {kind: formula, of: 1 - success, let: {success: *aic100}}
    printed: "0.261"
    replicates: 10000
  aic-spline-hundred:
    location: §4.2
    statement: AIC's rate of picking the spline on [3, 5], n = 100
    measure: {kind: rate, of: joo_three, where: {criterion: aic, n: 100, x_low: 3, candidate: spline}}
    printed: "0.146"
    replicates: 10000
  aic-quadratic-hundred:
    location: §4.2
    statement: AIC's rate of picking the quadratic on [3, 5], n = 100
    measure: {kind: rate, of: joo_three, where: {criterion: aic, n: 100, x_low: 3, candidate: quadratic}}
    printed: "0.115"
    replicates: 10000
  bic-success-fifty:
    location: §4.2
    statement: BIC's success rate on [1, 3], n = 50
    measure: &bic50 {kind: rate, of: joo_three, where: {criterion: bic, n: 50, x_low: 1, candidate: exact}}
    printed: "0.969"
    replicates: 10000
  bic-error-fifty:
    location: §4.2
    statement: BIC's error rate on [1, 3], n = 50
    measure: {kind: formula, of: 1 - success, let: {success: *bic50}}
    printed: "0.031"
    replicates: 10000
  bic-success-hundred:
    location: §4.2
    statement: BIC's success rate on [1, 3], n = 100
    measure: &bic100 {kind: rate, of: joo_three, where: {criterion: bic, n: 100, x_low: 1, candidate: exact}}
    printed: "0.988"
    replicates: 10000
  bic-error-hundred:
    location: §4.2
    statement: BIC's error rate on [1, 3], n = 100
    measure: {kind: formula, of: 1 - success, let: {success: *bic100}}
    printed: "0.012"
    replicates: 10000
  aic-best-fifty:
    location: §4.2
    statement: AIC has the highest success rate on [3, 5] at n = 50
    quantity: its lead
    measure: &lead
      kind: contrast
      of: joo_ranking
      where: {candidate: exact, x_low: 3, n: 50}
      by: criterion
      pairs: [[aic, bic], [aic, hq], [aic, ric]]
    claim: *positive
  aic-best-hundred:
    location: §4.2
    statement: AIC has the highest success rate on [3, 5] at n = 100
    quantity: its lead over HQ
    measure: {<<: *lead, of: joo_close_race, where: {candidate: exact}, pairs: [[aic, hq]]}
    claim: *positive
    digits: 4
    context: >-
      Table 2 itself prints 0.739 for AIC and 0.740 for HQ. The text does not say that σ is
      estimated, but Table 1 does: with σ known, AIC's 0.149 under T2 would be P(χ²₃ > 6) = 0.112.
  bic-best:
    location: §4.2
    statement: BIC has the highest success rate on [1, 3]
    quantity: its lead
    measure: {<<: *lead, where: {candidate: exact, x_low: 1}, pairs: [[bic, aic], [bic, hq], [bic, ric]]}
    claim: *positive
  quadratic-rare:
    location: §4.2
    statement: On [1, 3] no criterion picks the quadratic more than very rarely
    quantity: the rate
    measure: {kind: rate, of: joo_ranking, where: {candidate: quadratic, x_low: 1}}
    claim: [at most, 0]
    margin: near_zero
    digits: 4
  hq-can-be-best:
    location: §4.2
    statement: With T1 at another distance from a quadratic, HQ can be the best criterion
    quantity: its lead on [2, 4] at n = 100
    measure: {<<: *lead, of: joo_middle, where: {candidate: exact, x_low: 2}, pairs: [[hq, aic], [hq, bic], [hq, ric]]}
    claim: *positive
    digits: 4
    context: &our_example The paper gives no example. This one moves the range of x, and keeps all else.
  ric-can-be-best:
    location: §4.2
    statement: With T1 at another distance from a quadratic, RIC can be the best criterion
    quantity: its lead on [3.3, 5.3] at n = 100
    measure: {<<: *lead, of: joo_middle, where: {candidate: exact, x_low: 3.3}, pairs: [[ric, aic], [ric, bic], [ric, hq]]}
    claim: *positive
    digits: 4
    context: *our_example
  no-best-criterion:
    location: §4 and §5
    statement: No criterion is best whatever the truth
    quantity: the lesser of BIC's lead over AIC on [1, 3] and AIC's over BIC on [3, 5]
    measure:
      kind: formula
      of: min(bic, aic)
      let:
        bic: {<<: *lead, where: {candidate: exact, x_low: 1}, pairs: [[bic, aic]]}
        aic: {<<: *lead, where: {candidate: exact, x_low: 3}, pairs: [[aic, bic]]}
    claim: *positive
    headline: true

values:
  sigma: {setting: joo_two.sigma}
  replicates: {setting: joo_two.replicates}
  small-n: {setting: joo_two.n.0}
  large-n: {setting: joo_two.n.-1}
  cells:
    quantity: the rates that Tables 1 and 2 print
    measure: {kind: over-rows, rows: "joo-table?-cell-*"}
    digits: 0
  cells-reproduced: {measure: {kind: over-rows, rows: "joo-table?-cell-*", where: {verdict: reproduced}}, digits: 0}
  printed-total:
    quantity: the sum of the three printed rates in that line
    measure: {kind: over-rows, rows: joo-table2-total, take: min, column: published}
  ric-penalty-printed: {measure: {kind: over-rows, rows: joo-ric-penalty, take: min, column: published}, digits: 2}
  aic-error-thousand:
    quantity: AIC's exact error rate at n = 10³, with growing knots and a quadratic truth
    measure: {<<: *aic_growing, n: 1e3}
  aic-error-ten-million:
    quantity: AIC's exact error rate at n = 10⁷, with growing knots and a quadratic truth
    measure: {<<: *aic_growing, n: 1e7}
    digits: 4
  aic-bound-ten-million: {measure: {kind: null-error-bound, of: consistency_growing, n: 1e7}}
  aic-error-fixed: {measure: {<<: *aic_growing, of: consistency_fixed}}
  hq-lead-hundred:
    quantity: HQ's success rate less AIC's, on [3, 5] at n = 100
    measure: {<<: *lead, of: joo_close_race, where: {candidate: exact}, pairs: [[hq, aic]]}

opening:
  - verdict: reproduced
    rows: joo-table-rates
    text: All {cells} rates in their tables are regenerated.
  - verdict: reproduced
    rows: joo-no-best-criterion
    text: "Their main conclusion holds: no criterion always chooses best between a spline and a parametric model."
  - verdict: differs
    rows: joo-aic-inconsistent
    text: The draft's remark that AIC is inconsistent against a growing spline is provably wrong.

summary:
  - verdict: reproduced
    rows: joo-table-rates
    covers: joo-table?-cell-*
    text: All {cells} rates of Tables 1 and 2 are regenerated within Monte Carlo error.
  - verdict: reproduced
    rows: [joo-no-best-criterion, joo-hq-can-be-best, joo-ric-can-be-best]
    text: "The main conclusion holds: which criterion is best depends on the truth, and it can be any of AIC, BIC, HQ and RIC."
  - verdict: explained
    rows: [joo-hq-factor, joo-grid-step, joo-spline-size, joo-quadratic-size, joo-exact-size, joo-ric-penalty]
    text: >-
      The text misstates HQ's penalty, the step of the grid and the order of the models' sizes,
      and Table 2 keeps Table 1's penalty for RIC.
  - verdict: explained
    rows: [joo-table2-total, joo-knots-at-hundred]
    text: >-
      Two slips change no conclusion: one line of Table 2 adds up to {printed-total}, and the
      suggested rule gives {knots-at-hundred} knots at n = 100 where the tables use two.
  - verdict: differs
    rows: [joo-aic-inconsistent, joo-cv-inconsistent]
    text: >-
      Remark 2 and Corollary 1 of the 2006 draft call AIC and leave-one-out cross-validation
      inconsistent when a spline's knots grow with n. With a quadratic truth, a bound takes both
      error rates to zero. Under the paper's rule for the knots, AIC's is exactly
      {aic-error-thousand} at n = 10³ and {aic-error-ten-million} at n = 10⁷.
  - verdict: differs
    rows: joo-aic-best-hundred
    text: >-
      §4.2 calls AIC the best criterion for x in [3, 5] at n = 100. HQ is narrowly ahead there, by
      {hq-lead-hundred}, as the paper's own Table 2 suggests.
