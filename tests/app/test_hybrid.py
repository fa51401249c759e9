"""The hybrid integrator, against the reference encounters, IAS15 and conservation laws."""

from pathlib import Path

import numpy as np
import pytest
from gravity_decks import (
    RESUMABLE,
    assert_resumes_whatever_is_written,
    evolve,
    misses,
    orbit_of,
    state_in,
    write_bodies,
    write_deck,
)
from outputs import summary, table

STAR = {"bodies": [{"mass": 1}]}


def hybrid(time, dt, **more):
    return {"time": time, "dt": dt, "integrator": "hybrid", **more}


def ring(count, mass, **more):
    belt = {"count": count, "inner": 0.9, "outer": 1.1, "mass": mass, "e": 0.01, "inclination": 0.3}
    return {"belt": belt | more}


@pytest.mark.parametrize(
    ("case", "time", "dt", "worst", "median", "energy"),
    [
        ("encounter", 25, 0.05, 2e-4, 2e-4, 2e-6),
        ("encounter", 25, 0.0125, 3e-5, 3e-5, 2e-6),
        ("swarm", 32, 0.025, 1e-2, 2e-5, 3e-8),
        ("grazer", 64, 0.05, 3e-3, 3e-3, 1e-4),
    ],
)
def test_the_reference_encounters(mote, device, reference, case, time, dt, worst, median, energy):
    end = evolve(mote, device, reference / f"gravity2/{case}.csv", hybrid(time, dt))
    missed = misses(end, reference / f"gravity2/{case}_end.csv")
    assert missed.max() < worst and np.median(missed) < median
    assert abs(summary()["energy_error"]) < energy


@pytest.mark.parametrize(("case", "time", "bound"), [("encounter", 25, 1e-11), ("swarm", 32, 2e-6)])
def test_ias15_follows_them_too(mote, device, reference, case, time, bound):
    end = evolve(mote, device, reference / f"gravity2/{case}.csv", {"time": time, "integrator": "ias15"})
    assert misses(end, reference / f"gravity2/{case}_end.csv").max() < bound


def jacobi_constants(state, rate):
    mass, position, velocity = state
    at, moving = position[2:], velocity[2:]
    depth = sum(mass[k] / np.linalg.norm(at - position[k], axis=1) for k in (0, 1))
    return (moving**2).sum(axis=1) / 2 - depth - rate * np.cross(at, moving)[:, 2]


def test_comets_keep_their_jacobi_constants(mote, device, reference):
    start = reference / "gravity2/comets.csv"
    end = evolve(mote, device, start, hybrid(500, 0.1))
    ratio = jacobi_constants(end, 1.001**0.5) / jacobi_constants(state_in(start), 1.001**0.5)
    assert np.abs(ratio - 1).max() < 2e-4


def test_massless_bodies_leave_the_planets_untouched(mote, device):
    planets = {"bodies": [{"mass": 1}, {"mass": 1e-3, "a": 1}, {"mass": 3e-4, "a": 1.9, "e": 0.05}]}
    few, many = (evolve(mote, device, [planets, ring(n, 0, e=0.2)], hybrid(30, 0.05)) for n in (40, 3000))
    assert np.array_equal(few[1][:3], many[1][:3])


@pytest.mark.parametrize("count", [33, 700])
def test_a_disc_agrees_with_ias15(mote, device, count):
    """Above 512 bodies, a spatial search finds the encounters."""
    system = [STAR, ring(count, 2e-5)]
    exact = evolve(mote, "cpu", system, {"time": 3, "integrator": "ias15", "log_encounters": 0.008})
    met = table("a/encounters.csv") if count > 100 else None
    end = evolve(mote, device, system, hybrid(3, 0.02, log_encounters=0.008))
    missed = np.linalg.norm(end[1] - exact[1], axis=1)
    assert np.median(missed) < 2e-7 and missed.max() < 1e-4
    assert abs(summary()["energy_error"]) < 1e-8
    if met is not None:
        pairs = [
            {frozenset(row) for row in zip(rows["id"], rows["other"], strict=True)}
            for rows in (met, table("a/encounters.csv"))
        ]
        assert len(pairs[0]) > 50 and len(pairs[0] ^ pairs[1]) <= 2


