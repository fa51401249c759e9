"""Relativity, oblateness, migration, friction and moving potentials, under each method that takes them."""

import math
from pathlib import Path

import numpy as np
import pytest
from gravity_decks import (
    IAS15,
    RESUMABLE,
    assert_resumes_whatever_is_written,
    evolve,
    fixed,
    in_field,
    misses,
    orbit_of,
    write_deck,
)
from outputs import summary, table, vectors

MERCURY = ("pn_mercury", "_end", 200 * np.pi, {"relativity": {"c": 10065.32}})
TRIPLE = ("pn_triple", "_end_truncated", 200, {"relativity": {"c": 100}})
FLATTENED = {"id": 1, "radius": 1, "j2": 0.0163}
J2 = ("oblate", "_end_j2", 1000, {"oblateness": FLATTENED})
J4 = ("oblate", "_end_j2j4", 1000, {"oblateness": FLATTENED | {"j4": -0.000936}})
MIGRATION = ("migration", "_end", 500, {"migration": {"a": 5000, "e": 500, "inclination": 1000}})


@pytest.mark.parametrize(
    ("case", "method", "bound"),
    [
        (MERCURY, IAS15, 1e-10),
        (MERCURY, fixed("whfast", 0.02), 1e-6),
        (MERCURY, fixed("hybrid", 0.02), 1e-6),
        (TRIPLE, IAS15, 1e-10),
        (J2, IAS15, 1e-10),
        (J4, IAS15, 1e-10),
        (J4, fixed("whfast", 0.0625), 3e-4),
        (J4, fixed("hybrid", 0.0625), 3e-4),
        (J4, fixed("leapfrog", 0.01), 1e-2),
        (MIGRATION, IAS15, 1e-10),
        (MIGRATION, fixed("whfast", 0.02), 3e-7),
        (MIGRATION, fixed("hybrid", 0.02), 1e-6),
        (MIGRATION, fixed("leapfrog", 0.005), 2e-2),
    ],
    ids=lambda value: value[0] if isinstance(value, tuple) else None,
)
def test_the_reference_orbits(mote, device, reference, case, method, bound):
    name, ending, time, forces = case
    end = evolve(mote, device, reference / f"gravity2/{name}.csv", {"time": time, **method}, forces=forces)
    assert misses(end, reference / f"gravity2/{name}{ending}.csv").max() < bound


@pytest.mark.parametrize(
    ("case", "file", "suffix"),
    [
        (TRIPLE, "pn_triple_forces", "_truncated"),
        (J2, "oblate_forces_j2", ""),
        (J4, "oblate_forces_j2j4", ""),
    ],
)
def test_the_added_accelerations(mote, device, reference, case, file, suffix):
    name, _, _, added = case
    forces = []
    for terms in ({}, added):
        write_deck(
            {"file": str(reference / f"gravity2/{name}.csv")},
            {"time": 0, **IAS15},
            forces={"gravity": {}} | terms,
        )
        mote("forces", "deck.yaml", "--csv", "f.csv", "--overwrite", "--device", device)
        forces.append(vectors("f.csv", "f"))
    rows, mass = table(reference / f"gravity2/{file}.csv"), table(reference / f"gravity2/{name}.csv")["m"]
    exact = mass[:, None] * np.column_stack([rows[f"a{axis}{suffix}"] for axis in "xyz"])
    assert np.abs(forces[1] - forces[0] - exact).max() < 1e-11 * np.abs(exact).max()


METHODS = {"leapfrog": fixed("leapfrog", 0.005), "hermite": {"integrator": "hermite"}, "ias15": IAS15}


