"""Runs of topologies: their dynamics, restraints, selections, observables and files."""

from pathlib import Path

import every_function
import h5py
import numpy as np
import pytest
from biomolecules import Case, evaluate, write_deck
from outputs import averages, table, vectors

pytestmark = pytest.mark.filterwarnings("ignore")

BATH = {"kind": "langevin", "temperature": 300, "damping": 100}
TRAJECTORIES = {"xtc": "trajectory.xtc", "dcd": "trajectory.dcd", "netcdf": "trajectory.nc"}


def peptide(**keys):
    deck = Case("amber-ff14sb-octahedron").deck(1e-3)
    return deck | {"constraints": {"bonds": "hydrogen"}, "groups": {"protein": {"select": "protein"}}} | keys


def universe(folder, trajectory="trajectory.h5md"):
    import MDAnalysis

    return MDAnalysis.Universe(f"{folder}/topology.psf", f"{folder}/{trajectory}")


@pytest.mark.parametrize(
    ("name", "bonds", "dt"),
    [
        ("amber-ff19sb-opc", "all", 2),
        ("openmm-xml-tip5p", "hydrogen", 1),
        ("gromacs-martini-bilayer", "none", 10),
        ("charmm-cgenff-lone-pair", "all", 1),
    ],
)
def test_energy_is_conserved_with_sites_and_coupled_constraints(mote, reference, device, name, bonds, dt):
    deck = Case(name).deck(1e-5) | {"constraints": {"bonds": bonds}, "output": {"log": {"every": 10}}}
    if "switch" not in deck["forces"]["lj"]:
        deck["forces"]["lj"] |= {"shift": True, "tail": False}
    deck["run"] = [
        {"steps": 40, "dt": dt, "thermostat": BATH | {"damping": 10 * dt}},
        {"steps": 120, "dt": dt},
    ]
    mote("run", write_deck(deck), "--out", "a", "--device", device)
    log = table("a/log.csv")[5:]
    assert np.std(log["total"]) < 0.03 * np.std(log["kinetic"])


def test_all_bonds_keep_their_lengths_through_a_run(mote, reference, device):
    deck = peptide(
        constraints={"bonds": "all"},
        run={"steps": 60, "dt": 2, "thermostat": BATH, "barostat": {"pressure": 1, "damping": 500}},
        output={"snapshots": {"every": 30, "group": "protein"}},
    )
    mote("run", write_deck(deck), "--out", "a", "--device", device)
    found = universe("a")
    lengths = np.array([found.bonds.values(pbc=True) for _ in found.trajectory])
    assert np.ptp(lengths, axis=0).max() < 2e-5


@pytest.mark.parametrize("name", ["gromacs-martini-bilayer", "gromacs-charmm27-posres", "amber-ff19sb-opc"])
def test_two_ranks_follow_the_same_path_and_write_the_same_frames(mote, reference, mpi, device, name):
    deck = Case(name).deck(1e-6) | {"constraints": {"bonds": "hydrogen"}}
    deck["groups"] = {
        "first": {"select": "resid 2"},
        "near": {"select": "byres around 5 resid 2"},
        "other": {"select": "resid 4"},
    }
    deck["forces"]["restraints"] = [
        {"distance": ["first", "other"], "k": 5, "at": 6},
        {"group": "other", "k": 1},
    ]
    deck["run"] = {
        "steps": 20,
        "dt": 2,
        "thermostat": BATH,
        "barostat": {"kind": "cell_rescaling", "pressure": 1, "damping": 1000},
    }
    deck["observe"] = [{"kind": "rmsd", "group": "near", "name": "rmsd"}]
    deck["output"] = {"final": "final.csv", "snapshots": {"every": 10, "format": "dcd", "group": "near"}}
    for folder, ranks in (("one", 1), ("two", 2)):
        mote("run", write_deck(deck), "--out", folder, "--device", device, ranks=ranks)
    assert vectors("two/final.csv") == pytest.approx(vectors("one/final.csv"), abs=1e-5)
    assert table("two/rmsd.csv")["rmsd"] == pytest.approx(table("one/rmsd.csv")["rmsd"], abs=1e-6)
    assert Path("two/topology.psf").read_text() == Path("one/topology.psf").read_text()
    assert universe("two", "trajectory.dcd").trajectory[2].positions == pytest.approx(
        universe("one", "trajectory.dcd").trajectory[2].positions, abs=1e-4
    )


