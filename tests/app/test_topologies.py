"""Topologies give the forces that their own programs do, or are refused."""

import gzip
import re
import shutil
import subprocess
from pathlib import Path

import every_function
import h5py
import numpy as np
import pytest
from biomolecules import CASES, KILOCALORIE, Case, evaluate, relative_error, write_deck
from outputs import table, vectors

DOUBLE = ("--precision", "double")
SMALL = [name for name in CASES if not name.startswith("benchmarks")]


@pytest.mark.parametrize(
    ("name", "variant"), [(name, one) for name, more in CASES.items() for one in ["", *more]]
)
def test_every_reference_case_agrees_term_by_term_and_force_by_force(mote, reference, device, name, variant):
    case = Case(name, variant)
    deck = case.deck() | {"constraints": {"water": False}}
    energy, forces = evaluate(mote, deck, "--device", device, *DOUBLE)
    close, summed, force_error = (1e-3, 5e-3, 1e-6) if name in SMALL else (1e-2, 0.5, 2e-6)
    for term, known in case.known["energy"].items():
        is_summed = term in ("coulomb", "potential") or term == "vdw" and "method" in deck["forces"]["lj"]
        assert energy[term] == pytest.approx(known, abs=summed if is_summed else close), term
    if case.forces_file:
        rows, known = case.forces()
        assert relative_error(forces[rows], known) < force_error


@pytest.mark.parametrize("name", SMALL)
def test_constraints_and_sites_are_counted_and_mixed_precision_is_close(mote, reference, device, name):
    case = Case(name)
    counts = case.known["counts"]
    if case.known["format"] == "openmm_xml":
        # This System has only constraints in place of its bonds to hydrogen.
        counts["constraints_rigid_water"] = counts["constraints_hydrogen_bonds"]
    for bonds, key in (("none", "constraints_rigid_water"), ("hydrogen", "constraints_hydrogen_bonds")):
        deck = case.deck(1e-5) | {"constraints": {"bonds": bonds}}
        deck["system"]["velocities"] = {"temperature": 300}
        deck["run"] = {
            "steps": 0,
            "dt": 0.01,
            "thermostat": {"kind": "langevin", "temperature": 300, "damping": 1e9},
        }
        mote("run", write_deck(deck), "--out", bonds, "--device", device)
        row = np.genfromtxt(f"{bonds}/log.csv", delimiter=",", names=True, ndmin=1)[0]
        freedom = 2 * row["kinetic"] / (0.0019872042586 * row["temperature"])
        assert freedom == pytest.approx(
            3 * (counts["atoms"] - counts["virtual_sites"]) - counts[key], abs=0.05
        )
    energy, _ = evaluate(mote, deck, "--device", device)
    for term, known in case.known["energy_constrained"].items():
        assert energy[term] == pytest.approx(known, abs=0.02), term
    _, forces = evaluate(mote, deck | {"constraints": {"water": False}, "run": []}, "--device", device)
    assert relative_error(forces, case.forces()[1]) < 1e-4


@pytest.mark.parametrize(
    "name", [name for name in SMALL if "vacuum" not in name and name[-2:] != "14" and "lone" not in name]
)
def test_two_ranks_give_the_same_forces(mote, reference, mpi, device, name):
    case = Case(name)
    deck = case.deck(1e-6)
    energy, forces = evaluate(mote, deck, *DOUBLE)
    divided_energy, divided = evaluate(mote, deck, *DOUBLE, "--device", device, ranks=2)
    assert divided_energy == pytest.approx(energy, abs=0.05)
    assert relative_error(divided, forces) < 3e-6


