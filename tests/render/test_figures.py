import io
import itertools

import matplotlib as mpl
import numpy as np
import pandas as pd
import pytest
from matplotlib.text import Text
from PIL import Image

import selrate
from selrate.render.figures import warm_up
from selrate.render.figures.ticks import freeze_ticks
from selrate.render.formats import pixels
from selrate.render.style import colour, styled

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
    image = imread(tmp_path / "figure.png")
    assert image.shape[1] == 240
    assert np.ptp(image[..., :3], axis=2).max() == 0 < np.ptp(image)


def boxes(figure):
    """Of the titles, labels, notes and legend, and of each panel with its tick labels."""
    figure.canvas.draw()
    texts = [*figure.texts, *figure.legends]
    for axis in figure.axes:
        texts += [axis._left_title, axis.xaxis.label, axis.yaxis.label]
        low, high = axis.get_xlim()
        texts += [t for t in axis.get_xticklabels() if low <= t.get_position()[0] <= high]
    shown = [text for text in texts if not isinstance(text, Text) or text.get_text()]
    return {part: part.get_window_extent().padded(-1) for part in (*shown, *figure.axes)}


@pytest.mark.slow
@pytest.mark.parametrize(
    "style",
    [
        {"width": 3.3, "font": "DejaVu Sans"},
        {"width": 3.3, "legend": "above"},
        {"width": 4.25, "font_size": 11},
        {"width": 5, "legend": "right", "height": 3},
    ],
)
def test_no_part_of_a_figure_runs_into_another_or_off_the_page(rates, style):
    style = selrate.Style(**style)
    joo = selrate.closest_polynomials(selrate.load_config().studies["joo_two"])
    for figure in (
        selrate.figure(rates, lines="p", mean_function="published", title="Rates", style=style),
        selrate.figure(joo, "closest-polynomial", where={"truth": "T1"}, style=style),
    ):
        found = boxes(figure)
        assert [
            (a, b) for a, b in itertools.combinations(found, 2) if found[a].overlaps(found[b])
        ] == []
        assert [
            a for a, box in found.items() if figure.bbox.count_contains(box.corners()) < 4
        ] == []


def test_six_panels_fit_a_slide_and_a_columns_legend_is_small_with_no_swatch_twice():
    rates = selrate.simulate(STUDY.changed(p=range(3, 9), replicates=20))
    slide = selrate.Style(width=4.25, font_size=11)
    six = selrate.figure(rates, where={"criterion": "aic"}, mean_function="published", style=slide)
    assert len(six.axes) == 6 and six.get_figheight() < 3.3

    column = selrate.Style(width=3.3, greyscale=True)
    keys = {"where": {"p": [3, 5, 8]}, "lines": "p", "mean_function": "published"}
    figure = selrate.figure(rates, style=column, **keys)
    assert figure.legends[0].get_window_extent().y1 < 0.25 * figure.bbox.y1
    handles = figure.legends[0].legend_handles
    assert len({(line.get_color(), str(line._unscaled_dash_pattern)) for line in handles}) == 3


def test_no_two_lines_have_one_colour():
    assert len({colour(selrate.Style(), index).lower() for index in range(64)}) == 64


def test_labels_titles_height_and_legend_are_the_authors(rates):
    words = {"title": "Costs $5 or $6", "titles": ["Few", "Many"], "x_label": "Patients"}
    figure = selrate.figure(rates, y_label="Hits", height=2.5, legend="none", **words)
    assert figure.get_figheight() == 2.5 and not figure.legends
    first = figure.axes[0]
    drawn = first.get_title("left"), first.get_xlabel(), first.get_ylabel()
    assert drawn == ("(a) Few", "Patients", "Hits")
    assert figure.texts[0].get_text() == r"Costs \$5 or \$6"
    with pytest.raises(selrate.InputError, match="one for each of the 2 panels"):
        selrate.figure(rates, titles="One")
    with pytest.raises(selrate.InputError, match="raise `height`"):
        selrate.figure(rates, lines=[], across=1, height=1)


@pytest.mark.slow
def test_eps_and_tiff_are_as_journals_want_them_and_the_same_each_time(rates, tmp_path, caplog):
    style = selrate.Style(bands=True, dpi=120, width=4)
    for name in ("a.eps", "b.eps", "a.tiff", "b.tiff"):
        selrate.figure(rates, where={"p": 3}, style=style, save_as=tmp_path / name)
    eps, tiff = (
        (tmp_path / "a.eps").read_bytes(),
        Image.open(io.BytesIO((tmp_path / "a.tiff").read_bytes())),
    )
    assert eps.startswith(b"%!PS-Adobe-3.0 EPSF") and b"/FontType 42" in eps
    assert b"/FontType 3" not in eps and b"CreationDate" not in eps
    assert (tiff.mode, tiff.width, tiff.info["dpi"]) == ("RGB", 480, (120, 120))
    assert tiff.info["compression"] == "tiff_lzw" and "transparency" not in caplog.text
    for kind in ("eps", "tiff"):
        assert (tmp_path / f"a.{kind}").read_bytes() == (tmp_path / f"b.{kind}").read_bytes()