@pytest.mark.parametrize("ranks", [2, 5])
def test_ranks_solve_a_network_that_spans_their_domains(mote, mpi, device, ranks):
    # Each zigzag chain is longer than any halo, and a short cutoff makes many cells.
    beads, chains = 140, 6
    along = np.arange(beads)
    position = np.concatenate(
        [np.c_[0.8 * along, 0.6 * (along % 2) + 3 * k + 1, 0.1 * np.sin(along) + 3] for k in range(chains)]
    )
    atoms = [f"{i + 1} {i // beads + 1} 1 {x} {y} {z}" for i, (x, y, z) in enumerate(position)]
    joined = [i for i in range(1, len(position)) if i % beads]
    bonds = [f"{n + 1} 1 {i} {i + 1}" for n, i in enumerate(joined)]
    heading = ["chains", "", f"{len(atoms)} atoms", f"{len(bonds)} bonds", "1 atom types", "1 bond types"]
    box = ["0 120 xlo xhi", "0 18 ylo yhi", "0 6 zlo zhi", "", "Masses", "", "1 14"]
    Path("chains.data").write_text(
        "\n".join([*heading, *box, "", "Atoms # bond", "", *atoms, "", "Bonds", "", *bonds, ""])
    )
    deck = write_deck(
        {
            "units": "real",
            "system": {"file": "chains.data", "velocities": {"temperature": 500}},
            "constraints": {"bonds": "all"},
            "forces": {"wca": {"epsilon": 1, "sigma": 1}, "bonds": {"style": "harmonic", "k": 100, "r0": 1}},
            "run": {
                "steps": 200,
                "dt": 4,
                "thermostat": {"kind": "langevin", "temperature": 500, "damping": 500},
            },
            "output": {"final": "final.csv", "log": {"every": 50}},
        }
    )
    mote("run", deck, "--out", "one", "--device", device)
    mote("run", deck, "--out", "many", "--device", device, ranks=ranks, sets=("run.steps=100",))
    mote("run", deck, "--out", "many", "--device", device, "--resume", ranks=ranks)
    found = vectors("many/final.csv")
    assert np.array_equal(found, vectors("one/final.csv"))
    assert table("many/log.csv")["pressure"] == pytest.approx(table("one/log.csv")["pressure"], rel=1e-9)
    steps = np.diff(found, axis=0)[np.array(joined) - 1]
    steps -= np.round(steps / [120, 18, 6]) * [120, 18, 6]
    assert np.linalg.norm(steps, axis=1) == pytest.approx(1, abs=1e-8)


def test_selections_are_those_of_mdanalysis(mote, reference):
    selections = [
        "protein and name CA",
        "backbone",
        "water",
        "not (protein or water)",
        "resid 2:3 5",
        "resname Na+ Cl- or name H* and resid 1-2",
        "around 4 protein and name N",
        "byres around 3.5 resid 3",
        "not protein and (around 6 resid 1)",
        "index 3 7:9",
    ]
    deck = peptide(run={"steps": 0, "dt": 1}, output={"snapshots": {"every": 1}})
    mote("run", write_deck(deck), "--out", "all")
    found = universe("all")
    assert list(found.select_atoms("protein and name CA").resnames) == [
        residue.resname for residue in found.select_atoms("protein and not resname ACE NME").residues
    ]
    for index, text in enumerate([*selections, "protein and not element H"]):
        deck["groups"]["some"] = {"select": text}
        mote("run", write_deck(deck), "--out", index, sets=("output.snapshots.group=some",))
        with h5py.File(f"{index}/trajectory.h5md") as file:
            known = found.select_atoms(text.replace("element H", "name H*"))
            assert list(file["particles/trajectory/id"]) == list(known.indices + 1), text
            assert [name.decode() for name in file["particles/trajectory/atom_name"]] == list(known.names)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("protien", "did you mean 'protein'"),
        ("name", "needs at least one value"),
        ("(all", "not closed"),
        ("resid 5:x", "a range like"),
        ("around all", "needs a distance"),
        ("all all", "expected 'and' or 'or'"),
        ("name XX", "no particle meets"),
        ("name C1 resnum 3", "cannot have 'resnum'"),
        ("name C1 NOT N2", "did you mean 'not'"),
    ],
)
def test_a_faulty_selection_is_refused(mote, text, message):
    deck = every_function.write_files() | {"groups": {"some": {"select": text}}}
    assert message in mote("check", write_deck(deck), status=2).stderr


