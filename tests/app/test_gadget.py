"""Our Gadget snapshots in the readers that users have, and other programs' files in ours."""

import json
import os
import resource
import shutil
import struct
import subprocess
import time
from pathlib import Path

import h5py
import numpy as np
import pytest

DECK = """\
units: galactic
system: {file: bodies.csv}
forces:
  gravity: {softening: 0.1}
run: {steps: 40, dt: 1.0e-4}
output:
  snapshots: {every: 10}
  final: final.csv
"""
OUT = Path("out/deck")
NAMES = [f"snapshot_{index:04}.hdf5" for index in range(5)]
PART_TYPES = {"gas": 2, "halo": 1, "disc": 4, "bulge": 4, "comet": 1, "boundary": 5}
AXES = ("x", "y", "z")

KPC, AU, SUN, YEAR = 3.0856775814913673e21, 1.495978707e13, 1.32712440018e26 / 6.6743e-8, 365.25 * 86400
# The deck's length, mass and velocity in cgs.
SCALES = {
    "galactic": (KPC, SUN, 1e5),
    "solar": (AU, SUN, AU / YEAR),
    "nbody": (KPC, 1e10 * SUN, (6.6743e-8 * 1e10 * SUN / KPC) ** 0.5),
}


@pytest.fixture(autouse=True)
def deck(mote):
    Path("deck.yaml").write_text(DECK)
    random = np.random.default_rng(1)
    rows = ["id,type,m,x,y,z,vx,vy,vz"]
    for index, number in enumerate(random.permutation(120)):
        values = [random.uniform(1, 2), *random.normal(size=6)]
        rows.append(",".join(map(str, [number * 2**33 + 1, list(PART_TYPES)[index % 6], *values])))
    Path("bodies.csv").write_text("\n".join(rows))


def table(path):
    return np.genfromtxt(path, delimiter=",", names=True, dtype=None, encoding="utf-8")


def vectors(rows, prefix=""):
    return np.column_stack([rows[prefix + axis] for axis in AXES])


def by_id(path, name):
    with h5py.File(path) as file:
        groups = [file[key] for key in file if key.startswith("PartType")]
        order = np.concatenate([group["ParticleIDs"] for group in groups]).argsort()
        return np.concatenate([group[name] for group in groups])[order]


def snapshots(folder):
    return {path.name: path.read_bytes() for path in Path(folder).glob("snapshot_*")}


def converted(mote, path):
    """The bodies as mote convert gives them, and the warnings."""
    result = mote("convert", path, "converted.csv", "--units", "galactic", "--overwrite")
    return table("converted.csv"), result.stderr


def read_in_mote(mote, path, *changes):
    """The bodies as a deck gets them, and the warnings."""
    start = (f"system.file={path}", "run.steps=0", "output.snapshots=null", *changes)
    result = mote("run", "deck.yaml", "--out", "read", "--overwrite", "--quiet", sets=start)
    return table("read/final.csv"), result.stderr


def refusal(mote, path):
    return mote("info", path, status=2).stderr


def test_a_run_writes_a_series_in_the_gadget_layout(mote, device):
    mote("run", "deck.yaml", "--device", device, sets=("types.comet.gadget=3",))
    assert sorted(snapshots(OUT)) == NAMES
    assert not (OUT / "trajectory.h5md").exists()
    final = table(OUT / "final.csv")
    part_types = np.array([{**PART_TYPES, "comet": 3}[name] for name in final["type"]])
    with h5py.File(OUT / NAMES[-1]) as file:
        assert list(file["Header"].attrs["NumPart_Total"]) == [0, 20, 20, 20, 40, 20]
        assert "Parameters" not in file
        assert (file["Mote"].attrs["layout_version"], file["Mote"].attrs["step"]) == (1, 40)
        assert file["Mote"].attrs["version"] in mote("--version").stdout
        assert file["Mote/deck"].asstr()[()] == (OUT / "deck.resolved.yaml").read_text()
        for part_type in range(1, 6):
            group, rows = file[f"PartType{part_type}"], final[part_types == part_type]
            assert list(group["ParticleIDs"]) == list(rows["id"])
            assert list(file["Mote/type_names"].asstr()[()][group["MoteType"][()]]) == list(rows["type"])
            np.testing.assert_array_equal(group["Coordinates"], vectors(rows))
    assert "frames      5\nsteps       0 to 40" in mote("info", OUT).stdout
    assert "snapshot_0000.hdf5 and so on: about 5 snapshots" in mote("check", "deck.yaml").stdout


