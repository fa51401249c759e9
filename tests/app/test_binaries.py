"""Binaries and multiples under Hermite, their builder and census, and the loss of mass."""

from pathlib import Path

import numpy as np
import pytest
from gravity_decks import (
    RESUMABLE,
    assert_resumes_whatever_is_written,
    center_of,
    evolve,
    orbit_of,
    state_in,
    write_bodies,
    write_deck,
)
from outputs import summary, table

GALACTIC_G = 4.30091727e-6
AU = 4.84813681e-9


def hermite(time, **more):
    return {"time": time, "integrator": "hermite", **more}


@pytest.mark.parametrize(("case", "time"), [("binary_cluster", 1), ("kozai_triple", 8000)])
def test_the_reference_multiples(mote, device, reference, case, time):
    end = evolve(mote, device, reference / f"gravity2/{case}.csv", hermite(time))
    exact = state_in(reference / f"gravity2/{case}_end.csv")
    single, outermost = set(range(len(end[0]))), {}
    for line in (reference / f"gravity2/{case}_orbits.csv").read_text().splitlines()[1:]:
        first, second, _, _, a, e = line.split(",")
        sets = [[int(row) - 1 for row in rows.split("+")] for rows in (first, second)]
        assert orbit_of(end, *sets)[0] == pytest.approx(float(a), rel=1e-4)
        assert orbit_of(end, *sets)[1] == pytest.approx(float(e), abs=1e-4)
        single -= {*sets[0], *sets[1]}
        outermost[sets[0][0]] = sets[0] + sets[1]
    for rows in [*outermost.values(), *([row] for row in single)]:
        assert np.linalg.norm(center_of(end, rows)[1] - center_of(exact, rows)[1]) < 1e-5
    assert summary()["steps"] < 10000


def test_a_binary_far_from_the_origin_keeps_its_orbit(mote, device):
    pair = {"bodies": [{"mass": 1}, {"mass": 0.5, "a": "10 au", "e": 0.7}]}
    system = pair | {"position": [8, 0, 0], "velocity": [0, 220, 0]}
    forces = {"external": {"kind": "milky_way"}}
    end = evolve(mote, device, system, hermite("1 Myr"), units="galactic", forces=forces)
    assert orbit_of(end, [0], [1], GALACTIC_G) == pytest.approx((10 * AU, 0.7), rel=2e-6, abs=0)
    assert summary()["steps"] < 100


@pytest.mark.parametrize("mean_anomaly", [0, 100, 180])
def test_an_exchange_agrees_with_ias15(mote, device, mean_anomaly):
    pair = [{"mass": 1}, {"mass": 0.2, "a": 1, "e": 0.3, "mean_anomaly": mean_anomaly}]
    system = {"bodies": [*pair, {"mass": 1.5, "position": [-60, 1.5, 0.4], "velocity": [1.2, 0, 0]}]}
    exact = evolve(mote, "cpu", system, {"time": 62, "integrator": "ias15"})
    end = evolve(mote, device, system, hermite(62))
    assert np.abs(end[1] - exact[1]).max() < 5e-4 and abs(summary()["energy_error"]) < 2e-5


def test_a_weak_slow_tide_turns_a_pair_as_under_ias15(mote, device):
    """The pair goes round 1,600 times, and Hermite follows only the mean effect of the third star."""
    pair = [{"mass": 1}, {"mass": 0.5, "a": 1, "e": 0.6, "inclination": 60, "argument": 30}]
    system = {"bodies": [*pair, {"mass": 3, "position": [-400, 250, 0], "velocity": [0.15, 0, 0]}]}
    exact = orbit_of(evolve(mote, "cpu", system, {"time": 8000, "integrator": "ias15"}), [0], [1])
    a, e = orbit_of(evolve(mote, device, system, hermite(8000)), [0], [1])
    assert summary()["steps"] < 500 and abs(exact[1] - 0.6) > 1e-5
    assert e - 0.6 == pytest.approx(exact[1] - 0.6, rel=0.01) and a == pytest.approx(exact[0], abs=1e-6)


def cluster(count, **binaries):
    return {"plummer": {"count": count}, "binaries": {"fraction": 0.3, "min": 1e-5, "max": 1e-2} | binaries}


