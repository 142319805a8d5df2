"""A bad config stops the workflow before any job, with one message that names the cause."""

import json
import sys
from types import SimpleNamespace

import pytest
from throwaway import ROOT, TINY

from selrate import SubsetStudy
from selrate.pipeline.config import load_config
from selrate.pipeline.overlays import invoked, overlay_of
from selrate.support.errors import InputError
from selrate.support.schema import WITHOUT_LABELS

STUDY = "studies: {{chaurasia_t5: {{{}}}}}".format
ANALYSIS = "analyses: {{{}: {{{}}}}}".format


def configured(*files, settings):
    given = SimpleNamespace(configfiles=files, config_args=settings)
    return load_config(overlay_of(invoked(given, [])))


@pytest.fixture
def overlay(tmp_path):
    def written(text):
        (tmp_path / "overlay.yaml").write_text(text)
        return tmp_path / "overlay.yaml"

    return written


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("replicatse: 5", "did you mean 'replicates'"),
        (STUDY("critera: [aic]"), "studies.chaurasia_t5: unknown key 'critera'"),
        ("replicates: -5", "replicates: .* greater than 0"),
        (STUDY("n: [11, 100]"), r"studies.chaurasia_t5: n: 11 is too small; n must exceed p \+ 1"),
        ("replicates: 1e12", "replicates: "),
        (STUDY("replicates: 1e9"), "studies.chaurasia_t5.replicates: at most"),
        (STUDY("n: {start: 20, stop: 1e12, step: 1}"), "n: a grid has at most"),
        (STUDY("n: [20, 40, 2000, 1e11]"), "studies.chaurasia_t5: n: "),
        (STUDY("p: 500"), "studies.chaurasia_t5: p: "),
        (
            "studies: {big: {family: logistic, beta: 1, p: 9, n: {start: 990000, stop: 999999}}}",
            "studies.big.n: one replicate of this grid would pass 1 GB",
        ),
        ("studies: {chaurasia_t5: null}", "no study or analysis 'chaurasia_t5'"),
        (STUDY("criteria: [aic, bic, {name: b, a: 2, label: BIC}]"), "a label of its own"),
        (
            STUDY("design: correlated-normal, covariance: independent, rho: 0.2"),
            "rho: this `covariance` has no use",
        ),
        (
            ANALYSIS("chaurasia_t5_fit", "known_a: {BIC: 0}"),
            "no criterion 'BIC': did you mean 'bic'",
        ),
        (ANALYSIS("curves_weak", "source: chaurasia_logistic_t5"), "all subsets of a linear model"),
        (ANALYSIS("own", "kind: error-rates, settings: {}"), "own.settings: .*at least 1"),
        (
            ANALYSIS("joo_exact", "settings: {both: [consistency_growing, consistency_fixed]}"),
            "settings.both: two cases have the same",
        ),
        (
            "studies: {consistency_fixed: {criteria: [{name: bic, a: 3}]}}",
            "give the criterion 'bic' a different a",
        ),
        (
            "studies: {joo_two: {candidates: {spline: {knots: null, terms: [1, x, log(x)]}}}}",
            "one larger than the other",
        ),
        ("exhibits: {joo/table1: {where: {x: [1, 3]}}}", r"has no x 1, 3; it has '\[1, 3\]'"),
        (
            "exhibits: {own: {kind: table, source: chaurasia_t5, rows: n, columns: criterion}}",
            "exhibits.own: add 'p' to",
        ),
        ("seed: 1\nseed: 2", "line 2: 'seed' is set twice"),
        ("style: &style {font: *style}", "an anchor is used inside itself"),
        (STUDY("n: 20:50"), "studies.chaurasia_t5.n.*'20:50'"),
        (STUDY("sigma: 1:30.5"), "studies.chaurasia_t5.sigma.*'1:30.5'"),
        (STUDY("n: 30, 60, 90"), "line 1: inside braces, '60' is a key with no value"),
        (STUDY("replicates: 10,000"), "'000' is a key with no value"),
        (STUDY("sigma:2"), "'sigma:2' is a key with no value"),
        ("exhibits: {joo/table1: {caption: Rates, by n}}", "'by n' is a key with no value"),
        ("plugins: absent.py", "cannot read absent.py"),
        ("notebooks: [jo]", "did you mean 'joo'"),
        ("audit: {ledgers: [absent.yaml]}", "absent.yaml, which does not exist"),
        ("seed: [1", r"cannot read .*overlay.yaml"),
        ("- seed", "must hold keys and values"),
    ],
)
def test_the_message_names_the_cause(overlay, text, message):
    with pytest.raises(InputError, match=message):
        load_config(overlay(text))


def test_papers_false_in_the_config_itself_is_not_ignored(empty, monkeypatch):
    empty.edit("config/config.yaml", "\nstudies:", "\npapers: false\nstudies:")
    monkeypatch.chdir(empty.path)
    with pytest.raises(InputError, match="belongs in an overlay"):
        load_config()