@pytest.mark.parametrize(
    ("name", "coordinates"),
    [
        ("amber-ff14sb-octahedron", "system.rst7"),
        ("amber-ff14sb-octahedron", "system.ncrst"),
        ("gromacs-oplsaa-tip4p", "conf.gro"),
        ("openmm-xml-tip5p", "state.xml"),
    ],
)
def test_velocities_are_read_in_their_units(mote, reference, name, coordinates):
    case = Case(name)
    mote(
        "run",
        write_deck(case.deck(1e-3) | {"run": {"steps": 0, "dt": 1}, "output": {"final": "final.h5md"}}),
        "--out",
        "a",
    )
    mote("convert", case.path(coordinates), "state.csv")
    with h5py.File("a/final.h5md") as file:
        masses = file["particles/trajectory/mass"][:]
    kinetic = masses @ np.sum(vectors("state.csv", "v") ** 2, axis=1) / 200
    assert kinetic == pytest.approx(case.known["kinetic_energy"], abs=1e-3)
    # The run's constraints take a little out of velocities that were saved at a half step.
    assert KILOCALORIE * table("a/log.csv")["kinetic"] == pytest.approx(kinetic, rel=0.015)


@pytest.mark.parametrize("rule", [1, 2, 3])
def test_every_gromacs_function_gives_gromacss_forces(mote, gromacs, device, rule):
    from MDAnalysis.lib.formats.libmdaxdr import TRRFile

    deck = every_function.write_files(rule, seed=rule)
    Path("zoo.mdp").write_text(
        "nsteps=0\nnstfout=1\ncontinuation=yes\nverlet-buffer-tolerance=-1\nrlist=2.5\nrvdw=2.5\nrcoulomb=2.5\n"
        "vdw-modifier=none\ncoulombtype=reaction-field\nepsilon-rf=20\n"
    )
    gromacs("grompp -f zoo.mdp -c zoo.gro -r reference.gro -p zoo.top -o zoo.tpr -maxwarn 5")
    gromacs("mdrun -s zoo.tpr -o zoo.trr -c end.gro -nt 1")
    with TRRFile("zoo.trr") as file:
        known = file.read().f / (10 * KILOCALORIE)
    energy, forces = evaluate(mote, deck, *DOUBLE, "--device", device)
    assert relative_error(forces, known) < 2e-7
    listed = gromacs("energy -dp -o energy.xvg", "Potential\n") and np.loadtxt(
        "energy.xvg", comments=("#", "@")
    )
    assert energy["potential"] == pytest.approx(listed[1], abs=1e-4)


