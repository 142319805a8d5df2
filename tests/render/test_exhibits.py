"""Exhibits of a study with a grid of scenarios, several methods and measures."""

import re

import numpy as np
import pytest
import yaml
from programs import compile_latex, output, typeset
from throwaway import ROOT

import selrate
from selrate.config.context import context_of
from selrate.render.figures import drawing, write_figure
from selrate.render.tables import tabulate

STUDY = {
    "n": [30, 60],
    "p": 4,
    "vary": {"sigma": [3, 1], "beta": {"sparse": [1, 0, 1], "dense": [1, 1, 1]}},
    "criteria": ["aic", "bic", "hq"],
    "measures": ["model_error", "size", "inclusion"],
    "replicates": 200,
}
CELL = {"n": 60, "sigma": 3, "beta": "sparse"}


def configured(exhibit, **changes):
    exhibits = {"shown": {"source": "s"} | exhibit}
    return selrate.load_config(
        {"papers": False, "studies": {"s": STUDY | changes}, "exhibits": exhibits}
    )


@pytest.fixture(scope="module")
def tables():
    found = selrate.evaluate(selrate.SubsetStudy(**STUDY))
    return {"s": found.rates, "measures/s": found.measures, "differences/s": found.differences}


@pytest.fixture
def made(tables):
    """As a job makes it, from the tables that it says it reads."""

    def make(**keys):
        config = configured(keys)
        exhibit = config.exhibits["shown"]
        read = {name: tables[name] for name in exhibit.reads(config.sources, config.style)}
        given = exhibit.model_dump(mode="json"), read, context_of(exhibit, config.sources)
        if exhibit.tabular:
            return tabulate(*given, ROOT / "workflow/templates/table.tex.j2")
        with drawing(*given, config.style) as figure:
            return figure

    return make


def rows_of(table, **keys):
    return table[np.logical_and.reduce([table[key] == value for key, value in keys.items()])]


def test_a_measure_against_a_varied_key_with_lines_facets_and_intervals(made, tables):
    keys = {"x": "sigma", "y": "model_error", "lines": "beta", "facets": ["n", "method"]}
    figure = made(kind="curves", **keys)
    assert figure.axes[4].get_title("left") == "(e) $n$ = 60, BIC"
    assert len({axis.get_position().y0 for axis in figure.axes}) == 2
    assert (figure.axes[3].get_xlabel(), figure.axes[3].get_ylabel()) == (
        "Error scale $σ$",
        "Model error",
    )
    rows = rows_of(tables["measures/s"], n=60, method="bic", beta="dense", measure="model_error")[
        ::-1
    ]
    np.testing.assert_equal(
        figure.axes[4].lines[1].get_xydata(), rows[["sigma", "value"]].to_numpy()
    )
    bars = np.array(figure.axes[4].collections[1].get_segments())[..., 1]
    np.testing.assert_allclose(np.ptp(bars, axis=1), 2 * 1.959964 * rows.se, rtol=1e-6)


def test_each_measure_has_its_own_axis_and_a_key_that_follows_from_another_no_panel(made):
    figure = made(kind="curves", x="beta", y=["rate", "size"], where={"sigma": 3})
    assert [axis.get_ylabel() for axis in figure.axes] == [
        "Success rate",
        "",
        "Predictors selected",
        "",
    ]
    assert figure.axes[1].get_ylim()[1] < 1.1 < figure.axes[3].get_ylim()[1]
    assert [text.get_text() for text in figure.axes[3].get_xticklabels()] == ["sparse", "dense"]


def test_differences_are_each_method_minus_the_other(made, tables):
    where = {"sigma": 3, "beta": "sparse"}
    figure = made(kind="curves", y="size", versus="bic", where=where)
    assert [text.get_text() for text in figure.legends[0].texts] == ["AIC", "HQ"]
    aic, bic = (
        rows_of(tables["measures/s"], method=name, measure="size", **where).value.to_numpy()
        for name in ("aic", "bic")
    )
    np.testing.assert_allclose(figure.axes[0].lines[0].get_ydata(), aic - bic)


def test_inclusion_shades_each_predictor_and_boxes_the_true_ones(made, tables):
    axis = made(kind="inclusion", where=CELL).axes[0]
    rows = rows_of(tables["measures/s"], **CELL)
    expected = rows.value[rows.measure.str.startswith("inclusion")].to_numpy().reshape(3, 4)
    mesh, _, sides = axis.collections
    np.testing.assert_equal(np.asarray(mesh.get_array()), expected)
    assert {side[0, 0] for side in sides.get_segments()} == {-0.5, 0.5, 1.5, 2.5}
    assert axis.texts[1].get_text() == f"{expected[0, 1]:.2f}"[1:]


