"""Cosmological snapshots, in other programs' hands and from them."""

import struct
from pathlib import Path

import h5py
import numpy as np
import pytest
import yaml
from cosmic_decks import FIT, field, lattice, run_box
from gravity_decks import state_in
from outputs import table, vectors
from pictures import read

BOX = field(8, "20 Mpc/h", **FIT)
EDGE = 20000 / 0.68


def snapshot_at_redshift_3(mote, precision="float64"):
    output = {"snapshots": {"every": {"redshift": 3}, "precision": precision}}
    return run_box(mote, "cpu", BOX, {"redshift": 3}, units="galactic", output=output)


def test_pynbody_has_the_units_h_and_redshift(mote):
    pynbody = pytest.importorskip("pynbody")
    mass, position, velocity = snapshot_at_redshift_3(mote)
    snapshot = pynbody.load("a/snapshot_0000.hdf5")
    facts = snapshot.properties
    assert [facts[key] for key in ("z", "h", "omegaM0", "omegaL0")] == pytest.approx([3, 0.68, 0.31, 0.69])
    snapshot.physical_units()
    assert float(facts["boxsize"].in_units("kpc")) == pytest.approx(EDGE / 4, rel=1e-5)
    assert np.asarray(snapshot.dm["pos"]) == pytest.approx(position % EDGE / 4, rel=1e-5)
    assert np.asarray(snapshot.dm["vel"]) == pytest.approx(velocity, rel=1e-5)
    assert np.asarray(snapshot.dm["mass"]) == pytest.approx(mass, rel=1e-3)


def test_yt_has_them_too(mote):
    yt = pytest.importorskip("yt")
    mass, position, velocity = snapshot_at_redshift_3(mote, "float32")
    snapshot = yt.load("a/snapshot_0000.hdf5")
    assert snapshot.cosmological_simulation and (snapshot.current_redshift, snapshot.hubble_constant) == (
        3,
        0.68,
    )
    assert snapshot.domain_width.to_value("Mpccm/h") == pytest.approx(20)
    data = snapshot.all_data()
    order = np.argsort(data["all", "particle_index"].d)
    assert data["all", "particle_position"].to_value("kpc")[order] == pytest.approx(
        position % EDGE / 4, rel=1e-5
    )
    assert data["all", "particle_velocity"].to_value("km/s")[order] == pytest.approx(velocity, rel=1e-5)
    assert data["all", "particle_mass"].to_value("Msun")[order] == pytest.approx(mass, rel=1e-3)


def test_yt_sees_a_universe_with_no_dark_energy(mote):
    yt = pytest.importorskip("yt")
    output = {"snapshots": {"every": {"redshift": 49}}}
    run_box(mote, "cpu", BOX, units="galactic", cosmology={"omega_m": 1}, output=output)
    assert yt.load("a/snapshot_0000.hdf5").current_redshift == 49


def test_a_zooms_heavy_bodies_stay_dark_matter(mote):
    run_box(
        mote,
        "cpu",
        BOX | {"type": "disc"},
        units="galactic",
        output={"final": "final.csv", "snapshots": {"every": 1}},
    )
    with h5py.File("a/snapshot_0000.hdf5") as file:
        assert file["Header"].attrs["NumPart_Total"].tolist() == [0, 0, 512, 0, 0, 0]


def start_from(mote, name, *sets, run=None, status=0, device="cpu"):
    deck = {"units": "galactic", "system": {"file": name}, "forces": {"gravity": {"softening": "62.5 kpc/h"}}}
    Path("next.yaml").write_text(
        yaml.dump(deck | {"run": run or {"steps": 0}, "output": {"final": "final.csv"}})
    )
    return mote(
        "run", "next.yaml", "--out", "b", "--overwrite", "--device", device, sets=sets, status=status
    ).stderr


