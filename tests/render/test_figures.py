import itertools

import numpy as np
import pytest

import selrate

STUDY = selrate.SubsetStudy(n=[20, 40, 80, 160], p=[3, 5], beta=[3, 2], replicates=200)


@pytest.fixture(scope="module")
def rates():
    return selrate.simulate(STUDY)


def test_a_panel_draws_its_cells_rates_with_eq_8_and_its_limit(rates):
    figure = selrate.figure(rates, where={"criterion": "aic"}, mean_function="published")
    assert [axis.get_title("left") for axis in figure.axes] == [
        "(a) AIC, $p$ = 3",
        "(b) AIC, $p$ = 5",
    ]
    observed, limit, curve = figure.axes[1].lines
    cell = rates.query("criterion == 'aic' and p == 5")
    np.testing.assert_equal(observed.get_xydata(), cell[["n", "rate"]].to_numpy())
    top = 2 ** (-0.3 * (1 + np.sqrt(2)))
    np.testing.assert_allclose(limit.get_ydata(), top)
    np.testing.assert_allclose(curve.get_ydata(), top - 0.75 / (curve.get_xdata() - 6))


def test_a_refitted_curve_is_the_fit_and_says_so(rates):
    fits = selrate.fit_mean_function(STUDY)
    figure = selrate.figure(rates, where={"criterion": "bic", "p": 5}, mean_function=fits)
    a, w, k, c = fits.query("criterion == 'bic'").estimate
    n, drawn = figure.axes[0].lines[-1].get_data()
    np.testing.assert_allclose(drawn, 2 ** (-3 * a) - w * 3**k / (n - 6) ** c)
    assert "Eq. 5 as fitted here" in [text.get_text() for text in figure.legends[0].texts]


def test_bands_are_the_wilson_intervals(rates):
    figure = selrate.figure(
        rates, where={"criterion": "bic", "p": 3}, style=selrate.Style(bands=True)
    )
    edge = figure.axes[0].collections[0].get_paths()[0].vertices[:, 1]
    cell = rates.query("criterion == 'bic' and p == 3")
    assert set(edge.round(12)) == {*cell.low.round(12), *cell.high.round(12)}


def test_width_and_greyscale_reach_the_file(rates, tmp_path):
    from matplotlib.image import imread

    style = selrate.Style(width=4, greyscale=True, dpi=60, font="DejaVu Sans")
    selrate.figure(rates, style=style, save_as=tmp_path / "figure.png")
    pixels = imread(tmp_path / "figure.png")
    assert pixels.shape[1] == 240
    assert np.ptp(pixels[..., :3], axis=2).max() == 0 < np.ptp(pixels)


def test_a_font_that_is_not_installed_is_refused(rates):
    with pytest.raises(selrate.InputError, match=r"style\.font"):
        selrate.figure(rates, style=selrate.Style(font="No Such Font"))


@pytest.mark.parametrize("font", ["STIXGeneral", "DejaVu Sans"])
def test_at_a_columns_width_no_title_or_legend_runs_into_another_part(rates, font, tmp_path):
    style, path = selrate.Style(width=3.3, font=font, dpi=100), tmp_path / "figure.png"
    joo = selrate.closest_polynomials(selrate.load_config().studies["joo_two"])
    for figure in (
        selrate.figure(rates, lines="p", mean_function="published", style=style, save_as=path),
        selrate.figure(joo, "closest-polynomial", style=style, save_as=path),
    ):
        titles = [axis._left_title.get_window_extent() for axis in figure.axes]
        legend = figure.legends[0].get_window_extent()
        assert not any(a.overlaps(b) for a, b in itertools.combinations(titles, 2))
        assert max(title.x1 for title in titles) < figure.bbox.x1
        assert not any(legend.overlaps(axis.get_tightbbox()) for axis in figure.axes)


def test_a_study_in_which_every_fit_fails_has_no_constants_and_no_curve():
    study = STUDY.changed(family="poisson", errors="none", beta=[300, 200], replicates=20)
    rates, fits = selrate.simulate(study), selrate.fit_mean_function(study)
    assert (rates.failed == 20).all()
    assert fits.estimate.isna().all()
    assert len(selrate.figure(rates, mean_function=fits).axes[0].lines) == len(study.criteria)
