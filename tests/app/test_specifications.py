"""Other programs' H5MD in our reader, and our H5MD and PSF against their specifications."""

from pathlib import Path

import h5py
import numpy as np
import pytest
from particle_files import particles, refusal, table, vectors

RANDOM = np.random.default_rng(5)
POSITIONS = np.arange(4)[:, None] * [1.1, 0.5, 0.2] + RANDOM.uniform(0, 0.1, (3, 4, 3))
VELOCITIES = RANDOM.normal(size=(3, 4, 3))
WATER = (
    "units=real",
    "system={molecules: {model: spce, count: 67}, velocities: {temperature: 300}}",
    "forces={lj: {cutoff: 5}, coulomb: {method: reaction_field}}",
    "run={steps: 2, dt: 1}",
    "output.snapshots={every: 1, fields: [velocity, force]}",
)


def add_series(group, name, values, steps=(0, 10, 20), unit=None):
    group[f"{name}/value"], group[f"{name}/step"] = values, steps
    group[f"{name}/time"] = np.multiply(steps, 0.005)
    if unit:
        group[f"{name}/value"].attrs["unit"] = unit


def write_h5md(path, name="all", length=None, speed=None, **elements):
    """Laid out as LAMMPS does it, but for the elements that are given."""
    with h5py.File(path, "w") as file:
        file.create_group("h5md").attrs["version"] = [1, 0]
        file.create_group("h5md/creator").attrs.update(
            {"name": np.bytes_("other"), "version": np.bytes_("2")}
        )
        group = file.create_group(f"particles/{name}")
        group.create_group("box").attrs.update({"dimension": 3, "boundary": np.array([b"periodic"] * 3)})
        add_series(group, "position", POSITIONS, unit=length)
        add_series(group, "velocity", VELOCITIES, unit=speed)
        add_series(group, "box/edges", np.full((3, 3), 9.0), unit=length)
        add_series(group, "species", [[1, 2, 1, 1]], steps=[0])
        for key, value in elements.items():
            group.pop(key, None)
            group[key] = value


@pytest.mark.parametrize("name", ["in.h5md", "in.h5"])
def test_another_programs_h5md_is_read(mote, name):
    write_h5md(name, image=np.tile([1, 0, 0], (4, 1)), id=[9, 7, 8, 6])
    assert (
        "H5MD trajectory from other 2\nparticles   4\nframes      3\nsteps       0 to 20"
        in mote("info", name).stdout
    )
    atoms = particles(mote, name, "lj", "system.frame=1")
    order = [3, 1, 2, 0]
    assert list(atoms["type"]) == [1, 2, 1, 1]
    np.testing.assert_allclose(vectors(atoms), POSITIONS[1, order] + [9, 0, 0], atol=1e-14)
    np.testing.assert_array_equal(vectors(atoms, "v"), VELOCITIES[1, order])
    assert "wrote 3 frames" in mote("convert", name, "out.xyz", "--units", "lj").stderr


def test_ranks_share_another_programs_h5md(mote, mpi):
    write_h5md("in.h5md", **{"box/edges": [20.0, 20, 20]})
    np.testing.assert_array_equal(vectors(particles(mote, "in.h5md", "lj", ranks=2)), POSITIONS[-1])


def test_its_units_names_and_fixed_box_are_honoured(mote):
    species = np.array([0, 1, 0, 0], h5py.enum_dtype({"Ar": 0, "Kr": 1}, "i1"))
    write_h5md("in.h5md", "atoms", "nm", "10+3 m s-1", species=species, **{"box/edges": np.diag([9.0, 8, 7])})
    atoms = particles(mote, "in.h5md", "real")
    np.testing.assert_allclose(vectors(atoms), POSITIONS[-1] * 10, rtol=1e-14)
    np.testing.assert_allclose(vectors(atoms, "v"), VELOCITIES[-1] / 100, rtol=1e-14)
    assert (list(atoms["type"]), atoms["m"][1]) == (["Ar", "Kr", "Ar", "Ar"], 83.798)
    assert table("start/log.csv")["volume"][0] == pytest.approx(90 * 80 * 70)


