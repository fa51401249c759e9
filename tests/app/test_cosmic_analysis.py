"""Power spectra, friends-of-friends haloes and their mass function."""

import re
from pathlib import Path

import numpy as np
import pytest
from cosmic_decks import FIT, field, run_box, write_box
from gravity_decks import write_bodies, write_deck
from outputs import table, vectors


def observe(mote, device, position, size, *kinds, mass=None, velocity=None):
    mass = np.ones(len(position)) if mass is None else mass
    write_bodies("bodies.csv", mass, position, 0 * position if velocity is None else velocity)
    write_deck(
        {"file": "bodies.csv"},
        {"steps": 0, "dt": 1},
        {"softening": 0.005},
        box={"size": size},
        observe=list(kinds),
    )
    mote("run", "deck.yaml", "--out", "a", "--overwrite", "--device", device)


def halo_of_each(count):
    first = np.arange(1, count + 1)
    members = table("a/halo_members.csv")
    first[members["id"].astype(int) - 1] = members["halo"]
    return first


def test_the_reference_groups_and_spectrum(mote, device, reference):
    folder = reference / "gravity2"
    kinds = [{"kind": kind, "least_members": 2} for kind in ("haloes", "halo_members")]
    observe(
        mote,
        device,
        vectors(folder / "halos4096.csv"),
        [1, 1, 1],
        *kinds,
        {"kind": "power_spectrum", "bins": 16},
    )
    assert np.array_equal(halo_of_each(4096), table(folder / "halos4096_members.csv")["first"])
    exact, found = (table(path) for path in (folder / "halos4096_groups.csv", "a/haloes.csv"))
    order, own = np.argsort(exact["first"]), np.argsort(found["halo"])
    assert np.array_equal(found["members"][own], exact["size"][order])
    assert vectors("a/haloes.csv")[own] == pytest.approx(
        vectors(folder / "halos4096_groups.csv")[order], abs=1e-8
    )
    exact, found = table(folder / "halos4096_power.csv"), table("a/power_spectrum.csv")
    assert np.array_equal(found["modes"], exact["modes"]) and found["k"] == pytest.approx(exact["k"])
    assert found["power"] == pytest.approx(exact["power"], rel=5e-4) and found["shot_noise"] == pytest.approx(
        1 / 4096
    )


def test_a_catalogue_with_no_halo_has_its_header(mote):
    headers = []
    for least in (2, 50):
        kinds = [{"kind": kind, "least_members": least} for kind in ("haloes", "halo_members")]
        observe(mote, "cpu", np.random.default_rng(1).uniform(0, 0.02, (8, 3)), [1, 1, 1], *kinds)
        headers.append([Path(f"a/{kind['kind']}.csv").read_text().splitlines() for kind in kinds])
    assert [lines[:1] for lines in headers[0]] == headers[1]