@pytest.mark.parametrize("method", METHODS)
def test_friction_sinks_a_satellite_as_chandrasekhars_formula_says(mote, device, method):
    """In an isothermal sphere, a circular orbit's r^2 falls at 2 ln(Lambda) G M slow_share / v."""
    halo = {"kind": "logarithmic", "speed": 1, "scale": 0}
    satellite = [{"mass": 1e-3, "position": [1, 0, 0], "velocity": [0, 1, 0]}]
    forces = {"external": halo, "friction": {"coulomb_logarithm": 3}}
    _, position, velocity = in_field(mote, device, satellite, {"time": 100, **METHODS[method]}, forces)
    slow_share = math.erf(1) - 2 / (math.e * math.sqrt(math.pi))
    assert np.cross(position, velocity)[0, 2] ** 2 == pytest.approx(
        1 - 2 * 3 * 1e-3 * slow_share * 100, rel=1e-3
    )


def bar_potential(at, time):
    """Long & Murali's needle, summed from Miyamoto-Nagai discs along its length."""
    angle = np.radians(20) + 0.7 * time
    nodes, weights = np.polynomial.legendre.leggauss(60)
    x, y = at[0] - nodes * np.cos(angle), at[1] - nodes * np.sin(angle)
    return -weights @ (x**2 + y**2 + (0.3 + np.hypot(at[2], 0.2)) ** 2) ** -0.5 / 2


@pytest.mark.parametrize(("method", "bound"), [("leapfrog", 1e-4), ("hermite", 1e-5), ("ias15", 1e-12)])
def test_a_star_in_a_turning_bar_keeps_its_jacobi_constant_but_not_its_energy(mote, device, method, bound):
    bar = {"kind": "bar", "mass": 1, "scale": 1, "a": 0.3, "b": 0.2, "angle": 20, "pattern_speed": 0.7}
    at, moving = np.array([1.2, 0.1, 0.2]), np.array([0.1, 0.6, 0.1])
    star = [{"mass": 1e-6, "position": at.tolist(), "velocity": moving.tolist()}]
    _, [position], [velocity] = in_field(
        mote, device, star, {"time": 20, **METHODS[method]}, {"external": bar}
    )
    gain = (velocity @ velocity - moving @ moving) / 2 + bar_potential(position, 20) - bar_potential(at, 0)
    assert abs(gain) > 0.005
    assert gain == pytest.approx(0.7 * (np.cross(position, velocity) - np.cross(at, moving))[2], abs=bound)


@pytest.mark.parametrize(("method", "bound"), [("leapfrog", 2e-4), ("hermite", 1e-4), ("ias15", 1e-11)])
def test_an_orbit_about_a_moving_mass_is_a_circle_in_its_frame(mote, device, method, bound):
    moving = {"kind": "point_mass", "mass": 1, "center": [1, 0, 0], "velocity": [0.3, 0, -0.2]}
    star = [{"mass": 1e-6, "position": [2, 0, 0], "velocity": [0.3, 1, -0.2]}]
    stages = [{"time": 5, **METHODS[method]}] * 2
    _, [position], _ = in_field(mote, device, star, stages, {"external": moving})
    assert position == pytest.approx([4 + np.cos(10), np.sin(10), -2], abs=bound)


def test_the_milky_way_has_its_circular_speed_at_the_sun(mote, device):
    """The four parts of Price-Whelan's (2017) model give this by their closed forms."""
    radius, constant = 8.122, 4.30091727e-6
    disc = 6.8e10 * radius**2 / (radius**2 + 3.28**2) ** 1.5
    spheres = 5e9 * radius / (radius + 1) ** 2 + 1.71e9 * radius / (radius + 0.07) ** 2
    halo = 5.4e11 * (np.log1p(radius / 15.62) - radius / (radius + 15.62)) / radius
    speed = float(np.sqrt(constant * (disc + spheres + halo)))
    assert speed == pytest.approx(231.5, abs=0.3)
    sun = [{"mass": 1, "position": [radius, 0, 0], "velocity": [0, speed, 0]}]
    forces = {"external": {"kind": "milky_way"}}
    _, position, _ = in_field(mote, device, sun, {"time": "100 Myr", **IAS15}, forces, units="galactic")
    assert np.linalg.norm(position) == pytest.approx(radius, rel=1e-7)