@pytest.mark.parametrize("units", SCALES)
def test_pynbody_finds_the_units_and_the_time(mote, units):
    pynbody = pytest.importorskip("pynbody")
    mote("run", "deck.yaml", sets=(f"units={units}", "output.snapshots.fields=[velocity, force, energy]"))
    final = table(OUT / "final.csv")
    length, mass, velocity = SCALES[units]
    snapshot = pynbody.load(str(OUT / NAMES[-1]))
    assert len(snapshot.star) == 40
    assert len(snapshot.gas) == 0
    order = np.argsort(snapshot["iord"])
    for name, unit, expected in [
        ("pos", "cm", vectors(final) * length),
        ("vel", "cm s^-1", vectors(final, "v") * velocity),
        ("mass", "g", final["m"] * mass),
        ("Acceleration", "cm s^-2", by_id(OUT / NAMES[-1], "Acceleration") * velocity**2 / length),
    ]:
        np.testing.assert_allclose(np.array(snapshot[name].in_units(unit))[order], expected, rtol=1e-6)
    assert snapshot.properties["time"].in_units("s") == pytest.approx(0.004 * length / velocity, rel=1e-4)


@pytest.mark.parametrize("units", SCALES)
def test_yt_finds_the_units_and_the_time(mote, units):
    yt = pytest.importorskip("yt")
    mote("run", "deck.yaml", sets=(f"units={units}",))
    final = table(OUT / "final.csv")
    length, mass, velocity = SCALES[units]
    with h5py.File(OUT / NAMES[-1]) as file:
        options = {} if units == "galactic" else {"unit_base": dict(file["Units"].attrs)}
    snapshot = yt.load(OUT / NAMES[-1], bounding_box=[[-10, 10]] * 3, **options)
    data = snapshot.all_data()
    order = np.argsort(data["all", "particle_index"].d)
    for name, unit, expected in [
        ("particle_position", "cm", vectors(final) * length),
        ("particle_velocity", "cm/s", vectors(final, "v") * velocity),
        ("particle_mass", "g", final["m"] * mass),
    ]:
        np.testing.assert_allclose(data["all", name].to_value(unit)[order], expected, rtol=1e-4)
    assert snapshot.current_time.to_value("s") == pytest.approx(0.004 * length / velocity, rel=1e-6)


def test_snapshots_hold_the_fields_and_precision_asked_for(mote, device):
    frames = "output.snapshots={every: 20, fields: [force, energy], precision: float32}"
    mote("run", "deck.yaml", "--device", device, sets=(frames,))
    mote("forces", "deck.yaml", "--csv", "f.csv", sets=(f"system.file={OUT}/final.csv",))
    expected, last = table("f.csv"), OUT / NAMES[2]
    assert by_id(last, "Coordinates").dtype == np.float32
    forces = by_id(last, "Acceleration") * table(OUT / "final.csv")["m"][:, None]
    np.testing.assert_allclose(forces, vectors(expected, "f"), rtol=1e-4, atol=1e-9)
    np.testing.assert_allclose(by_id(last, "Energy") * 1e10, expected["energy"], rtol=1e-4)
    assert "holds no velocities" in read_in_mote(mote, last)[1]


@pytest.mark.parametrize("units", SCALES)
def test_reading_a_snapshot_back_is_exact(mote, units):
    mote("run", "deck.yaml", sets=(f"units={units}",))
    mote("run", "deck.yaml", "--out", "other", sets=(f"units={units}", "output.final=end.hdf5"))
    for path in (OUT / NAMES[-1], "other/end.hdf5"):
        assert read_in_mote(mote, path, f"units={units}")[1] == ""
        assert Path("read/final.csv").read_text() == (OUT / "final.csv").read_text()