def test_a_cluster_with_binaries_and_neighbour_lists_agrees_with_ias15(mote, device):
    system = cluster(200, min=2e-3)
    exact = evolve(mote, "cpu", system, {"time": 0.25, "integrator": "ias15"})
    end = evolve(mote, device, system, hermite(0.25))
    assert np.median(np.linalg.norm(end[1] - exact[1], axis=1)[60:]) < 1e-6
    for first in range(0, 60, 2):
        own, right = (orbit_of(state, [first], [first + 1]) for state in (end, exact))
        assert own == pytest.approx(right, rel=2e-3)


@pytest.mark.parametrize("count", [60, 400])
def test_a_cluster_with_binaries_keeps_its_energy_and_resumes(mote, device, count):
    write_deck(cluster(count), {"steps": 3000, "integrator": "hermite"}, output=RESUMABLE)
    assert_resumes_whatever_is_written(mote, device, 1700)
    assert abs(summary("whole")["energy_error"]) < 1e-6


def test_the_census_finds_the_binaries_that_were_built(mote, device):
    observe = [{"kind": "binaries"}, {"kind": "binary_census"}]
    state = evolve(mote, device, cluster(4000, min=1e-7, max=1e-5), hermite(0), observe=observe)
    rows = table("a/binaries.csv")
    rows = rows[rows["id"] <= 1200]
    assert rows[["id", "other"]].tolist() == [(k, k + 1) for k in range(1, 1200, 2)]
    assert [rows["a"][0], rows["e"][0]] == pytest.approx(orbit_of(state, [0], [1]), rel=1e-6, abs=0)
    assert np.log10(rows["a"]).mean() == pytest.approx(-6, abs=0.06)
    assert (rows["e"] ** 2).mean() == pytest.approx(0.5, abs=0.03)
    # In virial equilibrium the kinetic energy is a quarter, which 3,400 stars and pairs share.
    assert rows["hardness"] == pytest.approx(4000.0**-2 / (2 * rows["a"]) / (0.25 / 3400), rel=0.05)
    [census] = table("a/binary_census.csv")
    assert 600 <= census["binaries"] <= 603 and census["hard_binaries"] == 600


def test_a_list_of_no_binaries_has_its_header_and_copies_have_no_mean_of_theirs(mote):
    flyby = {"bodies": [{"mass": 1}, {"mass": 1, "position": [1, 0, 0], "velocity": [0, 5, 0]}]}
    evolve(
        mote, "cpu", flyby, hermite(0), observe=[{"kind": "binaries"}, {"kind": "virial", "name": "escapers"}]
    )
    assert Path("a/binaries.csv").read_text() == "step,time,id,other,mass,a,e,binding_energy,hardness\n"
    assert "id" not in table("a/escapers.csv").dtype.names
    write_deck(cluster(60), hermite(0), observe={"kind": "binaries"}, copies=2)
    mote("run", "deck.yaml", "--out", "b", "--device", "cpu")
    assert set(table("b/binaries.copies.csv")["copy"]) == {0, 1} and not Path("b/binaries.csv").exists()


@pytest.mark.parametrize(
    "method", [{"integrator": "hermite"}, {"integrator": "ias15"}, {"integrator": "hybrid", "dt": 0.05}]
)
def test_slow_loss_of_mass_widens_an_orbit_as_jeans_found(mote, device, method):
    """The product of the semi-major axis and the whole mass stays the same."""
    Path("tracks.csv").write_text("initial_mass,age,mass\n0.001,0,0.001\n0.001,1,0.001\n1,0,1\n1,1,0.5\n")
    loss = {"file": "tracks.csv", "time_unit": 200, "every": 1}
    system = {"bodies": [{"mass": 1}, {"mass": 0.001, "a": 1, "e": 0.3}]}
    end = evolve(mote, device, system, {"time": 210, "mass_loss": loss, **method})
    assert end[0] == pytest.approx([0.5, 0.001])
    assert orbit_of(end, [0], [1]) == pytest.approx((1.001 / 0.501, 0.3), rel=0.06)
    assert abs(summary()["energy_error"]) < 1e-5


@pytest.mark.parametrize(
    "text",
    [
        "initial_mass,age,mass\n1,100,0.9\n1,200,0.5\n4,1,3.6\n4,2,0.5\n",
        "\ufeffT\r\n#Initial_Mass;Age;Mass\r\n1;100;0,9\r\n1;200;0,5 # last\r\n\r\n4;1;3,6\r\n4;2;0,5\r\n",
    ],
)
def test_a_star_between_tracks_ages_as_a_power_of_its_mass(mote, text):
    """A star of mass 2 has its phases at the ages 10 and 20, with 0.9 and 0.25 of its mass."""
    Path("tracks.csv").write_bytes(text.encode())
    stars = {"bodies": [{"mass": 2}, {"mass": 0.5, "a": 1000}]}
    stage = hermite(15, mass_loss={"file": "tracks.csv", "time_unit": 1, "every": 4})
    assert evolve(mote, "cpu", stars, stage)[0] == pytest.approx([1.15, 0.5])
    Path("tracks.csv").write_text("initial_mass,age,mass\n#N/A,1,2\n2,2,1\n")
    assert "#N/A" in mote("check", "deck.yaml", status=2).stderr


