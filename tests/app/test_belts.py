"""The builder of belts and discs, against the elements that its bodies' positions and velocities give."""

import numpy as np
import pytest
from decks import write_deck
from outputs import table, vectors

STAR = {"name": "star", "bodies": [{"mass": 2, "position": [5, -1, 2], "velocity": [0.3, 0, -0.1]}]}
BELT = {"count": 20000, "inner": 1, "outer": 4}


def build(mote, *parts, ranks=1):
    deck = write_deck(
        "{units: nbody, run: {steps: 0, dt: 1}, output: {final: final.csv}}",
        forces={"gravity": {"softening": 0.01}},
        system=list(parts),
    )
    mote("run", deck, "--out", "a", "--overwrite", ranks=ranks)
    return table("a/final.csv"), vectors("a/final.csv"), vectors("a/final.csv", "v")


def elements(position, velocity, mu):
    r = np.linalg.norm(position, axis=1)
    a = 1 / (2 / r - np.sum(velocity**2, axis=1) / mu)
    spin = np.cross(position, velocity)
    e = np.linalg.norm(np.cross(velocity, spin) / mu - position / r[:, None], axis=1)
    return a, e, np.degrees(np.arctan2(np.hypot(spin[:, 0], spin[:, 1]), spin[:, 2]))


@pytest.mark.parametrize("slope", [0, 1.5, 2, 3])
def test_a_belt_has_its_surface_density_and_rayleighs_spreads(mote, slope):
    belt = BELT | {"slope": slope, "e": 0.2, "inclination": 3}
    _, position, velocity = build(mote, STAR, {"belt": belt})
    apart = position[1:] - position[0]
    a, e, inclination = elements(apart, velocity[1:] - velocity[0], 2)
    assert 1 <= a.min() < a.max() <= 4
    within_two = 0.5 if slope == 2 else (2 ** (2 - slope) - 1) / (4 ** (2 - slope) - 1)
    assert np.mean(a < 2) == pytest.approx(within_two, abs=0.012)
    for values, spread in ((e, 0.2), (inclination, 3)):
        assert np.sqrt(np.mean(values**2)) == pytest.approx(spread, rel=0.012)
        assert np.mean(values > spread) == pytest.approx(1 / np.e, abs=0.012)
    # This holds only if the bodies are even in time along their orbits.
    assert np.mean(np.linalg.norm(apart, axis=1) / a) == pytest.approx(1 + 0.2**2 / 2, abs=0.004)
    assert apart.mean(axis=0) == pytest.approx(0, abs=0.05)


def test_a_heavy_belt_keeps_the_centre_of_mass_and_follows_its_star_into_a_binary(mote):
    belt = {"belt": BELT | {"count": 50, "mass": 0.05, "density": 1000}}
    rows, position, velocity = build(mote, STAR, belt)
    assert rows["m"] @ position / 2.05 == pytest.approx([5, -1, 2])
    assert rows["m"] @ velocity / 2.05 == pytest.approx([0.3, 0, -0.1])
    assert 4 * np.pi / 3 * rows["radius"][1:] ** 3 == pytest.approx(1e-6)
    companion = {"bodies": [{"mass": 1}], "orbit": {"around": "star", "pericentre": 50, "e": 0}}
    _, position, velocity = build(mote, STAR, belt, companion)
    assert elements(position[1:51] - position[0], velocity[1:51] - velocity[0], 2.001)[1].max() < 1e-12


def test_a_belt_orbits_the_heaviest_body_or_a_named_parts_centre_on_any_ranks(mote, mpi):
    planets = {"name": "both", "bodies": [{"mass": 0.01}, {"mass": 1, "a": 0.1}]}
    for ranks in (1, 3):
        _, position, velocity = build(mote, planets, {"belt": BELT | {"count": 9}}, ranks=ranks)
        assert elements(position[2:] - position[1], velocity[2:] - velocity[1], 1)[1].max() < 1e-12
    _, position, velocity = build(mote, planets, {"belt": BELT | {"count": 9, "around": "both"}})
    assert elements(position[2:], velocity[2:], 1.01)[1].max() < 1e-12


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("system.0.bodies=[{mass: 1}, {mass: 0.5, a: 0.1}]", "name the part that these bodies are `around`"),
        ("system={belt: {count: 1, inner: 1, outer: 2}}", "no earlier body"),
        ("system.1.belt.around=stra", "the nearest is 'star'"),
        ("system.1.belt.outer=0.5", "must not be less than inner"),
        ("system.1.belt.density=1", "massless bodies"),
        ("system.1.velocity=[1, 0, 0]", "from what it orbits"),
    ],
)
def test_a_belt_that_would_be_wrong_is_refused(mote, change, message):
    deck = write_deck("{units: nbody, forces: {gravity: {}}}", system=[STAR, {"belt": BELT}])
    assert message in mote("check", deck, sets=(change,), status=2).stderr