def test_observables_and_restrained_values_are_those_of_mdanalysis(mote, reference, device):
    from MDAnalysis.analysis.rms import RMSD
    from MDAnalysis.lib import distances

    names = ["a", "b", "c", "d"]
    deck = peptide(
        run={"steps": 60, "dt": 2, "thermostat": BATH},
        output={"log": {"every": 20}, "snapshots": {"every": 20, "format": "dcd"}},
    )
    deck["groups"] |= {name: {"select": f"resid {resid}"} for resid, name in enumerate(names, 2)} | {
        "fit": {"select": "backbone"}
    }
    kinds = {"distance": 2, "angle": 3, "torsion": 4}
    deck["forces"]["restraints"] = [
        {kind: names[:count], "k": 3, "at": 9, "name": f"held_{kind}"} for kind, count in kinds.items()
    ]
    deck["observe"] = [{"kind": kind, "groups": names[:count], "name": kind} for kind, count in kinds.items()]
    deck["observe"] += [
        {"kind": "rmsd", "group": "protein", "fit": "fit"},
        {"kind": "gyration_radius", "group": "protein"},
    ]
    mote("run", write_deck(deck), "--out", "a", "--device", device)
    found, log = universe("a", "trajectory.dcd"), table("a/log.csv")
    fit = RMSD(
        found,
        select="backbone",
        groupselections=["protein"],
        weights="mass",
        weights_groupselections=["mass"],
    ).run()
    assert table("a/rmsd_protein.csv")["rmsd"] == pytest.approx(fit.results.rmsd[:, 3], abs=1e-4)
    for row, _ in enumerate(found.trajectory):
        centers = [found.select_atoms(f"resid {resid}").center_of_mass() for resid in range(2, 6)]
        known = np.array(
            [
                distances.calc_bonds(*centers[:2]),
                distances.calc_angles(*centers[:3]),
                distances.calc_dihedrals(*centers),
            ]
        )
        for kind, value in zip(kinds, known * [1, 180 / np.pi, 180 / np.pi], strict=True):
            assert [table(f"a/{kind}.csv")[kind][row], log[f"held_{kind}"][row]] == pytest.approx(
                [value] * 2, abs=1e-3
            )
        assert log["restraint"][row] == pytest.approx(
            1.5 * np.sum((known - [9, np.radians(9), np.radians(9)]) ** 2), rel=1e-4
        )
        assert table("a/gyration_radius_protein.csv")["gyration_radius"][row] == pytest.approx(
            found.select_atoms("protein").radius_of_gyration(), abs=1e-4
        )


@pytest.mark.parametrize("form", TRAJECTORIES)
def test_trajectories_have_whole_molecules_and_resume_exactly(mote, reference, device, form):
    import mdtraj

    name = TRAJECTORIES[form]
    deck = peptide(
        run={
            "steps": 40,
            "dt": 2,
            "thermostat": BATH,
            "barostat": {"kind": "cell_rescaling", "pressure": 1, "damping": 1000},
        },
        output={"snapshots": {"every": 5, "format": form}, "final": "final.rst7"},
    )
    mote("run", write_deck(deck), "--out", "whole", "--device", device)
    mote("run", "deck.yaml", "--out", "broken", "--device", device, sets=("output.checkpoint.every=23",))
    for lost in ("summary.json", "checkpoint.h5"):
        Path("broken", lost).unlink()
    with Path("broken", name).open("ab") as file:
        file.write(b"half a frame")
    assert "resuming" in mote("run", "deck.yaml", "--out", "broken", "--device", device, "--resume").stderr
    assert Path("broken", name).read_bytes() == Path("whole", name).read_bytes()

    frames, end = (
        mdtraj.load(f"whole/{name}", top="whole/topology.psf"),
        mdtraj.load("whole/final.rst7", top="whole/topology.psf"),
    )
    assert len(frames) == 9
    assert np.abs(frames.xyz[-1] - end.xyz[0]).max() < (5.1e-4 if form == "xtc" else 1e-6)
    assert frames.unitcell_volumes[-1] == pytest.approx(table("whole/log.csv")["volume"][-1] / 1000, rel=1e-5)
    found = universe("whole", name)
    assert [frame.time for frame in found.trajectory] == pytest.approx(0.01 * np.arange(9), abs=1e-6)
    assert max(found.bonds.values(pbc=False).max() for _ in found.trajectory) < 2
    mote("convert", f"whole/{name}", "last.csv", "--frame", 8)
    assert vectors("last.csv") == pytest.approx(10 * frames.xyz[8], abs=1e-4)