def test_mdanalysis_writes_an_h5md_that_we_read(mote):
    mda = pytest.importorskip("MDAnalysis")
    universe = mda.Universe.empty(4, trajectory=True, velocities=True)
    universe.atoms.positions, universe.atoms.velocities = POSITIONS[0], VELOCITIES[0]
    universe.dimensions = [20, 20, 20, 90, 90, 90]
    with mda.Writer("in.h5md", 4, lengthunit="nm", velocityunit="nm/ps", timeunit="ps") as writer:
        writer.write(universe)
    writer.h5md_file.close()
    mote("convert", "in.h5md", "out.csv", "--units", "metal")
    np.testing.assert_allclose(vectors(table("out.csv")), POSITIONS[0], rtol=1e-6)
    np.testing.assert_allclose(vectors(table("out.csv"), "v"), VELOCITIES[0], rtol=1e-6)


def test_an_element_with_its_own_interval_goes_by_its_steps(mote):
    write_h5md("in.h5md")
    with h5py.File("in.h5md", "r+") as file:
        group = file["particles/all"]
        del group["velocity"]
        add_series(group, "velocity", VELOCITIES[::2], steps=20)
    np.testing.assert_array_equal(vectors(particles(mote, "in.h5md", "lj"), "v"), VELOCITIES[2])
    assert "no velocities for frame 1" in refusal(mote, "in.h5md", "lj", "system.frame=1")


@pytest.mark.parametrize(
    ("elements", "cause"),
    [
        ({"species": [1, 1.5, 1, 1]}, "must be whole numbers"),
        ({"id": [1, 2, 2, 3]}, "an id is used twice"),
        ({"position": np.zeros((4, 2))}, "three dimensions"),
        ({"mass": [1, 1]}, "mass has the wrong shape"),
        ({"speed": "knot"}, "'knot' of its velocity is not known"),
    ],
)
def test_what_cannot_be_used_is_named(mote, elements, cause):
    write_h5md("in.h5md", **elements)
    assert cause in refusal(mote, "in.h5md", "lj")


@pytest.mark.parametrize("series", ["velocity/value", "position/step"])
def test_a_frame_counts_once_every_series_has_it(mote, series):
    mote(
        "run", "melt.yaml", "--device", "cpu", sets=("run={steps: 4, dt: 0.005}", "output.snapshots.every=1")
    )
    mote("convert", "out/melt/trajectory.h5md", "before.csv", "--frame", 3)
    with h5py.File("out/melt/trajectory.h5md", "r+") as file:
        file[f"particles/trajectory/{series}"].resize(4, axis=0)
    assert "frames      4\nsteps       0 to 3" in mote("info", "out/melt/trajectory.h5md").stdout
    mote("convert", "out/melt/trajectory.h5md", "after.csv")
    assert Path("after.csv").read_text() == Path("before.csv").read_text()


def test_our_h5md_has_the_strings_that_the_specification_asks_for(mote):
    mote("run", "melt.yaml", "--device", "cpu", sets=WATER)
    with h5py.File("out/melt/trajectory.h5md") as file:
        for group, name, shape in [
            ("h5md/author", "name", ()),
            ("h5md/creator", "name", ()),
            ("h5md/creator", "version", ()),
            ("h5md/modules/units", "system", ()),
            ("particles/trajectory/box", "boundary", (3,)),
        ]:
            attribute = file[group].attrs.get_id(name)
            assert (attribute.dtype.kind, attribute.shape) == ("S", shape)
        assert list(file["particles/trajectory/box"].attrs["boundary"]) == [b"periodic"] * 3


def test_our_psf_has_every_section_that_namd_reads(mote):
    mote("run", "melt.yaml", "--device", "cpu", sets=WATER)
    sections = {}
    for line in Path("out/melt/topology.psf").read_text().splitlines()[1:]:
        if "!" in line:
            count, rows = int(line.split()[0]), []
            sections[line.split("!")[1].split()[0].rstrip(":")] = (count, rows)
        elif sections:
            rows += line.split()
    names = ["NTITLE", "NATOM", "NBOND", "NTHETA", "NPHI", "NIMPHI", "NDON", "NACC", "NNB", "NGRP"]
    assert list(sections) == names
    sizes = [(count, len(words)) for count, words in list(sections.values())[1:]]
    assert sizes == [(201, 9 * 201), (134, 268), (67, 201), *[(0, 0)] * 4, (0, 201), (1, 3)]
    universe = pytest.importorskip("MDAnalysis").Universe("out/melt/topology.psf", "out/melt/trajectory.h5md")
    assert (len(universe.bonds), len(universe.angles), len(universe.trajectory)) == (134, 67, 3)
