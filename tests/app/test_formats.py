"""XYZ files, LAMMPS dumps and data files, and mote convert, against ASE, OVITO and MDAnalysis."""

import random
import shutil
import subprocess
import time
from pathlib import Path

import h5py
import numpy as np
import pytest
from pictures import read

ALLOY = """\
units: metal
types: {Ni: {mass: 58.6934}, Cu: {mass: 63.546}}
box: {tilt: [1.5, -2, 0.5], origin: [-3, 1, 2]}
system:
  lattice: {kind: fcc, cells: [4, 4, 4], constant: 4.2}
  type: {Ni: 0.25, Cu: 0.75}
  velocities: {temperature: 900}
groups: {nickel: {type: Ni}}
forces:
  lj:
    cutoff: 5
    coefficients: [{types: [Ni, Ni], epsilon: 0.02, sigma: 2}, {types: [Cu, Cu], epsilon: 0.02, sigma: 2.1}]
run: {steps: 40, dt: 0.004}
output:
  snapshots: {every: 20, fields: [velocity, force, energy, stress, cna]}
  final: final.csv
"""
OUT = Path("out/alloy")
CELL = np.array([[16.8, 0, 0], [1.5, 16.8, 0], [-2, 0.5, 16.8]])
ORIGIN = np.array([-3, 1, 2])
TEXT_FILES = {"extxyz": "trajectory.xyz", "lammps_dump": "trajectory.dump"}
FIELDS = ["stress_xx", "stress_yy", "stress_zz", "stress_xy", "stress_xz", "stress_yz", "cna"]


@pytest.fixture
def run(mote):
    Path("alloy.yaml").write_text(ALLOY)

    def run_alloy(*changes, deck="alloy.yaml", out=OUT, status=0):
        options = ("--out", out, "--overwrite", "--threads", 1, "--device", "cpu")
        return mote("run", deck, *options, sets=changes, status=status)

    return run_alloy


@pytest.fixture
def others_files(reference):
    return reference / "md/formats"


def table(path):
    return np.atleast_1d(np.genfromtxt(path, delimiter=",", names=True, dtype=None, encoding="utf-8"))


def vectors(rows, prefix=""):
    return np.column_stack([rows[prefix + axis] for axis in "xyz"])


def expect_same_sites(got, expected, cell):
    steps = np.linalg.solve(cell.T, (got - expected).T)
    np.testing.assert_allclose(steps, steps.round(), atol=1e-9)


def in_ovito(path, frame):
    """The frame, its unwrapped positions, and its types' names or numbers."""
    pipeline = pytest.importorskip("ovito.io", exc_type=ImportError).import_file(str(path))
    data = pipeline.compute(frame)
    particles = data.particles
    positions = np.array(particles.positions)
    if "Periodic Image" in particles:
        positions += np.array(particles["Periodic Image"]) @ np.array(data.cell)[:, :3].T
    types = particles.particle_types
    return data, positions, [types.type_by_id(number).name or str(number) for number in types[...]]


@pytest.mark.parametrize("name", ["trajectory.xyz", "trajectory.dump", "final.data"])
def test_ase_and_ovito_open_an_alloy(mote, run, name):
    ase_io = pytest.importorskip("ase.io")
    run("output.final=final.data", f"output.snapshots.format={'extxyz' if 'xyz' in name else 'lammps_dump'}")
    mote("convert", OUT / "checkpoint.h5", "final.csv")
    final = table("final.csv")
    kinds = {".xyz": "extxyz", ".dump": "lammps-dump-text", ".data": "lammps-data"}
    frames = ase_io.read(OUT / name, ":", format=kinds[Path(name).suffix])
    assert len(frames) == (1 if name == "final.data" else 3)
    assert frames[-1].get_chemical_symbols() == list(final["type"])
    np.testing.assert_allclose(frames[-1].cell, CELL, atol=1e-12)
    expect_same_sites(
        frames[-1].positions - frames[-1].positions[0], vectors(final) - vectors(final)[0], CELL
    )

    data, positions, types = in_ovito(OUT / name, len(frames) - 1)
    assert types == list(final["type"])
    np.testing.assert_allclose(data.cell, np.column_stack([*CELL, ORIGIN]), atol=1e-12)
    np.testing.assert_allclose(positions, vectors(final), atol=1e-12)
    per_picosecond = 1000 if name == "trajectory.xyz" else 1
    np.testing.assert_allclose(np.array(data.particles["Velocity"]) * per_picosecond, vectors(final, "v"))
    assert name == "final.data" or all(field in data.particles for field in [*FIELDS, "Force"])


