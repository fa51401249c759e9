"""Features that must give the right answer together, or be refused together."""

import json
from pathlib import Path

import numpy as np
import pytest
from decks import LIQUID, LJ, SHORT_RANGE, write_deck
from outputs import averages, summary, table, vectors

LANGEVIN = {"kind": "langevin", "temperature": 1, "damping": 1}
# A stiff held crystal, in a gas that meets nothing.
GRAIN = """
types: {gas: {}, grain: {}}
system:
  - {random: {count: 100, box: [12, 12, 12]}, type: gas, velocities: {temperature: 1}}
  - name: grain
    lattice: {kind: fcc, cells: [8, 8, 8], constant: 1.5}
    type: grain
    keep: {sphere: {radius: 1.6}}
groups: {held: {part: grain}}
forces: {lj: {cutoff: 2, partial: true, coefficients: [{types: [grain, grain], epsilon: 100, sigma: 1}]}}
output: {log: {every: 10}, final: final.csv}
"""
PRESSED = {"dt": 0.1, "hold": "held", "thermostat": LANGEVIN, "barostat": {"pressure": 0.1, "damping": 3}}
COPPER = """
units: metal
types: {Cu: {mass: 63.55}}
system: {lattice: {kind: fcc, cells: [3, 3, 3], constant: 3.6}, type: Cu}
forces: {eam: {file: copper_nanowire.eam}}
"""


def distances(points):
    return np.linalg.norm(points[:, None] - points, axis=2)


def test_a_held_crystal_keeps_its_shape_and_leaves_the_gas_its_ideal_volume(mote, device):
    deck = write_deck(GRAIN, run=[PRESSED | {"steps": 400}, PRESSED | {"steps": 5000}])
    mote("run", deck, "--out", "a", "--device", device)
    mote("run", deck, "--out", "start", "--device", device, sets=("run.0.steps=0", "run.1.steps=0"))
    assert averages()["volume"] == pytest.approx(101 / 0.1, rel=0.03)
    assert averages()["pressure"] == pytest.approx(0.1, rel=0.02)
    assert distances(vectors("a/final.csv")[100:]) == pytest.approx(
        distances(vectors("start/final.csv")[100:])
    )


def test_a_held_wall_keeps_its_thickness_and_strains_along_its_plane(mote, device):
    wall = ("system.1.keep={slab: {axis: z, min: 2.9, max: 4.6}}", "forces.lj.coefficients.0.epsilon=1.0e-4")
    deck = write_deck(GRAIN, run=PRESSED | {"steps": 100})
    mote("run", deck, "--out", "a", "--device", device, sets=wall)
    edge = table("a/log.csv")["volume"][-1] ** (1 / 3)
    assert abs(edge - 12) > 0.3
    assert np.ptp(vectors("a/final.csv")[100:], axis=0) == pytest.approx(
        [edge * 15 / 16, edge * 15 / 16, 1.5]
    )


def test_held_constrained_molecules_add_no_pressure_and_resume_exactly(mote, device):
    deck = write_deck(
        """
units: real
system: {molecules: {file: ethanol.data, count: 27, box: [60, 60, 60]}, velocities: {temperature: 300}}
groups: {held: {molecules: {range: [1, 26]}}}
forces:
  lj: {cutoff: 3, mixing: geometric}
  bonds: {style: harmonic, k: 300, r0: 1}
  angles: {style: harmonic, k: 50, theta0: 100}
  ignore: [charges, dihedrals]
constraints: {bonds: hydrogen}
run:
  steps: 40
  dt: 0.5
  hold: held
  thermostat: {kind: bussi, temperature: 300, damping: 100}
  barostat: {pressure: 1, damping: 100}
"""
    )
    everything = ("observe={kind: pressure_tensor, group: held}",)
    mote("run", deck, "--out", "a", "--device", device, sets=everything)
    assert table("a/pressure_tensor_held.csv")["pressure"] == pytest.approx(0, abs=0.01)
    mote("run", deck, "--out", "b", "--device", device, sets=(*everything, "run.steps=20"))
    mote("run", deck, "--out", "b", "--device", device, "--resume", sets=everything)
    assert mote.results("a") == mote.results("b")


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ("run.push={group: tip, force: [1, 0, 0]}", "cannot go with push"),
        ("run.max_move=0.1", "cannot go with max_move"),
        ("forces.dpd={cutoff: 1, a: 1, gamma: 1, temperature: 1}", "dpd's temperature"),
        ("observe={kind: msd}", "no time correlation"),
        ("observe={kind: velocity_autocorrelation}", "no time correlation"),
        ("observe={kind: self_scattering, k: 1}", "no time correlation"),
    ],
)
def test_tempering_refuses_what_it_would_get_wrong(mote, change, words):
    stage = {"steps": 10, "dt": 0.005, "thermostat": LANGEVIN, "tempering": {"highest": 1.5}}
    deck = write_deck(f"{LIQUID}\nforces: {{{LJ}}}", copies=2, groups={"tip": {"ids": [1]}}, run=stage)
    mote("check", deck)
    assert words in mote("check", deck, sets=(change,), status=2).stderr


