"""A run from another's file keeps its constraints, hydrogens and periodic axes, but not its noise."""

from pathlib import Path

import h5py
import numpy as np
import pytest
from particle_files import BOX, particles, refusal, start, table, vectors

WATER = """\
units: real
system: {molecules: {model: spce, count: 64}, velocities: {temperature: 300}}
forces: {lj: {cutoff: 5}, coulomb: {method: reaction_field}}
run: [{steps: 20, dt: 1, thermostat: {kind: langevin, temperature: 300, damping: 30}}]
"""
WATER_TERM = (
    "forces.lj.coefficients=[{types: [OW, OW], epsilon: 0.1553943, sigma: 3.165558},"
    " {types: [HW, HW], epsilon: 0, sigma: 0}]"
)
METHANOL = """\
units: real
system: {file: methanol.data, velocities: {temperature: 300}}
forces: {bonds: {style: harmonic}, angles: {style: harmonic}}
constraints: {bonds: hydrogen}
hydrogen_mass: 4
run: {steps: 100, dt: 2 fs}
output: {snapshots: {every: 5, format: extxyz}}
"""


def write_methanol(carbon=12.011, hydrogen=1.008, oxygen=15.999):
    places = ["9 9 9", "8.637 10.028 9", "8.637 8.486 9.89", "8.637 8.486 8.11", "10.41 9 9", "10.72 8.09 9"]
    sections = {
        "Masses": [carbon, hydrogen, oxygen],
        "Bond Coeffs # harmonic": ["340 1.09", "320 1.41", "550 0.96"],
        "Angle Coeffs # harmonic": ["35 109.5"],
        "Atoms # molecular": [f"1 {kind} {place}" for kind, place in zip("122232", places, strict=True)],
        "Bonds": ["1 1 2", "1 1 3", "1 1 4", "2 1 5", "3 5 6"],
        "Angles": [f"1 {atoms}" for atoms in ("2 1 3", "2 1 4", "3 1 4", "2 1 5", "3 1 5", "4 1 5", "1 5 6")],
    }
    text = f"methanol\n\n6 atoms\n3 atom types\n5 bonds\n3 bond types\n7 angles\n1 angle types\n{BOX}"
    for name, rows in sections.items():
        text += f"\n{name}\n\n" + "".join(f"{number} {row}\n" for number, row in enumerate(rows, 1))
    Path("methanol.data").write_text(text)
    Path("methanol.yaml").write_text(METHANOL)


def lengths_in(folder):
    """Of a C-H bond, the C-O bond and the O-H bond, in each frame."""
    rows = [line.split() for line in Path(folder, "trajectory.xyz").read_text().splitlines()]
    places = np.array([row[1:4] for index, row in enumerate(rows) if index % 8 > 1], float).reshape(-1, 6, 3)
    return np.linalg.norm(places[:, [0, 0, 4]] - places[:, [1, 4, 5]], axis=2).T


def expect_fixed_hydrogens(folder):
    methyl, spine, hydroxyl = lengths_in(folder)
    np.testing.assert_allclose(methyl, 1.09, atol=1e-6)
    np.testing.assert_allclose(hydroxyl, 0.96, atol=1e-6)
    assert np.ptp(spine) > 0.01


@pytest.mark.parametrize("changes", [(), ("constraints=null", "hydrogen_mass=null")])
def test_hydrogens_heavier_than_their_carbon_stay_constrained(mote, device, changes):
    write_methanol()
    assert "flexible" not in mote("run", "methanol.yaml", "--device", device).stderr
    for source, folder in (("out/methanol", "second"), ("second", "third")):
        again = (f"system={{file: {source}/checkpoint.h5}}", *changes, "output.final=end.xyz")
        mote("run", "methanol.yaml", "--device", device, "--out", folder, sets=again)
        expect_fixed_hydrogens(folder)
    rows = [line.split() for line in Path("third/end.xyz").read_text().splitlines()[2:]]
    assert [row[4] for row in rows] == list("XHHHXH")
    assert [float(row[6]) for row in rows] == pytest.approx([3.035, 4, 4, 4, 13.007, 4])