def test_our_own_snapshot_converts_to_other_units_and_may_be_edited(mote):
    mote("run", "deck.yaml")
    with h5py.File(OUT / NAMES[-1], "r+") as file:
        for part_type in set(PART_TYPES.values()):
            file[f"PartType{part_type}/Masses"][...] *= 2
    bodies, final = read_in_mote(mote, OUT / NAMES[-1], "units=solar")[0], table(OUT / "final.csv")
    np.testing.assert_allclose(vectors(bodies), vectors(final) * KPC / AU, rtol=1e-14)
    np.testing.assert_allclose(vectors(bodies, "v"), vectors(final, "v") * 1e5 * YEAR / AU, rtol=1e-14)
    np.testing.assert_allclose(bodies["m"], 2 * final["m"], rtol=1e-14)
    reduced = (f"system.file={OUT / NAMES[-1]}", "units=nbody")
    assert "G is 43009.2" in mote("check", "deck.yaml", sets=reduced, status=2).stderr


def test_resuming_removes_later_snapshots_and_gives_the_same_bytes(mote, device):
    run, changes = ("run", "deck.yaml", "--device", device), ("output.checkpoint.every=23",)
    mote(*run, "--out", "whole", sets=changes)
    time.sleep(1)  # HDF5's time stamps count seconds.
    mote(*run, sets=changes)
    assert "already finished" in mote(*run, "--resume", sets=changes).stderr
    for name in ("summary.json", "checkpoint.h5"):
        (OUT / name).unlink()
    (OUT / "snapshot_0010.hdf5.mote-partial").write_text("left by a kill")
    assert "at step 23" in mote(*run, "--resume", sets=changes).stderr
    assert snapshots(OUT) == snapshots("whole")
    mote(*run, "--resume", sets=("run.steps=70",))
    mote(*run, "--out", "longer", sets=("run.steps=70",))
    assert mote.results(OUT) == mote.results("longer")


def test_kills_leave_only_whole_snapshots(mote):
    changes = ("run.steps=120", "output.snapshots.every=1", "output.checkpoint.every=7")
    mote("run", "deck.yaml", "--out", "whole", sets=changes)
    expected = snapshots("whole")
    for index in (3, 30, 60):
        run = mote.start("run", "deck.yaml", "--resume", sets=changes)
        while run.poll() is None and not (OUT / f"snapshot_{index:04}.hdf5").exists():
            time.sleep(0.001)
        run.kill()
        run.communicate()
        assert all(path.read_bytes() == expected[path.name] for path in OUT.glob("*.hdf5"))
    mote("run", "deck.yaml", "--resume", sets=changes)
    assert snapshots(OUT) == expected


def test_a_full_disk_leaves_no_broken_snapshot(mote):
    full = subprocess.run(
        mote.command("run", "deck.yaml"),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (10_000, 10_000)),
        capture_output=True,
        text=True,
    )
    assert full.returncode == 1
    assert f"cannot write {OUT / NAMES[0]}: File too large" in full.stderr
    assert snapshots(OUT) == {}


@pytest.mark.parametrize(
    ("harm", "message"),
    [
        (lambda: (OUT / NAMES[1]).unlink(), "0001.hdf5 is missing"),
        (lambda: os.truncate(OUT / NAMES[1], 5000), "0001.hdf5 is shorter"),
        (lambda: shutil.copy(OUT / NAMES[0], OUT / NAMES[3]), "0003.hdf5 has been changed"),
    ],
)
def test_a_lost_snapshot_is_not_papered_over(mote, harm, message):
    mote("run", "deck.yaml")
    harm()
    before = snapshots(OUT)
    changes = () if "missing" in message else ("run.steps=50",)
    assert message in mote("run", "deck.yaml", "--resume", sets=changes, status=2).stderr
    assert snapshots(OUT) == before


def test_a_finished_run_writes_its_last_snapshot_again_if_that_is_lost(mote):
    stages = ("run=[{steps: 20, dt: 1.0e-4}, {steps: 20, dt: 1.0e-4}]",)
    mote("run", "deck.yaml", sets=stages)
    finished = snapshots(OUT)
    (OUT / NAMES[-1]).unlink()
    mote("run", "deck.yaml", "--resume", sets=stages)
    assert snapshots(OUT) == finished
    bare = ("run", "deck.yaml", "--resume", "--out", "bare", "--set", "output.checkpoint.at_end=false")
    mote(*bare, sets=stages)
    assert "already finished" in mote(*bare, sets=stages).stderr
    Path("bare", NAMES[-1]).unlink()
    assert "have changed since" in mote(*bare, sets=stages, status=2).stderr


