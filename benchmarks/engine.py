"""One simulated data set, drawn and searched, beside R. Needs R's leaps."""

from measure import LOGISTIC, in_r, per_data_set, ratio, row, seconds, subsets, table

import selrate


def main():
    table("CPU time a data set", "selrate", "Against", "Ratio", "Target", "")
    for work, target, settings in [
        ("linear (100, 8)", 200, {"n": 100, "p": 8}),
        ("linear (1000, 8)", 600, {"n": 1000, "p": 8}),
        ("linear (2000, 12)", 600, {"n": 2000, "p": 12}),
        ("linear (1000, 20)", 300, {"n": 1000, "p": 20}),
        ("linear (1000, 8), t5 errors", 25, {"n": 1000, "p": 8, "errors": "t5"}),
        ("linear (1000, 8), gamma X", 8, {"n": 1000, "p": 8, "design": "correlated-gamma"}),
        ("logistic (1000, 10)", 150, {"n": 1000, "p": 10} | LOGISTIC),
    ]:
        ratio(work, per_data_set(subsets(**settings)), "R", in_r(**settings), at_least=target)
    wide, narrow = (per_data_set(subsets(n=1000, p=p)) for p in (35, 20))
    ratio("linear (1000, 35)", wide, "selrate (1000, 20)", narrow, at_most=5)

    studies = selrate.load_config().studies
    weak = {"beta": [0.3] * 12, "covariance": "ar1", "rho": 0.95}
    table("Other work", "CPU time a data set")
    for work, study in {
        "AIC (1000, 20)": subsets(n=1000, p=20, criteria="aic"),
        "AIC (1000, 35)": subsets(n=1000, p=35, criteria="aic"),
        "AIC (45, 40)": subsets(n=45, p=40, criteria="aic"),
        "BIC (200, 30), 12 weak signals, AR(1) 0.95": subsets(n=200, p=30, **weak),
        "EBIC (200, 50)": subsets(n=200, p=50, criteria="ebic"),
        "AIC (1000, 100)": subsets(n=1000, p=100, criteria="aic"),
        "BIC (2000, 250)": subsets(n=2000, p=250),
        "logistic (25, 10), mostly separated": subsets(n=25, p=10, **LOGISTIC),
        "logistic (1000, 20)": subsets(n=1000, p=20, **LOGISTIC),
        "Poisson (500, 10)": subsets(n=500, p=10, family="poisson", beta=(0.5, 0.3)),
        "CV(1), all subsets (100, 8)": subsets(n=100, p=8, criteria="cv"),
        "logspline against quadratic, n = 200": studies["consistency_skewed"].changed(n=200),
    }.items():
        row(work, seconds(per_data_set(study, 0.3)))