def test_dpd_refuses_a_shear_that_its_drag_would_not_feel(mote):
    shear = ("run.0.deform={xy: {engineering_rate: 0.1}}",)
    assert "drag" in mote("run", write_deck(SHORT_RANGE["dpd"]), sets=shear, status=2).stderr


def test_copies_that_would_all_be_one_run_are_refused(mote):
    mote("run", "melt.yaml", "--out", "first")
    chain = "{steps: 10, dt: 0.005, thermostat: {kind: nose_hoover, temperature: 1, damping: 0.2}}"
    same = ("system={file: first/checkpoint.h5}", "copies=3", f"run={chain}")
    assert "the same run" in mote("run", "melt.yaml", sets=same, status=2).stderr
    for cure in ("system.velocities.temperature=1", "run.thermostat.kind=bussi"):
        mote("run", "melt.yaml", "--out", "a", "--overwrite", sets=(*same, cure))
        assert table("a/log.csv")["temperature_error"][-1] > 0


def write_zigzag(atoms, length, periodic_bond=True):
    bonds = [(k, k % atoms + 1) for k in range(1, atoms + (1 if periodic_bond else 0))]
    Path("chain.data").write_text(
        f"A zigzag\n\n{atoms} atoms\n1 atom types\n{len(bonds)} bonds\n1 bond types\n\n"
        f"0 {length} xlo xhi\n0 22 ylo yhi\n0 22 zlo zhi\n\nMasses\n\n1 14\n\nAtoms # bond\n\n"
        + "".join(f"{k + 1} 1 1 {0.1 + 1.27 * k} {5 + 0.86 * (k % 2)} 5\n" for k in range(atoms))
        + "\nBonds\n\n"
        + "".join(f"{k + 1} 1 {a} {b}\n" for k, (a, b) in enumerate(bonds))
    )
    return write_deck(
        """
units: real
system: {file: chain.data, units: real}
forces: {lj: {cutoff: 9, epsilon: 0.09, sigma: 3.95}, bonds: {style: harmonic, k: 300, r0: 1.53}}
"""
    )


def test_a_cell_is_refused_until_no_special_pair_spans_half_of_it(mote, device):
    deck = write_zigzag(4, 5.08)
    assert "replicate" in mote("forces", deck, status=2).stderr
    for cells in (2, 6):
        result = mote("forces", deck, "--device", device, sets=(f"system.replicate=[{cells}, 1, 1]",))
        assert json.loads(result.stdout)["energy"]["potential"] / cells == pytest.approx(-0.3435, abs=1e-4)


def test_a_run_stops_when_a_special_pair_comes_to_span_half_the_box(mote, device):
    deck = write_zigzag(4, 9, periodic_bond=False)
    pull = (
        "groups={head: {ids: [1]}, tail: {ids: [4]}}",
        "run={steps: 400, dt: 1, hold: head, move: {group: tail, velocity: [0.004, 0, 0]}}",
    )
    assert "half" not in mote("check", deck, sets=pull).stderr
    assert "bonds apart" in mote("run", deck, "--out", "a", "--device", device, sets=pull, status=1).stderr
    assert 170 < table("a/log.csv")["step"][-1] < 210


