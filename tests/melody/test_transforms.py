import json

import numpy as np
import pytest
from scipy import stats

from faders.common.errors import InputError
from faders.melody import transforms
from faders.melody.transforms import Histogram, fit_box_cox

RNG = np.random.default_rng(0)
SAMPLES = {
    "skewed": RNG.lognormal(1, 0.6, 3000).round(2),
    "zeros": RNG.poisson(2, 3000).astype(float),
    "left-skewed": 60 - RNG.gamma(3, 3, 3000).round(),
    "tiny": RNG.binomial(64, 0.1, 3000) / 64e3,
    "negative": RNG.gamma(2, 3, 3000).round() - 5,
}
FITS = [
    transforms.fit_z_score,
    transforms.fit_box_cox,
    transforms.fit_yeo_johnson,
    transforms.fit_quantile,
]


@pytest.mark.parametrize("name", ["skewed", "zeros", "left-skewed"])
@pytest.mark.parametrize("shift", [0.01, 3])
def test_box_cox_equals_scipys(name, shift):
    values = SAMPLES[name]
    expected, power = stats.boxcox(values + shift)
    fit = transforms.box_cox_at(Histogram.of(values), shift)
    assert fit.power == pytest.approx(power, abs=1e-4)
    np.testing.assert_allclose(fit.forward(values), stats.zscore(expected), atol=1e-3)


@pytest.mark.parametrize("name", ["skewed", "zeros", "negative"])
def test_yeo_johnson_equals_scipys(name):
    expected, _ = stats.yeojohnson(SAMPLES[name])
    fit = transforms.fit_yeo_johnson(Histogram.of(SAMPLES[name]))
    np.testing.assert_allclose(fit.forward(SAMPLES[name]), stats.zscore(expected), atol=1e-3)


@pytest.mark.filterwarnings("ignore:Precision loss")  # in scipy, at the largest shifts
def test_the_search_takes_the_shift_of_lowest_negentropy():
    values = SAMPLES["zeros"]

    def negentropy(shift):
        normalised = stats.zscore(stats.boxcox(values + shift)[0])
        return (np.mean(-np.exp(-(normalised**2) / 2)) + 2**-0.5) ** 2

    best = min(transforms.SHIFTS * values.std(), key=negentropy)
    assert fit_box_cox(values).shift == pytest.approx(best)


def test_a_log_normal_attribute_becomes_normal():
    values = np.exp(stats.norm.ppf((np.arange(5000) + 0.5) / 5000))
    fit = fit_box_cox(values)
    assert (fit.power, fit.shift) == pytest.approx((0, 0), abs=0.02)


@pytest.mark.parametrize("values", SAMPLES.values(), ids=SAMPLES)
def test_every_shift_is_free_of_overflow_and_cancellation(values):
    for fit in transforms.search_box_cox(Histogram.of(values)):
        mapped = fit.forward(values)
        assert (mapped.mean(), mapped.std()) == pytest.approx((0, 1), abs=1e-6)


@pytest.mark.parametrize("fit", FITS)
@pytest.mark.parametrize("values", SAMPLES.values(), ids=SAMPLES)
def test_transforms_increase_and_invert_after_saving(fit, values):
    saved = json.dumps(transforms.describe(fit(Histogram.of(values))))
    transform, distinct = transforms.restore(json.loads(saved)), np.unique(values)
    assert (np.diff(transform.forward(distinct)) > 0).all()
    back = transform.inverse(transform.forward(distinct))
    np.testing.assert_allclose(back, distinct, atol=1e-6 * values.std())


def test_quantile_puts_tied_values_at_their_mean_rank():
    values = SAMPLES["zeros"]
    expected = stats.norm.ppf((stats.rankdata(values) - 0.5) / len(values))
    fit = transforms.fit_quantile(Histogram.of(values))
    np.testing.assert_allclose(fit.forward(values), expected, atol=1e-9)


@pytest.mark.parametrize("values", [[], [3, 3], [1, 2, np.nan], [1, 2, np.inf]])
def test_values_without_a_distribution_are_refused(values):
    with pytest.raises(InputError):
        fit_box_cox(values)