def test_openmms_other_forces_and_sites_give_its_forces(mote, device):
    openmm = pytest.importorskip("openmm")
    random = np.random.default_rng(4)
    system, pairs = openmm.System(), openmm.NonbondedForce()
    for index in range(11):
        system.addParticle(12 if index < 7 else 0)
        pairs.addParticle(0.2 * (-1) ** index, 0.1 + 0.01 * index, 0.3 if index < 7 else 0)
    for site, rule in enumerate(
        [
            openmm.TwoParticleAverageSite(0, 1, 0.3, 0.7),
            openmm.ThreeParticleAverageSite(2, 3, 4, 0.5, 0.2, 0.3),
            openmm.LocalCoordinatesSite(
                [3, 4, 5, 6], [0.4, 0.3, 0.2, 0.1], [-1, 0.5, 0.5, 0], [0, -1, 0.3, 0.7], [0.03, 0.04, 0.05]
            ),
            openmm.LocalCoordinatesSite([6, 5], [1, 0], [1, -1], [0, 0], [0.08, 0, 0]),
        ],
        7,
    ):
        system.setVirtualSite(site, rule)
    chain = [(k, k + 1) for k in range(6)]
    pairs.createExceptionsFromBonds(chain, 0.8, 0.4)
    bonds, angles = openmm.HarmonicBondForce(), openmm.HarmonicAngleForce()
    for one, other in [*chain, (0, 2)]:
        bonds.addBond(one, other, 0.15, 3e4)
    for first in range(5):
        angles.addAngle(first, first + 1, first + 2, 1.9, 300)
    torsions, maps = openmm.RBTorsionForce(), openmm.CMAPTorsionForce()
    torsions.addTorsion(0, 1, 2, 3, 1, 2, 3, 4, 5, 6)
    maps.addTorsion(maps.addMap(8, random.normal(0, 9, 64).tolist()), 1, 2, 3, 4, 2, 3, 4, 5)
    restraint = openmm.CustomExternalForce("0.5*k*((x-x0)^2+(y-y0)^2+(z-z0)^2)")
    for name in ("k", "x0", "y0", "z0"):
        restraint.addPerParticleParameter(name)
    restraint.addParticle(3, [700, 0.1, 0.2, 0.3])
    for force in (pairs, bonds, angles, torsions, maps, restraint):
        system.addForce(force)
    context = openmm.Context(
        system, openmm.VerletIntegrator(1), openmm.Platform.getPlatformByName("Reference")
    )
    context.setPositions(
        np.array([[0.12 * k, 0.07 * np.cos(2 * k), 0.07 * np.sin(2 * k)] for k in range(11)])
    )
    context.computeVirtualSites()
    state = context.getState(getPositions=True, getForces=True, getEnergy=True)
    Path("system.xml").write_text(openmm.XmlSerializer.serialize(system))
    Path("state.xml").write_text(openmm.XmlSerializer.serialize(state))
    deck = {
        "units": "real",
        "system": {"topology": "system.xml", "coordinates": "state.xml"},
        "forces": {"lj": {"cutoff": 50}, "coulomb": {"method": "direct"}},
    }
    energy, forces = evaluate(mote, deck, *DOUBLE, "--device", device)
    assert energy["potential"] == pytest.approx(state.getPotentialEnergy()._value, abs=1e-4)
    assert relative_error(forces[:7], state.getForces(asNumpy=True)._value[:7] / (10 * KILOCALORIE)) < 1e-7


@pytest.mark.parametrize(("distance", "angle", "torsion"), [(0.7, 110, 40), (-0.6, 120, 250)])
def test_charmms_other_lone_pairs_lie_where_openmm_puts_them(mote, reference, distance, angle, torsion):
    app = pytest.importorskip("openmm.app")
    import openmm

    case = Case("charmm-cgenff-lone-pair")
    deck = case.deck() | {"run": {"steps": 0, "dt": 0.1}, "output": {"final": "final.csv"}}
    rows = f"1 4 !NUMLP NUMLPH\n3 1 F {distance} {angle} {torsion}\n13 12 11 1\n"
    text = Path(deck["system"]["topology"]).read_text()
    Path("own.psf").write_text(re.sub(r"1 +3 !NUMLP NUMLPH\n.*\n.*\n", rows, text))
    deck["system"]["topology"] = "own.psf"
    mote("run", write_deck(deck), "--out", "a")
    system = app.CharmmPsfFile("own.psf").createSystem(app.CharmmParameterSet(*deck["system"]["parameters"]))
    context = openmm.Context(
        system, openmm.VerletIntegrator(1), openmm.Platform.getPlatformByName("Reference")
    )
    context.setPositions(app.CharmmCrdFile(deck["system"]["coordinates"]).positions)
    context.computeVirtualSites()
    known = 10 * context.getState(getPositions=True).getPositions(asNumpy=True)._value[12]
    assert vectors("a/final.csv")[12] == pytest.approx(known, abs=1e-8)


def test_molecules_may_be_broken_across_the_faces_of_a_tilted_box(mote, reference):
    case = Case("gromacs-charmm27-posres", "free")
    deck = case.deck()
    lines = Path(deck["system"]["coordinates"]).read_text().splitlines()
    edges = np.array(case.known["box"]["vectors"])
    shifts = np.random.default_rng(2).integers(-1, 2, (len(lines) - 3, 3)) @ edges
    for index, shift in enumerate(shifts, 2):
        position = np.array([float(lines[index][at : at + 8]) for at in (20, 28, 36)]) + shift
        lines[index] = lines[index][:20] + "".join(f"{value:12.7f}" for value in position)
    Path("broken.gro").write_text("\n".join(lines) + "\n")
    deck["system"]["coordinates"] = "broken.gro"
    _, forces = evaluate(mote, deck | {"constraints": {"water": False}}, *DOUBLE)
    assert relative_error(forces, case.forces()[1]) < 1e-6