@pytest.mark.parametrize("extension", ["xyz", "dump"])
@pytest.mark.parametrize("types", ["{1: 0.5, 2: 0.5}", "{A: 0.5, B: 0.5}"])
def test_ase_and_ovito_open_types_that_are_no_elements(mote, run, extension, types):
    ase_io = pytest.importorskip("ase.io")
    first, second = ("A", "B") if "A" in types else (1, 2)
    pairs = ", ".join(f"{{types: [{name}, {name}], epsilon: 1, sigma: 1}}" for name in (first, second))
    changes = (f"system.type={types}", f"forces.lj.coefficients=[{pairs}]", "run.0.steps=1", "run.1.steps=0")
    run(*changes, f"output.final=final.{extension}", deck="melt.yaml")
    mote("convert", OUT / "checkpoint.h5", "final.csv")
    final = table("final.csv")
    path = OUT / f"final.{extension}"
    atoms = ase_io.read(path)
    expect_same_sites(atoms.positions, vectors(final), np.array(atoms.cell))
    names = np.where(final["type"] == first, "1", "2") if extension == "dump" else final["type"].astype(str)
    assert in_ovito(path, 0)[2] == list(names)


def test_mdanalysis_opens_a_dump_and_a_gro_file(run):
    universe_of = pytest.importorskip("MDAnalysis").Universe
    run("output.snapshots.format=lammps_dump", "output.final=final.gro")
    dump = universe_of(str(OUT / "trajectory.dump"), format="LAMMPSDUMP", dt=1)
    gro = universe_of(str(OUT / "final.gro"))
    assert (len(dump.trajectory), len(dump.atoms), len(gro.atoms)) == (3, 256, 256)
    np.testing.assert_allclose(gro.trajectory.ts.triclinic_dimensions, CELL, atol=1e-3)
    np.testing.assert_allclose(dump.trajectory[-1].triclinic_dimensions, CELL, atol=1e-3)


def test_a_gro_files_residues_last_through_a_run_and_its_checkpoint(mote):
    rows = [(7, "ARG", "Ar", 0.5), (8, "KRY", "Kr", 1.0), (8, "KRY", "Ar", 1.5)]
    atoms = "".join(
        f"{number:5}{residue:<5}{name:>5}{k + 1:5}{x:8.3f}{1:8.3f}{1:8.3f}\n"
        for k, (number, residue, name, x) in enumerate(rows)
    )
    Path("in.gro").write_text(f"gas\n3\n{atoms}   2.0   2.0   2.0\n")
    Path("gas.yaml").write_text(
        "units: real\nsystem: {file: in.gro, replicate: [1, 2, 1]}\ntypes: {Ar: {mass: 40}, Kr: {mass: 84}}\n"
        "forces: {lj: {cutoff: 8, epsilon: 0.2, sigma: 3.4}}\n"
        "run: {steps: 2, dt: 1}\noutput: {final: end.gro}\n"
    )
    mote("run", "gas.yaml", "--out", "a")
    mote("convert", "a/checkpoint.h5", "again.gro")
    expected = [
        f"{number + 8 * copy:5}{residue:<5}{name:>5}" for copy in (0, 1) for number, residue, name, _ in rows
    ]
    for name in ("a/end.gro", "again.gro"):
        assert [line[:15] for line in Path(name).read_text().splitlines()[2:-1]] == expected