def test_another_programs_shifted_masses_are_hydrogens_too(mote, device):
    write_methanol(3.035, 4, 13.007)
    mote("run", "methanol.yaml", "--device", device, sets=("hydrogen_mass=null",))
    expect_fixed_hydrogens("out/methanol")


def test_constraints_are_dropped_on_request_and_not_spread_unasked(mote):
    write_methanol()
    mote("run", "methanol.yaml", "--device", "cpu")
    part = "{file: out/methanol/checkpoint.h5}"
    free = (f"system={part}", "constraints={water: false}", "run.dt=0.5")
    mote("run", "methanol.yaml", "--device", "cpu", "--out", "free", sets=free)
    assert np.ptp(lengths_in("free")[0]) > 1e-3
    for other, cause in (
        ("{file: methanol.data, position: [5, 5, 5]}", "not run with the same constraints"),
        ("{molecules: {model: spce, around: 0, count: 10}}", "give constraints: {bonds: hydrogen}"),
    ):
        joined = (f"system=[{part}, {other}]", "constraints=null")
        assert cause in mote("check", "methanol.yaml", sets=joined, status=2).stderr


@pytest.mark.parametrize("name", ["checkpoint.h5", "end.h5md", "end.data"])
def test_water_stays_rigid(mote, device, name):
    Path("water.yaml").write_text(WATER)
    mote(
        "run",
        "water.yaml",
        "--device",
        device,
        sets=(f"output.final=end{Path(name).suffix}",) * ("end" in name),
    )
    again = (f"system={{file: out/water/{name}}}", WATER_TERM, "output.final=end.csv")
    assert "no force" not in mote("run", "water.yaml", "--device", device, "--out", "more", sets=again).stderr
    places = vectors(table("more/end.csv")).reshape(-1, 3, 3)
    np.testing.assert_allclose(np.linalg.norm(places[:, 1:] - places[:, :1], axis=2), 1, atol=1e-6)


@pytest.mark.parametrize("name", ["end.xyz", "end.dump", "end.gro", "end.csv", "end.hdf5"])
def test_a_format_with_no_bonds_cannot_carry_constraints(mote, name):
    Path("water.yaml").write_text(WATER)
    mote("run", "water.yaml", "--device", "cpu", sets=(f"output.final={name}", "run.0.steps=0"))
    assert "has lost the bonds" in refusal(mote, f"out/water/{name}", "real", "box.size=[13, 13, 13]")


def test_constraints_come_from_the_deck_in_a_file_with_no_note(mote):
    Path("water.yaml").write_text(WATER)
    mote("run", "water.yaml", "--device", "cpu", sets=("output.final=end.h5md", "run.0.steps=0"))
    with h5py.File("out/water/end.h5md", "r+") as file:
        del file["parameters/mote/note"]
    again = ("system={file: out/water/end.h5md}", WATER_TERM)
    assert "64 rigid waters" in mote("check", "water.yaml", sets=again).stdout


@pytest.mark.parametrize("name", ["end.data", "end.csv", "end.gro", "end.xyz", "end.dump"])
def test_an_open_axis_stays_open(mote, name):
    slab = (
        "units=real",
        "types.B.mass=7.5",
        "box.periodic=[x, y]",
        "system={lattice: {kind: sc, cells: [4, 4, 4], constant: 3.8}, type: B}",
        "forces={lj: {cutoff: 5, epsilon: 0.24, sigma: 3.4}}",
        "run={steps: 0, dt: 1}",
    )
    mote("run", "melt.yaml", "--device", "cpu", sets=(*slab, f"output.final={name}"))
    box = ("box.size=[15.2, 15.2, 15.2]",) * (name == "end.csv")
    if box:
        assert "Give box.size" in refusal(mote, f"out/melt/{name}", "real")
        start(mote, f"out/melt/{name}", "real", "box.periodic=[]")
    assert set(particles(mote, f"out/melt/{name}", "real", *box)["m"]) == {7.5}
    assert table("start/log.csv")["potential"][0] == pytest.approx(
        table("out/melt/log.csv")["potential"][0], rel=1e-6
    )
    crystal = "{lattice: {kind: sc, cells: [4, 4, 1], constant: 3.8}, type: B, position: [0, 0, 20]}"
    joined = (f"system=[{crystal}, {{file: out/melt/{name}}}]", "types.B.mass=7.5")
    assert "give box.periodic" in refusal(mote, name, "real", *joined)