@pytest.mark.parametrize(
    "name",
    [
        "amber-gaff-vacuum",
        "charmm-cgenff-lone-pair",
        "gromacs-martini-bilayer",
        "charmm36-popc-ljpme",
        "openmm-xml-tip5p",
    ],
)
def test_files_as_people_save_them_read_like_clean_ones(mote, reference, name):
    case = Case(name)
    clean, _ = evaluate(mote, case.deck(1e-3))
    case.folder = Path(shutil.copytree(case.folder, "saved"))
    for path in case.folder.iterdir():
        path.chmod(0o644)
        path.write_bytes(
            gzip.compress(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"  \r\n") + b"\r\n\r\n")
        )
    assert evaluate(mote, case.deck(1e-3))[0] == clean


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        (
            "amber-gaff-vacuum",
            "%FLAG SCREEN",
            "%FLAG LENNARD_JONES_CCOEF",
            r":\d+: the section 'LENNARD_JONES_CCOEF', for 12-6-4 ions",
        ),
        ("amber-gaff-vacuum", "%FLAG TITLE", "%FLAG CTITLE", r":2: the section 'CTITLE'"),
        ("amber-gaff-vacuum", "%FLAG MASS", "%FLAG ATOM_NUMBER", "the section MASS is missing"),
        ("charmm-cgenff-lone-pair", "PSF EXT", "PSF EXT DRUDE", ":1: Drude particles are not supported"),
        (
            "charmm-cgenff-lone-pair",
            "HGR62    0.15",
            "NONE     0.15",
            ":10: the parameters have no NONBONDED line for the type 'NONE'",
        ),
        ("charmm-cgenff-lone-pair", "13 !NBOND", "12 !NBOND", "more rows than the section's heading counts"),
        (
            "openmm-xml-tip5p",
            'type="HarmonicAngleForce"',
            'type="CustomAngleForce"',
            r":\d+: the force 'CustomAngleForce' is not supported",
        ),
        (
            "openmm-xml-tip5p",
            "z0)^2",
            "z0)^4",
            r":\d+: a CustomExternalForce is supported only as a restraint",
        ),
    ],
)
def test_what_is_not_implemented_is_refused_by_name_and_line(mote, reference, name, old, new, message):
    deck = Case(name).deck()
    source = Path(deck["system"]["topology"])
    Path(source.name).write_text(source.read_text().replace(old, new, 1))
    deck["system"]["topology"] = source.name
    assert re.search(message, mote("check", write_deck(deck), status=2).stderr)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("3 4 2 0.15 7.0e6", "3 4 3 0.15 400 20", r"zoo.top:\d+: function 3 of \[ bonds \] is not supported"),
        ("2 3 4 1 108 400", "2 3 4 1 108 400 90 400", "state B"),
        ("0.1 13.0", "0.1 13.0 B 0.1 13.0", "state B"),
        ("[ cmap ]", "[ polarization ]", r"zoo.top:\d+: the directive 'polarization' is not supported"),
        ("14.0 0.0 A", "14.0 0.0 S", "shell or Drude"),
        ("1 2 yes", "2 2 yes", "Buckingham"),
        ("BB BA 1 0.14", "BB BB 1 0.14", r"\[ bondtypes \] has no function 1 for BA BB"),
        ("2 3 1 STIFF", "2 3 1 STIF", "a macro that is defined, and not 'STIF'"),
        ("#define", '#include "missing.itp"\n#define', "zoo.top:1: cannot find 'missing.itp'"),
        ("#define", '#include "zoo.top"\n#define', "without end"),
        ("#define", "#ifdef A\n#define", "ends before an #endif"),
        (
            "[ molecules ]\nZOO 3",
            "[ molecules ]\nZOO 3000000000",
            "54000000000 atoms, but the coordinates have 54",
        ),
        ("ONE C1", "ONE O1", "atom 1 is 'O1' in the topology but 'C1'"),
        ("11 1 2 3 1", "11 1 2 9 1", "built on another"),
    ],
)
def test_a_gromacs_topology_that_cannot_be_followed_is_refused(mote, old, new, message):
    deck = every_function.write_files()
    text = Path("zoo.top").read_text()
    assert old in text
    Path("zoo.top").write_text(text.replace(old, new, 1))
    assert re.search(message, mote("check", write_deck(deck), status=2).stderr)