def test_small_bodies_pull_the_large_ones_but_not_each_other(mote, device):
    twins = [{"mass": 1e-6, "a": 1, "mean_anomaly": angle} for angle in (0, 1)]
    system = {"bodies": [{"mass": 1}, {"mass": 1e-3, "a": 3}, *twins]}
    forces = {"gravity": {"small_below": 1e-5}}
    end = evolve(mote, device, system, hybrid(20, 0.02), forces=forces)
    assert abs(summary()["energy_error"]) < 1e-8
    together = evolve(mote, device, system, hybrid(20, 0.02))
    alone = evolve(mote, device, {"bodies": system["bodies"][:3]}, {"time": 20, "integrator": "ias15"})
    assert orbit_of(end, [0], [2])[0] == pytest.approx(orbit_of(alone, [0], [2])[0], abs=1e-5)
    assert abs(orbit_of(together, [0], [2])[0] - orbit_of(alone, [0], [2])[0]) > 1e-3


def write_passes(offsets, radius):
    """Pairs on well separated orbits, whose members fall towards each other from a hundredth of an au."""
    mass, position, velocity = [1.0], [[0, 0, 0]], [[0, 0, 0]]
    for index, offset in enumerate(offsets):
        distance = 1 + 0.3 * index
        mass += [2e-7, 1e-7]
        position += [[distance, 0, 0], [distance, 0.01, offset]]
        velocity += [[0, distance**-0.5, 0], [0, distance**-0.5 - 0.1, 0]]
    write_bodies("bodies.csv", np.array(mass), np.array(position), np.array(velocity))
    rows = Path("bodies.csv").read_text().splitlines()
    sizes = ["radius", 0] + [radius] * (len(rows) - 2)
    Path("bodies.csv").write_text("".join(f"{row},{size}\n" for row, size in zip(rows, sizes, strict=True)))


@pytest.mark.parametrize("pairs", [6, 40])
def test_the_same_pairs_merge_as_under_ias15_and_at_the_same_speed(mote, device, pairs):
    write_passes(np.linspace(0, 1.5e-3, pairs), 5e-4)
    evolve(mote, "cpu", Path("bodies.csv"), {"time": 0.5, "integrator": "ias15", "collisions": "merge"})
    exact = np.sort(table("a/mergers.csv"), order="id")
    end = evolve(mote, device, Path("bodies.csv"), hybrid(0.5, 0.05, collisions="merge"))
    found = np.sort(table("a/mergers.csv"), order="id")
    assert pairs // 3 <= len(exact) < pairs
    assert found[["id", "absorbed"]].tolist() == exact[["id", "absorbed"]].tolist()
    assert found["speed"] == pytest.approx(exact["speed"], rel=0.02)
    assert len(end[0]) == 1 + 2 * pairs - len(found) and end[0].sum() == pytest.approx(
        1 + 3e-7 * pairs, abs=1e-14
    )
    assert abs(summary()["energy_error"]) < 1e-7


def test_a_body_that_falls_into_the_star_is_absorbed(mote, device):
    bodies = [{"mass": 1, "radius": 0.01}, {"mass": 1e-5, "a": 1, "e": 0.995, "mean_anomaly": 180}]
    mass, _, _ = evolve(mote, device, {"bodies": bodies}, hybrid(4, 0.1, collisions="merge"))
    [event] = table("a/mergers.csv")
    assert mass.tolist() == [1.00001] and event["time"] == pytest.approx(np.pi, abs=2e-3)
    assert event["speed"] == pytest.approx(np.sqrt(2 / 0.01 - 1), rel=0.01)