def test_python_draws_the_same_from_the_table_of_measures(tables):
    figure = selrate.figure(tables["measures/s"], x="predictor", y="inclusion", where=CELL)
    row = rows_of(tables["measures/s"], method="aic", measure="inclusion_3", **CELL)
    assert len(figure.axes) == 1 and figure.axes[0].lines[0].get_ydata()[2] == row.value.item()


@pytest.mark.slow
def test_a_table_gives_several_measures_with_standard_errors(made, tables, tmp_path):
    rows, latex, layout = made(kind="table", where=CELL, rows="method", value=["rate", "size"])
    size = rows_of(tables["measures/s"], method="bic", measure="size", **CELL).iloc[0]
    rate = rows_of(tables["s"], method="bic", **CELL).rate.item()
    error = np.sqrt(rate * (1 - rate) / 200)
    printed = " ".join(typeset(latex, tmp_path).split())
    assert f"BIC {rate:.3f} ({error:.3f}) {size.value:.3f} ({size.se:.3f})" in printed
    assert "Method Success rate Predictors selected" in printed
    assert layout["notes"] == ["200 replicates; standard errors in parentheses."]
    assert rows.se.tolist()[4] == size.se and len(rows) == 6


@pytest.mark.slow
def test_macros_quote_a_studys_own_numbers(made, tables, tmp_path):
    gap = {"value": "model_error", "where": {"method": "bic"}, "versus": "aic"}
    macros = {
        "bicRate": {"where": {"method": "bic"}, "percent": True},
        "gapSe": gap | {"part": "se", "digits": 4},
    }
    _, latex, _ = made(kind="numbers", where=CELL, macros=macros)
    rate = rows_of(tables["s"], method="bic", **CELL).rate.item()
    se = rows_of(
        tables["differences/s"], method="bic", versus="aic", measure="model_error", **CELL
    ).se
    printed = typeset(latex + r"\bicRate{} and \gapSe", tmp_path)
    assert f"{100 * rate:.1f}% and {se.item():.4f}" in printed


@pytest.mark.slow
def test_a_wide_table_and_its_notes_stay_within_the_text(made, tmp_path):
    where = {"sigma": 3, "beta": "sparse"}
    keys = {"rows": "n", "columns": "method", "value": ["model_error", "size", "rate"]}
    _, latex, layout = made(kind="table", where=where, scenario={"beta": [9] * 3}, **keys)
    source = tmp_path / "wide.tex"
    preamble = r"\documentclass{article}\usepackage{booktabs}\begin{document}"
    source.write_text(rf"{preamble}\begin{{table}}{latex}\end{{table}}\end{{document}}")
    assert "Overfull" not in compile_latex(source)
    printed = output("pdftotext", source.with_suffix(".pdf"), "-")
    assert all(cell["text"] in printed and cell["se"] in printed for cell in layout["body"][1][1:])


def test_coverage_says_which_data_sets_it_counts_and_how_many():
    changes = {"vary": {}, "n": 200, "beta": [3, 0], "criteria": "bic", "measures": "coverage"}
    config = configured({"kind": "table", "rows": "predictor", "value": "coverage"}, **changes)
    found = selrate.evaluate(config.studies["s"])
    exhibit = config.exhibits["shown"]
    given = {"s": found.rates, "measures/s": found.measures}, context_of(exhibit, config.sources)
    *_, layout = tabulate(exhibit.model_dump(), *given, ROOT / "workflow/templates/table.tex.j2")
    kept = rows_of(found.measures, measure="coverage_2").replicates.item()
    noise = layout["body"][1][1]
    # BIC keeps a noise predictor only where its interval excludes 0.
    assert (noise["text"], noise["se"].strip(), int(noise["of"])) == ("0.000", "—", kept)
    assert 0 < kept < 20 and layout["body"][0][1]["of"] == "200"
    said = "the data sets that kept the predictor count"
    assert said in " ".join(layout["notes"])
    assert said in note_of(selrate.figure(found.measures, x="predictor", y="coverage"))