def test_only_our_own_snapshots_are_replaced_and_only_on_request(mote):
    mote("run", "deck.yaml")
    Path("bare").mkdir()
    shutil.copy(OUT / NAMES[2], "bare")
    assert "already holds results" in mote("run", "deck.yaml", "--out", "bare", status=2).stderr
    own_input = (f"system.file={OUT / NAMES[2]}",)
    assert "which this deck reads" in mote("run", "deck.yaml", "--overwrite", sets=own_input, status=2).stderr
    assert "another output" in mote("check", "deck.yaml", sets=(f"output.final={NAMES[1]}",), status=2).stderr
    mote("run", "deck.yaml", "--overwrite", sets=("run.steps=10",))
    assert sorted(snapshots(OUT)) == NAMES[:2]
    write_hdf5(OUT / NAMES[3], "GADGET-2")
    assert "not written by Mote" in mote("run", "deck.yaml", "--overwrite", status=2).stderr
    mote("run", "melt.yaml", "--out", OUT, "--overwrite")
    assert list(snapshots(OUT)) == [NAMES[3]]


def test_info_fails_on_a_damaged_snapshot(mote):
    mote("run", "deck.yaml")
    assert "step        20" in mote("info", OUT / NAMES[2]).stdout
    os.truncate(OUT / NAMES[2], 9000)
    for path in (OUT / NAMES[2], OUT):
        assert f"{NAMES[2]}: it is damaged" in refusal(mote, path)


def test_a_series_and_a_foreign_file_can_be_drawn(mote, viewer):
    mote("run", "deck.yaml", sets=("output.snapshots.fields=[force, energy]",))
    for color in ("energy", "force"):
        mote("render", OUT, "--out", color, "--size", "160x120", sets=(f"view.color={color}",))
        assert len({path.read_bytes() for path in Path(color).glob("*.png")}) == 5
    write_binary("ics")
    mote("render", "ics", "--out", "foreign", "--size", "160x120")
    assert len(list(Path("foreign").glob("*.png"))) == 1


def test_a_table_may_have_radii(mote):
    Path("bodies.csv").write_text("m,x,y,z,radius\n1,0,0,0,0.25\n1,1,0,0,0\n")
    assert mote("info", "bodies.csv").stderr == ""
    Path("bodies.csv").write_text("m,x,y,z,radius\n1,0,0,0,-1\n")
    assert "bodies.csv:2: radius must not be negative" in refusal(mote, "bodies.csv")


# Other programs' files. The halo's mass is in the header, and the other bodies have their own.
TYPES = np.repeat([0, 1, 2], [4, 6, 2])
IDS = np.arange(12) * 3 + 5
POSITIONS, VELOCITIES = np.random.default_rng(2).normal(size=(2, 12, 3)).astype("f4").astype("f8")
MASSES = np.where(TYPES == 1, 0.5, np.arange(1, 13) / 8)
ALL = slice(None)
MEMBERS = [slice(0, 12, 2), slice(0, 0), slice(1, 12, 2)]
# Mpc, Msun and 100 km/s.
STATED_UNITS = {"UnitLength_in_cm": 1000 * KPC, "UnitMass_in_g": SUN, "UnitVelocity_in_cm_per_s": 1e7}
DIALECTS = {"GADGET-2": (1, 1e10, 1)} | dict.fromkeys(["GADGET-4", "AREPO", "SWIFT"], (1000, 1, 100))


