import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from oracles import assert_binomial
from scipy import stats

from selrate.generate import variates
from selrate.generate.margins import with_margins
from selrate.generate.streams import Streams
from selrate.studies import laws


def streams(label, count=1000):
    return Streams.open(0, [label], range(count))


@pytest.mark.parametrize(
    ("name", "law"),
    [
        ("normal", stats.norm()),
        ("t5", stats.t(5)),
        ("laplace", stats.laplace()),
        ("gumbel", stats.gumbel_r(-np.euler_gamma)),
    ],
)
def test_errors_follow_scipys_laws(name, law):
    assert stats.kstest(laws.ERRORS[name].draw(streams(name), 300).ravel(), law.cdf).pvalue > 1e-4


def test_the_normal_tails_are_right_beyond_the_ziggurat():
    draws = streams("tails").normal(10_000).ravel()
    for edge in (3, variates.TAIL, 4.5):
        assert_binomial((draws > edge).sum(), draws.size, stats.norm.sf(edge))
        assert_binomial((draws < -edge).sum(), draws.size, stats.norm.sf(edge))


def test_the_ziggurats_layers_have_equal_areas_up_to_the_mode():
    areas = variates.EDGES[1:-1] * np.diff(variates.HEIGHTS[1:])
    np.testing.assert_allclose(areas, areas[0], rtol=1e-9)


@pytest.mark.parametrize("df", [1, 2, 3, 5, 40, 10**7])
def test_chisquare_follows_scipys_law(df):
    assert stats.kstest(streams(df).chisquare(df, 300).ravel(), stats.chi2(df).cdf).pvalue > 1e-4


@pytest.mark.parametrize("mean", [0.05, 3, 9.9, 10, 75, 1e6])
def test_poisson_follows_scipys_law(mean):
    counts, law = streams(mean).poisson(np.full(100, mean)).ravel(), stats.poisson(mean)
    smoothed = law.cdf(counts) - np.random.default_rng(0).random(counts.size) * law.pmf(counts)
    assert stats.kstest(smoothed, "uniform").pvalue > 1e-4


@pytest.mark.parametrize("mean", [1.1e9, 1e14, 1e22])
def test_huge_poisson_counts_are_whole_and_normal_about_their_mean(mean):
    counts = streams(mean).poisson(np.full(100, mean)).ravel()
    assert (counts == np.round(counts)).all()
    assert stats.kstest((counts - mean) / np.sqrt(mean), "norm").pvalue > 1e-4


@pytest.mark.parametrize("shape", [0.05, 0.5, 1, 1.7, 300])
def test_gamma_follows_scipys_law(shape):
    draws = streams(shape).gamma(shape, 100).ravel()
    assert stats.kstest(draws, stats.gamma(shape).cdf).pvalue > 1e-4


def test_neighbouring_replicates_seeds_and_forks_are_uncorrelated():
    first = streams("a", 100_000)
    other_seed = Streams.open(1, ["a"], range(100_000))
    draws = np.hstack([first.fork("x").normal(2), other_seed.normal(2), first.normal(2)])
    correlations = np.corrcoef(np.hstack([draws[1:], draws[:-1]]).T) - np.eye(12)
    assert np.abs(correlations).max() < 4.5 / np.sqrt(100_000)


@settings(derandomize=True, deadline=None, max_examples=30, database=None)
@given(seed=st.integers(0, 2**70), start=st.integers(0, 19), size=st.integers(1, 8))
def test_a_replicate_is_the_same_in_any_range_and_width(seed, start, size):
    whole = Streams.open(seed, [], range(20)).bartlett(30, 8)
    part = Streams.open(seed, [], range(start, 20)).bartlett(30, size)
    assert (part == whole[start:, :size, :size]).all()


def test_the_margins_table_equals_the_exact_transform():
    z = np.linspace(-13, 13, 100_001)
    expected = -2 * stats.norm.logsf(z)
    x = with_margins((laws.DESIGNS["correlated-gamma"],), z[None, None])
    np.testing.assert_allclose(x[0, 0], expected, atol=1e-11, rtol=0)
