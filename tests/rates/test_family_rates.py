"""Rates against a simulation in R, which fitted every subset with glm, glm.nb, polr or multinom."""

import pytest
from scipy import stats

import selrate

SETTINGS = {
    "binomial": {"trials": 5, "intercept": 0.5},
    "negative-binomial": {"theta": 2, "intercept": 0.5},
    "ordinal": {"thresholds": [-1.5, -0.5, 1]},
    "multinomial": {"categories": 3, "intercept": [0.25, 0.5]},
}
IN_R, OURS = 400, 2000
# Family, n, p, the one true coefficient, and R's correct selections by AIC and BIC.
CELLS = [
    ("binomial", 40, 2, 0.6, (327, 365)),
    ("binomial", 150, 3, 0.35, (300, 372)),
    ("negative-binomial", 40, 2, 0.6, (320, 345)),
    ("negative-binomial", 150, 3, 0.35, (289, 368)),
    ("ordinal", 40, 2, 0.6, (232, 202)),
    ("ordinal", 150, 3, 0.35, (220, 186)),
    ("multinomial", 40, 2, 0.6, (147, 77)),
    ("multinomial", 150, 3, 0.35, (138, 51)),
]


@pytest.mark.parametrize(("family", "n", "p", "beta", "correct"), CELLS)
def test_rates_agree_with_rs(family, n, p, beta, correct):
    study = selrate.SubsetStudy(
        family=family, n=n, p=p, beta=[beta], replicates=OURS, **SETTINGS[family]
    )
    rates = selrate.simulate(study)
    assert (rates.failed == 0).all()
    for ours, theirs in zip(round(OURS * rates.rate).astype(int), correct, strict=True):
        table = [[ours, OURS - ours], [theirs, IN_R - theirs]]
        assert stats.chi2_contingency(table).pvalue > 1e-3