def test_rows_that_no_key_tells_apart_are_refused(rates):
    noisier = selrate.simulate(STUDY.changed(sigma=6))
    with pytest.raises(selrate.InputError, match="no column says how their scenarios differ"):
        selrate.figure(pd.concat([rates, noisier]))
    both = pd.concat([rates.assign(noise="low"), noisier.assign(noise="high")])
    with pytest.raises(selrate.InputError, match="add 'noise' to"):
        selrate.figure(both)
    figure = selrate.figure(both, lines="noise")
    assert [len(line.get_xdata()) for axis in figure.axes for line in axis.lines] == [4] * 8


def test_scenarios_with_sample_sizes_of_their_own_are_not_joined(rates):
    apart = rates.assign(design=np.where(rates.n < 50, "iid-normal", "correlated-normal"))
    figure = selrate.figure(apart.iloc[::-1], where={"p": 3, "criterion": "bic"})
    assert [list(axis.lines[0].get_xdata()) for axis in figure.axes] == [[80, 160], [20, 40]]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"where": {"criteria": "bic"}}, "did you mean 'criterion'"),
        ({"y": "model_error"}, "no column 'model_error'"),
        ({"lines": "sigma"}, "no column 'sigma'"),
        ({"kind": "heat-map"}, "no column 'reliability'"),
        ({"mean_function": "fitted"}, "a table of fitted constants"),
        ({"x": "p", "lines": "p"}, "two places"),
        ({"save_as": "figure.jpg"}, "a figure is saved as"),
    ],
)
def test_bad_keywords_name_their_cause(rates, keys, message):
    with pytest.raises(selrate.InputError, match=message):
        selrate.figure(rates, **keys)


@pytest.mark.parametrize("keys", [{"beside_published": True}, {"mean_function": "published"}])
def test_a_criterion_with_no_published_curve_is_named(rates, keys):
    with pytest.raises(selrate.InputError, match="hq"):
        selrate.figure(rates.replace({"bic": "hq"}), where={"p": 3}, **keys)


def test_eq_9_can_be_drawn_beside_eq_14_which_is_zero_until_it_is_positive(rates):
    constants = {"a": 0, "w": 0.9, "k": 1, "c": 0.5, "r": 30}
    fits = pd.DataFrame({"criterion": "bic", "p_true": 2, "procedure": "paper"}, range(5))
    fits = fits.assign(constant=list(constants), estimate=list(constants.values()))
    where = {"criterion": "bic", "p": 5}
    figure = selrate.figure(rates, where=where, mean_function=fits, beside_published=True)
    (n, fitted), (m, printed) = (line.get_data() for line in figure.axes[0].lines[-2:])
    np.testing.assert_allclose(fitted, np.maximum(1 - 2.7 / np.maximum(n - 35, 1e-9) ** 0.5, 0))
    np.testing.assert_allclose(printed, 1 - 1.5 / (m - 6) ** 0.6)
    assert n[0] == m[0] == 20


def test_failed_fits_are_counted_beneath_the_panels_and_a_failed_curve_is_left_out(rates):
    fits = selrate.fit_mean_function(STUDY).assign(estimate=np.nan)
    figure = selrate.figure(rates.assign(rate=0.0, failed=199), mean_function=fits)
    assert len(figure.axes[0].lines) == len(STUDY.criteria)
    assert "up to 199 failed fits" in figure.texts[0].get_text().replace("\n", " ")


@pytest.mark.slow
def test_the_formula_follows_each_line_and_eq_9_is_drawn_once_a_panel():
    study = STUDY.changed(p=4, criteria="bic", vary={"sigma": [1, 12]})
    figure = selrate.figure(
        selrate.simulate(study), lines="sigma", formula=study, beside_published=True
    )
    _, _, points, formula, printed = figure.axes[0].lines
    expected = selrate.rate(n=160, p=4, beta=[3, 2], sigma=12, criterion="bic", method="formula")
    assert formula.get_xydata()[-1].tolist() == pytest.approx([160, expected.rate])
    assert any("approximation" in text.get_text() for text in figure.findobj(Text))
    assert formula.get_color() == points.get_color() != printed.get_color() == "black"
    assert figure.legends[0].texts[-1].get_text() == "Published eq. 9"


def test_the_fork_servers_warm_up_draws_and_leaves_the_settings_as_they_were():
    before = dict(mpl.rcParams.copy().find_all("font|savefig|pdf"))
    warm_up()  # the server passes over a failure, and every figure would just be slower
    assert dict(mpl.rcParams.find_all("font|savefig|pdf")) == before


def test_frozen_ticks_look_the_same(rates):
    figure = selrate.figure(rates, x="method", where={"n": 20}, width=3, y_range=(-0.3, 1))
    figure.axes[0].tick_params("x", labelrotation=90)
    with styled(selrate.Style(dpi=100)):
        live = pixels(figure)
        freeze_ticks(figure)
        assert not figure.axes[0].get_xticklabels()
        assert pixels(figure) == live


def test_no_error_rate_is_set_aside_beyond_its_panel():
    cells = pd.MultiIndex.from_product([[50, 500], list("abcdef")], names=["n", "criterion"])
    errors = cells.to_frame(index=False).assign(case="i", setting="s", truth="t", x_low=0, x_high=1)
    errors = errors.assign(method="simulated", error_rate=0.1, low=0.05, high=0.2)
    (axis,) = selrate.figure(errors, "error-rates").axes
    points = np.vstack([line.get_transform().transform(line.get_xydata()) for line in axis.lines])
    assert axis.bbox.padded(-2).count_contains(points) == len(errors)