def test_includes_are_found_in_order_and_a_resumed_run_notices_their_changes(mote, monkeypatch):
    deck = every_function.write_files() | {"run": {"steps": 2, "dt": 0.1}}
    plain, _ = evaluate(mote, deck)
    first, rest = Path("zoo.top").read_text().split("\n", 1)
    Path("zoo.top").write_text(f'#include "stiff.itp"\n{rest}')
    for folder, text in (("listed", first), ("library", "#define STIFF 0.15 LOOSE")):
        Path(folder).mkdir()
        Path(folder, "stiff.itp").write_text(text)
    monkeypatch.setenv("GMXLIB", str(Path("library").resolve()))
    assert (
        evaluate(mote, deck | {"system": deck["system"] | {"define": "LOOSE=1e5"}})[0]["bond"] < plain["bond"]
    )
    deck["system"]["include"] = "listed"
    assert evaluate(mote, deck)[0] == plain
    mote("run", write_deck(deck), "--out", "a")
    Path("listed/stiff.itp").write_text(first.replace("2.0e5", "2.1e5"))
    assert (
        "zoo.top has changed"
        in mote("run", "deck.yaml", "--out", "a", "--resume", sets=("run.0.steps=4",), status=2).stderr
    )


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("units=metal", "needs units: real"),
        ("system.0.coordinates=null", "needs 'coordinates'"),
        ("forces.special={lj: [0, 0, 1]}", "leave out forces.special"),
        ("forces.lj.mixing=geometric", "another mixing rule"),
        ("system.0.parameters=zoo.top", "no use for the key 'parameters'"),
        ("system={file: zoo.top}", "is a topology"),
    ],
)
def test_a_deck_cannot_contradict_its_topology(mote, change, message):
    assert message in mote("check", write_deck(every_function.write_files()), sets=(change,), status=2).stderr