def test_gromacs_reads_our_xtc_files_and_we_read_its(mote, reference, gromacs):
    import mdtraj

    mote(
        "run",
        write_deck(peptide(run={"steps": 10, "dt": 2}, output={"snapshots": {"every": 5, "format": "xtc"}})),
        "--out",
        "a",
    )
    assert "Coords           3    0.01" in gromacs("check -f a/trajectory.xtc")
    # The most decimals give each axis bits of its own.
    for decimals in (2, 3, 7):
        gromacs(f"trjconv -f a/trajectory.xtc -o {decimals}.xtc -ndec {decimals}")
        mote("convert", f"{decimals}.xtc", f"{decimals}.csv", "--frame", 2)
        assert vectors(f"{decimals}.csv") == pytest.approx(
            10 * mdtraj.load(f"{decimals}.xtc", top="a/topology.psf").xyz[2], abs=1e-5
        )


@pytest.mark.parametrize(
    ("final", "error"),
    [
        ("end.pdb", 0.3),
        ("end.gro", 30),
        ("end.rst7", 1e-3),
        ("end.nc", 1e-2),
        ("end.h5md", 1e-4),
        (None, 1e-4),
    ],
)
def test_a_run_goes_on_from_its_final_state_which_has_the_real_names(mote, reference, final, error):
    import MDAnalysis

    deck = Case("amber-ff19sb-opc").deck(1e-6) | {"run": {"steps": 4, "dt": 0.5}, "output": {"final": final}}
    mote("run", write_deck(deck), "--out", "a")
    deck["system"]["coordinates"] = f"a/{final or 'checkpoint.h5'}"
    mote("run", write_deck(deck), "--out", "b", sets=("run.0.steps=0",))
    assert table("b/log.csv")["potential"] == pytest.approx(
        table("a/log.csv")["potential"][-1], abs=max(error, 0.01)
    )
    if final in ("end.pdb", "end.gro"):
        written, known = (
            MDAnalysis.Universe(f"a/{final}").atoms,
            MDAnalysis.Universe(deck["system"]["topology"]).atoms,
        )
        assert (list(written.names), list(written.resnames), list(written.resids)) == (
            list(known.names),
            list(known.resnames),
            list(known.resids),
        )


@pytest.mark.parametrize("closest", [1e-5, 0.003, 0.03])
def test_the_minimiser_parts_atoms_that_nearly_coincide(mote, reference, device, closest):
    deck = Case("gromacs-oplsaa-tip4p").deck(1e-4) | {"constraints": {"bonds": "hydrogen"}}
    lines = Path(deck["system"]["coordinates"]).read_text().splitlines()
    positions = np.array([[float(line[first : first + 8]) for first in (20, 28, 36)] for line in lines[2:-1]])
    oxygens, carbons = (
        [k for k, line in enumerate(lines[2:-1]) if line[10:15] == name] for name in ("   OW", "   CA")
    )
    for oxygen, carbon, gap in zip(oxygens, carbons, (closest, 0.03, 0.05, 0.08), strict=False):
        positions[oxygen : oxygen + 4] += positions[carbon] - positions[oxygen] + [gap, 0, 0]
    lines[2:-1] = [
        line[:20] + "".join(f"{value:12.7f}" for value in row)
        for line, row in zip(lines[2:-1], positions, strict=True)
    ]
    Path("clash.gro").write_text("\n".join(lines) + "\n")
    deck["system"] |= {"coordinates": "clash.gro", "velocities": {"temperature": 300}}
    deck["run"] = [{"minimize": {"force": 10}}, {"steps": 30, "dt": 2, "thermostat": BATH}]
    result = mote("run", write_deck(deck), "--out", "a", "--device", device)
    assert "by convergence" in result.stderr
    assert "mixed precision" in result.stderr
    assert ("this minimisation is in double" in result.stderr) == (closest < 0.01)
    assert (
        table("a/log.csv")["potential"][-1]
        < Case("gromacs-oplsaa-tip4p").known["energy"]["potential"] / 4.184 + 100
    )