@pytest.mark.parametrize("seed", range(5))
def test_any_box_masses_and_linking_length(mote, device, seed):
    random = np.random.default_rng(seed)
    count, linking = [9, 60, 300, 700, 1000][seed], [0.5, 0.5, 0.3, 0.05, 0.2][seed]
    size = random.uniform(1, 3, 3)
    clumps = random.uniform(-3, 3, (6, 3))[random.integers(6, size=count)]
    position = clumps + random.normal(size=(count, 3)) * 10 ** random.uniform(-2.5, -0.5, (count, 1))
    mass, velocity = random.uniform(1, 3, count) * (np.arange(count) % 9 > 0), random.normal(size=(count, 3))
    kinds = [
        {"kind": kind, "least_members": 2, "linking_length": linking} for kind in ("haloes", "halo_members")
    ]
    kinds.append({"kind": "power_spectrum", "bins": 4})
    observe(mote, device, position, size.tolist(), *kinds, mass=mass, velocity=velocity)

    apart = position[None] - position[:, None]
    length = linking * np.cbrt(size.prod() / np.count_nonzero(mass))
    friends = (np.linalg.norm(apart - size * np.round(apart / size), axis=2) <= length) & (
        np.outer(mass, mass) > 0
    )
    first = np.arange(1, count + 1)
    while not np.array_equal(lower := np.where(friends, first, first[:, None]).min(axis=1), first):
        first = lower
    assert np.array_equal(halo_of_each(count), first)
    largest = table("a/haloes.csv")[0]
    own = first == largest["halo"]
    drift = mass[own] @ velocity[own] / mass[own].sum()
    assert largest["mass"] == pytest.approx(mass[own].sum()) and largest["vy"] == pytest.approx(drift[1])
    assert 3 * largest["dispersion"] ** 2 == pytest.approx(
        np.average(((velocity - drift)[own] ** 2).sum(axis=1), weights=mass[own])
    )

    waves = (np.indices((9, 9, 9)).reshape(3, -1).T - 4) / size
    shells = np.round(np.linalg.norm(waves, axis=1) * size.max())
    power = size.prod() * np.abs(mass @ np.exp(2j * np.pi * position @ waves.T) / mass.sum()) ** 2
    assert table("a/power_spectrum.csv")["power"] == pytest.approx(
        [power[shells == k].mean() for k in range(1, 5)], rel=0.02
    )


def test_a_comoving_runs_tables_are_in_units_over_h_and_are_charted(mote, device):
    kinds = [{"kind": "power_spectrum"}, {"kind": "haloes"}, {"kind": "mass_function"}]
    system = field(16, "24 Mpc/h", fixed=True, **FIT)
    run_box(mote, device, system, {"redshift": 0.5}, units="galactic", observe=kinds)
    spectrum, haloes, function = (table(f"a/{own['kind']}.csv") for own in kinds)
    assert spectrum["redshift"].tolist() == [49] * 8 + [0.5] * 8 and spectrum["shot_noise"] == pytest.approx(
        1.5**3
    )
    assert spectrum["k"][0] == pytest.approx(2 * np.pi / 24 * (6 + 12 * 2**0.5) / 18)
    assert haloes["mass"] == pytest.approx(haloes["members"] * 0.31 * 2.7754e11 * 1.5**3, rel=1e-4)
    assert len(haloes) > 5 and vectors("a/haloes.csv").min() >= 0 and 12 < vectors("a/haloes.csv").max() < 24
    function = function[function["step"] > 0]
    above = np.array([np.sum(haloes["mass"] >= least) for least in function["least_mass"]])
    assert function["n_above"] * 24**3 == pytest.approx(above)
    assert function["dn_dlog10m"] * 24**3 / 5 == pytest.approx(above - np.append(above[1:], 0))
    mote("plot", "a")
    page = next(Path("a").glob("*.html")).read_text()
    assert {"power spectrum", "mass function", "haloes"} < set(re.findall("<figcaption>(.*?)<", page))
    assert "k (h/Mpc)" in page and "z = 49" in page


def test_copies_count_the_bins_that_some_have_empty(mote, device):
    kinds = [{"kind": "mass_function", "least_members": 5}, {"kind": "haloes", "least_members": 5}]
    write_box(field(8, 16, **FIT), {"redshift": 0.5}, observe=kinds, copies=3)
    mote("run", "deck.yaml", "--out", "a", "--device", device)
    means, haloes = table("a/mass_function.csv"), table("a/haloes.copies.csv")
    means = means[means["step"] > 0]
    above = [np.sum(haloes["mass"] >= least) / 3 for least in means["least_mass"]]
    assert means["n_above"] * 16**3 == pytest.approx(above) and any(0 < own < 1 for own in above)
    assert not Path("a/haloes.csv").exists()
    mote("plot", "a")


def test_spectra_follow_a_stages_own_snapshots(mote):
    run = {"redshift": 40, "output": {"snapshots": {"every": {"redshift": 45}}}}
    run_box(mote, "cpu", field(8, 16, **FIT), run, observe={"kind": "power_spectrum"})
    assert sorted(set(table("a/power_spectrum.csv")["redshift"])) == [40, 45, 49]
