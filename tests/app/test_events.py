"""Escapers and close encounters, under every method."""

import numpy as np
import pytest
from gravity_decks import evolve
from outputs import summary, table

METHODS = [
    {"integrator": "leapfrog", "dt": 0.01},
    {"integrator": "hermite"},
    {"integrator": "ias15"},
    {"integrator": "whfast", "dt": 0.02},
    {"integrator": "hybrid", "dt": 0.02},
]
each_method = pytest.mark.parametrize("method", METHODS, ids=lambda method: method["integrator"])


@each_method
def test_an_escaper_is_removed_and_listed_and_the_rest_go_on(mote, device, method):
    leaving = {"mass": 1e-4, "position": [0, 0, 5], "velocity": [0, 0.1, 2]}
    system = {"bodies": [{"mass": 1}, leaving, {"mass": 1e-3, "a": 1}]}
    stage = {"time": 10, "remove": {"beyond": 20, "every": 1 if "dt" not in method else 5}, **method}
    mass, _, _ = evolve(mote, device, system, stage, observe=[{"kind": "conservation"}])
    [event] = table("a/escapers.csv")
    assert mass.tolist() == [1, 1e-3] and table("a/final.csv")["id"].tolist() == [1, 3]
    assert event["id"] == 2 and 19.9 < event["z"] < 20.6 and event["time"] == pytest.approx(7.8, abs=0.35)
    assert np.hypot(event["vy"], event["vz"]) == pytest.approx(np.sqrt(4.01 - 2 / 5 + 2 / 20), rel=2e-3)
    assert abs(summary()["energy_error"]) < 1e-5
    assert np.abs(table("a/conservation.csv")["momentum_error"]).max() < 1e-5


@each_method
def test_an_encounter_is_logged_once_with_its_time_distance_and_speed(mote, device, method):
    """Two light bodies on circles in opposite senses meet after a quarter of an orbit, and three."""
    first = {"mass": 1e-12, "position": [1, 0, 0], "velocity": [0, 1, 0]}
    second = {"mass": 1e-12, "position": [-1.01, 0, 0], "velocity": [0, 1.01**-0.5, 0]}
    evolve(
        mote, device, {"bodies": [{"mass": 1}, first, second]}, {"time": 5, "log_encounters": 0.05, **method}
    )
    events = table("a/encounters.csv")
    closing = 1 + 1.01**-1.5
    assert events[["id", "other"]].tolist() == [(2, 3)] * 2
    assert events["time"] == pytest.approx(np.array([1, 3]) * np.pi / closing, abs=1e-3)
    assert events["distance"] == pytest.approx([0.01] * 2, rel=2e-3)
    assert events["speed"] == pytest.approx([1 + 1.01**-0.5] * 2, rel=1e-3)
    assert events["y"] == pytest.approx([1.005, -1.005], abs=6e-3)