@pytest.mark.parametrize("coupling", ["isotropic", "semi_isotropic"])
@pytest.mark.parametrize("kind", ["cell_rescaling", "mtk"])
def test_a_barostat_gives_an_ideal_gas_its_volume_and_fluctuations(mote, device, kind, coupling):
    count = 64
    barostat = {"kind": kind, "coupling": coupling, "pressure": 0.01, "damping": 2} | (
        {"bulk_modulus": 0.01} if kind != "mtk" else {}
    )
    # With nothing to hold its shape, the box of a gas would wander.
    barostat |= {"pressure": None, "x": 0.01, "y": 0.01} if coupling == "semi_isotropic" else {}
    deck = {
        "units": "lj",
        "system": {"random": {"count": count, "density": 0.01}, "velocities": {"temperature": 1}},
        "forces": {"soft": {"cutoff": 1, "a": 1e-9}},
        "output": {"log": {"every": 20}},
        "run": {
            "steps": 60000,
            "dt": 0.05,
            "thermostat": {"kind": "langevin", "temperature": 1, "damping": 1},
            "barostat": barostat,
        },
    }
    mote("run", write_deck(deck), "--out", "a", "--device", device, "--threads", 1)
    volume = table("a/log.csv")["volume"] * 0.01
    assert volume.mean() == pytest.approx(count + 1, rel=0.02)
    assert volume.std() == pytest.approx(np.sqrt(count + 1), rel=0.1)


def gas_of_water(mote, device, count, **couplings):
    deck = {
        "units": "real",
        "system": {
            "molecules": {"model": "spce", "count": count, "box": [58, 58, 58]},
            "velocities": {"temperature": 300},
        },
        "forces": {
            "coulomb": {"method": "reaction_field", "cutoff": 2, "dielectric": 1e6},
            "ignore": "pair_coefficients",
        },
        "output": {"log": {"every": 99}},
        "run": {"steps": 150000, "dt": 2, **couplings},
    }
    mote("run", write_deck(deck), "--out", "a", "--device", device, "--threads", 1)
    return table("a/log.csv")


def test_bussis_thermostat_at_intervals_gives_the_canonical_temperature(mote, device):
    log = gas_of_water(mote, device, 8, thermostat={"kind": "bussi", "temperature": 300, "damping": 100})
    assert log["temperature"].mean() == pytest.approx(300, rel=0.015)
    assert log["temperature"].std() == pytest.approx(300 * np.sqrt(2 / (6 * 8 - 3)), rel=0.06)


def test_cell_rescaling_at_intervals_gives_a_gas_its_volume_and_fluctuations(mote, device):
    count, pressure = 24, 5.0
    # Molecules that never collide need Langevin's bath to share energy between turning and travelling.
    log = gas_of_water(
        mote,
        device,
        count,
        thermostat={"kind": "langevin", "temperature": 300, "damping": 100},
        barostat={"kind": "cell_rescaling", "pressure": pressure, "damping": 500, "bulk_modulus": pressure},
    )
    volume = log["volume"] * 1e-30 * pressure * 101325 / (1.380649e-23 * 300)
    assert volume.mean() == pytest.approx(count + 1, rel=0.03)
    assert volume.std() == pytest.approx(np.sqrt(count + 1), rel=0.1)
    # The volume forgets itself in the damping time, whatever the interval.
    assert np.corrcoef(volume[:-2], volume[2:])[0, 1] == pytest.approx(np.exp(-2 * 99 * 2 / 500), abs=0.12)


