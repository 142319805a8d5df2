from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression

from selrate import (
    InputError,
    SubsetStudy,
    evaluate,
    load_config,
    rate,
    samples,
    selections,
    simulate,
)
from selrate.rates.shards import estimate_shard, merge_shards
from selrate.studies.methods import Method
from selrate.studies.study import parse_study
from selrate.support.errors import Crash

KEYS = {"n": 30, "p": 4, "beta": [1, 0.5], "intercept": 2, "replicates": 50}
SOURCE = """
import numpy as np

def pick(x, y, rng):
    if y[0] > 3.5:
        raise ArithmeticError("too   large")
    return rng.random(4) + np.random.random(4) < 1
"""


def least_squares(x, y, rng):
    return np.linalg.lstsq(np.c_[np.ones(len(y)), x], y)[0]


def slopes(x, y, rng):
    return least_squares(x, y, rng)[1:]


def everything(x, y, rng):
    return [1, 1, 1, 1]


def test_a_function_gets_the_samples_and_their_generators():
    seen = []

    def spy(x, y, rng):
        seen.append((x.copy(), y.copy(), rng.random()))
        x[:], y[:] = 0, 0
        return x[0] > 0

    study = SubsetStudy(**KEYS, methods=[spy, "bic"])
    table = simulate(study, seed=3)
    for (x, y, draw), sample in zip(seen, samples(study, 30, seed=3), strict=True):
        np.testing.assert_allclose(np.c_[y, x], np.c_[sample.y, sample.x], atol=1e-12)
        assert draw == np.random.default_rng(sample.key).random()
    assert table.rate[1] == simulate(SubsetStudy(**KEYS, criteria="bic"), seed=3).rate[0]


def test_masks_are_refitted_and_coefficients_taken_as_they_are():
    methods = ["full", least_squares, slopes, everything]
    study = SubsetStudy(**KEYS, methods=methods, measures=["model_error", "bias", "coverage"])
    values = evaluate(study).measures.pivot(index="measure", columns="method", values="value")
    for name in ("least_squares", "slopes", "everything"):
        np.testing.assert_allclose(values[name], values["full"], atol=1e-6)


def test_a_glms_intercept_is_fitted_to_the_coefficients_returned():
    def truth(x, y, rng):
        return np.array([1, 0.5, 0, 0])

    study = SubsetStudy(**KEYS, family="poisson", methods=[truth], measures="model_error")
    errors = [np.log(s.y.sum() / np.exp(s.x @ s.beta).sum()) - 2 for s in samples(study, 30)]
    assert evaluate(study).measures.value[1] == pytest.approx(np.mean(np.square(errors)), rel=1e-5)


def test_exceptions_are_counted_and_lead_to_their_data_set(tmp_path):
    (tmp_path / "mine.py").write_text(SOURCE)
    method = {"name": "mine", "python": f"{tmp_path}/mine.py:pick"}
    study = SubsetStudy(**KEYS | {"replicates": 1200}, methods=[method], measures="size")
    large = [sample.replicate for sample in samples(study, 30) if sample.y[0] > 3.5]
    found = evaluate(study)
    assert found.rates.failed[0] == len(large) == 1200 - found.measures.replicates[1]
    assert found.rates.failure[0] == f"replicate {large[0]}: ArithmeticError: too large (line 6)"
    assert next(samples(study, 30, start=large[0])).y[0] > 3.5
    assert selections(study, 30).query("outcome == 'failed'").replicate.tolist() == large

    state = np.random.get_state()[1].copy()  # noqa: NPY002
    pd.testing.assert_frame_equal(evaluate(study, threads=3).measures, found.measures)
    assert (np.random.get_state()[1] == state).all()  # noqa: NPY002
    (tmp_path / "mine.py").write_text(SOURCE.replace("3.5", "9.5"))
    assert simulate(study).failed[0] == 0


