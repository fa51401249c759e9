"""Orbits that a fixed step gets wrong while the energy looks right, against Kepler's own."""

import re

import pytest
from gravity_decks import write_deck
from outputs import table

ELEMENTS = [{"kind": "orbital_elements"}]
SUN = {"mass": 1}


def advised_step(message):
    return float(re.search(r"a dt below ([0-9.e-]*[0-9])", message)[1])


def last_orbit(body, folder="run"):
    rows = table(f"{folder}/orbital_elements.csv")
    return rows[rows["id"] == body][-1]


def turn_of(orbit):
    return (orbit["argument"] + 180) % 360 - 180


@pytest.mark.parametrize(("mass", "softening"), [(0, 0), (1e-7, 1e-8)])
def test_leapfrog_is_no_default_where_it_would_turn_a_pericentre(mote, device, mass, softening):
    bodies = [SUN, {"mass": mass, "a": 1, "e": 0.2}]
    write_deck({"bodies": bodies}, {"time": 400, "dt": 0.05}, {"softening": softening}, observe=ELEMENTS)
    message = mote("check", "deck.yaml", status=2).stderr
    assert "bodies 1 and 2 by 0.29 radians" in message and "integrator" in message
    mote("run", "deck.yaml", "--out", "run", "--device", device, sets=("run.integrator=leapfrog",))
    assert turn_of(last_orbit(2)) == pytest.approx(-0.2854 * 180 / 3.14159, rel=0.02)
    mote("run", "deck.yaml", "--out", "short", "--device", device, sets=(f"run.dt={advised_step(message)}",))
    assert abs(turn_of(last_orbit(2, "short"))) < 0.05 * 180 / 3.14159


def test_the_same_holds_about_an_external_point_mass(mote):
    body = {"mass": 0, "position": [0.8, 0, 0], "velocity": [0, 1.5**0.5, 0]}
    forces = {"external": {"kind": "point_mass", "mass": 1}}
    write_deck({"bodies": [body]}, {"time": 400, "dt": 0.05}, forces=forces)
    assert "about the point mass by 0.29 radians" in mote("check", "deck.yaml", status=2).stderr


COMET = {"a": 1, "e": 0.9, "mean_anomaly": 180}


@pytest.mark.parametrize(
    ("bodies", "more"),
    [
        ([{"mass": 0} | COMET, {"mass": 1e-3, "a": 30, "e": 0.05}], {}),
        ([{"mass": 1e-15} | COMET, {"mass": 1e-3, "a": 30}], {"blocks": {"levels": 2}}),
        ([{"mass": 1e-3} | COMET, {"mass": 1, "position": [1e4, 0, 0], "velocity": [0, 2, 0]}], {}),
    ],
    ids=["massless", "light", "beside a passing star"],
)
def test_a_pericentre_that_would_lose_a_light_body_stops_leapfrog(mote, device, bodies, more):
    stage = {"time": 6.28, "dt": 0.08, "integrator": "leapfrog"} | more
    write_deck({"bodies": [SUN, *bodies]}, stage, observe=[ELEMENTS[0] | {"around": 1}])
    run = ("run", "deck.yaml", "--out", "run", "--overwrite", "--device", device)
    message = mote(*run, status=1).stderr
    assert "bodies 1 and 2 has a pericentre of 0.1" in message
    mote(*run, sets=("run.max_energy_error=0.05",))
    assert last_orbit(2)["a"] != pytest.approx(1, rel=0.2)
    mote(*run, sets=(f"run.dt={advised_step(message)}",))
    assert last_orbit(2)["a"] == pytest.approx(1, rel=0.01)


def test_whfast_stops_for_a_planet_of_the_lighter_star(mote):
    bodies = [{"mass": 0.9}, {"mass": 1e-3, "a": 1, "e": 0.1}, {"mass": 1.1, "a": 300, "e": 0.3}]
    write_deck({"bodies": bodies}, {"time": 1000, "dt": 0.06, "integrator": "whfast"}, observe=ELEMENTS)
    run = ("run", "deck.yaml", "--out", "run", "--overwrite")
    message = mote(*run, status=1).stderr
    assert "bodies 1 and 2" in message
    mote(*run, sets=(f"run.dt={advised_step(message)}",))
    assert abs(turn_of(last_orbit(2))) < 0.05 * 180 / 3.14159
    mote(*run, sets=("system.bodies.2.mass=0.8",))
    assert abs(turn_of(last_orbit(2))) < 0.03


def test_the_energy_limit_does_not_start_again_with_each_stage(mote):
    stage = {"time": 220, "integrator": "hermite", "eta": 0.06, "regularize": False}
    write_deck({"bodies": [SUN, {"mass": 1e-3, "a": 1, "e": 0.99}]}, [stage] * 8, observe=ELEMENTS)
    assert "with the earlier stages'" in mote("run", "deck.yaml", "--out", "run", status=1).stderr
    assert 0.9 < last_orbit(2)["a"] < 0.953