def write_hdf5(path, dialect, rows=ALL, files=1, **header):
    width = {"GADGET-4": 3, "SWIFT": 7}.get(dialect, 6)
    count_type = "u8" if dialect == "GADGET-4" else "u4"
    with h5py.File(path, "w") as file:
        attributes = {
            "NumPart_ThisFile": np.bincount(TYPES[rows], minlength=width).astype(count_type),
            "NumPart_Total": np.bincount(TYPES, minlength=width).astype(count_type),
            "MassTable": np.where((np.arange(width) == 1) & (dialect != "SWIFT"), 0.5, 0),
            "NumFilesPerSnapshot": files,
            "Time": 0.25,
            "Redshift": 0.0,
            "BoxSize": 100.0,
        }
        if dialect == "GADGET-4":
            file.create_group("Parameters").attrs.update({**STATED_UNITS, "ComovingIntegrationOn": 0})
        else:
            attributes["NumPart_Total_HighWord"] = np.zeros(width, "u4")
        if dialect == "AREPO":
            attributes |= STATED_UNITS
        if dialect == "SWIFT":
            attributes |= {"Code": np.bytes_("SWIFT"), "BoxSize": [100.0] * 3, "Time": [0.25]}
            names = ("length in cgs (U_L)", "mass in cgs (U_M)", "time in cgs (U_t)")
            units = zip(names, (1000 * KPC, SUN, 1000 * KPC / 1e7), strict=True)
            file.create_group("Units").attrs.update({f"Unit {name}": [value] for name, value in units})
        file.create_group("Header").attrs.update(attributes | header)
        for part_type in set(TYPES[rows]):
            group, chosen = file.create_group(f"PartType{part_type}"), TYPES[rows] == part_type
            group["Coordinates"] = POSITIONS[rows][chosen]
            group.create_dataset("Velocities", data=VELOCITIES[rows][chosen], dtype="f4", compression="gzip")
            group["ParticleIDs"] = IDS[rows][chosen].astype(count_type)
            if attributes["MassTable"][part_type] == 0:
                group["Masses"] = MASSES[rows][chosen]


def write_binary(path, version=1, order="<", real="f4", integer="u4", rows=ALL, files=1, cosmology=None):
    counts, totals = (np.bincount(types, minlength=6) for types in (TYPES[rows], TYPES))
    moment, redshift, omega, hubble = cosmology or (0.25, 0, 0, 1)
    header = struct.pack(f"{order}6I6d2d8x", *counts, 0, 0.5, 0, 0, 0, 0, moment, redshift)
    header += struct.pack(f"{order}6I4xi4d96x", *totals, files, 100, omega, 0, hubble)
    arrays = {
        b"POS ": POSITIONS[rows].astype(order + real),
        b"VEL ": VELOCITIES[rows].astype(order + real),
        b"ID  ": IDS[rows].astype(order + integer),
        b"MASS": MASSES[rows][TYPES[rows] != 1].astype(order + real),
        b"U   ": np.ones(counts[0], order + real),
    }
    blocks = [(name, array.tobytes()) for name, array in arrays.items() if array.size]

    def record(data):
        marker = struct.pack(f"{order}I", len(data))
        return marker + data + marker

    with open(path, "wb") as file:
        for name, data in [(b"HEAD", header), *(blocks if version == 1 else reversed(blocks))]:
            if version == 2:
                file.write(record(name + struct.pack(f"{order}I", len(data) + 8)))
            file.write(record(data))


def expect_bodies(bodies, length=1, mass=1e10, velocity=1):
    assert list(bodies["id"]) == list(IDS)
    assert list(bodies["type"]) == [("gas", "halo", "disc")[part_type] for part_type in TYPES]
    np.testing.assert_allclose(vectors(bodies), POSITIONS * length, rtol=1e-13)
    np.testing.assert_allclose(vectors(bodies, "v"), VELOCITIES * velocity, rtol=1e-13)
    np.testing.assert_allclose(bodies["m"], MASSES * mass, rtol=1e-13)


@pytest.mark.parametrize("dialect", DIALECTS)
def test_each_hdf5_dialect_is_read_in_the_decks_units(mote, dialect):
    write_hdf5("ics.hdf5", dialect)
    bodies, warnings = read_in_mote(mote, "ics.hdf5")
    expect_bodies(bodies, *DIALECTS[dialect])
    assert "4 gas particles are read as collisionless" in warnings
    assert "cosmological" not in warnings
    expect_bodies(read_in_mote(mote, "ics.hdf5", "units=nbody", "system.units=nbody")[0], mass=1)
    description = mote("info", Path("ics.hdf5").rename("ics.h5")).stdout
    assert dialect in description
    assert "box         none" in description