def test_a_cluster_that_dissolves_in_the_galaxy_keeps_its_internal_energy(mote, device):
    """The orbit has 1e5 times the cluster's own energy, and each removal starts the steps afresh."""
    king = {"count": 150, "w0": 3, "mass": 150, "half_mass_radius": "3 pc"}
    system = {"king": king, "position": [8.2, 0, 0], "velocity": [0, 230, 5]}
    stage = hermite("60 Myr", remove={"beyond": "10 pc"})
    forces = {"external": {"kind": "milky_way"}}
    evolve(mote, device, system, stage, units="galactic", forces=forces, observe=[{"kind": "conservation"}])
    assert len(table("a/escapers.csv")) > 5
    assert np.abs(table("a/conservation.csv")["energy_error"]).max() < 1e-4


def test_very_close_passages_in_a_cluster_keep_the_energy(mote, device):
    """These pairs are too wide to be regularised, and at a pericentre any shift changes their energy."""
    system = cluster(300, fraction=0.2, min=0.03, max=0.06, e=0.9999)
    evolve(
        mote, device, system, hermite(1), observe=[{"kind": "conservation"}], output={"log": {"every": 500}}
    )
    assert np.abs(table("a/conservation.csv")["energy_error"]).max() < 1e-5


@pytest.mark.parametrize("method", ["hermite", "ias15"])
def test_mass_loss_counts_from_the_runs_start_and_ends_a_step(mote, method):
    Path("tracks.csv").write_text("initial_mass,age,mass\n1,0,1\n1,10,0.5\n")
    loss = {"file": "tracks.csv", "time_unit": 1, "every": 0.125}
    stages = [{"time": 3, "integrator": method}, {"steps": 40, "integrator": method, "mass_loss": loss}]
    mass, _, _ = evolve(mote, "cpu", {"bodies": [{"mass": 1}, {"mass": 0.1, "a": 100}]}, stages)
    assert 3 < summary()["time"] <= 8 and mass[0] == pytest.approx(1 - summary()["time"] / 20)


def test_a_massless_planet_of_one_star_of_a_pair_keeps_its_orbit(mote, device):
    bodies = [{"mass": 1}, {"mass": 0, "a": 0.05, "e": 0.1}, {"mass": 0.8, "a": 1, "e": 0.3}]
    exact = orbit_of(evolve(mote, "cpu", {"bodies": bodies}, {"time": 3, "integrator": "ias15"}), [0], [1])
    a, e = orbit_of(evolve(mote, device, {"bodies": bodies}, hermite(3)), [0], [1])
    assert a == pytest.approx(exact[0], rel=1e-6) and e == pytest.approx(exact[1], abs=1e-5)


def test_points_that_fall_head_on_come_back_after_their_period(mote, device):
    pair = {"bodies": [{"mass": 1, "position": [-1, 0, 0]}, {"mass": 1, "position": [1, 0, 0]}]}
    _, position, velocity = evolve(mote, device, pair, hermite(np.pi * 2**0.5))
    assert position[:, 0] == pytest.approx([-1, 1], abs=1e-9) and np.abs(velocity).max() < 1e-8


def test_unbound_stars_may_pass_within_a_billionth_of_the_clusters_size(mote, device):
    mass, position, velocity = evolve(mote, "cpu", {"plummer": {"count": 300}}, hermite(0))
    random = np.random.default_rng(1)
    for first in range(0, 20, 2):
        outward, across = np.linalg.qr(random.normal(size=(3, 2)))[0].T
        escape = np.sqrt(4 * mass[0] / 1e-3)
        position[first + 1] = position[first] + 1e-3 * outward
        velocity[first + 1] = velocity[first] + escape * (
            across * 10 ** random.uniform(-3.4, -2) - 1.02 * outward
        )
    write_bodies("bodies.csv", mass, position, velocity)
    evolve(mote, device, Path("bodies.csv"), hermite(0.01))
    assert abs(summary()["energy_error"]) < 1e-3