@pytest.mark.parametrize(
    ("method", "bound"),
    [
        (METHODS["leapfrog"], 1e-11),
        (METHODS["hermite"], 1e-4),
        (IAS15, 1e-12),
        (fixed("whfast", 0.05), 1e-11),
        (fixed("hybrid", 0.05), 1e-11),
    ],
)
def test_a_backward_stage_undoes_a_forward_one_in_a_turning_potential(mote, device, method, bound):
    bodies = [{"mass": 1}, {"mass": 1e-3, "a": 1, "e": 0.1}, {"mass": 1e-4, "a": 2.2, "inclination": 10}]
    forces = {"external": {"kind": "point_mass", "mass": 0.1, "center": [12, 0, 0], "revolution": 0.05}}
    start = in_field(mote, device, bodies, {"time": 0, **method}, forces)
    there = in_field(mote, device, bodies, {"time": 10, "backward": True, **method}, forces)
    assert table("a/log.csv")["time"][-1] == pytest.approx(-10) and summary()["time"] == pytest.approx(-10)
    assert np.arctan2(*(there[1][1] - there[1][0])[1::-1]) == pytest.approx(4 * np.pi - 10, abs=0.25)
    stages = [{"time": 10, "backward": True, **method}, {"time": 10, **method}]
    end = in_field(mote, device, bodies, stages, forces)
    assert np.abs(end[1] - start[1]).max() < bound and np.abs(end[2] - start[2]).max() < bound


def test_going_backward_undoes_migration(mote, device):
    bodies = [{"mass": 1}, {"mass": 1e-5, "a": 1}]
    stage = {"time": 100, "backward": True, **IAS15}
    end = in_field(mote, device, bodies, stage, {"migration": {"a": 1000}})
    assert orbit_of(end, [0], [1])[0] == pytest.approx(np.exp(0.1), rel=1e-4)


def test_a_method_that_cannot_take_a_force_names_those_that_can(mote):
    bodies = {"bodies": [{"mass": 1}, {"mass": 1e-5, "a": 1}]}
    write_deck(bodies, {"time": 1, "integrator": "hermite"}, forces={"gravity": {}, "relativity": {"c": 100}})
    message = mote("check", "deck.yaml", status=2).stderr
    assert "hermite cannot take forces.relativity" in message and "ias15" in message


PLANETS = [{"mass": 1}, {"mass": 1e-3, "a": 1, "e": 0.1}, {"mass": 1e-4, "a": 2.2, "inclination": 10}]
TURNING = {"external": {"kind": "point_mass", "mass": 0.1, "center": [12, 0, 0], "revolution": 0.05}}
DRAG = {"external": {"kind": "logarithmic", "speed": 1, "scale": 1}, "friction": {"coulomb_logarithm": 3}}
LOSS = {"mass_loss": {"file": "tracks.csv", "time_unit": 1, "every": 0.25}}
RESUMED = {
    "megno-ias15": ({}, IAS15 | {"megno": {}}),
    "megno-whfast": ({}, fixed("whfast", 0.05) | {"megno": {}}),
    **{f"mass_loss-{name}": ({}, method | LOSS) for name, method in METHODS.items()},
    **{f"friction-{name}": (DRAG, method) for name, method in METHODS.items()},
    **{f"backward-{name}": (TURNING, method | {"backward": True}) for name, method in METHODS.items()},
    **{
        f"backward-{name}": (TURNING, fixed(name, 0.05) | {"backward": True}) for name in ("whfast", "hybrid")
    },
    **{f"turning-{name}": (TURNING, method) for name, method in METHODS.items()},
    "migration-hybrid": ({"migration": {"a": 1000}, "relativity": {"c": 1000}}, fixed("hybrid", 0.05)),
}


@pytest.mark.parametrize("case", RESUMED)
def test_the_bits_are_the_same_after_resuming_and_with_other_output(mote, device, case):
    forces, stage = RESUMED[case]
    Path("tracks.csv").write_text("initial_mass,age,mass\n1,0,1\n1,100,0.5\n")
    write_deck({"bodies": PLANETS}, {"steps": 200} | stage, forces={"gravity": {}} | forces, output=RESUMABLE)
    assert_resumes_whatever_is_written(mote, device, 77)


