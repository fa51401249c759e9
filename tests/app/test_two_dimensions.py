"""Systems that stay in a plane, against closed forms."""

from pathlib import Path

import numpy as np
import pytest
from decks import write_deck
from outputs import averages, summary, table, vectors

DISCS = """
dimensions: 2
system: {lattice: {kind: hexagonal, cells: [14, 8, 1], density: 0.7}, velocities: {temperature: 1}}
forces: {wca: {epsilon: 1, sigma: 1}}
"""
IDEAL = {"soft": {"cutoff": 1, "a": 0}}


def stage(kind, steps, damping=0.5, **more):
    return {
        "steps": steps,
        "dt": 0.004,
        "thermostat": {"kind": kind, "temperature": 1, "damping": damping},
    } | more


def write_flat_table(speed=1.0):
    grid = np.indices((12, 12)).reshape(2, -1).T * 1.2
    velocity = np.random.default_rng(1).normal(size=grid.shape) * speed
    rows = np.column_stack([grid, np.zeros(144), velocity - velocity.mean(axis=0), np.zeros(144)])
    np.savetxt("flat.csv", rows, delimiter=",", header="x,y,z,vx,vy,vz", comments="")
    return {"system": {"file": "flat.csv"}, "box": {"size": [14.4, 14.4, 1]}}


@pytest.mark.parametrize("kind", ["langevin", "bussi", "nose_hoover"])
def test_each_thermostat_gives_the_plane_its_temperature(mote, device, kind):
    deck = write_deck(DISCS, run=[stage(kind, 500, 0.1), stage(kind, 2500, 0.1)], **write_flat_table())
    mote("run", deck, "--out", "a", "--device", device)
    assert averages()["temperature"] == pytest.approx(1, abs=0.025)
    assert averages()["kinetic"] / 144 == pytest.approx(1, abs=0.03)
    assert not vectors("a/final.csv")[:, 2].any()
    assert not vectors("a/final.csv", "v")[:, 2].any()


@pytest.mark.parametrize(
    ("kind", "speed"), [("nose_hoover", 1), ("langevin", 1), ("langevin", 0), ("bussi", 0)]
)
def test_a_flat_system_must_give_its_dimensions(mote, kind, speed):
    deck = write_deck(DISCS, run=stage(kind, 10), dimensions=None, **write_flat_table(speed))
    assert "dimensions: 2" in mote("run", deck, status=2).stderr
    mote("check", deck, sets=("dimensions=3",), status=2 if kind == "nose_hoover" else 0)


def test_a_sheet_with_room_and_thermal_velocities_has_three_dimensions(mote):
    deck = write_deck(DISCS, run=stage("bussi", 10), dimensions=None, **write_flat_table())
    mote("check", deck, sets=("box.size=[14.4, 14.4, 20]", "system.velocities.temperature=1"))


def test_a_hexagonal_lattice_has_its_area_pressure_and_six_neighbours(mote, device):
    observe = [{"kind": "rdf", "max": 1.5}, {"kind": "pressure_tensor"}]
    deck = write_deck(DISCS, run={"steps": 0, "dt": 0.004}, observe=observe)
    mote("run", deck, "--out", "a", "--device", device, sets=("system.lattice.density=1.1",))
    spacing = np.sqrt(2 / np.sqrt(3) / 1.1)
    pressure = (223 + 224 * 1.5 * (48 * spacing**-12 - 24 * spacing**-6)) / (224 / 1.1)
    row = table("a/log.csv")[0]
    assert (row["temperature"], row["volume"]) == pytest.approx((1, 224 / 1.1))
    assert row["pressure"] == pytest.approx(pressure, rel=1e-5)
    assert table("a/pressure_tensor.csv")["pressure"][0] == pytest.approx(pressure, rel=1e-5)
    assert table("a/rdf.csv")["coordination"][-1] == pytest.approx(6)