@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize(("real", "integer"), [("f4", "u4"), ("f4", "u8"), ("f8", "u4")])
def test_binary_files_are_known_by_their_contents(mote, version, order, real, integer):
    write_binary("ics.data", version, order, real, integer)
    expect_bodies(read_in_mote(mote, "ics.data")[0])


@pytest.mark.parametrize("suffix", ["", ".hdf5"])
def test_any_member_names_its_whole_set(mote, suffix):
    def write(index, rows):
        if suffix:
            write_hdf5(f"snap.{index}.hdf5", "GADGET-2", rows, files=3)
        else:
            write_binary(f"snap.{index}", rows=rows, files=3)

    for index, rows in enumerate(MEMBERS):
        write(index, rows)
    for index in range(3):
        expect_bodies(read_in_mote(mote, f"snap.{index}{suffix}")[0])
    write(2, slice(1, 10, 2))
    assert "a total of 2 bodies of type 2, but there are 1" in refusal(mote, f"snap.0{suffix}")
    Path(f"snap.2{suffix}").rename("stray")
    assert f"snap.2{suffix} is missing" in refusal(mote, f"snap.0{suffix}")
    assert "the others cannot be found" in refusal(mote, "stray")


def test_cosmological_files_are_converted_to_physical_units(mote):
    write_binary("early", cosmology=(0.25, 3, 0.3, 0.7))
    write_binary("today", cosmology=(1, 0, 0.3, 0.7))
    write_hdf5("swift.hdf5", "SWIFT", Redshift=[3.0])
    for name, factors in [
        ("early", (0.25 / 0.7, 1e10 / 0.7, 0.5)),
        ("today", (1 / 0.7, 1e10 / 0.7, 1)),
        ("swift.hdf5", (250, 1, 100)),
    ]:
        assert "cosmology" in mote("run", "deck.yaml", sets=(f"system.file={name}",), status=2).stderr
        bodies, warnings = converted(mote, name)
        expect_bodies(bodies, *factors)
        assert "is cosmological" in warnings
    write_binary("isolated", cosmology=(0.25, 0, 0.3, 0.7))
    assert "may be cosmological" in mote("run", "deck.yaml", sets=("system.file=isolated",), status=2).stderr
    write_binary("isolated", cosmology=(2.5, 0, 0.3, 0.7))
    assert "HubbleParam 0.7" in mote("run", "deck.yaml", sets=("system.file=isolated",), status=2).stderr
    expect_bodies(read_in_mote(mote, "isolated", "system.units=galactic")[0])


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("PartType2/ParticleIDs", [5, 1], "the id 5 is used twice"),
        ("PartType2/ParticleIDs", np.array([2**63, 1], "u8"), "2^63"),
        ("PartType2/Coordinates", [[0, 0, 0], [0, np.nan, 0]], "body 38 has a position that is not finite"),
        ("PartType2/Masses", [1, -1], "body 38 has a mass that is negative"),
        ("PartType2/Masses", [1], "does not fit the 2 bodies"),
        ("PartType2/Masses", None, "no PartType2/Masses"),
        ("PartType2/Velocities", None, "lack velocities"),
        ("PartType2", None, "PartType2, which is missing"),
        ("Header", None, "not a Gadget snapshot"),
    ],
)
def test_bad_hdf5_contents_are_refused(mote, name, value, message):
    write_hdf5("bad.hdf5", "GADGET-2")
    with h5py.File("bad.hdf5", "r+") as file:
        del file[name]
        if value is not None:
            file[name] = value
    assert message in refusal(mote, "bad.hdf5")


@pytest.mark.parametrize(("count", "message"), [(10**12, "a run can hold"), (10**9, "claims more values")])
def test_absurd_counts_are_refused_before_allocating(mote, count, message):
    write_hdf5("bad.hdf5", "GADGET-4", NumPart_ThisFile=[count, 0, 0], NumPart_Total=[count, 0, 0])
    with h5py.File("bad.hdf5", "r+") as file:
        del file["PartType0/Coordinates"]
        file.create_dataset("PartType0/Coordinates", (count, 3), "f4", chunks=(1000, 3))
    assert message in refusal(mote, "bad.hdf5")


