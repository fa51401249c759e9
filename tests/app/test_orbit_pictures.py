"""Orbits, trails, discs and a camera that follows."""

import numpy as np
import pytest
from gravity_decks import write_deck
from pictures import read

pytestmark = pytest.mark.usefixtures("viewer")

VIEW = {"legend": False, "camera": {"center": [0, 0, 0], "span": 4, "elevation": 90, "field_of_view": 0}}


def lit_in(path):
    """Where a picture is not background, in units of length from its middle."""
    picture = read(path)
    lit = np.abs(picture - picture[0, 0]).max(axis=2) > 12
    return (np.argwhere(lit) + 0.5 - 150) * 4 / 300


def lit_points(mote, *sets):
    mote("render", "a", "--out", "p", "--size", "300x300", "--overwrite", sets=sets)
    return lit_in(max(mote.folder.glob("p/*.png")))


def sectors_on_the_circle(points):
    on_it = points[np.abs(np.linalg.norm(points, axis=1) - 1) < 0.03]
    return len(set(np.floor(np.degrees(np.arctan2(*on_it.T)) / 10)))


def run(mote, system, time):
    output = {"snapshots": {"every": {"time": 0.1}}}
    write_deck(system, {"time": time, "integrator": "ias15"}, output=output, view=VIEW)
    mote("run", "deck.yaml", "--out", "a")


def test_an_orbit_is_a_whole_circle_and_a_trail_only_the_way_that_was_gone(mote):
    run(mote, {"bodies": [{"mass": 1}, {"mass": 1e-6, "a": 1}]}, 1.5)
    assert sectors_on_the_circle(lit_points(mote)) == 36
    assert sectors_on_the_circle(lit_points(mote, "view.orbits=false")) <= 3
    assert 6 <= sectors_on_the_circle(lit_points(mote, "view.orbits=false", "view.trails=10")) <= 8


def test_a_light_disc_is_seen_by_default(mote):
    run(
        mote,
        [{"bodies": [{"mass": 1}]}, {"belt": {"count": 300, "inner": 0.98, "outer": 1.02, "mass": 1e-9}}],
        0,
    )
    assert sectors_on_the_circle(lit_points(mote, "view.orbits=false")) == 36


def test_a_camera_that_follows_keeps_a_moving_cluster_in_view(mote):
    run(mote, {"plummer": {"count": 50}, "velocity": [300, 0, 0]}, 0.2)
    assert len(lit_points(mote)) == 0
    assert np.abs(np.median(lit_points(mote, "view.camera.follow=true"), axis=0)).max() < 0.5


def test_a_run_draws_its_own_orbits_and_trails(mote, device):
    planets = {"bodies": [{"mass": 1}, {"mass": 1e-6, "a": 1}]}
    output = {"render": {"every": 2, "size": [300, 300]}}
    write_deck(planets, {"steps": 30, "integrator": "hybrid", "dt": 0.05}, output=output, view=VIEW)
    found = []
    for sets in ((), ("view.orbits=false", "view.trails=10")):
        mote("run", "deck.yaml", "--out", "a", "--overwrite", "--device", device, sets=sets)
        found.append(sectors_on_the_circle(lit_in(max(mote.folder.glob("a/*/*.png")))))
    assert found[0] == 36 and 6 <= found[1] <= 8
