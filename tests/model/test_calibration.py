import numpy as np
import pytest

from latticener.model.calibration import Calibration, calibration_error


def test_overconfidence_is_measured_and_undone():
    rng = np.random.default_rng(0)
    log_odds = rng.uniform(-2, 8, 50_000)
    claimed, true = (1 / (1 + np.exp(-x)) for x in (log_odds, 0.5 * log_odds - 0.4))
    correct = rng.random(len(true)) < true
    calibration = Calibration.fit(claimed, correct)
    assert calibration == pytest.approx((0.5, -0.4), abs=0.03)
    assert calibration_error(calibration(log_odds), correct) < 0.01
    assert calibration_error(claimed, correct) > 0.1


def test_the_error_weighs_each_bin_by_its_size():
    scores, correct = np.array([0.25, 0.95, 1.0, 0.9]), np.array([True, True, False, True])
    assert calibration_error(scores, correct) == pytest.approx((0.75 + 0.85) / 4)


@pytest.mark.parametrize("correct", [[], [True] * 500, [False] * 500])
def test_a_useless_dev_set_still_keeps_scores_in_order(correct):
    calibration = Calibration.fit(np.linspace(0, 1, len(correct)), np.array(correct, bool))
    scores = calibration(np.array([-9, -1, 2, 9]))
    assert 0 <= scores[0] < scores[1] < scores[2] < scores[3] <= 1


def test_a_score_has_five_decimals_or_two_digits_of_its_distance_from_certainty():
    scores = Calibration()(np.array([0.3, 4, 11, 11.1, 20, -12, 70]))
    shown = ["0.57444", "0.98201", "0.999983", "0.999985", "0.9999999979", "6.1e-06", "1.0"]
    assert list(map(repr, scores.tolist())) == shown
