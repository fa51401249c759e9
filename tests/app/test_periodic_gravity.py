"""Gravity in a periodic box, against Ewald's sum."""

import json

import numpy as np
import pytest
from cosmic_decks import ewald, lattice
from gravity_decks import RESUMABLE, assert_resumes_whatever_is_written, evolve, write_bodies, write_deck
from outputs import summary, table, vectors

UNIT_BOX = {"size": [1, 1, 1]}


def fields(mote, device, mass):
    """The accelerations and potentials of deck.yaml's bodies, and what the command has printed."""
    printed = mote("forces", "deck.yaml", "--csv", "f.csv", "--overwrite", "--device", device).stdout
    return vectors("f.csv", "f") / mass[:, None], 2 * table("f.csv")["energy"] / mass, json.loads(printed)


def assert_within(accuracy, got, exact):
    errors, sizes = np.linalg.norm(got - exact, axis=1), np.linalg.norm(exact, axis=1)
    assert np.linalg.norm(errors) < accuracy * np.linalg.norm(sizes)
    assert np.quantile(errors / sizes, 0.9) < 10 * accuracy


@pytest.mark.parametrize("accuracy", [1e-2, 1e-3, 1e-4, 1e-5, 1e-6])
@pytest.mark.parametrize(("kernel", "energy"), [("none", -2.037602846480), ("spline", -1.991381237493)])
def test_the_reference_forces_body_by_body(mote, device, reference, kernel, energy, accuracy):
    bodies = reference / "gravity2/periodic1024.csv"
    gravity = {"kernel": kernel, "softening": 0.004 if kernel == "spline" else 0, "accuracy": accuracy}
    write_deck({"file": str(bodies)}, [], gravity, box=UNIT_BOX)
    acceleration, potential, printed = fields(mote, device, table(bodies)["m"])
    exact = reference / f"gravity2/periodic1024_forces_{kernel}.csv"
    assert_within(accuracy, acceleration, vectors(exact, "a"))
    assert np.std(potential - table(exact)["phi"]) < accuracy * np.std(table(exact)["phi"])
    assert printed["energy"]["potential"] == pytest.approx(energy, rel=1.5 * accuracy)
    true_error = np.linalg.norm(acceleration - vectors(exact, "a")) / np.linalg.norm(vectors(exact, "a"))
    assert 0.8 * true_error < printed["force_error"]["measured"] < accuracy


@pytest.mark.parametrize("seed", range(8))
def test_any_count_box_and_mixture_of_softenings(mote, device, seed):
    random = np.random.default_rng(seed)
    count = [2, 3, 31, 33, 150, 333, 500, 700][seed]
    size = random.uniform(1, 1.6, 3) * 10.0 ** random.integers(-3, 4)
    clumps = random.uniform(-2, 2, (4, 3))[random.integers(4, size=count)]
    position = size * (clumps + random.normal(size=(count, 3)) * 10 ** random.uniform(-2.5, 0, (count, 1)))
    mass = 10 ** random.uniform(-2, 0, count) * 10.0 ** random.integers(-8, 12)
    kernel, eps = ["spline", "plummer"][seed % 2], size.min() * np.array([1e-3, 3e-3])
    half = count // 2
    parts = [{"file": "one.csv", "type": "one"}, {"file": "other.csv", "type": "other"}]
    for part, rows in zip(parts, (slice(half), slice(half, None)), strict=True):
        write_bodies(part["file"], mass[rows], position[rows], 0 * position[rows])
    gravity = {"kernel": kernel, "softening": float(eps[0]), "accuracy": 1e-4}
    box = {"size": size.tolist(), "origin": (-size / 3).tolist()}
    write_deck(parts, [], gravity, box=box, types={"other": {"softening": float(eps[1])}})
    acceleration, potential, _ = fields(mote, device, mass)
    exact = ewald(mass, position, size, np.repeat(eps, [half, count - half]), kernel)
    assert_within(1e-4, acceleration, exact[0])
    assert potential == pytest.approx(exact[1], abs=3e-4 * np.abs(exact[1]).max())