def drop_of_water(mote, device, *stages):
    """Settles 100 waters, and returns the log of the stages that follow."""
    deck = {
        "units": "real",
        "system": {"molecules": {"model": "spce", "count": 100}, "velocities": {"temperature": 300}},
        "forces": {"lj": {"cutoff": 6.5, "shift": True}, "coulomb": {"accuracy": 1e-3}},
        "output": {"log": {"every": 10}},
        "run": [
            {"steps": 600, "dt": 2, "thermostat": BATH},
            {"steps": 0, "dt": 2, "remove_momentum": True},
            *stages,
        ],
    }
    mote("run", write_deck(deck), "--out", "a", "--overwrite", "--device", device, "--threads", 1)
    log = table("a/log.csv")
    return log[log["step"] > 600]


def test_cell_rescaling_keeps_its_ensemble_with_a_modulus_that_is_far_too_small(mote, device):
    piston = {"kind": "cell_rescaling", "pressure": 1, "damping": 5000, "bulk_modulus": 200}
    bath = {"kind": "bussi", "temperature": 300, "damping": 500}
    log = drop_of_water(mote, device, {"steps": 12000, "dt": 2, "thermostat": bath, "barostat": piston})[400:]
    assert log["temperature"].mean() == pytest.approx(300, rel=0.04)
    # The fluctuations give water's own bulk modulus, which is about 22,000 atm.
    modulus = 1.380649e-23 * 300 * log["volume"].mean() / log["volume"].var() / 1e-30 / 101325
    assert 10000 < modulus < 45000


def test_stages_that_are_shorter_than_an_interval_are_coupled_as_one_long_one(mote, device):
    stage = {"dt": 2, "thermostat": {"kind": "bussi", "temperature": 600, "damping": 1000}}
    stage["barostat"] = {"kind": "cell_rescaling", "pressure": 5000, "damping": 5000}
    whole = drop_of_water(mote, device, stage | {"steps": 120})
    pieces = drop_of_water(mote, device, *[stage | {"steps": 15}] * 8)
    for name in ("temperature", "volume"):
        assert pieces[name][-1] == pytest.approx(whole[name][-1], rel=1e-3)


def test_coupling_at_intervals_conserves_its_energy_at_any_output_rate(mote, reference, device):
    bath = {"kind": "bussi", "temperature": 300, "damping": 500}
    piston = {"kind": "cell_rescaling", "pressure": 1, "damping": 1000}
    deck = peptide(run={"steps": 400, "dt": 0.5, "thermostat": bath, "barostat": piston})
    for every in (50, 13):
        deck["output"] = {"log": {"every": every}, "final": "final.csv"}
        mote("run", write_deck(deck), "--out", every, "--device", device)
    assert Path("13/final.csv").read_text() == Path("50/final.csv").read_text()
    log = table("13/log.csv")[1:]
    assert np.ptp(log["conserved"]) < 0.02 * np.ptp(log["total"])


def test_a_bilayer_keeps_its_square_and_logs_its_area_per_lipid(mote, reference, device):
    deck = Case("gromacs-martini-bilayer").deck() | {"groups": {"lipids": {"select": "resname DPPC CHOL"}}}
    deck["run"] = {
        "steps": 200,
        "dt": 20,
        "thermostat": BATH | {"damping": 1000},
        "barostat": {"kind": "cell_rescaling", "coupling": "semi_isotropic", "pressure": 1, "damping": 4000},
    }
    deck |= {
        "observe": {"kind": "area_per_lipid", "group": "lipids"},
        "output": {"snapshots": {"every": 200}},
    }
    mote("run", write_deck(deck), "--out", "a", "--device", device)
    found = universe("a")
    stretch = found.trajectory[1].dimensions[:3].copy() / found.trajectory[0].dimensions[:3]
    assert stretch[0] == stretch[1] != stretch[2]
    area = (
        2 * np.prod(found.trajectory[1].dimensions[:2]) / found.select_atoms("resname DPPC CHOL").n_residues
    )
    assert table("a/area_per_lipid_lipids.csv")["area_per_lipid"][-1] == pytest.approx(area, rel=1e-6)


