"""A reader guesses nothing, leaves nothing over that a run would need, and refuses nothing ordinary."""

import gzip
import struct
from pathlib import Path

import numpy as np
import pytest
from particle_files import data_file, gro_file, particles, refusal, start, vectors

DUMP = (
    "ITEM: TIMESTEP\n0\nITEM: NUMBER OF ATOMS\n2\nITEM: BOX BOUNDS pp pp pp\n0 20\n0 20\n0 20\nITEM: ATOMS "
)


@pytest.mark.parametrize(
    ("title", "rest", "cause"),
    [
        ("dipoles", "1 0.0 1.5 2.5 3.5 0.0 0.0 1.0", "an image flag must be a whole number"),
        ("electrons", "1 1.0 0 0.0 1.0 2.0 3.0", "an image flag must be a whole number"),
        ("spins", "1 1 2 3 0.0 0.0 1.0 2.0", "an image flag must be a whole number"),
        ("reals", "1.0 1.5 2.5 3.5", "must be a whole number"),
        ("atom_style dipole", "1 0 1.5 2.5 3.5 0 0 1", "the atom style as dipole"),
    ],
)
def test_rows_of_another_atom_style_are_refused(mote, title, rest, cause):
    Path("in.data").write_text(data_file(title, atoms=f"Atoms\n\n1 {rest}\n2 {rest}\n"))
    assert cause in mote("convert", "in.data", "out.xyz", status=2).stderr


@pytest.mark.parametrize(
    ("name", "text"),
    [("in.csv", "type,x,y,z\n1.5,0,0,0\n"), ("in.dump", f"{DUMP}type x y z\n1 0 0 0\n0.5 1 1 1\n")],
)
def test_a_fraction_is_no_type(mote, name, text):
    assert "a type must be a whole number or a name" in refusal(mote, name, "lj", text=text)


@pytest.mark.parametrize(
    ("residues", "masses"),
    [
        ([("SOD", "SOD"), ("W", "W"), ("DPPC", "C1A")], {}),
        ([("W", "W"), ("NA", "NA"), ("DPPC", "NC3 PO4 C1 C2")], {}),
        ([("W", "W")], {}),
        ([("AR", "AR"), ("NA", "NA+"), ("K", "K")], {"AR": 39.948, "NA+": 22.9898, "K": 39.0983}),
        ([("SOL", "OW HW1 HW2"), ("SOD", "SOD")], {"OW": 15.999, "HW1": 1.008, "HW2": 1.008}),
        ([("CLAY", "Si Os Ho Ca13 H")], {"Si": 28.085, "H": 1.008}),
        ([("ETH", "CH3 CH2 OH H1")], {"OH": 15.999, "H1": 1.008}),
        ([("MET", "C12 H1 H2 H3 H4")], {"C12": 12.011} | {f"H{index}": 1.008 for index in range(1, 5)}),
    ],
)
def test_a_gro_name_gives_a_mass_only_if_it_can_mean_one_element(mote, residues, masses):
    Path("in.gro").write_text(gro_file(residues))
    lines = [line.split() for line in mote("info", "in.gro").stdout.splitlines() if ", mass" in line]
    assert {line[1].rstrip(":"): float(line[-1]) for line in lines} == masses
    if not masses:
        assert "has no mass: add types" in refusal(mote, "in.gro", "real")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("in.xyz", "3\n\nN 0 0 0\nCA 4 0 0\nC 8 0 0\n"),
        ("in.csv", "type,x,y,z\nA,0,0,0\nB,4,0,0\n"),
        ("in.dump", f"{DUMP}type element x y z\n1 C 0 0 0\n2 C 4 4 4\n"),
    ],
)
def test_a_name_among_other_names_is_no_element(mote, name, text):
    assert "has no mass" in refusal(mote, name, "real", *(["types.A.mass=1"] * (name == "in.csv")), text=text)


def test_a_mass_of_one_is_no_elements(mote):
    text = data_file(sections="Atom Type Labels\n\n1 Ar\n", mass=1)
    assert "placeholder" in refusal(mote, "in.data", "real", text=text)
    assert list(particles(mote, "in.data", "real", "types.Ar.mass=39.9")["m"]) == [39.9, 39.9]


@pytest.mark.parametrize(
    ("name", "text", "ignored"),
    [
        ("in.csv", "x,y,z,px,py,pz\n0,0,0,1,0,0\n4,0,0,1,0,0\n", "[px, py, pz]"),
        ("in.csv", "x,y,z,total mass\n0,0,0,2\n4,0,0,2\n", "total mass"),
        ("in.csv", "x,y,z,species\n0,0,0,A\n4,0,0,B\n", "species"),
        ("in.dump", f"{DUMP}x y z vx vy\n0 0 0 1 1\n4 4 4 1 1\n", "[vx, vy]"),
        ("in.xyz", "2\n\nA 0 0 0 1 0 0\nA 4 0 0 1 0 0\n", "extra"),
        ("in.xyz", "2\nProperties=pos:R:3:momenta:R:3\n0 0 0 1 0 0\n4 0 0 1 0 0\n", "momenta"),
        ("in.xyz", "2\nProperties=pos:R:3:move_mask:L:1\n0 0 0 T\n4 0 0 F\n", "move_mask"),
        ("in.xyz", "2\nProperties=pos:R:3:initial_charges:R:1:charge:R:1\n0 0 0 0 1\n4 0 0 0 -1\n", "charge"),
    ],
)
def test_what_a_run_might_need_is_left_over_only_on_request(mote, name, text, ignored):
    assert "give this part ignore:" in refusal(mote, name, "lj", text=text)
    assert "ignored" in mote("info", name).stderr
    assert "ignored" not in start(mote, name, "lj", f"system.ignore={ignored}").stderr