def test_a_method_takes_arguments_and_names_its_files(tmp_path):
    (tmp_path / "mask.txt").write_text("1 1 0 0")
    (tmp_path / "mine.py").write_text(
        "import numpy as np\n"
        "def pick(x, y, rng, table, seen, most, file):\n"
        "    seen.append(1)\n"
        "    assert (seen, most, file) == ([1], np.inf, 'mine.py')\n"
        "    return np.loadtxt(table) > 0\n"
    )
    args = "{table: mask.txt, seen: [], most: .inf, file: mine.py}"
    method = f"{{name: mine, python: mine.py:pick, files: [mask.txt], args: {args}}}"
    (tmp_path / "c.yaml").write_text(
        f"papers: false\nstudies: {{s: {{n: 30, p: 4, beta: [1, 1], methods: [{method}]}}}}"
    )
    study = load_config(tmp_path / "c.yaml").studies["s"].changed(replicates=5)
    assert study.files == [tmp_path / "mine.py", tmp_path / "mask.txt"]
    assert simulate(parse_study(study.model_dump(mode="json"))).rate.item() == 1
    with pytest.raises(InputError, match=r"absent\.csv is not a file"):
        study.changed(methods=[{"name": "m", "python": slopes, "files": "absent.csv"}])
    with pytest.raises(InputError, match="args: unknown key"):
        study.changed(methods=[{"name": "bic", "args": {"k": 1}}])


def raising(error):
    def broken(x, y, rng):
        if y[0] > 2:
            raise error
        return x[0] > 0

    return SubsetStudy(**KEYS, methods=[broken])


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize(
    "error", [ImportError("why"), MemoryError("why"), OSError("why"), SystemExit("why")], ids=repr
)
def test_what_is_no_fault_of_a_data_set_stops_the_run(error, threads):
    with pytest.raises(Crash, match="why") as caught:
        simulate(raising(error), threads=threads)
    assert caught.value.__cause__ is error


def test_a_function_may_give_up_on_a_data_set():
    assert 0 < simulate(raising(TimeoutError())).failed.item() < KEYS["replicates"]


def test_a_function_that_never_returns_stops_the_run_with_its_traceback(tmp_path):
    (tmp_path / "mine.py").write_text("def pick(x, y, rng):\n    return y[:4] > y[35]\n")
    method = {"name": "mine", "python": f"{tmp_path}/mine.py:pick"}
    study = SubsetStudy(**KEYS, methods=["bic", method], measures="size")
    message = r"(?s)'mine' failed in every data set.*Traceback.*y\[35\].*IndexError"
    with pytest.raises(Crash, match=message):
        evaluate(study)
    with pytest.raises(Crash, match=message):
        rate(**KEYS, criterion=Method.parse(method))
    shards = {name: [[tmp_path / f"{name}.npy"]] for name in study.parts}
    for name, part in study.parts.items():
        estimate_shard(part, 0, range(study.replicates), None, *shards[name][0])
    with pytest.raises(Crash, match=message):
        merge_shards(study, shards, tmp_path / "tally.npz")
    assert simulate(study.changed(n=[30, 40])).failed.tolist() == [0, 50, 0, 0]


def test_a_function_imports_the_files_beside_it_as_they_are_now(tmp_path):
    source = "import helper, statistics\ndef pick(x, y, rng):\n"
    source += "    import later\n    return [helper.FIRST, later.SECOND, 0, statistics.mean([0])]\n"
    methods = []
    for name, flag in (("right", 1), ("wrong", 0)):
        (folder := tmp_path / name).mkdir()
        (folder / "mine.py").write_text(source)
        (folder / "helper.py").write_text("FIRST = 1")
        (folder / "later.py").write_text(f"SECOND = {flag}")
        (folder / "statistics.py").write_text("raise RuntimeError")
        methods.append({"name": name, "python": f"{folder}/mine.py:pick"})
    study = SubsetStudy(**KEYS | {"n": [30, 40]}, methods=methods, measures="size")
    assert evaluate(study).rates.rate.tolist() == [1, 0, 1, 0]
    (tmp_path / "right/helper.py").write_text("FIRST = False")
    assert simulate(study).rate.tolist() == [0, 0, 0, 0]


@pytest.mark.parametrize(
    ("value", "message"),
    [
        (None, "a mask of 4 booleans, or 4 coefficients as floats .* not None"),
        ([True, False], r"not \[True, False\]"),
        ([0, 2], "for indices"),
        ([0, 1, 2, 3], "for indices"),
        (["a"] * 4, "must return"),
        ([[1, 2], [3]], "must return"),
    ],
)
def test_a_wrong_return_value_is_refused(value, message):
    with pytest.raises(InputError, match=message):
        simulate(SubsetStudy(**KEYS, methods=[{"name": "mine", "python": lambda *_: value}]))


@pytest.mark.slow
def test_an_estimator_of_scikit_learn_can_compete():
    @dataclass  # which cannot be hashed
    class Regression:
        def __call__(self, x, y, rng):
            return LinearRegression().fit(x, y).coef_

    study = SubsetStudy(**KEYS, methods=["full", Regression()], measures="model_error")
    assert evaluate(study).differences.value.abs().max() < 1e-6