@pytest.mark.skipif(shutil.which("lmp") is None, reason="LAMMPS is not installed")
@pytest.mark.parametrize("style", ["lj/cut/tip4p/long 1 2 1 1 0.1546 7", "lj/charmmfsw/coul/long 5 7"])
def test_lammpss_four_site_water_and_force_switch_give_its_forces(mote, device, style):
    Path("make.yaml").write_text(
        "units: real\nsystem: {molecules: {model: tip3p, count: 216}}\n"
        "forces: {lj: {cutoff: 7}, coulomb: {}}\n"
        "run: {minimize: {force: 9}}\noutput: {final: water.data}\n"
    )
    mote("run", "make.yaml", "--out", "a")
    text = Path("a/water.data").read_text()
    text = re.sub(r"\n(Atom|Bond|Angle) Type Labels\n\n(.+\n)+", "", text)
    Path("water.data").write_text(text)
    Path("in").write_text(
        f"units real\natom_style full\npair_style {style}\n"
        "bond_style harmonic\nangle_style harmonic\nread_data water.data\n"
        "pair_coeff 1 1 0.1852 3.1589\npair_coeff 2 2 0 1\n"
        "bond_coeff 1 0 0.9572\nangle_coeff 1 0 104.52\npair_modify table 0\n"
        f"kspace_style {'pppm/tip4p' if 'tip4p' in style else 'pppm'} 1e-8\n"
        "run 0\nprint $(pe:%.10f) file energy\nwrite_data known.data\n"
        "write_dump all custom known.dump id fx fy fz modify sort id format float %.12g\n"
    )
    subprocess.run(["lmp", "-in", "in"], check=True, capture_output=True)
    deck = {
        "units": "real",
        "system": {"file": "known.data"},
        "forces": {
            "lj": {"cutoff": 7, "mixing": "arithmetic"},
            "coulomb": {"accuracy": 1e-7},
            "bonds": {},
            "angles": {},
        },
    }
    assert "tip4p" in style or "charmm_force" in mote("check", write_deck(deck), status=2).stderr
    if "tip4p" in style:
        assert "give the part tip4p" in mote("check", write_deck(deck), status=2).stderr
        deck["system"]["tip4p"] = 0.1546
    else:
        deck["forces"]["lj"] |= {"switch": 5, "switch_style": "charmm_force"}
        # With this style, LAMMPS takes CHARMM's value of Coulomb's constant.
        deck["forces"]["coulomb"]["dielectric"] = 332.06371 / 332.0716
    energy, forces = evaluate(mote, deck, *DOUBLE, "--device", device)
    assert energy["potential"] / KILOCALORIE == pytest.approx(float(Path("energy").read_text()), abs=0.02)
    # Within the switch, LAMMPS's forces are not the derivative of its energy.
    limit = 2e-6 if "tip4p" in style else 1e-4
    assert relative_error(forces[:648], np.loadtxt("known.dump", skiprows=9)[:, 1:]) < limit


def test_parts_are_refused_where_joining_would_lose_or_spread_a_pair_of_their_own(mote):
    deck = every_function.write_files()
    deck["forces"]["lj"]["cutoff"] = 9
    del deck["system"]["restraint_reference"]
    text = Path("zoo.top").read_text()
    Path("plain.top").write_text(text.replace("[ nonbond_params ]", "[ pairtypes ]"))
    parts = [deck["system"], deck["system"] | {"topology": "plain.top", "position": [0, 20, 20]}]
    assert "but not in part 1" in mote("check", write_deck(deck | {"system": parts}), status=2).stderr
    parts[1]["separate_types"] = True
    apart = sum(evaluate(mote, deck | {"system": part}, *DOUBLE)[0]["vdw"] for part in parts)
    assert evaluate(mote, deck | {"system": parts}, *DOUBLE)[0]["vdw"] == pytest.approx(apart, rel=1e-12)
    Path("zoo.top").write_text(text.replace("[ pairtypes ]", "A OW 1 0.3 0.5\n[ pairtypes ]"))
    parts[1] = {"molecules": {"model": "spce", "around": "0", "count": 10}}
    assert "pairs with the type OW" in mote("check", write_deck(deck | {"system": parts}), status=2).stderr


def test_an_insertion_code_tells_residues_apart(mote):
    deck = every_function.write_files() | {
        "run": {"steps": 0, "dt": 1},
        "groups": {"some": {"select": "resid 1A"}},
    }
    Path("zoo.top").write_text(Path("zoo.top").read_text().replace(" 2 TWO", " 1A TWO"))
    deck["output"] = {"final": "end.pdb", "snapshots": {"every": 1, "group": "some"}}
    mote("run", write_deck(deck), "--out", "a")
    assert "42 !NATOM" in Path("a/topology.psf").read_text()
    assert [line[22:27] for line in Path("a/end.pdb").read_text().splitlines()[5:7]] == ["   1 ", "   1A"]


def test_an_octahedral_topology_is_refused_in_a_box_that_lost_its_angles(mote, reference):
    deck = Case("amber-ff14sb-octahedron").deck()
    Path("cut.rst7").write_text(Path(deck["system"]["coordinates"]).read_text().rstrip()[:-36])
    assert (
        "oblique" in mote("check", write_deck(deck), sets=("system.0.coordinates=cut.rst7",), status=2).stderr
    )