@pytest.mark.parametrize(
    ("residue", "name", "kind"), [("MOL", "Ar", "Ar"), ("ÅB", "Ar", "Ar"), ("", "1", "A")]
)
def test_a_solvated_gro_file_reads_back_with_each_molecule_apart(mote, residue, name, kind):
    row = b"    2" + residue.encode().ljust(5) + f"{name:>5}    1   0.500   0.500   0.500".encode()
    Path("in.gro").write_bytes(b"one\n1\n" + row + b"\n   2.0   2.0   2.0\n")
    Path("wet.yaml").write_text(
        f"units: real\ntypes: {{{kind}: {{mass: 40}}}}\n"
        "system: [{name: one, file: in.gro}, {molecules: {model: spce, count: 2, around: one}}]\n"
        "forces: {soft: {cutoff: 2, a: 1}, ignore: charges}\n"
        "run: {steps: 1, dt: 1}\noutput: {final: end.gro}\n"
    )
    mote("run", "wet.yaml", "--out", "a")
    assert [int(line[:5]) for line in Path("a/end.gro").read_bytes().splitlines()[2:-1]] == [
        2,
        3,
        3,
        3,
        4,
        4,
        4,
    ]
    described = mote("info", "a/end.gro").stdout
    assert "molecules   3" in described
    assert f"type        {kind}: 1, mass 40" in described
    assert "no place for the residues' names" in mote("convert", "a/end.gro", "end.xyz").stderr


def test_ases_masses_and_momenta_are_read_as_ase_means_them(mote):
    ase = pytest.importorskip("ase")
    atoms = ase.Atoms(numbers=range(1, 104), positions=np.arange(309).reshape(103, 3))
    atoms.set_velocities(np.random.default_rng(1).normal(size=(103, 3)))
    atoms.write("all.xyz")
    mote("convert", "all.xyz", "all.csv", "--units", "real")
    np.testing.assert_allclose(table("all.csv")["m"], atoms.get_masses(), rtol=1e-3)
    np.testing.assert_allclose(
        vectors(table("all.csv"), "v"), atoms.get_velocities() * ase.units.fs, rtol=1e-3
    )


def test_every_snapshot_format_holds_the_same_group_and_fields(mote, run):
    ase_io = pytest.importorskip("ase.io")
    run(out="whole")
    nickel = table("whole/final.csv")["type"] == "Ni"
    with h5py.File("whole/trajectory.h5md") as file:
        group = file["particles/trajectory"]
        expected = {name: group[f"{name}/value"][-1][nickel] for name in [*FIELDS, "energy", "velocity"]}
    assert np.ptp(expected["stress_xy"]) > 0
    forces = []
    for kind in ("h5md", "gadget", *TEXT_FILES):
        run(f"output.snapshots.format={kind}", "output.snapshots.group=nickel")
        assert "wrote 3 frames" in mote("convert", OUT, "all.xyz", "--overwrite").stderr
        atoms = ase_io.read("all.xyz")
        assert list(atoms.arrays["id"]) == list(table("whole/final.csv")["id"][nickel])
        for name in FIELDS:
            np.testing.assert_array_equal(atoms.arrays[name], expected[name])
        np.testing.assert_allclose(atoms.get_potential_energies(), expected["energy"], rtol=1e-13)
        mote("convert", "all.xyz", "last.csv", "--overwrite")
        np.testing.assert_array_equal(vectors(table("last.csv"), "v"), expected["velocity"])
        np.testing.assert_allclose(atoms.arrays["velo"] * 1000, expected["velocity"], rtol=1e-15)
        forces.append(atoms.get_forces())
        np.testing.assert_allclose(forces[-1], forces[0], rtol=1e-12)
        assert "frames      3" in mote("info", OUT).stdout


def test_stress_alone_is_the_same_as_with_the_energy(run):
    stresses = []
    for fields in ("[stress]", "[stress, energy]"):
        run(f"output.snapshots.fields={fields}", "output.log.every=1000")
        with h5py.File(OUT / "trajectory.h5md") as file:
            stresses.append(file["particles/trajectory/stress_xz/value"][()])
    np.testing.assert_array_equal(*stresses)


@pytest.mark.parametrize("kind", ["h5md", *TEXT_FILES])
def test_kills_leave_the_same_snapshots_as_an_unbroken_run(mote, run, kind):
    changes = (
        "run.steps=120",
        f"output.snapshots.format={kind}",
        "output.snapshots.every=2",
        "output.snapshots.group=nickel",
        "output.checkpoint.every=7",
    )
    started = time.monotonic()
    run(*changes, out="whole")
    duration = time.monotonic() - started
    moments = random.Random(1)
    command = ("run", "alloy.yaml", "--threads", 1, "--device", "cpu", "--resume")
    for _ in range(5):
        job = mote.start(*command, sets=changes)
        try:
            job.communicate(timeout=moments.uniform(0.1, 0.3) * duration)
        except subprocess.TimeoutExpired:
            job.kill()
            job.communicate()
    mote(*command, sets=changes)
    # Whatever the kills hit, this goes back past whole frames and half a row.
    for name in ("summary.json", "checkpoint.h5"):
        (OUT / name).unlink()
    name = TEXT_FILES.get(kind, "trajectory.h5md")
    with (OUT / name).open("ab") as file:
        file.write(b"64\nhalf a ro")
    assert "resuming from the checkpoint" in mote(*command, sets=changes).stderr
    assert mote.results(OUT) == mote.results("whole")
    assert kind == "h5md" or (OUT / name).read_bytes() == Path("whole", name).read_bytes()