# Particles that never meet, whose velocities after this stage are nothing but the thermostat's noise.
GAS = (
    "system={lattice: {kind: sc, cells: [8, 8, 8], constant: 10}}",
    "run={steps: 30, dt: 0.005, thermostat: {kind: langevin, temperature: 1, damping: 0.005}}",
    "output.snapshots=null",
)


def noise_of(mote, folder, *changes, device="cpu"):
    mote("run", "melt.yaml", "--device", device, "--out", folder, sets=(*GAS, *changes))
    mote("convert", f"{folder}/checkpoint.h5", f"{folder}.csv")
    return vectors(table(f"{folder}.csv"), "v").ravel()


def expect_independent(series):
    # Four standard errors of 1536 values.
    assert np.abs(np.corrcoef(series) - np.eye(len(series))).max() < 0.1


@pytest.mark.parametrize(
    "name", ["end.data", "end.csv", "end.xyz", "end.dump", "end.h5md", "end.hdf5", "checkpoint.h5"]
)
def test_each_run_of_a_chain_has_new_noise(mote, device, name):
    changes = ("box.size=[80, 80, 80]", *(f"output.final={name}",) * ("end" in name))
    series = [noise_of(mote, "0", *changes, device=device)]
    for index in (1, 2):
        series.append(
            noise_of(mote, str(index), *changes, f"system={{file: {index - 1}/{name}}}", device=device)
        )
    expect_independent(series)


def test_new_noise_outlasts_a_run_with_none_and_a_resume(mote):
    first = noise_of(mote, "first")
    noise_of(mote, "plain", "system={file: first/checkpoint.h5}", "run.thermostat=null")
    later = ("system={file: plain/checkpoint.h5}",)
    whole = noise_of(mote, "whole", *later)
    expect_independent([first, whole, noise_of(mote, "other", *later, "seed=2")])
    for steps in (11, 30):
        mote("run", "melt.yaml", "--device", "cpu", "--resume", sets=(*GAS, *later, f"run.steps={steps}"))
    assert mote.results("out/melt") == mote.results("whole")


def test_masses_for_some_types_may_not_undo_half_of_a_repartitioning(mote):
    write_methanol()
    Path("first.yaml").write_text(METHANOL)
    mote("run", "first.yaml", "--out", "first")
    again = "system={file: first/checkpoint.h5}"
    for masses in ("{2: {mass: 1.008}}", "{1: {mass: 12.011}, 3: {mass: 15.999}}"):
        assert (
            "repartitioned" in mote("check", "first.yaml", sets=(again, f"types={masses}"), status=2).stderr
        )
    every = "types={1: {mass: 12.011}, 2: {mass: 1.008}, 3: {mass: 15.999}}"
    mote("run", "first.yaml", "--out", "second", sets=(again, every, "output.final=end.csv"))
    assert table("second/end.csv")["m"].sum() == pytest.approx(32.042)


@pytest.mark.parametrize("name", ["checkpoint.h5", "end.csv", "end.xyz", "end.hdf5"])
def test_a_runs_own_constant_of_gravity_is_not_dropped(mote, name):
    Path("first.yaml").write_text(
        "units: nbody\nsystem: {plummer: {count: 9}}\nforces: {gravity: {softening: 0.1, G: 4}}\n"
        f"run: {{steps: 1, dt: 0.001}}\noutput: {{final: {name.replace('checkpoint.h5', 'end.csv')}}}\n"
    )
    mote("run", "first.yaml", "--out", "first")
    assert "G is 4" in refusal(mote, f"first/{name}", "nbody")
    start(mote, f"first/{name}", "nbody", "forces.gravity.G=4")
    start(mote, f"first/{name}", "nbody", "system.units=nbody")
