"""Cascades, contact and elastic constants."""

import json
from pathlib import Path

import numpy as np
import pytest
from comparison import assert_repeats
from decks import INPUTS, write_deck
from outputs import table, vectors

SILICON = {"tersoff": {"file": str(INPUTS / "silicon_cascade.tersoff")}}


def silicon(cells, **more):
    lattice = {"kind": "diamond", "constant": 5.432, "cells": cells}
    system = {"lattice": lattice, "type": "Si", "velocities": {"temperature": 50}}
    return write_deck(
        "{units: metal, types: {Si: {mass: 28.0855}}}", system=system, **{"forces": SILICON} | more
    )


def test_zbl_leaves_out_the_pairs_that_a_many_body_term_repels_so(mote):
    def energies(rows, status=0):
        Path("atoms.csv").write_text("type,x,y,z\n" + rows)
        tersoff = SILICON["tersoff"] | ({"elements": {"He": "none"}} if "He" in rows else {})
        forces = {"zbl": {"inner": 2, "cutoff": 2.5}} | ({"tersoff": tersoff} if rows.count("Si") > 1 else {})
        done = mote(
            "forces", write_deck("{units: metal, system: {file: atoms.csv}}", forces=forces), status=status
        )
        return done.stderr if status else json.loads(done.stdout)["energy"]

    ion_and_one = "He,0,0,0\nSi,1.9,0,0\n"
    assert energies(ion_and_one + "Si,2.6,0,0\n")["zbl"] == pytest.approx(
        energies(ion_and_one)["zbl"], rel=1e-5
    )
    assert "all of these pairs already" in energies("Si,0,0,0\nSi,0.7,0,0\n", status=2)


def test_two_nuclei_scatter_by_the_angle_that_their_repulsion_gives(mote, device):
    energy, impact, masses = 20000, 0.05, np.array([4.0, 183.84])
    Path("pair.csv").write_text(f"type,x,y,z\nHe,-6,{impact},0\nW,0,0,0\n")
    deck = write_deck(
        "{units: metal, system: {file: pair.csv}, groups: {ion: {ids: [1]}}}",
        forces={"zbl": {"inner": 4, "cutoff": 5}},
        types={"He": {"mass": 4}, "W": {"mass": 183.84}},
        run={
            "steps": 4,
            "dt": 0.001,
            "adaptive": {"max_distance": 0.0005},
            "recoil": {"group": "ion", "energy": energy, "direction": [3, 0, 0]},
        },
        output={"log": {"every": 1}, "final": "final.csv"},
    )
    mote("run", deck, "--out", "a", "--device", device, "--precision", "double")
    log = table("a/log.csv")
    assert log["total"][1:] == pytest.approx(energy, rel=1e-5)
    assert np.all(log["dt"][1:] * 9800 < 0.0005)

    def left(r):
        x = r * (2**0.23 + 74**0.23) / 0.4685
        screening = np.exp(-np.multiply.outer(x, [3.1998, 0.94229, 0.4029, 0.20162])) @ [
            0.18175,
            0.50986,
            0.28022,
            0.02817,
        ]
        return 1 - (impact / r) ** 2 - 14.399645 * 148 / r * screening / (energy * masses[1] / masses.sum())

    r = np.linspace(0.05, 0.2, 100001)
    closest = np.interp(0, left(r), r)
    # With r = closest / (1 - u^2), the scattering integral has no singularity.
    u = (np.arange(500) + 0.5) / 500
    angle = np.pi - 2 * impact / closest * np.mean(2 * u / np.sqrt(left(closest / (1 - u**2))))
    relative = -np.diff(vectors("a/final.csv", "v"), axis=0)[0]
    assert np.arctan2(relative[1], relative[0]) == pytest.approx(angle, abs=2e-4)


def cascade(**more):
    stage = {
        "steps": 150,
        "dt": 0.001,
        "adaptive": {"max_distance": 0.02},
        "recoil": {"group": "hit", "energy": "0.3 keV", "direction": [1, 3, 5]},
        "group_thermostats": {"group": "floor", "kind": "langevin", "temperature": 50, "damping": 0.05},
    }
    return silicon(
        [4, 4, 9],
        groups={
            "hit": {"sphere": {"center": [10.864] * 3, "radius": 1}},
            "floor": {"slab": {"axis": "z", "max": 5}},
        },
        run=stage | more,
        observe=[{"kind": "defects", "every": 50}, {"kind": "group_force", "group": "floor", "every": 50}],
        output={"log": {"every": 10}, "final": "final.csv"},
    )


