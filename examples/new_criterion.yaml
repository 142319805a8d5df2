# A criterion of your own on Chaurasia's grid: selrate run --configfile examples/new_criterion.yaml
papers: false
title: A cube-root penalty on Chaurasia's grid

studies:
  root:
    beta: [3, 2, 1, 0.5]
    n: {start: 20, stop: 2000, step: 20}
    p_true: [2, 4]
    p: {start: 2, stop: 12}
    replicates: 500
    criteria:
      - aic
      - bic
      - {name: root, label: Cube root, a: n^(1/3) / 2}

analyses:
  root_fit: {kind: mean-function, source: root, known_a: {bic: 0, root: 0}}

exhibits:
  root/curves:
    kind: curves
    source: root
    where: {p: [5, 8, 12]}
    log_n: true
    caption: The cube-root penalty beside AIC and BIC, with two and with four true predictors.
  root/fitted:
    kind: curves
    source: root
    mean_function: root_fit
    where: {criterion: root, p_true: 2, p: [4, 8, 12]}
    caption: Chaurasia's eq. 5, fitted to the new criterion.
  root/rates:
    kind: table
    source: root
    where: {n: [20, 100, 500, 2000], p: 8}
    rows: n
    columns: [p_true, criterion]
    caption: Success rates with eight predictors.