HALO = {"kind": "logarithmic", "speed": 1, "scale": 1}
# A body this light never stalls, so with this logarithm it feels as much as a mass of one would far out.
LIGHT, STRONG = 1e-15, {"external": HALO, "friction": {"coulomb_logarithm": 5e15}}


@pytest.mark.parametrize("blocks", [{}, {"blocks": {"levels": 2}}])
def test_leapfrog_lets_a_body_sink_through_a_friction_that_is_quicker_than_its_step(mote, device, blocks):
    forces = {"gravity": {"softening": 0.1}} | STRONG
    body = [{"mass": LIGHT, "position": [1, 0, 0], "velocity": [0, 0.5, 0]}]
    exact = in_field(mote, "cpu", body, {"time": 40, **IAS15}, forces)[1]
    found = in_field(mote, device, body, {"time": 40, **fixed("leapfrog", 0.05), **blocks}, forces)[1]
    assert np.linalg.norm(found) == pytest.approx(np.linalg.norm(exact), rel=0.01)


def test_a_strong_friction_does_not_throw_a_slow_body_back_in_the_first_step(mote, device):
    body = [{"mass": LIGHT, "position": [1e-3, 0, 0], "velocity": [0, 1e-3, 0]}]
    _, position, velocity = in_field(mote, device, body, {"steps": 20, **METHODS["leapfrog"]}, STRONG)
    assert np.linalg.norm(position) < 1.01e-3 and np.linalg.norm(velocity) < 1e-3


def test_a_satellite_that_the_tides_destroy_does_not_go_on_feeling_its_friction(mote, device):
    forces = {
        "gravity": {"softening": 0.02},
        "external": HALO,
        "friction": {"coulomb_logarithm": 3, "mass": 1e-3},
    }
    for scale, status in (0.02, 0), (0.2, 1):
        stars = {
            "plummer": {"count": 100, "mass": 1e-3, "scale": scale},
            "position": [3, 0, 0],
            "velocity": [0, 0.6, 0],
        }
        write_deck(stars, {"time": 20, "dt": 0.01}, forces=forces)
        done = mote("run", "deck.yaml", "--out", "a", "--overwrite", "--device", device, status=status)
    assert "the tides have taken over half" in done.stderr


@pytest.mark.parametrize(
    "method", [IAS15, fixed("leapfrog", 0.005), fixed("whfast", 0.05), fixed("hybrid", 0.05)]
)
def test_a_stage_may_remove_or_bring_migration(mote, device, method):
    bodies, inward = [{"mass": 1}, {"mass": 1e-6, "a": 1}], {"migration": {"a": 1000}}
    stage = {"time": 50, **method}
    for run, forces in (
        ([stage, stage | {"forces": {"migration": None}}], inward),
        ([stage, stage | {"forces": inward}, stage], {}),
    ):
        end = in_field(mote, device, bodies, run, forces)
        assert orbit_of(end, [0], [1])[0] == pytest.approx(np.exp(-0.05), rel=1e-4)
        assert abs(summary()["energy_error"]) < 1e-6


@pytest.mark.parametrize("method", METHODS)
def test_a_stage_may_remove_friction(mote, device, method):
    body = [{"mass": 1e-3, "position": [1, 0, 0], "velocity": [0, 0.7, 0]}]
    stage = {"time": 5, **METHODS[method]}
    spins = [
        np.cross(*in_field(mote, device, body, run, DRAG)[1:])[0, 2]
        for run in ([stage], [stage, stage | {"forces": {"friction": None}}])
    ]
    assert spins[0] < 0.699 and spins[1] == pytest.approx(spins[0], rel=1e-6)