@pytest.mark.parametrize("name", TEXT_FILES.values())
def test_a_run_starts_from_a_text_frame(mote, run, name):
    run(f"output.snapshots.format={'extxyz' if 'xyz' in name else 'lammps_dump'}")
    start = (f"system={{file: {OUT / name}, frame: 1}}", "box=null", "run.steps=20")
    run(*start, "types=null", out="again")
    np.testing.assert_allclose(
        vectors(table("again/final.csv")), vectors(table(OUT / "final.csv")), atol=1e-5
    )
    assert "there is no frame 3" in run(*start, "system.frame=3", out="again", status=2).stderr


def test_element_names_give_masses_only_in_atomic_units(run):
    Path("pair.xyz").write_text("2\n\nNi 0 0 0\nCu 2.5 0 0\n")
    start = ("system={file: pair.xyz}", "box=null", "types=null", "output.snapshots=null", "run.steps=0")
    run(*start)
    assert list(table(OUT / "final.csv")["m"]) == [58.6934, 63.546]
    run(*start, "units=lj")
    assert list(table(OUT / "final.csv")["m"]) == [1, 1]


def test_outputs_that_cannot_be_written_are_refused_before_the_run(mote, run):
    assert "did you mean 'nickel'?" in run("output.snapshots.group=nikel", status=2).stderr
    assert "needs metal or real" in run("output.final=end.gro", deck="melt.yaml", status=2).stderr
    assert "another output" in run("output.final=trajectory.xyz", status=2).stderr
    spaced = ("system.type=big one", "forces.lj.coefficients.0.types=[big one, big one]")
    assert "'big one'" in run(*spaced, "output.snapshots.format=extxyz", deck="melt.yaml", status=2).stderr
    assert not OUT.exists()
    assert (
        "trajectory.xyz: about 3"
        in mote("check", "alloy.yaml", sets=("output.snapshots.format=extxyz",)).stdout
    )


def test_overwriting_a_run_removes_its_own_text_frames_but_not_a_conversion(mote, run):
    run("output.snapshots.format=lammps_dump")
    mote("convert", OUT, OUT / "trajectory.xyz")
    run()
    assert sorted(path.name for path in OUT.glob("trajectory.*")) == ["trajectory.h5md", "trajectory.xyz"]


def test_convert_picks_frames_and_replaces_nothing_unasked(mote, run):
    run()
    source = OUT / "trajectory.h5md"
    assert "the last of 3 frames" in mote("convert", source, "last.csv").stderr
    np.testing.assert_allclose(vectors(table("last.csv")), vectors(table(OUT / "final.csv")), atol=1e-12)
    before = Path("last.csv").read_bytes()
    assert "pass --overwrite" in mote("convert", source, "last.csv", "--frame", 0, status=2).stderr
    assert (
        "there is no frame 3"
        in mote("convert", source, "last.csv", "--frame", 3, "--overwrite", status=2).stderr
    )
    assert "is the input" in mote("convert", "last.csv", "./last.csv", "--overwrite", status=2).stderr
    assert Path("last.csv").read_bytes() == before
    mote("convert", source, "middle.dump", "--frame", -2)
    assert Path("middle.dump").read_text().startswith("ITEM: TIMESTEP\n20\n")
    Path("middle.dump").write_text(Path("middle.dump").read_text().replace("units=metal", ""))
    assert "give --units" in mote("convert", "middle.dump", "middle.h5md", status=2).stderr
    assert "is in metal units" in mote("convert", source, "real.xyz", "--units", "real", status=2).stderr
    assert "end the name in" in mote("convert", source, "end.mol2", status=2).stderr
    assert sorted(path.name for path in Path().glob("*.*") if path.suffix != ".yaml") == [
        "last.csv",
        "middle.dump",
    ]