@pytest.mark.parametrize("shift", [0, 0.13])
def test_a_wide_group_sees_its_members_nearest_images(mote, device, shift):
    mass, position = np.array([1, 0.001, 3]), np.array([[x + shift, 0.1, 0.1] for x in (0.001, 0.249, 0.519)])
    write_bodies("bodies.csv", mass, position, 0 * position)
    gravity = {"kernel": "spline", "softening": 0.105, "accuracy": 1e-4}
    write_deck({"file": "bodies.csv"}, [], gravity, box=UNIT_BOX)
    exact = ewald(mass, position, np.ones(3), np.full(3, 0.105), "spline")[0]
    assert_within(1e-4, fields(mote, device, mass)[0], exact)


def test_forces_that_almost_cancel_are_as_accurate(mote, device):
    position = lattice(8) + np.random.default_rng(1).normal(size=(512, 3)) * 1e-3
    mass = np.ones(512)
    write_bodies("bodies.csv", mass, position, 0 * position)
    write_deck({"file": "bodies.csv"}, [], box=UNIT_BOX)
    assert_within(
        1e-3, fields(mote, device, mass)[0], ewald(mass, position, np.ones(3), 0 * mass, "plummer")[0]
    )


def test_a_massless_body_falls_but_does_not_pull(mote, device):
    position, mass = np.array([[0.1, 0.2, 0.3], [0.8, 0.25, 0.3]]), np.array([2.0, 0])
    write_bodies("bodies.csv", mass, position, 0 * position)
    stage = {"steps": 1, "dt": 1e-5, "integrator": "leapfrog"}
    _, _, velocity = evolve(
        mote, device, {"file": "bodies.csv"}, stage, {"gravity": {"accuracy": 1e-5}}, box=UNIT_BOX
    )
    assert velocity / 1e-5 == pytest.approx(
        ewald(mass, position, np.ones(3), np.zeros(2), "plummer")[0], abs=3e-4
    )


@pytest.mark.parametrize("blocks", [{}, {"blocks": {}}], ids=["one step", "blocks"])
def test_a_static_box_keeps_its_energy_and_its_bits(mote, device, blocks):
    system = {"plummer": {"count": 300, "scale": 0.3}, "velocity": [3, 1, 0]}
    gravity = {"softening": 0.05, "kernel": "spline"}
    write_deck(
        system, {"steps": 150, "dt": 0.005, **blocks}, gravity, box={"size": [2, 2, 2]}, output=RESUMABLE
    )
    assert_resumes_whatever_is_written(mote, device, 70)
    assert 0 < summary("whole")["stages"][0]["worst_energy_error"] < 1e-3


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("box.periodic=[x, y]", "must repeat along x, y and z"),
        ("box.tilt=[0.1, 0, 0]", "no tilt"),
        ("forces.gravity.method=fmm", "this must be auto"),
        ("forces.gravity.softening=0.1", "the softening can be at most"),
        ("forces.gravity.softening=0", "gravity has no softening"),
        ("forces.external={kind: point_mass, mass: 1}", "forces.external: this cannot go with"),
        ("run.integrator=hermite", "integrator: this cannot go with"),
        ("run.remove={beyond: 3}", "remove: this cannot go with"),
        ("observe={kind: virial}", "kind: this cannot go with"),
        ("output.snapshots={every: 1, fields: [stress]}", "fields: this cannot go with"),
    ],
)
def test_what_takes_space_for_open_is_refused(mote, change, message):
    write_deck({"plummer": {"count": 20}}, {"steps": 1, "dt": 0.01}, {"softening": 0.01}, box=UNIT_BOX)
    assert message in mote("check", "deck.yaml", sets=(change,), status=2).stderr
