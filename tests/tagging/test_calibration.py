import numpy as np
import pytest

from latticener.tagging.calibration import Calibration, calibration_error


def test_overconfidence_is_measured_and_undone():
    rng = np.random.default_rng(0)
    log_odds = rng.uniform(-2, 8, 50_000)
    claimed, true = (1 / (1 + np.exp(-x)) for x in (log_odds, 0.5 * log_odds - 0.4))
    correct = rng.random(len(true)) < true
    calibration = Calibration.fit(claimed, correct)
    assert calibration == pytest.approx((0.5, -0.4), abs=0.03)
    assert calibration_error(calibration(claimed), correct) < 0.01
    assert calibration_error(claimed, correct) > 0.1


def test_the_error_weighs_each_bin_by_its_size():
    scores, correct = np.array([0.25, 0.95, 1.0, 0.9]), np.array([True, True, False, True])
    assert calibration_error(scores, correct) == pytest.approx((0.75 + 0.85) / 4)


@pytest.mark.parametrize("correct", [[], [True] * 500, [False] * 500])
def test_a_useless_dev_set_still_keeps_scores_in_order(correct):
    calibration = Calibration.fit(np.linspace(0, 1, len(correct)), np.array(correct, bool))
    scores = calibration(np.array([0, 0.3, 0.9, 1]))
    assert 0 <= scores[0] < scores[1] < scores[2] < scores[3] <= 1