def test_a_cascade_keeps_its_energy_and_its_defects_are_those_of_a_plain_count(mote, device):
    deck = cascade()
    mote("run", deck, "--out", "start", sets=("run.steps=0",))
    mote("run", deck, "--out", "a", "--device", device)
    log = table("a/log.csv")
    assert np.ptp(log["conserved"]) < 0.5
    assert log["dt"][1] < 1e-4 < log["dt"][-1]
    sites, atoms, edges = vectors("start/final.csv"), vectors("a/final.csv"), 5.432 * np.array([4, 4, 9])
    apart = (atoms - np.median(atoms - sites, axis=0))[:, None] - sites
    nearest = np.argmin(np.linalg.norm(apart - edges * np.round(apart / edges), axis=2), axis=1)
    found = table("a/defects.csv")[-1]
    assert found["vacancies"] == found["interstitials"] > 3
    assert found["vacancies"] == len(sites) - len(set(nearest))
    assert found["displaced"] == np.sum(nearest != np.arange(len(sites)))


def test_a_cascade_repeats_with_other_output_on_resuming_on_ranks_and_among_copies(mote, mpi, device):
    common = (
        "run",
        cascade(steps=30, adaptive={"max_distance": 0.1}),
        "--device",
        device,
        "--precision",
        "double",
        "--out",
    )
    assert_repeats(mote, common, stop=13)
    mote(*common, "copies", sets=("copies=2",))
    assert len({path.read_text() for path in Path("copies").glob("copy_*/final.csv")}) == 2


def test_defects_are_counted_in_a_strained_crystal_whose_atoms_are_carried_to_other_sites(mote):
    basis = [{"at": [0, 0, 0], "type": "A"}, {"at": [0.5, 0.5, 0.5], "type": "B"}]
    # The first A trades places with the first B, the second A joins the third, and the last B flies off.
    ways = {1: [0.5, 0.5, 0.5], 2: [-0.5, -0.5, -0.5], 3: [0.9, 0, 0], 128: [0, 0, 9000]}
    moves = [{"group": f"g{atom}", "velocity": way} for atom, way in ways.items()]
    deck = write_deck(
        "{units: lj, box: {periodic: [x, y]}, forces: {soft: {cutoff: 1, a: 0}}, observe: [{kind: defects}]}",
        system={"lattice": {"kind": "custom", "constant": 1, "cells": [4, 4, 4], "basis": basis}},
        groups={f"g{atom}": {"ids": [atom]} for atom in ways},
        run=[
            {"steps": 9999, "dt": 1 / 9999, "move": moves},
            {"steps": 0, "dt": 1, "strain": {"x": 0.3, "xy": 0.7}},
        ],
    )
    mote("run", deck, "--out", "a")
    found = table("a/defects.csv")[-1]
    counts = {"vacancies": 2, "interstitials": 1, "antisites": 2, "detached": 1, "displaced": 4}
    assert {name: found[name] for name in counts} == counts


@pytest.mark.parametrize("shape", [{}, {"axis": "y"}])
def test_an_indenters_force_is_borne_by_the_base_and_does_the_work_that_the_crystal_stores(
    mote, device, shape
):
    def indenter(height):
        return {"indenter": {"center": [1, 8, height], "radius": 8, "k": 10} | shape}

    stages = [
        {"minimize": {"force": 1e-6}, "hold": "base", "forces": indenter(height)}
        for height in (21.5, 21.49, 21.48)
    ]
    deck = silicon(
        [3, 3, 3],
        box={"periodic": ["x", "y"]},
        groups={"base": {"slab": {"axis": "z", "max": 3}}},
        run=stages,
        observe=[{"kind": "group_force", "group": "base"}],
        output={"log": {"every": 100000}},
    )
    mote("run", deck, "--out", "a", "--device", device)
    log = table("a/log.csv")[1:]
    force = log["indenter_fz"][1]
    assert force > 1
    assert (log["potential"][2] - log["potential"][0]) / 0.02 == pytest.approx(force, rel=1e-3)
    assert table("a/group_force_base.csv")["fz"][-1] == pytest.approx(-log["indenter_fz"][2], abs=1e-3)


def test_the_small_nep_has_the_elastic_constants_of_the_potential_that_it_learnt(mote, device):
    found = []
    for term in ("nep: {file: silicon_elastic.nep}", "sw: {file: silicon_expansion.sw}"):
        sets = (
            "system.lattice.cells=[2, 2, 2]",
            "run.4.time=0",
            f"forces={{{term.replace('silicon', f'{INPUTS}/silicon')}}}",
        )
        mote(
            "run", INPUTS / "silicon_elastic.yaml", "--out", "a", "--overwrite", "--device", device, sets=sets
        )
        ends = {row["stage"]: row for row in table("a/pressure_tensor.csv")}
        stretched = [(ends[1][key] - ends[2][key]) / 0.004 for key in ("pressure_xx", "pressure_yy")]
        found.append(np.array([*stretched, -ends[3]["pressure_xy"] / 0.002]) / 1e4)
    assert found[0] == pytest.approx(found[1], rel=0.03)