def test_a_run_goes_on_from_its_own_snapshot(mote):
    snapshot_at_redshift_3(mote)
    start_from(mote, "a/snapshot_0000.hdf5", run={"redshift": 2})
    _, position, velocity = run_box(mote, "cpu", BOX, [{"redshift": 3}, {"redshift": 2}], units="galactic")
    assert vectors("b/final.csv") % EDGE == pytest.approx(position % EDGE, abs=0.3)
    assert vectors("b/final.csv", "v") == pytest.approx(velocity, abs=0.3)


def test_comoving_bodies_never_start_a_run_in_another_universe(mote):
    _, position, _ = snapshot_at_redshift_3(mote)
    for key, value in (("omega_m", 0.3), ("h", 0.7), ("redshift", 2), ("w0", -1.2), ("wa", 0.1)):
        assert "but the file's is" in start_from(
            mote, "a/snapshot_0000.hdf5", f"cosmology.{key}={value}", status=2
        )
    static = ("forces.gravity.softening=90", "run.dt=1")
    for name in ("a/checkpoint.h5", "a/final.csv"):
        assert "from a comoving run" in start_from(mote, name, *static, status=2)
    universe = "cosmology={omega_m: 0.31, h: 0.68, redshift: 49}"
    assert "the file's is 3" in start_from(mote, "a/checkpoint.h5", universe, status=2)
    assert "the file's is 3" in start_from(mote, "a/final.csv", universe, f"box.size={[EDGE] * 3}", status=2)

    start_from(mote, "a/checkpoint.h5", universe, "cosmology.redshift=3")
    assert np.array_equal(vectors("b/final.csv"), position)
    mote("convert", "a/snapshot_0000.hdf5", "physical.hdf5")
    with h5py.File("physical.hdf5") as file:
        assert file["Header"].attrs["Redshift"] == 0
        assert file["PartType1/Coordinates"][:] == pytest.approx(position % EDGE / 4)


START = lattice(6, 50000) + 100 * np.sin(2 * np.pi * lattice(6))
MOVING = 1500 * np.sin(2 * np.pi * lattice(6))
MASS = 0.31 * 27.7537 * 50**3 / 216


def write_start(dialect, name="ics"):
    """The same bodies at redshift 49, in Gadget's units unless the dialect has others."""
    if dialect == "binary":
        header = struct.pack(
            "<6I6d2d8x6I4xI4d",
            0,
            216,
            *[0] * 5,
            MASS,
            *[0] * 4,
            0.02,
            49,
            0,
            216,
            *[0] * 4,
            1,
            50000,
            0.31,
            0.69,
            0.68,
        )
        blocks = [
            header.ljust(256, b"\0"),
            START.astype("f4").tobytes(),
            MOVING.astype("f4").tobytes(),
            np.arange(216, dtype="u4").tobytes(),
        ]
        Path(name).write_bytes(
            b"".join(struct.pack("<I", len(own)) + own + struct.pack("<I", len(own)) for own in blocks)
        )
        return
    length, speed, mass = {"swift": (1e-3 / 0.68, 0.02**0.5, 1 / 0.68), "megaparsecs": (1e-3, 1, 1)}.get(
        dialect, (1, 1, 1)
    )
    with h5py.File(name, "w") as file:
        header = {
            "NumPart_ThisFile": [0, 216],
            "NumPart_Total": [0, 216],
            "MassTable": [0, MASS * mass],
            "Time": 0.02,
        }
        header |= {"BoxSize": 50000 * length, "Redshift": 0 if dialect == "no redshift" else 49}
        if dialect == "swift":
            header["BoxSize"] = [50000 * length] * 3
            file.create_group("Cosmology").attrs.update(
                {"Omega_m": 0.31, "Omega_lambda": 0.69, "h": 0.68, "Cosmological run": 1}
            )
            units = {
                "Unit length in cgs (U_L)": 3.08567758e24,
                "Unit mass in cgs (U_M)": 1.98841e43,
                "Unit time in cgs (U_t)": 3.08567758e19,
            }
            file.create_group("Units").attrs.update(units)
        else:
            header |= {"Omega0": 0.31, "OmegaLambda": 0.69, "HubbleParam": 0.68}
        file.create_group("Header").attrs.update(header)
        file["PartType1/Coordinates"], file["PartType1/Velocities"] = START * length, MOVING * speed
        file["PartType1/ParticleIDs"] = np.arange(216)