def test_a_table_may_have_charges_and_molecules_and_other_columns(mote):
    atoms = particles(mote, "in.csv", "lj", text="x,y,z,q,mol,colour\n0,0,0,1,7,3\n4,0,0,\u22121,7,2\n")
    assert (list(atoms["charge"]), list(atoms["molecule"])) == ([1, -1], [7, 7])


def test_a_plain_xyz_in_bohr_needs_its_unit(mote):
    assert "speaks of 'bohr'" in refusal(
        mote, "in.xyz", "metal", text="2\nargon (bohr)\nAr 0 0 0\nAr 10 0 0\n"
    )
    assert particles(mote, "in.xyz", "metal", "system.units={length: 0.529177 A}")["x"][1] == pytest.approx(
        5.29177
    )


def test_an_atom_with_no_velocity_in_a_gro_file_is_at_rest(mote):
    lines = gro_file([("AR", "AR")] * 3).splitlines()
    lines[3] += "  0.1000  0.2000 -0.1000"
    atoms = particles(mote, "in.gro", "metal", text="\n".join(lines))
    np.testing.assert_allclose(vectors(atoms, "v"), [[0, 0, 0], [1, 2, -1], [0, 0, 0]], rtol=1e-15)


@pytest.mark.parametrize("name", ["data.melt.1000", "melt.data.1000", "melt.txt", "restart"])
def test_a_data_file_goes_by_any_name(mote, name):
    Path(name).write_text(data_file())
    assert f"{name}: LAMMPS data file\nparticles   2" in mote("info", name).stdout


@pytest.mark.parametrize(("files", "status"), [(1, 0), (0, 2)])
def test_stale_totals_do_not_count_in_a_gadget_file_that_is_alone(mote, files, status):
    header = struct.pack("<6i6d2d2i6I2i", 0, 2, *[0] * 5, 0.5, *[0] * 9, 64, *[0] * 5, files).ljust(
        256, b"\0"
    )
    blocks = [header, struct.pack("<6f", -1, 0, 0, 1, 0, 0), bytes(24), struct.pack("<2I", 1, 2)]
    marks = [struct.pack("<i", len(block)) for block in blocks]
    Path("stale.dat").write_bytes(
        b"".join(mark + block + mark for mark, block in zip(marks, blocks, strict=True))
    )
    assert "total" in start(mote, "stale.dat", "galactic", status=status).stderr
    if status == 0:
        assert list(particles(mote, "stale.dat", "galactic")["x"]) == [-1, 1]


@pytest.mark.parametrize("extension", ["xyz", "dump", "data", "csv"])
def test_gzip_reads_like_plain_text(mote, extension):
    mote(
        "run", "melt.yaml", "--device", "cpu", sets=("run={steps: 4, dt: 0.005}", "output.snapshots.every=1")
    )
    plain, packed = f"all.{extension}", f"all.{extension}.gz"
    mote("convert", "out/melt", plain)
    Path(packed).write_bytes(gzip.compress(Path(plain).read_bytes()))
    for frame in [(), ("--frame", 0)]:
        for source in (plain, packed):
            mote("convert", source, f"{source}.xyz", "--overwrite", *frame)
        assert Path(f"{packed}.xyz").read_bytes() == Path(f"{plain}.xyz").read_bytes()
    Path(plain).write_bytes(Path(packed).read_bytes()[:-300])
    assert "unexpected end of file" in mote("info", plain, status=2).stderr
    assert "cannot write" in mote("convert", "out/melt", f"new.{extension}.gz", status=2).stderr


def test_a_potential_may_be_compressed_but_hdf5_may_not(mote):
    source = Path(__file__).resolve().parents[2] / "inputs/silicon_expansion.sw"
    Path("Si.sw.gz").write_bytes(gzip.compress(source.read_bytes()))
    Path("Si.xyz").write_text("2\n\nSi 0 0 0\nSi 2.3 0 0\n")
    deck = ("units=metal", "system={file: Si.xyz}")
    outputs = [
        mote(
            "forces", "melt.yaml", "--device", "cpu", sets=(*deck, f"forces={{sw: {{file: {path}}}}}")
        ).stdout
        for path in (source, "Si.sw.gz")
    ]
    assert outputs[0] == outputs[1]
    mote("convert", "Si.xyz", "Si.h5md", "--units", "metal")
    Path("Si.h5md.gz").write_bytes(gzip.compress(Path("Si.h5md").read_bytes()))
    assert "run gunzip" in mote("info", "Si.h5md.gz", status=2).stderr


@pytest.mark.parametrize(
    "atoms", [("NO", "NO"), ("CO", "CO"), ("O2", "O2"), ("H2", "H2"), ("SWM4", "OH2 OM H1 H2")], ids=str
)
def test_a_site_that_may_be_a_molecule_or_massless_gets_no_mass(mote, atoms):
    assert "mass" in refusal(mote, "in.gro", "real", text=gro_file([atoms]))


def test_a_placeholder_mass_is_known_by_its_comment(mote):
    text = data_file(mass=1.0).replace("\n1 1.0\n", "\n1 1.0 # Cu\n")
    assert "placeholder" in refusal(mote, "in.data", "metal", text=text)
    assert list(particles(mote, "in.data", "metal", "types.1.mass=63.5")["m"]) == [63.5, 63.5]
