# Joo's §4.2 remarks that HQ or RIC can be made the best criterion. Moving the range of x does it:
# the quadratic is then close enough to punish a heavy penalty, and the spline punishes a light one.
papers: false
title: Where HQ or RIC is the best criterion

studies:
  middle:
    n: [50, 70, 100, 140, 200]
    sigma: 0.15
    criteria: [aic, hq, ric, bic]
    encompassing: 6
    replicates: 200000
    candidates:
      spline: {knots: 2}
      quadratic: {terms: [1, x, x^2]}
      exact: {terms: [1, sin(x), cos(x), log(x)]}
    cases:
      - {truth: T1, mean: &T1 1 + sin(x) + 3*cos(x) + 4*log(x), x: [2, 4], best: exact}
      - {truth: T1, mean: *T1, x: [3.3, 5.3], best: exact}

exhibits:
  middle/curves:
    kind: curves
    source: middle
    y_range: [0.5, 1]
    caption: How often the exact model is picked.
  middle/rates:
    kind: table
    source: middle
    where: {candidate: exact}
    rows: n
    columns: [x, criterion]
    caption: How often the exact model is picked. At n = 100, HQ is best on [2, 4] and RIC on [3.3, 5.3].
