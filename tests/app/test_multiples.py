"""Binaries, triples and escapers, as observables, stop conditions and fast multipoles see them."""

import json

import numpy as np
import pytest
import yaml
from decks import INPUTS
from gravity_decks import write_deck
from outputs import summary, table

AT_ONCE = {"time": 0, "integrator": "ias15"}
ELEMENTS = [{"kind": "orbital_elements"}]
TRIPLE = [{"mass": 1}, {"mass": 0.5, "a": 1, "e": 0.1}, {"mass": 0.8, "a": 10, "e": 0.3, "inclination": 95}]


@pytest.mark.parametrize("seed", range(4))
def test_orbital_elements_are_those_that_the_deck_gave(mote, seed):
    random = np.random.default_rng(seed)
    orbits = [
        {"a": random.uniform(0.1, 20), "e": random.uniform(0.01, 0.9), "inclination": random.uniform(1, 179)}
        | {angle: random.uniform(0, 360) if seed else 0 for angle in ("node", "argument", "mean_anomaly")}
        for _ in range(5)
    ]
    bodies = [
        {"name": f"b{k}", "mass": random.uniform(0.1, 1)} | orbit for k, orbit in enumerate([{}, *orbits])
    ]
    bodies[3]["around"], bodies[5]["mass"] = "b1", 0
    write_deck([{"plummer": {"count": 9, "mass": 0.01}}, {"bodies": bodies}], AT_ONCE, observe=ELEMENTS)
    mote("run", "deck.yaml", "--out", "run")
    rows = table("run/orbital_elements.csv")[9:]
    assert list(rows["id"]) == [11, 12, 13, 14, 15]
    for name in orbits[0]:
        assert rows[name] == pytest.approx([orbit[name] for orbit in orbits], abs=1e-9)


def test_a_triple_from_a_file_has_its_outer_orbit_about_the_inner_pair(mote):
    write_deck({"bodies": TRIPLE}, AT_ONCE, output={"final": "final.csv"})
    mote("run", "deck.yaml", "--out", "start")
    write_deck({"file": "start/final.csv"}, AT_ONCE, observe=ELEMENTS)
    mote("run", "deck.yaml", "--out", "run")
    rows = table("run/orbital_elements.csv")
    assert [*rows["a"], *rows["e"], *rows["inclination"]] == pytest.approx(
        [1, 10, 0.1, 0.3, 0, 95], abs=1e-10
    )


def test_the_solar_system_example_has_the_known_period_of_saturns_eccentricity(mote):
    bodies = yaml.safe_load((INPUTS / "solar_system.yaml").read_text())["system"]["bodies"]
    giants = [{"mass": 1.00000598}, *bodies[5:]]
    stage = {"time": 3e5, "integrator": "whfast", "dt": 1}
    write_deck({"bodies": giants}, stage, units="solar", observe=ELEMENTS, output={"log": {"every": 250}})
    mote("run", "deck.yaml", "--out", "run")
    rows = table("run/orbital_elements.csv")
    e = rows["e"][rows["id"] == 3]
    power = np.abs(np.fft.rfft((e - e.mean()) * np.hanning(len(e)), 1 << 20))
    assert 250 * (1 << 20) / power.argmax() == pytest.approx(53860, rel=0.01)


@pytest.mark.parametrize("companions", [[0.001], [0.001, 0.02]], ids=["binary", "triple"])
def test_a_multiple_is_bound_only_if_its_centre_of_mass_is(mote, device, companions):
    multiple = [{"mass": 0.02}] + [{"mass": 0.02, "a": a} for a in companions]

    def count(*parts):
        write_deck(list(parts), AT_ONCE, observe=[{"kind": "bound_mass"}])
        mote("run", "deck.yaml", "--out", "run", "--overwrite", "--device", device)
        return table("run/bound_mass.csv")["count"][0]

    cluster = {"plummer": {"count": 200}}
    assert count(cluster, {"bodies": multiple, "position": [100, 0, 0], "velocity": [3, 0, 0]}) == count(
        cluster
    )
    assert count(cluster, {"bodies": multiple, "position": [1, 0, 0]}) == 200 + len(multiple)
    assert count({"bodies": multiple}) == len(multiple)


@pytest.mark.parametrize("copies", [None, 3])
def test_an_escaper_ends_one_stage_and_the_next_goes_on_without_it(mote, device, copies):
    leaving = {"mass": 0.1, "pericentre": 5, "e": 3, "perturb": {"e": 0.5}}
    stage = {"time": 2000, "integrator": "whfast", "dt": 0.25, "until": {"escape": 20}}
    write_deck({"bodies": [{"mass": 1}, {"mass": 1e-3, "a": 1}, leaving]}, [stage, stage], copies=copies)
    run = ("run", "deck.yaml", "--out", "run", "--device", device)
    mote(*run, sets=("run.1.time=100",) if copies is None else ())
    mote(*run, "--resume")
    first, second = summary("run")["stages"]
    assert first["steps"] < 200 and second["steps"] == 8000


@pytest.mark.parametrize("separation", [1e-6, 1e-10])
def test_fmm_gets_a_tight_pair_right_and_measures_the_error_that_it_dominates(mote, device, separation):
    pair = {"bodies": [{"mass": 1e-4}, {"mass": 1e-4, "a": separation}], "position": [0.3, 0.2, 0.1]}
    write_deck(
        [{"plummer": {"count": 6001}}, pair], {"steps": 1, "dt": 1e-9}, {"method": "fmm", "accuracy": 1e-5}
    )

    def forces(name, *more):
        printed = mote("forces", "deck.yaml", "--csv", name, "--device", device, *more).stdout
        return np.stack([table(name)[column] for column in ("fx", "fy", "fz")]), json.loads(printed)

    got, report = forces("fmm.csv")
    exact, _ = forces("direct.csv", "--precision", "double", "--set", "forces.gravity.method=direct")
    error = np.linalg.norm(got - exact) / np.linalg.norm(exact)
    assert error < 1e-7 and report["force_error"]["measured"] == pytest.approx(error, rel=0.05)


def test_a_moon_keeps_its_primary_in_a_run_from_a_checkpoint(mote):
    bodies = [*TRIPLE[:2], TRIPLE[2] | {"name": "far"}, {"mass": 0, "a": 0.1, "e": 0.2, "around": "far"}]
    write_deck({"bodies": bodies}, {"time": 0.01, "integrator": "ias15"}, observe=ELEMENTS)
    mote("run", "deck.yaml", "--out", "first")
    write_deck({"file": "first/checkpoint.h5"}, AT_ONCE, observe=ELEMENTS)
    mote("run", "deck.yaml", "--out", "run")
    moon = table("run/orbital_elements.csv")[-1]
    assert (moon["id"], moon["a"], moon["e"]) == pytest.approx((4, 0.1, 0.2), rel=1e-4)


def test_bound_mass_is_not_that_of_a_dense_clump_that_is_leaving(mote, device):
    clump = {
        "plummer": {"count": 8, "mass": 0.04, "scale": 0.001},
        "position": [20, 0, 0],
        "velocity": [3, 0, 0],
    }
    write_deck([{"plummer": {"count": 200}}, clump], AT_ONCE, observe={"kind": "bound_mass"})
    mote("run", "deck.yaml", "--out", "run", "--device", device)
    assert table("run/bound_mass.csv")["bound_mass"][0] == pytest.approx(1, abs=0.011)