def test_restrained_atoms_have_the_energy_of_equipartition_on_their_axes(mote, device):
    deck = {
        "units": "lj",
        "system": {"random": {"count": 500, "density": 0.01}},
        "groups": {"held": {"ids": {"range": [1, 400]}}},
        "forces": {
            "soft": {"cutoff": 1, "a": 1e-9},
            "restraints": {"group": "held", "k": 9, "axes": ["x", "z"]},
        },
        "output": {"log": {"every": 10}},
    }
    stage = {"steps": 3000, "dt": 0.02, "thermostat": {"kind": "langevin", "temperature": 2, "damping": 0.3}}
    flat = {"group": "held", "k": 9, "axes": ["x"], "within": 0.5}
    deck["run"] = [
        stage | {"steps": 300},
        stage,
        stage | {"forces": {"restraints": flat}},
        stage | {"steps": 100, "forces": {"restraints": flat | {"k": {"from": 9, "to": 0}}}},
    ]
    mote("run", write_deck(deck), "--out", "a", "--device", device)
    assert averages("a", 1)["restraint"] == pytest.approx(800, rel=0.02)
    walls = np.sqrt(2 * np.pi * 2 / 9)
    assert averages("a", 2)["restraint"] == pytest.approx(400 * walls / (walls + 1), rel=0.04)
    assert table("a/log.csv")["restraint"][-1] == 0


@pytest.mark.parametrize(("model", "dipole"), [("opc", 2.48), ("tip4p2005", 2.305)])
def test_built_in_four_site_water_has_its_published_dipole(mote, model, dipole):
    deck = {
        "units": "real",
        "system": {
            "molecules": {"model": model, "count": 216, "ions": {"Na": 1, "Cl": 1}},
            "velocities": {"temperature": 300},
        },
        "forces": {"lj": {"cutoff": 8}, "coulomb": {}},
        "run": {"steps": 20, "dt": 1},
        "output": {"snapshots": {"every": 20, "format": "dcd"}},
    }
    mote("run", write_deck(deck), "--out", "a")
    found = universe("a", "trajectory.dcd")
    found.trajectory[1]
    water = found.select_atoms("water").residues[5].atoms
    assert list(water.names) == ["OW", "HW", "HW", "MW"]
    assert np.linalg.norm(water.charges @ water.positions) * 4.8032 == pytest.approx(dipole, abs=2e-3)
    assert evaluate(mote, deck)[1][3].tolist() == [0, 0, 0]


def test_a_solvated_topology_goes_on_from_its_checkpoint_and_can_lose_its_drift(mote, reference):
    deck = Case("amber-gaff-vacuum").deck() | {
        "forces": {"lj": {"cutoff": 8}, "coulomb": {"accuracy": 1e-6}},
        "constraints": {"bonds": "hydrogen"},
    }
    deck["system"] = [
        deck["system"] | {"name": "drug"},
        {"molecules": {"model": "opc", "around": "drug", "padding": 6}},
    ]
    deck["run"] = [{"minimize": {"force": 20}}, {"steps": 20, "dt": 1, "thermostat": BATH}]
    mote("run", write_deck(deck), "--out", "a")
    deck |= {
        "system": {"file": "a/checkpoint.h5"},
        "run": [{"steps": 0, "dt": 1}],
        "output": {"final": "final.h5md"},
    }
    assert "both the part's topology and its coordinates" in mote("check", write_deck(deck), status=2).stderr
    deck["system"] = {"topology": "a/checkpoint.h5", "coordinates": "a/checkpoint.h5"}
    assert (
        "constrained more bonds"
        in mote("check", write_deck(deck), sets=("constraints.bonds=none",), status=2).stderr
    )
    momenta = []
    for removes in (False, True):
        deck["run"] = [{"steps": 1, "dt": 1e-6, "remove_momentum": removes}]
        mote("run", write_deck(deck), "--out", "b", "--overwrite")
        assert table("b/log.csv")["potential"][0] == pytest.approx(
            table("a/log.csv")["potential"][-1], abs=0.01
        )
        with h5py.File("b/final.h5md") as file:
            momenta.append(
                np.linalg.norm(
                    file["particles/trajectory/mass"][:] @ file["particles/trajectory/velocity/value"][0]
                )
            )
    assert momenta[1] < 1e-6 * momenta[0]