def test_an_ideal_gas_has_its_closed_forms(mote, device):
    observe = [
        {"kind": "rdf", "bins": 4},
        {"kind": "structure_factor", "bins": 3},
        {"kind": "profile", "axis": "x", "bins": 2},
        {"kind": "msd"},
        {"kind": "self_scattering", "k": 1},
    ]
    run = [stage("langevin", 400, 0.5, dt=0.05), stage("langevin", 2000, 0.5, dt=0.05, name="measure")]
    observe = [item | {"stages": ["measure"]} for item in observe]
    mote("run", write_deck(DISCS, forces=IDEAL, run=run, observe=observe), "--out", "a", "--device", device)
    assert averages()["pressure"] == pytest.approx(0.7, rel=0.02)
    assert table("a/rdf.csv")["g"] == pytest.approx(1, abs=0.03)
    assert table("a/structure_factor.csv")["s"] == pytest.approx(1, abs=0.05)
    assert table("a/profile.csv")["temperature"] == pytest.approx(1, abs=0.025)
    assert summary()["stages"][1]["observables"]["msd"]["diffusion"]["mean"] == pytest.approx(0.5, rel=0.06)
    msd = table("a/msd.csv")[1:8]
    assert msd["non_gaussian"] == pytest.approx(0, abs=0.04)
    assert table("a/self_scattering.csv")["scattering"][1:8] == pytest.approx(
        np.exp(-msd["msd"] / 4), abs=0.01
    )


def test_the_barostat_gives_an_ideal_gas_its_area(mote, device):
    pressed = stage("langevin", 6000, dt=0.05, barostat={"pressure": 0.5, "damping": 1})
    deck = write_deck(DISCS, forces=IDEAL, run=[pressed | {"steps": 400}, pressed])
    mote("run", deck, "--out", "a", "--device", device)
    assert averages()["volume"] == pytest.approx(225 / 0.5, rel=0.02)


def test_a_later_run_from_a_checkpoint_stays_flat_or_is_refused(mote):
    mote("run", write_deck(DISCS, run=stage("langevin", 20)), "--out", "a")
    again = ("system={file: a/checkpoint.h5}",)
    mote("run", "case.yaml", "--out", "b", sets=again)
    assert not vectors("b/final.csv")[:, 2].any()
    assert "dimensions: 2" in mote("check", "case.yaml", sets=(*again, "dimensions=null"), status=2).stderr


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ("box.periodic=[x, y, z]", "only x and y"),
        ("system.lattice.kind=fcc", "square or hexagonal"),
        ("system={random: {count: 20, density: 0.1}}", "need one z"),
        ("system.velocity=[0, 0, 1]", "moves along z"),
        ("forces={lj: {cutoff: 2.5, epsilon: 1, sigma: 1, tail: true}}", "three dimensions"),
        ("run.barostat={z: 1, damping: 1}", "periodic"),
        ("observe={kind: profile}", "give x or y"),
        ("dimensions=3", "needs dimensions: 2"),
    ],
)
def test_what_needs_a_third_dimension_is_refused(mote, change, words):
    assert words in mote("check", write_deck(DISCS, run=stage("bussi", 1)), sets=(change,), status=2).stderr
    assert not Path("out").exists()


def test_a_plane_with_rounding_errors_is_a_plane(mote):
    rows = (f"{k % 4},{k // 4},{0.5 + 2e-16 * (k % 3)!r},{(-1) ** k},0,{1e-17 * k}" for k in range(16))
    Path("sheet.csv").write_text("\n".join(["x,y,z,vx,vy,vz", *rows]))
    deck = write_deck(
        "system: {file: sheet.csv}\nbox: {size: [4, 4, 9]}", forces=IDEAL, run=stage("bussi", 2)
    )
    assert "dimensions: 2" in mote("check", deck, status=2).stderr
    mote("run", deck, "--out", "a", sets=("dimensions=2",))
    assert set(vectors("a/final.csv")[:, 2]) == {0.5}
