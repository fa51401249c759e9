"""Bonds in pictures and in the window, checked by their pixels."""

import json
from pathlib import Path

import h5py
import numpy as np
import pytest
from pictures import GREEN, RED, project, read, where_is
from test_render import draw
from test_window import desktop, eventually, xdotool  # noqa: F401

pytestmark = pytest.mark.usefixtures("viewer")
CAMERA = {"center": [5, 5, 5], "span": 18, "azimuth": -70, "elevation": 25, "field_of_view": 30}
BALL, STICK = 0.2, 0.12
VIEW = {
    "legend": False,
    "box": False,
    "background": "black",
    "types": {"A": {"color": "#ff0000", "radius": BALL}, "B": {"color": "#00ff00", "radius": BALL}},
    "bonds": {"radius": STICK},
    "camera": CAMERA,
}
POLYMERS = {"chains": 6, "beads": 4, "box": [10, 10, 10], "bond_length": 3, "angles": True}
# Nothing moves, but the engine still sorts the particles.
DECK = {
    "units": "lj",
    "system": {"polymers": POLYMERS | {"pattern": [{"type": "A"}, {"type": "B"}]}},
    "forces": {
        "lj": {"cutoff": 0.5, "coefficients": [{"types": [t, t], "epsilon": 0, "sigma": 1} for t in "AB"]},
        "ignore": ["bonds", "angles"],
    },
    "run": [{"steps": 2, "dt": 0.001}],
    "output": {"snapshots": {"every": 2}, "final": "final.csv"},
    "view": VIEW,
}


@pytest.fixture
def beads(mote):
    """Runs the deck, and gives the unwrapped positions by chain."""
    Path("chains.yaml").write_text(json.dumps(DECK))
    mote("run", "chains.yaml", "--out", "run", "--threads", 1)
    table = np.genfromtxt("run/final.csv", delimiter=",", names=True)
    return np.stack([table[axis] for axis in "xyz"], axis=1).reshape(6, 4, 3)


def silhouettes(beads, camera, shape, wrapped):
    """The pixels that each colour would cover alone: a half stick is a row of small balls."""
    rows, columns = np.mgrid[: shape[0], : shape[1]] + 0.5
    masks = np.zeros((2, *shape[:2]), bool)

    def add(colour, point, radius):
        (x, y), scale = project(point, camera, shape)
        near = tuple(slice(max(int(at) - 20, 0), max(int(at) + 20, 0)) for at in (y, x))
        masks[colour][near] |= np.hypot(columns[near] - x, rows[near] - y) < radius * scale

    for chain in beads:
        for index, bead in enumerate(chain):
            place = bead % 10 if wrapped else bead
            add(index % 2, place, BALL)
            for partner in chain[[other for other in (index - 1, index + 1) if 0 <= other < 4]]:
                for share in np.linspace(0, 0.5, 40):
                    add(index % 2, place + share * (partner - bead), STICK)
    return masks


def mismatch(picture, beads, camera=CAMERA, wrapped=True):
    """The share of the pixels that are plainly wrong, leaving a pixel's slack at every edge."""

    def grown(mask):
        return np.any([np.roll(mask, (y, x), (0, 1)) for y in (-1, 0, 1) for x in (-1, 0, 1)], axis=0)

    expected = silhouettes(beads, camera, picture.shape, wrapped)
    found = np.array([where_is(picture, RED), where_is(picture, GREEN)])
    extra = sum((found[colour] & ~grown(expected[colour])).sum() for colour in (RED, GREEN))
    missing = (expected.any(axis=0) & ~grown(found.any(axis=0))).sum()
    return (extra + missing) / expected.sum()