def test_a_signed_distance_is_held_across_half_the_box(mote, device):
    Path("two.csv").write_text("x,y,z,vx,vy,vz\n0,0,20,0,0,0\n0,0,1,0,0,-1\n")
    deck = {
        "units": "lj",
        "system": {"file": "two.csv"},
        "box": {"size": [40, 40, 40]},
        "groups": {"a": {"ids": [1]}, "b": {"ids": [2]}},
        "forces": {
            "soft": {"cutoff": 1, "a": 1},
            "restraints": {"distance": ["a", "b"], "axes": ["z"], "k": 0.1, "at": -19},
        },
        "run": {"steps": 2000, "dt": 0.01},
    }
    mote("run", write_deck(deck), "--out", "a", "--device", device)
    log = table("a/log.csv")
    assert log["distance_a_b"] == pytest.approx(-19 - np.sqrt(5) * np.sin(log["time"] / np.sqrt(5)), abs=1e-3)
    tilted = ("box.tilt=[0, 5, 0]", "forces.restraints={group: a, k: 1, axes: [x]}")
    assert "must act along z too" in mote("check", "deck.yaml", sets=tilted, status=2).stderr


@pytest.mark.parametrize("place", ["forces", "run.0.forces"])
def test_null_removes_a_topologys_restraints(mote, place):
    deck = every_function.write_files() | {"run": {"steps": 0, "dt": 0.1}}
    mote("run", write_deck(deck), "--out", "a")
    (deck["forces"] if place == "forces" else deck["run"].setdefault("forces", {}))["topology_restraints"] = (
        None
    )
    mote("run", write_deck(deck), "--out", "b")
    mote("run", "b/deck.resolved.yaml", "--out", "c")
    held = table("a/log.csv")
    assert held["restraint"] > 1
    assert table("c/log.csv")["potential"] == pytest.approx(held["potential"] - held["restraint"], abs=1e-3)


def test_a_site_can_be_restrained_but_not_held_alone_and_an_unmeasured_value_is_no_number(mote):
    deck = every_function.write_files() | {"groups": {"site": {"ids": [9]}, "atom": {"ids": [8]}}}
    held = [{"group": "site", "k": 100}, {"distance": ["site", "atom"], "k": 0, "at": 1}]
    deck["forces"]["topology_restraints"] = None
    deck["run"] = [{"steps": 5, "dt": 0.1}, {"steps": 5, "dt": 0.1, "forces": {"restraints": held}}]
    mote("run", write_deck(deck), "--out", "a")
    log = table("a/log.csv")
    assert log["restraint"][-1] > 0
    assert np.isnan(log["distance_site_atom"]).tolist() == [True, True, False]
    assert (
        "only with all its parents" in mote("check", "deck.yaml", sets=("run.0.hold=site",), status=2).stderr
    )


def test_a_frame_of_a_runs_xtc_is_converted_with_its_names(mote, reference):
    output = {"snapshots": {"every": 1, "format": "xtc", "group": "protein"}, "final": "final.pdb"}
    mote("run", write_deck(peptide(run={"steps": 1, "dt": 1}, output=output)), "--out", "a")
    mote("convert", "a", "frame.pdb", "--frame", 1)
    frame, final = (
        [line[12:26] for line in Path(name).read_text().splitlines() if line.startswith("ATOM")]
        for name in ("frame.pdb", "a/final.pdb")
    )
    assert "MET" in frame[0] and frame == final[: len(frame)]


def test_a_trajectory_takes_no_names_from_an_input_that_has_changed(mote):
    deck = {
        "units": "real",
        "system": {"file": "in.xyz"},
        "box": {"size": [30, 30, 30]},
        "forces": {"soft": {"cutoff": 3, "a": 1}},
        "run": {"steps": 1, "dt": 1},
        "output": {"snapshots": {"every": 1, "format": "dcd"}},
    }
    Path("in.xyz").write_text("2\n\nAr 0 0 0\nAr 4 1 1\n")
    mote("run", write_deck(deck), "--out", "a")
    for element, is_named in ("Ar", True), ("Xe", False):
        Path("in.xyz").write_text(f"2\n\n{element} 0 0 0\n{element} 4 1 1\n")
        said = mote("convert", "a", "out.xyz", "--overwrite").stderr
        assert (element in Path("out.xyz").read_text()) == is_named == ("has changed" not in said)