def test_a_strain_gives_the_system_that_is_built_strained(mote, mpi, device):
    strain = {"x": 0.02, "z": -0.03, "xy": 0.04, "yz": -0.6}
    deck = silicon(
        [3, 3, 6],
        run=[{"steps": 3, "dt": 0.001}, {"steps": 0, "dt": 0.001, "strain": strain}],
        output={"final": "final.xyz"},
    )
    common = ("--device", device, "--precision", "double")
    mote("run", deck, "--out", "plain", *common, sets=("run.1.strain=null", "output.final=final.csv"))
    mote("run", deck, "--out", "ranks", *common, sets=("output.final=final.csv",), ranks=2)
    apart = [vectors(f"{name}/final.csv") - vectors(f"{name}/final.csv")[0] for name in ("plain", "ranks")]
    assert apart[1] == pytest.approx(
        apart[0] @ np.array([[1.02, 0.04, 0], [0, 1, -0.6], [0, 0, 0.97]]).T, abs=1e-9
    )
    mote("run", deck, "--out", "a", *common)
    built = json.loads(mote("forces", deck, *common, sets=("system={file: a/final.xyz}", "run=null")).stdout)
    stage = json.loads(Path("a/summary.json").read_text())["stages"][1]
    assert stage["averages"]["potential"]["mean"] == pytest.approx(built["energy"]["potential"], abs=1e-5)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("run.adaptive=null", "this needs adaptive"),
        ("run.group_thermostats.temperature={from: 1, to: 2}", "cannot go with a ramp"),
        ("run.group_thermostats.group=all", "a particle that recoils cannot"),
        ("run.hold=floor", "is also held"),
        ("run.thermostat={kind: bussi, temperature: 1, damping: 1}", "would slow the recoil"),
    ],
)
def test_a_cascade_that_would_be_wrong_is_refused(mote, change, message):
    assert message in mote("check", cascade(), sets=(change,), status=2).stderr


def test_no_substep_of_an_atom_that_speeds_up_from_rest_is_too_long(mote, device):
    Path("pair.csv").write_text("type,x,y,z\nHe,0,0,0\nHe,0,9,0\n")
    deck = write_deck(
        "{units: metal, system: {file: pair.csv}, types: {He: {mass: 4}}}",
        forces={"zbl": {"inner": 1, "cutoff": 2}},
        run={
            "steps": 12,
            "dt": 0.001,
            "adaptive": {"max_distance": 0.02},
            "push": {"group": "all", "force": [10, 0, 0]},
        },
        output={"log": {"every": 1}},
    )
    mote("run", deck, "--out", "a", "--device", device)
    log = table("a/log.csv")[1:]
    acceleration = 10 / 4 / 1.0364269e-4
    assert np.all(acceleration * (log["time"] - 0.001) * log["dt"] < 0.02)


def test_a_box_that_shrinks_round_an_indenter_stops_the_run(mote):
    run = [{"steps": 1, "dt": 0.001}, {"steps": 1, "dt": 0.001, "strain": {"x": -0.1}}]
    deck = silicon(
        [3, 3, 3], forces=SILICON | {"indenter": {"center": [0, 0, 0], "radius": 8, "k": 1e-3}}, run=run
    )
    assert "overlap its own image along x" in mote("run", deck, "--out", "a", status=1).stderr


def test_zbl_finds_its_own_repulsion_in_an_eam_table(mote):
    r = np.linspace(0, 3, 301)
    x = r * 2 * 26**0.23 / 0.4685
    screening = [0.1818, 0.5099, 0.2802, 0.02817] @ np.exp(-np.outer([3.2, 0.9423, 0.4029, 0.2016], x))
    Path("atoms.csv").write_text("type,x,y,z\nFe,0,0,0\nFe,0.7,0,0\n")
    forces = {"eam": {"file": "fe.eam.alloy"}, "zbl": {"inner": 2, "cutoff": 2.5}}
    deck = write_deck("{units: metal, system: {file: atoms.csv}}", forces=forces)

    def evaluate(share, status, *sets):
        values = "\n".join(map(str, [*0 * r, *0 * r, *share * 14.4 * 26**2 * screening]))
        Path("fe.eam.alloy").write_text(f"a\nb\nc\n1 Fe\n301 0.01 301 0.01 3\n26 55.845 2.86 bcc\n{values}\n")
        return mote("forces", deck, sets=sets, status=status).stderr

    assert "all of these pairs already" in evaluate(1, 2)
    evaluate(0.3, 0)
    assert "is Ni here, but Fe in eam" in evaluate(0.3, 2, "forces.zbl.elements={Fe: Ni}")