def test_sticks_join_nearest_images_in_the_colours_of_their_ends(mote, beads):
    assert (np.diff(beads // 10, axis=1) != 0).any(), "no bond crosses a face"
    random = np.random.default_rng(2)
    for field_of_view in (0, 25, 40):
        angles = {"azimuth": random.uniform(-180, 180), "elevation": random.uniform(-60, 60)}
        camera = CAMERA | angles | {"field_of_view": field_of_view}
        picture = draw(mote, "chains.yaml", sets=(f"view.camera={json.dumps(camera)}",), size="500x400")
        assert mismatch(picture, beads, camera) < 0.002


def test_every_source_has_the_same_bonds(mote, beads):
    render = ("output.render={every: 2, size: [400, 300]}",)
    mote("run", "chains.yaml", "--out", "movie", "--threads", 1, sets=render)
    assert mismatch(read("movie/frames/frame_000001.png"), beads) < 0.002
    for source in ("run/trajectory.h5md", "run/checkpoint.h5"):
        assert mismatch(draw(mote, source), beads) < 0.002
    for name in ("trajectory.h5md", "checkpoint.h5"):
        Path("run", name).unlink()
    # A table has no box.
    assert mismatch(draw(mote, "run"), beads, wrapped=False) < 0.002


def test_a_trajectory_keeps_its_connectivity(mote, beads):
    with h5py.File("run/trajectory.h5md", "r+") as file:
        bonds = file["connectivity/bonds"]
        assert bonds[:4].tolist() == [[1, 2], [2, 3], [3, 4], [5, 6]]
        assert file["connectivity/angles"].shape == (12, 3)
        assert file[bonds.attrs["particles_group"]].name == "/particles/trajectory"
        bonds[0, 0] = 99
    assert "bonds has an unknown id" in mote("render", "run", "--out", "drawn", status=2).stderr


def test_sticks_go_when_turned_off_or_when_an_end_is_hidden(mote, beads):
    whole = where_is(draw(mote, "run"), RED).sum()
    balls = where_is(draw(mote, "run", sets=("view.bonds.visible=false",)), RED).sum()
    alone = where_is(draw(mote, "run", sets=("view.types.B.visible=false",)), RED).sum()
    assert balls < 0.5 * whole
    assert alone == pytest.approx(balls, rel=0.1)


def test_a_stick_seen_end_on_is_a_disc(mote):
    system = {"polymers": {"chains": 3, "beads": 3, "density": 0.125, "conformation": "folded"}, "type": "A"}
    camera = {"span": 10, "azimuth": 0, "elevation": 0, "field_of_view": 0}
    types = {"A": {"color": "#ff0000", "radius": 0.01}}
    view = VIEW | {"types": types, "bonds": {"radius": 0.8}, "camera": camera}
    Path("rods.yaml").write_text(
        json.dumps(DECK | {"system": system, "view": view, "types": {"A": {}, "B": {}}})
    )
    assert where_is(draw(mote, "rods.yaml"), RED).sum() == pytest.approx(np.pi * 24**2, rel=0.06)


@pytest.mark.parametrize("attached", [False, True])
def test_the_window_draws_a_running_jobs_bonds_and_toggles_them(beads, desktop, attached):  # noqa: F811
    run = ("run", "chains.yaml", "--out", "live", "--threads", 1)
    endless = ("run.0.steps=1e9", "output.snapshots=null", "output.log.every=100000")
    if attached:
        desktop.start(*run, sets=endless)
        eventually(Path("live/.watch").exists)
        desktop.open("view", "live")
    else:
        desktop.open(*run, "--view", sets=endless)
    eventually(lambda: mismatch(desktop.picture(), beads) < 0.002)
    xdotool("key", "b")
    eventually(lambda: mismatch(desktop.picture(), beads) > 0.3)
    assert desktop.settings()["bonds"]["visible"] is False


def test_skipping_hidden_sticks_changes_no_pixel(mote):
    # Few particles are all drawn. Invisible ones bring the count to where skipping starts.
    melt = {"polymers": POLYMERS | {"chains": 90, "beads": 20, "bond_length": 1}, "type": "A"}
    unseen = {"random": {"count": 500, "box": [10, 10, 10]}, "type": "B"}
    view = VIEW | {"types": {"A": {"radius": 0.45}, "B": {"visible": False}}, "bonds": {"radius": 0.3}}
    pictures = []
    for count in (1, 500):
        unseen["random"]["count"] = count
        Path("dense.yaml").write_text(json.dumps(DECK | {"system": [melt, unseen], "view": view}))
        pictures.append(draw(mote, "dense.yaml"))
    assert (pictures[0] != pictures[1]).any(axis=2).sum() <= 2