@pytest.mark.parametrize("count", [20, 600])
def test_mergers_and_escapes_resume_bit_for_bit_whatever_is_written(mote, device, count):
    stage = {"steps": 1300, "dt": 0.05, "integrator": "hybrid", "collisions": "merge"}
    stage |= {"remove": {"beyond": 1.12}, "log_encounters": 0.01}
    write_deck([STAR, ring(count, 3e-5, density=5 * count)], stage, output=RESUMABLE)
    assert_resumes_whatever_is_written(mote, device, 1100 if count > 100 else 450)
    lost = sum(
        len(Path(f"whole/{name}.csv").read_text().splitlines()[1:]) for name in ("mergers", "escapers")
    )
    assert lost > 2 and len(table("whole/final.csv")) == count + 1 - lost


def test_copies_that_merge_differently_each_equal_a_run_of_their_own(mote, device):
    planets = [
        {
            "mass": 1e-4,
            "radius": 0.02,
            "a": 1 + 0.06 * k,
            "mean_anomaly": 100 * k,
            "perturb": {"anomaly": 180},
        }
        for k in range(4)
    ]
    run = [hybrid(150, 0.05, collisions="merge"), hybrid(20, 0.05, collisions="merge")]
    write_deck(
        {"bodies": [{"mass": 1}, *planets]},
        run,
        copies=12,
        output={"final": "final.csv", "log": {"every": 500}},
    )
    mote("run", "deck.yaml", "--out", "all", "--device", device)
    mote("run", "deck.yaml", "--out", "few", "--device", device, sets=("copies=2",))
    ends = [state_in(path) for path in sorted(Path("all").glob("copy_*/final.csv"))]
    assert len(ends) == 12 and len({len(end[0]) for end in ends}) > 1
    assert all(end[0].sum() == pytest.approx(1.0004, abs=1e-14) for end in ends)
    for own, path in zip(ends[:2], sorted(Path("few").glob("copy_*/final.csv")), strict=True):
        assert np.array_equal(own[1], state_in(path)[1])


@pytest.mark.parametrize("moon_mass", [0, 1e-12])
def test_a_fast_moon_keeps_its_orbit(mote, device, moon_mass):
    """Its own orbit about the star would often dip into the star's zone, but its planet's does not."""
    planet = {"mass": 1e-3, "position": [5, 0, 0], "velocity": [0, 0.46, 0]}
    moon = {"mass": moon_mass, "position": [5.0125, 0, 0], "velocity": [0, 0.745, 0]}
    system = {"bodies": [{"mass": 1}, planet, moon]}
    exact = orbit_of(evolve(mote, "cpu", system, {"time": 370, "integrator": "ias15"}), [1], [2])
    assert orbit_of(evolve(mote, device, system, hybrid(370, 3.7)), [1], [2]) == pytest.approx(
        exact, rel=2e-3, abs=0
    )


def pericentre_angle(state):
    at, moving = state[1][1] - state[1][0], state[2][1] - state[2][0]
    towards = np.cross(moving, np.cross(at, moving)) / state[0][0] - at / np.linalg.norm(at)
    return np.arctan2(towards[1], towards[0])


def test_a_companion_that_would_turn_an_orbit_falsely_is_refused_with_a_step_that_serves(mote):
    system = {"bodies": [{"mass": 1.1}, {"mass": 3e-6, "a": 0.5, "e": 0.1}, {"mass": 0.9, "a": 23, "e": 0.5}]}
    write_deck(system, hybrid(3000, 0.1))
    message = mote("run", "deck.yaml", status=1).stderr
    dt = float(message.split("a dt below ")[1].split()[0])
    exact = pericentre_angle(evolve(mote, "cpu", system, {"time": 3000, "integrator": "ias15"}))
    assert 0.03 < abs(pericentre_angle(evolve(mote, "cpu", system, hybrid(3000, dt))) - exact) < 0.06
    write_deck({"bodies": [{"mass": 1}, {"mass": 0.3, "a": 0.2}, {"mass": 0, "a": 1}]}, hybrid(10, 0.3))
    assert "heavy companion" in mote("run", "deck.yaml", "--overwrite", status=1).stderr