@pytest.mark.parametrize("version", [1, 2])
def test_cut_or_boastful_binary_files_are_refused(mote, version):
    write_binary("whole", version)
    whole = bytearray(Path("whole").read_bytes())
    for length in (100, 300, len(whole) // 2, len(whole) - 1):
        Path("cut").write_bytes(whole[:length])
        assert "cut short" in refusal(mote, "cut")
    header = 4 if version == 1 else 20
    for offset in (0, 96):
        struct.pack_into("<I", whole, header + offset, 10**9)
    Path("boast").write_bytes(whole)
    assert "their block has 144 bytes" in refusal(mote, "boast")


def test_the_arepo_merger_gives_its_counts_and_mass(mote, reference):
    path = reference / "gravity/arepo_merger_format1.dat"
    description = mote("info", path).stdout
    for name, count in {"gas": 8000, "halo": 12000, "disc": 8000, "bulge": 4000, "boundary": 2}.items():
        assert f"type        {name}: {count}\n" in description
    assert "mass        1.904801511e+12" in description
    assert json.loads(mote("forces", "deck.yaml", sets=(f"system.file={path}",)).stdout)["particles"] == 32002


def test_a_custom_gravitational_constant_sets_the_unit_of_velocity(mote):
    mote("run", "deck.yaml", sets=("units=nbody", "forces.gravity.G=4", "run.steps=0"))
    with h5py.File(OUT / NAMES[0]) as file:
        assert file["Units"].attrs["UnitVelocity_in_cm_per_s"] == pytest.approx(SCALES["nbody"][2] / 2)
    assert "103.7 km/s" in read_in_mote(mote, OUT / NAMES[0])[1]


def test_a_comoving_file_with_no_redshift_goes_by_its_time(mote):
    write_hdf5("start.hdf5", "GADGET-2", ComovingIntegrationOn=1)
    bodies, warnings = converted(mote, "start.hdf5")
    expect_bodies(bodies, 0.25, 1e10, 0.5)
    assert "at redshift 3 by its Time" in warnings


@pytest.mark.parametrize("mass", [0.5, 2])
def test_masses_that_disagree_with_the_table_are_refused(mote, mass):
    write_hdf5("both.hdf5", "GADGET-2")
    with h5py.File("both.hdf5", "r+") as file:
        file["PartType1/Masses"] = np.full(np.count_nonzero(TYPES == 1), mass, "f4")
    result = mote("check", "deck.yaml", sets=("system.file=both.hdf5",), status=0 if mass == 0.5 else 2)
    assert ("PartType1/Masses disagrees with the header's MassTable" in result.stderr) == (mass != 0.5)
    expect_bodies(read_in_mote(mote, "both.hdf5", "system.ignore=Masses")[0])


@pytest.mark.parametrize(("part_type", "name"), [(0, "gas"), (3, "bulge"), (6, "type6")])
def test_a_part_type_added_by_hand_goes_by_its_usual_name(mote, part_type, name):
    mote("run", "deck.yaml", sets=("run.steps=0", "output.snapshots.fields=[velocity, force, energy]"))
    with h5py.File(OUT / NAMES[0], "r+") as file:
        added = {"Coordinates": [[9.0] * 3], "Velocities": [[0.0] * 3], "Masses": [1e-4], "ParticleIDs": [0]}
        file.create_group(f"PartType{part_type}").update(added)
        for key in ("NumPart_ThisFile", "NumPart_Total"):
            file["Header"].attrs[key] = np.append(file["Header"].attrs[key], 0) + (np.arange(7) == part_type)
    bodies, _ = read_in_mote(mote, OUT / NAMES[0])
    assert (bodies[0]["type"], bodies[0]["m"]) == (name, pytest.approx(1e6))
    assert bodies[1:].tolist() == table(OUT / "final.csv").tolist()


def test_a_unit_stored_as_text_is_named(mote):
    write_hdf5("text.hdf5", "AREPO", UnitMass_in_g="1.989e43")
    assert "'UnitMass_in_g' of /Header is stored as text" in refusal(mote, "text.hdf5")