def test_a_studys_own_summaries_are_shown_as_its_measures_are():
    ratio = {"name": "mrme", "measure": "model_error", "summary": "median", "relative_to": "bic"}
    changes = {
        "vary": {},
        "beta": 1,
        "measures": [ratio, ratio | {"name": "mb", "measure": "bias"}],
    }
    changes["measures"][1].pop("relative_to")
    assert configured({"kind": "curves", "x": "predictor", "y": "mb"}, **changes)
    assert configured({"kind": "curves", "y": "mrme", "versus": "aic"}, **changes)
    keys = {"rows": "n", "value": "mrme", "where": {"method": "bic"}}
    config = configured({"kind": "table"} | keys, **changes)
    found = selrate.evaluate(config.studies["s"])
    exhibit = config.exhibits["shown"]
    given = {"s": found.rates, "measures/s": found.measures}, context_of(exhibit, config.sources)
    *_, layout = tabulate(exhibit.model_dump(), *given, ROOT / "workflow/templates/table.tex.j2")
    assert layout["body"][0][1]["se"] == "0.000"  # a ratio of exactly 1 is not a share


def note_of(figure):
    return " ".join(text.get_text() for text in figure.texts).replace("\n", " ")


@pytest.mark.parametrize(
    ("changes", "where", "said"),
    [
        ({}, {}, "independent normal predictors"),
        ({"covariance": "independent"}, {}, "independent normal predictors"),
        ({"design": "correlated-gamma"}, {}, "gamma predictors with equal correlations"),
        (
            {"margins": ["binary", "continuous"], "covariance": "ar1", "rho": 0.3},
            {},
            "binary and normal predictors with AR(1) latent correlations",
        ),
        ({"vary": {"margins": ["binary", "ordinal"]}}, {}, "independent predictors"),
        (
            {"vary": {"margins": ["binary", "ordinal"]}},
            {"margins": "binary"},
            "independent binary predictors",
        ),
    ],
)
def test_the_note_gives_the_law_of_x_in_words(tables, changes, where, said):
    config = configured({"kind": "curves", "where": where}, **{"vary": {}, "beta": 1} | changes)
    context = context_of(config.exhibits["shown"], config.sources)
    with drawing(
        {"kind": "curves", "source": "s", "where": CELL}, tables, context, config.style
    ) as f:
        assert f", {said}," in note_of(f) and "-normal" not in note_of(f)
        assert ("ρ" in note_of(f)) == ("correlations" in said)


def test_the_note_can_be_left_out_but_not_a_warning(made, tables):
    assert note_of(made(kind="inclusion", where=CELL, note=False)) == ""
    warned = made(kind="curves", where=CELL, note=False, scenario={"beta": [1, 0, 1]})
    assert note_of(warned).startswith("Not the published")
    quiet = {"where": CELL, "style": selrate.Style(note=False)}
    assert note_of(selrate.figure(tables["s"], **quiet)) == ""
    # A table alone cannot tell the predictors' margins.
    assert "normal errors" in (said := note_of(selrate.figure(tables["s"], note=True, **quiet)))
    assert said.count("normal") == 1


@pytest.mark.parametrize("keys", [{"log_x": True}, {"x": "beta"}])
def test_bars_at_one_x_stand_apart_and_references_cross_every_panel(made, keys):
    figure = made(kind="curves", y="size", where={"sigma": 3}, reference=[2, 9], **keys)
    for axis in figure.axes:
        assert [line.get_ydata()[0] for line in axis.lines[3:]] == [2, 9]
        assert axis.get_ylim()[1] > 9
        bars = [b.get_transform().transform(b.get_segments()[0])[0, 0] for b in axis.collections]
        points = [m.get_transform().transform(m.get_xydata())[0, 0] for m in axis.lines[:3]]
        assert bars == pytest.approx(points)
        assert (np.diff(bars) * 72 / figure.dpi > 1).all()  # in points, of which a bar takes 0.6


def test_a_figures_csv_has_what_it_plots(tables):
    config = configured({"kind": "curves", "where": {"sigma": 3}, "formula": True})
    exhibit = config.exhibits["shown"]
    given = exhibit.model_dump(), tables, context_of(exhibit, config.sources), config.style
    rows = write_figure(*given, [])
    with drawing(*given) as figure:
        for axis, (_, panel) in zip(figure.axes, rows.groupby("panel"), strict=True):
            listed = panel.groupby(["method", "curve"], dropna=False)
            assert {tuple(line.value) for _, line in listed} == {
                tuple(line.get_ydata()) for line in axis.lines
            }
    assert rows.low.notna().equals(rows.curve.isna())


