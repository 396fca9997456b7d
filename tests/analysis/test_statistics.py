import itertools
import random

import numpy as np
import pytest
from scipy.stats import binomtest, multinomial
from statsmodels.stats.contingency_tables import mcnemar
from statsmodels.stats.multitest import multipletests

from evalkit.analysis.statistics import holm, mcnemar_p, paired_interval, wilson_interval


def test_wilson_agrees_with_scipy():
    for total in (1, 2, 7, 50, 10_000):
        for passed in {0, 1, total // 3, total - 1, total}:
            expected = binomtest(passed, total).proportion_ci(method="wilson")
            assert wilson_interval(passed, total) == pytest.approx(tuple(expected))
    assert wilson_interval(0, 0) == (0, 1)


def test_mcnemar_agrees_with_statsmodels():
    for worse, better in [*itertools.product(range(9), repeat=2), (480, 530), (0, 2000)]:
        assert mcnemar_p(worse, better) == pytest.approx(mcnemar([[5, worse], [better, 5]], exact=True).pvalue)


def test_holm_agrees_with_statsmodels():
    chance = random.Random(0)
    for count in (1, 3, 20):
        p_values = [round(chance.random() ** 4, 3) for _ in range(count)]
        assert holm(p_values) == pytest.approx(multipletests(p_values, method="holm")[1])


@pytest.mark.parametrize("chances", [(0.8, 0.1, 0.02, 0.08), (0.3, 0.2, 0.2, 0.3), (0.1, 0.05, 0.45, 0.4)])
def test_the_paired_interval_covers_the_true_change_as_often_as_it_says(chances):
    total, truth = 40, chances[2] - chances[1]
    tables = [(*t, total - sum(t)) for t in itertools.product(range(total + 1), repeat=3) if sum(t) <= total]
    covers = [low <= truth <= high for low, high in itertools.starmap(paired_interval, tables)]
    assert 0.94 < np.dot(multinomial.pmf(tables, total, chances), covers) < 0.985


def test_the_paired_interval_is_not_empty_when_nothing_flipped():
    low, high = paired_interval(20, 0, 0, 0)
    assert -low == high == pytest.approx(1 - wilson_interval(20, 20)[0])