def test_a_cut_trajectory_is_damaged_but_its_whole_frames_serve(mote, run):
    run("output.snapshots.format=extxyz")
    Path("cut.xyz").write_bytes((OUT / "trajectory.xyz").read_bytes()[:-2000])
    assert "cut.xyz:" in mote("info", "cut.xyz", status=2).stderr
    assert "before this is frame 1" in mote("convert", "cut.xyz", "all.dump", status=2).stderr
    mote("convert", "cut.xyz", "one.data", "--frame", 1)
    assert "particles   256" in mote("info", "one.data").stdout


def test_others_files_convert_to_every_format(mote, others_files):
    files = [path for path in others_files.iterdir() if path.suffix != ".csv"]
    assert len(files) == 14
    for path in files:
        mote("convert", path, "first.csv", "--overwrite", "--frame", 0, "--units", "metal")
        expected = table("first.csv")
        for extension in ("data", "xyz", "dump", "gro", "h5md", "hdf5"):
            target = f"{path.stem}.{extension}"
            if extension.startswith("h") and "m" not in expected.dtype.names:
                assert "needs masses" in mote("convert", path, target, "--units", "metal", status=2).stderr
                continue
            mote("convert", path, target, "--frame", 0, "--units", "metal")
            mote("convert", target, "back.csv", "--overwrite")
            tolerance = 0.0051 if extension == "gro" else 1e-10
            np.testing.assert_allclose(vectors(table("back.csv")), vectors(expected), atol=tolerance)
            # A dump has only numbers for names like cp and OW1.
            if extension != "dump" or path.stem not in ("msi2lmp-nanotube", "monoclinic", "water-velocities"):
                assert list(table("back.csv")["type"]) == list(expected["type"])


@pytest.mark.parametrize("name", ["msi2lmp-nanotube", "topotools-methane", "lammps-silica"])
def test_ase_and_ovito_find_the_molecules_in_a_converted_data_file(mote, others_files, name):
    ase_io = pytest.importorskip("ase.io")
    shutil.copy(others_files / f"{name}.data", "theirs.data")
    mote("convert", "theirs.data", "ours.data")
    assert (
        mote("info", "ours.data").stdout.split("\n")[1:4]
        == mote("info", "theirs.data").stdout.split("\n")[1:4]
    )
    import_file = pytest.importorskip("ovito.io", exc_type=ImportError).import_file
    theirs, ours = (
        import_file(path, atom_style="full", sort_particles=True).compute().particles
        for path in ("theirs.data", "ours.data")
    )
    for column in ("Charge", "Molecule Identifier", "Particle Type", "Mass"):
        np.testing.assert_array_equal(ours[column], theirs[column])
    for links in ("bonds", "angles", "dihedrals", "impropers"):
        if getattr(theirs, links) is not None:
            np.testing.assert_array_equal(
                getattr(ours, links)["Topology"], getattr(theirs, links)["Topology"]
            )
    atoms = ase_io.read("ours.data", format="lammps-data")
    np.testing.assert_array_equal(atoms.get_initial_charges(), theirs["Charge"])


def test_a_type_keeps_its_colour_when_another_leaves(mote, viewer):
    Path("frames.xyz").write_text("2\n\nAl 900 0 0\nO 0 0 0\n1\n\nO 0 0 0\n1\n\nAl 0 0 0\n")
    mote(
        "render", "frames.xyz", "--out", "drawn", "--size", "200x150", sets=("view.camera.center=[0, 0, 0]",)
    )
    both, oxygen, aluminium = (read(path)[75, 100] for path in sorted(Path("drawn").glob("*.png")))
    assert list(both) == pytest.approx(list(oxygen), abs=0.1 * max(oxygen))
    assert list(both) != pytest.approx(list(aluminium), abs=0.1 * max(oxygen))


def test_text_frames_can_be_drawn(mote, run, viewer):
    run("output.snapshots.format=extxyz")
    mote("convert", OUT, "all.dump")
    for source, folder in ((OUT, "run"), ("all.dump", "dump")):
        mote("render", source, "--out", folder, "--size", "64x64", "--color", "stress_xx")
        assert len({path.read_bytes() for path in Path(folder).glob("*.png")}) == 3