def test_max_move_may_not_take_a_recoil_away(mote):
    deck = write_deck(COPPER, run={"steps": 10, "dt": 0.001, "max_move": 0.05})
    crystal = {"lattice": {"kind": "fcc", "cells": [3, 3, 3], "constant": 3.6}, "type": "Cu"}
    Path("recoil.csv").write_text("x,y,z,vx,vy,vz\n1.8,0,0,70,210,351\n")
    atom = {"file": "recoil.csv", "type": "Cu"}
    parts = f"system={json.dumps([crystal, atom])}"
    assert "use a dt below 0.00012" in mote("run", deck, sets=(parts,), status=2).stderr


def test_a_run_says_how_much_energy_max_move_took(mote):
    deck = write_deck(f"{LIQUID}\nforces: {{{LJ}}}", run={"steps": 20, "dt": 0.005, "max_move": 0.01})
    told = mote("run", deck, "--out", "a").stderr.split("max_move took away an energy of ")[1].split()[0]
    total = table("a/log.csv")["total"]
    assert float(told) == pytest.approx(total[0] - total[-1], rel=1e-3)


def test_a_tight_minimisation_converges_in_the_default_precision(mote, device):
    run = [{"minimize": {"force": 1e-7}}, {"steps": 20, "dt": 0.001}]
    vacancy = ("system.remove={sphere: {center: [0, 0, 0], radius: 0.5}}",)
    deck = write_deck(COPPER, run=run)
    mote("run", deck, "--out", "a", "--device", device, sets=vacancy)
    mote("run", deck, "--out", "b", "--device", device, "--precision", "double", sets=vacancy)
    assert summary()["stages"][0]["ended_by"].startswith("convergence")
    assert summary()["precision"] == "mixed"
    assert averages("a", 0)["potential"] == pytest.approx(averages("b", 0)["potential"], abs=1e-10)


def test_a_lone_chain_diffuses_and_a_moving_wall_does_not_carry_the_frame(mote, device):
    deck = write_deck(
        """
system: {polymers: {chains: 1, beads: 4, box: [50, 50, 50]}, velocities: {temperature: 1}}
forces: {bonds: {style: harmonic, k: 1, r0: 1}}
observe: {kind: msd, molecules: true, every: 20}
""",
        run={"steps": 20000, "dt": 0.2, "thermostat": LANGEVIN},
        output={},
    )
    mote("run", deck, "--out", "a", "--device", device)
    assert table("a/msd.csv")["diffusion"][3] == pytest.approx(1 / 4, rel=0.15)

    moved = {"steps": 10, "dt": 0.1, "move": {"group": "lid", "velocity": [1, 0, 0]}}
    deck = write_deck(
        "{system: {lattice: {kind: sc, cells: [3, 3, 3], constant: 2}}, forces: {soft: {cutoff: 1, a: 0}}}",
        groups={"lid": {"slab": {"axis": "z", "max": 1}}},
        observe={"kind": "msd", "group": "lid"},
        run=moved,
    )
    mote("run", deck, "--out", "b", "--device", device)
    assert table("b/msd_lid.csv")["msd"][-1] == pytest.approx(1)


@pytest.mark.parametrize(
    "stage",
    [{"minimize": {"force": 1}}, {"steps": 5, "dt": 0.001, "thermostat": LANGEVIN | {"temperature": 0}}],
)
def test_copies_whose_random_numbers_have_no_effect_are_refused(mote, stage):
    system = {"lattice": {"kind": "fcc", "cells": [3, 3, 3], "density": 0.8}}
    system |= {"velocities": {"temperature": 1}} if "minimize" in stage else {}
    deck = write_deck(f"forces: {{{LJ}}}", system=system, run=stage, copies=3)
    assert "every copy would be the same run" in mote("check", deck, status=2).stderr
