"""On several ranks each builds, reads and holds only a slice, and the files are those of one rank."""

import json
import random
import subprocess
import sys
from pathlib import Path

import pytest
from comparison import assert_same_files
from conftest import PROGRAM
from decks import SHORT_RANGE, write_deck

SOFT = """forces: {soft: {cutoff: 1.5, a: 1}, ignore: [bonds, angles, dihedrals, charges, pair_coefficients]}
run: [{steps: 3, dt: 0.001}]
"""
WARM = "velocities: {temperature: 1}"
CHAINS = "polymers: {chains: 7, beads: 9, density: 0.3}"
ALCOHOL = f"""
units: real
system:
  - {{name: solute, molecules: {{file: ethanol.data, count: 3, box: [18, 18, 18]}}}}
  - {{molecules: {{model: spce, around: solute, salt: 1}}, {WARM}}}
groups: {{last: {{type: Cl}}, some: {{ids: {{range: [20, 400]}}}}}}
{SOFT}"""
BUILT = {
    "packing": f"""
system: {{random: {{count: 3000, density: 0.5, min_distance: 1}}, type: {{A: 0.25, B: 0.75}}, {WARM}}}
{SOFT}""",
    "parts": f"""
system:
  - lattice: {{kind: hcp, cells: [5, 3, 3], density: 1}}
    keep: {{sphere: {{radius: 2}}}}
    rotate: {{axis: z, degrees: 20}}
    {WARM}
  - polymers: {{chains: 8, beads: 27, density: 0.8, conformation: folded}}
    remove: {{slab: {{axis: x, max: 1}}}}
    split_molecules: cut
  - {{bodies: [{{mass: 2, position: [9, 9, 9]}}], type: C}}
box: {{periodic: []}}
{SOFT}""",
    "many copies": f"system: {{{CHAINS}, replicate: [2, 3, 1], {WARM}}}\n{SOFT}",
    "few copies": f"system: {{{CHAINS}, replicate: [1, 2, 1], {WARM}}}\n{SOFT}",
    "solution": ALCOHOL,
}


def compare_ranks(mote, deck, *sets, ranks=3):
    for count in (1, ranks):
        mote(
            "run",
            deck,
            "--device",
            "cpu",
            "--precision",
            "double",
            "--out",
            count,
            "--overwrite",
            sets=sets,
            ranks=count,
        )
    assert_same_files(str(ranks), "1")


@pytest.mark.parametrize("case", BUILT)
def test_builders_make_the_same_system(mote, mpi, case):
    compare_ranks(mote, write_deck(BUILT[case]), "output.final=final.xyz", ranks=4)


@pytest.mark.parametrize(
    "name", ["end.csv", "end.data", "end.xyz", "end.dump", "end.gro", "end.h5md", "checkpoint.h5"]
)
def test_every_format_is_written_and_read_as_on_one_rank(mote, mpi, name):
    compare_ranks(mote, write_deck(ALCOHOL), f"output.final={'end.csv' if name == 'checkpoint.h5' else name}")
    Path("3").rename("first")
    masses = "types: {HO: {mass: 1.008}}\n" if name == "end.gro" else ""
    box = "box: {periodic: []}\n" if name == "end.csv" else ""
    free = "" if name.endswith((".data", ".h5md", ".h5")) else "constraints: {water: false}\n"
    compare_ranks(
        mote,
        write_deck(f"units: real\nsystem: {{file: first/{name}}}\n{masses}{box}{free}{SOFT}"),
        "output.final=end.xyz",
    )


@pytest.mark.parametrize("kind, group", [("h5md", "last"), ("extxyz", "last"), ("lammps_dump", "some")])
def test_snapshots_of_a_group_are_those_of_one_rank(mote, mpi, kind, group):
    compare_ranks(mote, write_deck(ALCOHOL), f"output.snapshots={{every: 1, format: {kind}, group: {group}}}")


def shuffled_data_file(mote, spoil=lambda sections: None):
    """Chains whose rows are in no order, and whose ids have gaps."""
    mote("run", write_deck(SHORT_RANGE["chains"]), "--out", "first", sets=("output.final=end.data",))
    sections = [block.splitlines() for block in Path("first/end.data").read_text().split("\n\n")]
    for heading, rows in zip(sections, sections[1:], strict=False):
        places = {"Atoms": [0], "Velocities": [0], "Bonds": [2, 3], "Angles": [2, 3, 4]}.get(
            heading[0].split()[0], []
        )
        if len(heading) == 1 and places:
            words = [row.split() for row in rows]
            rows[:] = [
                " ".join(str(12 * int(w)) if k in places else w for k, w in enumerate(row)) for row in words
            ]
            random.Random(1).shuffle(rows)
    spoil({heading[0].split()[0]: rows for heading, rows in zip(sections, sections[1:], strict=False)})
    Path("mixed.data").write_text("\n\n".join("\n".join(block) for block in sections) + "\n")
    return write_deck(SHORT_RANGE["chains"], system={"file": "mixed.data", "replicate": [2, 1, 1]})