@pytest.mark.parametrize(
    ("exhibit", "message"),
    [
        ({"kind": "curves", "log_y": True, "reference": 0}, "no place for zero"),
        ({"kind": "inclusion", "reference": 0.5}, "reference"),
        ({"kind": "curves", "y": "bias"}, "add 'bias' to the `measures` of 's'"),
        ({"kind": "curves", "y": "model_eror"}, "did you mean 'model_error'"),
        ({"kind": "curves", "y": ["size", "inclusion"]}, "cannot be shown with others"),
        ({"kind": "curves", "x": "rho"}, "no column 'rho'"),
        ({"kind": "curves", "x": "beta", "log_x": True}, "not all positive numbers"),
        ({"kind": "curves", "versus": "lasso"}, "no method 'lasso'"),
        ({"kind": "curves", "versus": "bic", "y": "overfit"}, "no paired differences"),
        (
            {"kind": "curves", "where": {"beta": "sparse", "p_true": 3}},
            "no p_true 3 in the rows that other",
        ),
        ({"kind": "curves", "titles": ["one"]}, "each of the 4 panels"),
        ({"kind": "curves", "y": "inclusion", "lines": [], "facets": "n", "x": "p"}, "96 panels"),
        ({"kind": "inclusion", "where": {"predictor": 5}}, "has no predictor 5"),
        ({"kind": "table", "rows": ["n", "method", "beta"]}, "add 'sigma' to"),
        ({"kind": "numbers", "where": CELL, "macros": {"one": {}}}, "macros.one: .* 'method'"),
        ({"kind": "numbers", "macros": {"n50": {}}}, "macros.n50"),
        ({"kind": "curves", "scenario": {"sigm": 1}}, "scenario: .*did you mean 'sigma'"),
    ],
)
def test_a_bad_exhibit_is_refused_with_the_config(exhibit, message):
    with pytest.raises(selrate.InputError, match=message):
        configured(exhibit)


@pytest.mark.parametrize(
    ("name", "where", "message"),
    [
        ("chaurasia/table1", {"reliability": 0.72}, "has no reliability 0.72"),
        ("extensions/corrected_table1", {"p": 99}, "has no p 99"),
        ("extensions/exact_rates", {"criterion": "aicc"}, "has no criterion aicc"),
        ("joo/figure1", {"truth": "T2", "x": "[1, 3]"}, "'joo_closest' has no x .* other keys"),
    ],
)
def test_a_bad_where_on_an_analysis_is_refused_with_the_config(name, where, message):
    with pytest.raises(selrate.InputError, match=message):
        selrate.load_config({"exhibits": {name: {"where": where}}})


def warning(**changes):
    plain = {"beta": [3, 2, 1], "p_true": [2, 3], "vary": {}}
    exhibit = {"kind": "curves", "where": {"p_true": 2}, "scenario": {"beta": [3, 2, 1]}}
    config = configured(exhibit, **plain | changes)
    return context_of(config.exhibits["shown"], config.sources)["departures"]


def test_where_knows_a_design_by_the_name_that_its_results_give_it():
    x = np.random.default_rng(0).normal(size=(60, 4))
    assert configured({"kind": "curves", "where": {"design": "fixed"}}, x=x).exhibits


def test_only_a_change_to_the_scenario_shown_departs_from_the_published_one():
    assert (
        warning() == warning(n=500, replicates=7, criteria="bic") == warning(beta=[3, 2, 9]) == ""
    )
    assert warning(sigma=6) == "Not the published scenario: sigma = 6 (published: 1)."
    assert "sigma = 1 or 6" in warning(vary={"sigma": [1, 6]})
    assert "beta = (3, 1) (published: (3, 2))" in warning(beta=[3, 1, 1])


def test_figures_and_tables_print_that_warning(made):
    keys = {"where": CELL, "scenario": {"beta": [1, 0, 1]}}
    assert "Not the published" in note_of(made(kind="curves", **keys))
    assert "Not the published" in made(kind="table", rows="method", **keys)[1]


def test_the_manuals_exhibits_are_valid():
    overlay = {"exhibits": {}}
    for page in ("exhibits.md", "manuscripts.md"):
        text = (ROOT / "docs/your-study" / page).read_text(encoding="utf-8")
        for block in re.findall(r"```yaml\n(.*?)```", text, re.S):
            keys = yaml.safe_load(block)
            overlay["exhibits"] |= keys.get("exhibits", {})
            overlay |= {"studies": keys["studies"]} if "studies" in keys else {}
    assert {"by_noise", "quoted"} < set(selrate.load_config(overlay).exhibits)


def test_the_papers_exhibits_are_as_published_until_an_overlay_changes_their_study():
    def warned(overlay):
        config = selrate.load_config(overlay)
        exhibits = config.exhibits.items()
        return {name for name, e in exhibits if context_of(e, config.sources)["departures"]}

    assert warned({}) == warned(ROOT / "config/quick.yaml") == set()
    noisy = {"studies": {"chaurasia_iid_normal": {"sigma": 6}}}
    assert warned(noisy) == {f"chaurasia/figure{number}" for number in (1, 2, 3)}