@pytest.mark.parametrize(
    ("dialect", "doubt", "answer"),
    [
        ("binary", None, None),
        ("hdf5", None, None),
        ("swift", None, None),
        ("megaparsecs", "units: {length: Mpc}", "system.units={length: Mpc}"),
        ("no redshift", "cosmology", "cosmology={}"),
    ],
)
def test_other_programs_initial_conditions_run_as_they_are(mote, dialect, doubt, answer):
    write_start(dialect)
    plain = {"time": 0, "dt": 1}
    assert doubt is None or doubt in start_from(
        mote, "ics", "forces.gravity.softening=0.09", run=plain, status=2
    )
    start_from(mote, "ics", *([answer] if answer else []))
    mass, position, velocity = state_in("b/final.csv")
    assert position == pytest.approx(START / 0.68, rel=1e-6) and mass == pytest.approx(
        MASS * 1e10 / 0.68, rel=1e-3
    )
    assert velocity == pytest.approx(MOVING * 0.02**0.5, rel=1e-6) and table("b/log.csv")["redshift"] == 49


def test_a_missing_hubble_parameter_is_not_guessed(mote):
    write_start("hdf5")
    with h5py.File("ics", "r+") as file:
        del file["Header"].attrs["HubbleParam"]
    assert "cosmology" in start_from(mote, "ics", status=2)
    assert "has no HubbleParam" in start_from(mote, "ics", "cosmology={h: 0.68}", status=2)
    start_from(mote, "ics", "cosmology={h: 1}")
    assert state_in("b/final.csv")[1] == pytest.approx(START, rel=1e-6)


def test_a_box_that_is_run_for_a_time_expands(mote, device):
    write_start("hdf5")
    radii = "observe={kind: lagrangian_radii, fractions: [0.5]}"
    start_from(mote, "ics", radii, run={"time": "0.5 Gyr", "dt": "5 Myr"}, device=device)
    # Matter still rules, so the scale factor grows as the time to the power 2/3.
    first_time = 2 / 3 * 0.02**1.5 / 0.31**0.5 * 9.7779 / 0.68
    scale_factor = 0.02 * (1 + 0.5 / first_time) ** (2 / 3)
    assert table("b/log.csv")["scale_factor"][-1] == pytest.approx(scale_factor, rel=1e-3)
    position = vectors("b/final.csv")
    half = np.sort(np.linalg.norm(position - position.mean(axis=0), axis=1))[107]
    assert table("b/lagrangian_radii.csv")["radius"][-1] == pytest.approx(scale_factor * half, rel=2e-3)


@pytest.mark.usefixtures("viewer")
def test_the_web_fills_its_box_in_a_picture(mote, device):
    view = {
        "legend": False,
        "box": False,
        "camera": {"azimuth": -90, "elevation": 90, "field_of_view": 0, "span": 1},
    }
    output = {
        "snapshots": {"every": {"scale_factor": 0.8}},
        "render": {"every": {"scale_factor": 0.8}, "size": [64, 64]},
    }
    run_box(
        mote,
        device,
        field(24, waves={"turns": [1, 0, 0], "amplitude": 1}),
        {"scale_factor": 0.8, "dlna": 0.2},
        view=view,
        output=output,
    )
    mote("render", "a", "--out", "p", "--size", "64x64")
    for picture in (read(max(Path(folder).glob("*.png"))) for folder in ("a/frames", "p")):
        across = picture.sum(axis=2).mean(axis=0)
        assert min(across[1:3].mean(), across[-3:-1].mean()) > 1.5 * across[24:40].mean() > 30
