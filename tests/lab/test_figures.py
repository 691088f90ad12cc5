"""With the solutions, the default lab gives the lesson's figures."""

from math import sqrt

import pytest
from pytest import approx

from mctd.student.worlds import warehouse

EPISODES = (10, 100, 300, 1000, 3000)
ALPHAS = (0.01, 0.05, 0.1, 0.3, 0.5, 1)
BATCHES = (5, 10, 30, 100)
WALKS = (1, 5, 10, 25, 50, 100)

# Section, curve, where along it, the long-run means, and their standard errors in thousandths.
CURVES = [
    ("mc_vs_td", "mc", EPISODES, (3.081, 1.176, 0.266, 0.136, 0.135), (23, 31, 12, 7, 6)),
    ("mc_vs_td", "td", EPISODES, (3.385, 1.953, 0.537, 0.086, 0.085), (8, 21, 17, 4, 4)),
    ("step_sizes", "mc_mean", EPISODES, (1.749, 0.161, 0.089, 0.048, 0.027), (116, 16, 5, 3, 1)),
    ("visits", "first_visit", [1000], [0.048], [3]),
    ("visits", "every_visit", [1000], [0.050], [3]),
    ("step_sizes", "mc", ALPHAS, (1.118, 0.104, 0.136, 0.248, 0.34, 0.587), (9, 5, 7, 16, 24, 49)),
    ("step_sizes", "td", ALPHAS, (1.916, 0.131, 0.086, 0.151, 0.209, 0.526), (7, 5, 4, 7, 10, 29)),
    ("batch", "warehouse_batch_mc", BATCHES, (2.40, 1.72, 0.56, 0.158), (150, 180, 140, 14)),
    ("batch", "warehouse_batch_td", BATCHES, (2.39, 1.69, 0.48, 0.096), (150, 190, 150, 10)),
    ("batch", "random_walk_batch_mc", WALKS,
     (.406, .244, .176, .111, .08, .056), (9, 11, 8, 6, 4, 3)),
    ("batch", "random_walk_batch_td", WALKS,
     (.406, .18, .12, .073, .054, .038), (9, 12, 7, 4, 3, 2)),
]  # fmt: skip


@pytest.mark.parametrize(("section", "curve", "places", "means", "errors"), CURVES)
def test_a_curve_is_within_four_standard_errors(default_lab, section, curve, places, means, errors):
    varied = "alpha" if places is ALPHAS else "episodes"
    got = {point[varied]: point["mean"] for point in default_lab.sections[section]["curves"][curve]}
    want = [approx(mean, abs=4 * error / 1000) for mean, error in zip(means, errors, strict=True)]
    assert [got[place] for place in places] == want


def test_every_section_is_as_expected_and_every_point_has_a_band(default_lab):
    sections = default_lab.sections.values()
    assert [section["status"] for section in sections] == ["ok"] * 9
    assert all(p["band"] for s in sections for curve in s["curves"].values() for p in curve)


def test_td_overtakes_mc_near_500_episodes(default_lab):
    assert 400 < default_lab.sections["mc_vs_td"]["crossover"] < 650


def test_the_worked_episode(default_lab):
    section = default_lab.sections["warehouse"]
    G = section["targets"]["mc"]
    assert [G[0], *G[4:]] == approx([-4.68559, -1.9, -1])
    assert section["targets"]["td"] == [-1] * 6
    assert section["true_values"] == warehouse.true_values()


def test_the_spread_of_a_return(default_lab):
    exact = [(-1.9765, 0.0104), (-5.0279, 0.5194), (-6.4983, 1.0271), (-5.0279, 0.5194)]
    returns = default_lab.sections["returns"]
    spreads = [*default_lab.sections["discounts"]["returns"], returns["slip"]]
    for spread, (mean, deviation) in zip(spreads, exact, strict=True):
        assert (spread["exact_mean"], spread["exact_deviation"]) == approx(
            (mean, deviation), abs=5e-5
        )
        assert spread["mean"] == approx(mean, abs=4 * deviation / sqrt(20_000))
        assert spread["deviation"] == approx(deviation, rel=0.03)
    assert returns["no_slip"]["deviation"] == returns["no_slip"]["exact_deviation"] == 0


def test_the_ab_example(default_lab):
    ab = default_lab.sections["ab"]
    assert ab["batch_mc"] == [0, 0.75]
    assert ab["batch_td"] == approx(ab["certainty_equivalence"]) == [0.75, 0.75]
    assert (ab["P_hat"], ab["R_hat"]) == ([[0, 1], [0, 0]], [0, 0.75])
    sweeps = {row["alpha"]: row["sweeps"] for row in ab["sweeps"]}
    assert sweeps[0.05] > 1
    assert sweeps[0.5] is None


def test_batch_td_reaches_certainty_equivalence(default_lab):
    for world in ("warehouse", "random_walk"):
        gaps = default_lab.sections["batch"]["convergence"][world]["gaps"]
        assert gaps[0] > 0.01 and gaps[-1] < 1e-6