def test_a_figure_reads_the_fit_that_it_names_unless_it_asks_for_the_published_curve(overlay):
    def reads_fit(text):
        config = load_config(overlay(text))
        tables = config.exhibits["chaurasia/figure1"].reads(config.sources, config.style)
        return "chaurasia_iid_normal_fit" in tables

    assert not reads_fit("seed: 0")
    assert reads_fit("style: {curve: refitted}")
    assert reads_fit("exhibits: {chaurasia/figure1: {published: null}}")


def test_a_count_may_have_an_exponent(overlay):
    assert load_config(overlay("replicates: 1e4")).studies["chaurasia_t5"].replicates == 10_000


def test_studies_that_share_an_anchor_stay_apart(overlay):
    path = overlay("papers: false\nstudies: {a: &both {beta: 1, p: 2, n: 9}, b: *both}")
    studies = configured(path, settings=["studies={a: {replicates: 7}}"]).studies
    assert (studies["a"].replicates, studies["b"].replicates) == (7, 100)


def test_settings_mean_what_they_mean_in_a_file(overlay):
    text = "{audit: null, exhibits: {joo/table2: null, joo/table1: {where: {n: [50]}}}}"
    settings = ["audit=null", "exhibits={joo/table2: null, joo/table1: {where: {n: [50]}}}"]
    assert configured(settings=settings) == load_config(overlay(text))


@pytest.mark.parametrize("text", ["1.10", "007", "20:50", "1e3", "2026-01-02", "0x1F", "1_0"])
def test_text_that_looks_like_a_number_stays_as_typed(overlay, text):
    assert load_config(overlay(f"title: {text}")).title == text
    assert configured(settings=[f"title={text}"]).title == text


def test_numbers_are_decimal(overlay):
    study = "{a: {beta: [1.10, 1e-3, 010, 09], p: 04, n: [050, 100, 0190]}}"
    path = overlay(f"papers: false\nseed: 010\nstudies: {study}")
    typed = configured(settings=["papers=false", "seed=010", f"studies={study}"])
    assert load_config(path) == typed
    assert (typed.seed, typed.studies["a"].n) == (10, (50, 100, 190))
    assert typed.studies["a"].beta == (1.1, 0.001, 10, 9)


@pytest.mark.parametrize("keys", ["n: 30, 60, 90", "replicates: 10,000", "sigma:2"])
def test_a_slip_inside_a_settings_braces_is_refused(keys):
    with pytest.raises(InputError, match="is a key with no value"):
        configured(settings=[f"studies={{chaurasia_t5: {{{keys}}}}}"])


def test_no_name_or_value_loses_a_scenario(overlay):
    vary = "{sigma: {label: 1, other: 2}, intercept: {none: null, some: 1}}"
    path = overlay(f"papers: false\nstudies: {{s: {{n: 9, p: 2, beta: 1, vary: {vary}}}}}")
    study = load_config(path).studies["s"]
    in_a_job = study.parse(study.model_dump(mode="json", context=WITHOUT_LABELS))
    values = [(scenario.sigma, scenario.intercept) for _, scenario in in_a_job.scenarios]
    assert values == [(1, None), (1, 1), (2, None), (2, 1)]
    fewer = configured(path, settings=["studies={s: {vary: {intercept: {some: null}}}}"])
    assert fewer.studies["s"].vary["intercept"] == {"none": None}


def test_a_job_is_given_no_labels_and_all_else_that_is_called_label():
    method = {"name": "mine", "label": "Mine", "python": print, "args": {"label": 1}}
    study = SubsetStudy(n=9, p=2, beta=1, criteria="aic", methods=[method])
    keys = study.model_dump(context=WITHOUT_LABELS)
    assert "label" not in keys["criteria"][0] | keys["methods"][0]
    assert keys["methods"][0]["args"] == {"label": 1}


def test_a_setting_has_no_comments():
    assert configured(settings=["title=Study #2"]).title == "Study #2"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("--config", "replicatse=5"), "did you mean 'replicates'"),
        ((*TINY, "--configfile", "config/quick.yaml"), "write --configfile A B"),
        ((*TINY, "--config", "style={font: Helvetika}"), "no font 'Helvetika'"),
        (("figures/figrue.pdf", *TINY), "did you mean 'figures/figure.pdf'"),
        ((*TINY, "--config", "studies={small: {n: 20:50}}"), "'20:50'"),
    ],
)
def test_bare_snakemake_stops_with_one_message(empty, arguments, message):
    snakemake = (sys.executable, "-m", "snakemake", "--cores", "1", "-s", ROOT / "Snakefile")
    printed = empty.call(*snakemake, *arguments, status=2)
    assert message in printed.splitlines()[-1]
    assert "Traceback" not in printed
    assert not (empty / "results/.work/logs").exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((*TINY, "papers"), "write targets before --configfile"),
        (("--configfile", "absent.yaml"), "cannot read absent.yaml: No such file"),
    ],
)
def test_selrate_run_checks_its_files(empty, arguments, message):
    (line,) = empty.run(*arguments, status=2).splitlines()
    assert message in line


def test_the_schema_describes_its_keys(empty):
    keys = json.loads(empty.selrate("schema"))["properties"]
    assert "scripts/notebooks/" in keys["notebooks"]["description"]