@pytest.mark.parametrize(("bonded", "status"), [(1, 0), (2, 2)])
def test_bonds_among_a_many_body_terms_atoms_are_seen_as_on_one_rank(mote, mpi, bonded, status):
    atoms = [(bonded, 1, 1), (bonded, 3.4, 1), (3 - bonded, 10, 10)]
    rows = "".join(f"{k + 1} 0 {kind} {x} {y} 1\n" for k, (kind, x, y) in enumerate(atoms))
    box = "".join(f"0 20 {axis}lo {axis}hi\n" for axis in "xyz")
    Path("m.data").write_text(
        f"t\n\n3 atoms\n2 atom types\n1 bonds\n1 bond types\n{box}\nMasses\n\n1 28.0855\n2 28.0855\n"
        f"\nAtoms # bond\n\n{rows}\nBonds\n\n1 1 1 2\n"
    )
    Path("si.sw").write_text("# UNITS: metal\nSi Si Si 2 2 1.8 21 1.2 -0.33 7 0.6 4 0 0\n")
    Path("m.yaml").write_text(
        "units: metal\nsystem: {file: m.data}\nrun: {steps: 2, dt: 0.001}\n"
        "forces: {sw: {file: si.sw, elements: {1: none, 2: Si}}, bonds: {style: harmonic, k: 1, r0: 2.4}}\n"
    )
    for ranks in (1, 2):
        result = mote("run", "m.yaml", "--device", "cpu", "--out", ranks, ranks=ranks, status=status)
        assert ("bonds join atoms of the many-body term" in result.stderr) == (status == 2)


def test_rows_and_bonds_in_any_order_find_their_ranks(mote, mpi):
    compare_ranks(mote, shuffled_data_file(mote), "output.final=end.data")


@pytest.mark.parametrize("section, row", [("Bonds", "1 1 12 7"), ("Velocities", "5 0 0 0")])
def test_a_mistake_that_one_rank_sees_is_reported_as_on_one(mote, mpi, section, row):
    deck = shuffled_data_file(mote, lambda sections: sections[section].__setitem__(9, row))
    message = mote("run", deck, status=2).stderr.splitlines()[-1]
    errors = [line for line in mote("run", deck, status=2, ranks=4).stderr.splitlines() if "error:" in line]
    assert [error.replace(str(Path.cwd()) + "/", "") for error in errors] == [
        message.replace(str(Path.cwd()) + "/", "")
    ]
    assert "mixed.data:" in message


def peak_memory(mote, ranks, *arguments):
    """The largest resident size, in kilobytes, that any rank reaches."""
    script = "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True); "
    script += "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    command = [
        sys.executable,
        "-c",
        script,
        *mote.launcher(ranks),
        PROGRAM,
        "run",
        *arguments,
        "--device",
        "cpu",
    ]
    return int(subprocess.run(command, stdout=subprocess.PIPE, check=True, timeout=300).stdout)


def test_no_rank_needs_memory_for_the_whole_system(mote, mpi, plain_memory):
    chains = "polymers: {chains: 4000, beads: 100, density: 0.05, conformation: folded}"
    rest = "forces: {soft: {cutoff: 1.2, a: 1}, bonds: {style: harmonic, k: 1, r0: 2.7}}\n"
    rest += "run: [{steps: 1, dt: 0.01}]"
    idle = peak_memory(mote, 2, "melt.yaml")
    for name, system in (("built", chains), ("read", "file: built2/end.data")):
        deck = write_deck(
            f"system: {{{system}}}\n{rest}\noutput: {{snapshots: {{every: 1}}, final: end.data}}"
        )
        two, eight = (peak_memory(mote, ranks, deck, "--out", f"{name}{ranks}") - idle for ranks in (2, 8))
        assert json.loads(Path(f"{name}8/summary.json").read_text())["particles"] == 400_000
        # Eight ranks need 14 to 18 MB over a quarter. A whole copy of the positions and velocities,
        # which is 19 MB on either side, would add 14 to that.
        assert eight < two / 4 + 22_000