@pytest.mark.parametrize("method", ["leapfrog", "hybrid"])
def test_a_run_stops_once_migration_has_outrun_its_step(mote, device, method):
    bodies = {"bodies": [{"mass": 1}, {"mass": 1e-6, "a": 1}]}
    write_deck(bodies, {"time": 200, **fixed(method, 0.1)}, forces={"gravity": {}, "migration": {"a": 100}})
    assert "radians in one step" in mote("run", "deck.yaml", "--device", device, status=1).stderr


@pytest.mark.parametrize(
    ("companion", "third", "cause"),
    [(0.3, {"a": 12}, "outside the binary"), (1e-3, {"a": 0.005, "around": "second"}, "orbits body 2")],
)
def test_migration_is_only_about_the_heaviest_body(mote, companion, third, cause):
    bodies = [{"mass": 1}, {"name": "second", "mass": companion, "a": 1}, {"mass": 1e-8} | third]
    write_deck({"bodies": bodies}, {"time": 1, **IAS15}, forces={"gravity": {}, "migration": {"e": 100}})
    assert cause in mote("check", "deck.yaml", status=2).stderr


@pytest.mark.parametrize(
    ("stage", "sets", "cause"),
    [
        ({"integrator": "hermite"}, (), "cannot take forces.migration"),
        (fixed("leapfrog", 0.01), ("box.size=[9, 9, 9]",), "periodic box"),
    ],
)
def test_a_stages_own_migration_is_refused_where_the_decks_would_be(mote, stage, sets, cause):
    write_deck(
        {"bodies": [{"mass": 1}, {"mass": 0, "a": 1}]},
        {"time": 1, "forces": {"migration": {"a": 100}}} | stage,
    )
    assert cause in mote("check", "deck.yaml", sets=sets, status=2).stderr


def test_a_strong_friction_speeds_a_body_up_going_backward(mote, device):
    body = [{"mass": 0.3 * LIGHT, "position": [0.3, 0, 0], "velocity": [0, 0.05, 0]}]
    exact, found = (
        in_field(mote, device, body, {"time": 0.5, "backward": True} | method, STRONG)[2][0, 1]
        for method in (IAS15, fixed("leapfrog", 0.05))
    )
    assert found == pytest.approx(exact, rel=0.1)


def test_a_stage_with_its_drag_removed_checks_massless_bodies(mote):
    stage = {"time": 100, "forces": {"migration": None}, "max_energy_error": 0.01, **fixed("leapfrog", 0.14)}
    bodies = {"bodies": [{"mass": 1}, {"mass": 0, "a": 1, "e": 0.5}]}
    write_deck(bodies, stage, forces={"gravity": {}, "migration": {"a": 1000}})
    assert "the energy error of body 2" in mote("run", "deck.yaml", status=1).stderr


def test_a_belt_may_migrate_though_some_of_it_starts_near_a_planet(mote):
    system = [
        {"bodies": [{"mass": 1}, {"mass": 1e-3, "a": 5.2}]},
        {"belt": {"count": 5000, "inner": 3, "outer": 8}},
    ]
    write_deck(system, {"time": 1, **fixed("hybrid", 0.1)}, forces={"gravity": {}, "migration": {"e": 1e4}})
    assert "orbits body 2" in mote("check", "deck.yaml").stderr


@pytest.mark.parametrize(("planets", "belt"), [(0, 5000), (30, 1)])
def test_a_moon_is_refused_however_many_others_migrate(mote, planets, belt):
    bodies = [
        {"mass": 1},
        {"name": "giant", "mass": 1e-3, "a": 1},
        {"mass": 1e-8, "a": 0.005, "around": "giant"},
    ]
    bodies += [{"mass": 1e-8, "a": 2 + k} for k in range(planets)]
    system = [{"bodies": bodies}, {"belt": {"count": belt, "inner": 3, "outer": 8}}]
    write_deck(system, {"time": 1, **IAS15}, forces={"gravity": {}, "migration": {"e": 1e4}})
    assert "body 3 orbits body 2" in mote("check", "deck.yaml", status=2).stderr
