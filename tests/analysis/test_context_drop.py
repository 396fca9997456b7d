import pandas as pd
import pytest
from scipy.stats import fisher_exact

from evalkit.analysis.context import find_drop

LENGTHS = [2000, 4000, 8000, 16000]


def points(passed, total=20):
    return pd.DataFrame({"tokens": LENGTHS, "passed": passed, "failed": [total - count for count in passed]})


def test_a_drop_is_found_between_its_two_lengths():
    drop = find_drop(points([20, 19, 20, 6]).iloc[::-1])
    assert (drop.last_good, drop.first_bad, drop.rate_after) == (8000, 16000, 0.3)
    assert drop.p_value == pytest.approx(3 * fisher_exact([[59, 1], [6, 14]], alternative="greater").pvalue)


@pytest.mark.parametrize("passed", [[20, 20, 20, 20], [18, 19, 17, 16], [2, 8, 14, 20], [0, 0, 0, 0]])
def test_noise_or_a_rise_is_no_drop(passed):
    assert find_drop(points(passed)) is None
