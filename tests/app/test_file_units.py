"""The units that a file of particles states are honoured, and those that it leaves open are asked for."""

import h5py
import numpy as np
import pytest
from particle_files import AU, SUN, YEAR, data_file, gro_file, particles, refusal, start, table, vectors

MOVING = "Velocities\n\n1 0.002 0 0\n2 -0.002 0 0\n"
COEFFICIENTS = "Pair Coeffs # lj/cut\n\n1 0.238 3.4\n"
WRITE_DATA = "LAMMPS data file via write_data, version 2 Aug 2023, timestep = 0, units = "
ARGON = (
    "types={Ar: {mass: 39.948}}",
    "system={lattice: {kind: fcc, cells: [3, 3, 3], constant: 5.3}, type: Ar, velocities: {temperature: 60}}",
    "forces={lj: {cutoff: 5, epsilon: 0.0104 eV, sigma: 3.4}}",
    "run={steps: 1, dt: 0.001 fs}",
    "output.snapshots=null",
)
KPC = 3.085678e21


@pytest.mark.parametrize("title", [WRITE_DATA + "real", "Argon, in real\u00a0units", "argon\n# units real"])
def test_a_data_file_in_other_units_is_converted(mote, title):
    atoms = particles(mote, "in.data", "metal", text=data_file(title, MOVING))
    np.testing.assert_allclose(atoms["vx"], [2, -2], rtol=1e-15)
    assert list(atoms["x"]) == [5, 8.8164]


def test_coefficients_in_other_units_are_refused(mote):
    message = refusal(mote, "in.data", "metal", text=data_file(WRITE_DATA + "real", COEFFICIENTS))
    assert "other units (real)" in message
    assert "ignore: coefficients" in message
    start(mote, "in.data", "real")
    start(mote, "in.data", "metal", "system.ignore=coefficients")
    unstated = data_file(sections=COEFFICIENTS)
    assert "other units (real)" in refusal(mote, "in.data", "metal", "system.units=real", text=unstated)


def test_a_data_file_in_nano_units_is_converted_with_its_box(mote):
    text = data_file(WRITE_DATA + "nano", MOVING, mass=39.948 / 602214.076)
    atoms = particles(mote, "in.data", "metal", text=text)
    np.testing.assert_allclose([atoms["x"][0], atoms["vx"][0], atoms["m"][0]], [50, 2e-5, 39.948], rtol=1e-14)
    assert "300" in mote("check", "start.yaml").stdout


def test_the_key_settles_only_what_the_file_leaves_open(mote):
    atoms = particles(mote, "in.data", "metal", "system.units=real", text=data_file(sections=MOVING))
    assert atoms["vx"][0] == pytest.approx(2, rel=1e-15)
    stated = data_file(WRITE_DATA + "real", MOVING)
    assert "file states a unit of velocity" in refusal(
        mote, "in.data", "real", "system.units=metal", text=stated
    )
    assert "give this part units: lj" in refusal(mote, "in.data", "lj")
    assert particles(mote, "in.data", "lj", "system.units=lj")["vx"][0] == 0.002
    assert "not a unit of length" in refusal(mote, "in.data", "real", "system.units={length: kg}")
    assert "only a file" in mote("check", "melt.yaml", sets=("system.units=real",), status=2).stderr
    assert "units: lj" in refusal(mote, "in.gro", "lj", text=gro_file([("AR", "AR")]))


@pytest.mark.parametrize(
    "name", ["end.data", "end.csv", "end.dump", "end.xyz", "end.gro", "end.h5md", "end.hdf5"]
)
def test_our_own_files_state_their_units(mote, name):
    mote("run", "melt.yaml", "--device", "cpu", sets=("units=real", *ARGON, f"output.final={name}"))
    box = ("box.size=[15.9, 15.9, 15.9]",) if name == "end.csv" else ()
    for source in (name, "checkpoint.h5"):
        start(mote, f"out/melt/{source}", "metal", *box)
        # A .gro file has four decimals of nm/ps.
        assert table("start/log.csv")["temperature"][0] == pytest.approx(
            60, rel=1e-4 if "gro" in source else 1e-5
        )
    if name != "end.hdf5":
        assert "other units" in refusal(mote, f"out/melt/{name}", "lj", *box)


def pair_in_xyz(column, speed, keys=""):
    return (
        '2\npbc="T T T" Lattice="20 0 0 0 20 0 0 0 20" '
        f"Properties=species:S:1:pos:R:3:mass:R:1:{column}:R:3 {keys}\n"
        f"Ar 5 5 5 39.95 {speed} 0 0\nAr 9 5 5 39.95 {-speed} 0 0\n"
    )


@pytest.mark.parametrize("units", ["metal", "real"])
@pytest.mark.parametrize("column", ["vel", "velo"])
def test_gpumd_and_libatoms_write_angstroms_per_femtosecond(mote, units, column):
    assert start(mote, "in.xyz", units, text=pair_in_xyz(column, 0.003)).stderr.count("in.xyz") == 0
    assert table("start/log.csv")["temperature"][0] == pytest.approx(288.29, abs=0.01)


@pytest.mark.parametrize(("column", "speed"), [("velo", 3), ("velocities", 0.003), ("velocity", 3)])
def test_other_velocities_in_xyz_need_their_unit(mote, column, speed):
    assert "units: {velocity" in refusal(mote, "in.xyz", "metal", text=pair_in_xyz(column, speed))
    assert particles(mote, "in.xyz", "real", "system.units={velocity: A/ps}")["vx"][0] == pytest.approx(
        speed / 1e3
    )
    start(mote, "in.xyz", "metal", "system.velocities={temperature: 10}")
    start(mote, "in.xyz", "metal", text=pair_in_xyz(column, 0))


@pytest.mark.parametrize(
    ("keys", "changes", "speed"),
    [
        ('mote_types="Ar" mote_units=metal', (), 0.003),
        ("units=metal", (), 0.003),
        ('velocity_unit="km/s"', (), 0.03),
        ("", ("system.units=metal",), 0.003),
    ],
)
def test_a_stated_unit_counts_for_more_than_the_custom(mote, keys, changes, speed):
    atoms = particles(mote, "in.xyz", "metal", *changes, text=pair_in_xyz("velo", 0.003, keys))
    assert atoms["vx"][0] == pytest.approx(speed, rel=1e-14)


@pytest.mark.parametrize("units", ["metal", "real"])
def test_ase_finds_the_temperature_of_our_xyz(mote, units):
    ase_io, ase_units = pytest.importorskip("ase.io"), pytest.importorskip("ase.units")
    mote("run", "melt.yaml", "--device", "cpu", sets=(f"units={units}", *ARGON, "output.final=end.xyz"))
    atoms = ase_io.read("out/melt/end.xyz")
    # ASE does not count the centre of mass out.
    assert atoms.get_temperature() == pytest.approx(60 * 107 / 108, rel=1e-5)
    np.testing.assert_allclose(atoms.arrays["velo"], atoms.get_velocities() * ase_units.fs, rtol=1e-7)
    atoms.write("same.xyz")
    start(mote, "same.xyz", units)
    assert table("start/log.csv")["temperature"][0] == pytest.approx(60, rel=1e-4)
    atoms.set_momenta(2 * atoms.get_momenta())
    atoms.write("hotter.xyz")
    assert "ignore: 'velo'" in refusal(mote, "hotter.xyz", units)
    start(mote, "hotter.xyz", units, "system.ignore=velo")
    assert table("start/log.csv")["temperature"][0] == pytest.approx(240, rel=1e-5)


@pytest.mark.parametrize(
    "header",
    [
        "name,x (km),y (km),z (km),vx (km/s),vy (km/s),vz (km/s),mass (kg)",
        "name,X [km],Y [km],Z [km],V_x [km s-1],V_y [km s^-1],V_z [kms],M [kg]",
        "name,x_km,y_km,z_km,vx_km_s,vy_km_per_s,vz_kms,mass_kg",
        "name,x,y,z,vx,vy,vz,m\n,km,km,km,km/s,km/s,km/s,kg",
        "name x (km) y (km) z (km) vx (km / s) vy (km/s) vz (km/s) m (kg)",
    ],
)
def test_units_in_a_tables_header_are_honoured(mote, header):
    rows = "star,0,0,0,0,0,0,2e30\nplanet,1.5e8,0,0,0,30,0,6e24\n"
    text = f"{header}\n{rows if ',' in header else rows.replace(',', ' ')}"
    planet = particles(mote, "in.csv", "solar", text=text)[1]
    expected = [1.5e11 / AU, 3e4 * YEAR / AU, 6e24 / SUN]
    np.testing.assert_allclose([planet["x"], planet["vy"], planet["m"]], expected, rtol=1e-14)
    assert "particles   2" in mote("info", "in.csv").stdout
    assert "units: nbody" in refusal(mote, "in.csv", "nbody")


def test_columns_of_one_kind_may_differ_in_their_units(mote):
    for header, place in (("x (au),y (km)", [1, 1e3 / AU]), ("x,y", [1, 1])):
        body = particles(mote, "in.csv", "solar", text=f"{header},z,m,radius (km)\n1,1,0,1,7e5\n")[0]
        np.testing.assert_allclose([body["x"], body["y"], body["radius"]], [*place, 7e8 / AU], rtol=1e-14)


@pytest.mark.parametrize(
    ("header", "cause"),
    [
        ("x (km),y (km),z (km),vx,vy,vz,m (kg)", "the velocities do not"),
        ("x,y,z,vx (furlong/d),vy,vz,m", "is not known"),
        ("Velocities in km/s\nx,y,z,vx,vy,vz,m", "speaks of 'km/s'"),
        ("# positions in parsecs\nx,y,z,vx,vy,vz,m", "speaks of 'parsecs'"),
        ("# mass in units of 1e10 Msun\nx,y,z,vx,vy,vz,m", "speaks of '1e10 msun'"),
    ],
)
def test_a_table_that_hints_at_other_units_needs_them(mote, header, cause):
    assert cause in refusal(mote, "in.csv", "solar", text=f"{header}\n1,0,0,30,0,0,1\n")
    body = particles(mote, "in.csv", "solar", "system.units={velocity: km/s}")[0]
    assert body["vx"] == pytest.approx(3e4 * YEAR / AU, rel=1e-14)


def test_a_row_of_units_may_be_a_comment(mote):
    text = "# x y z vx vy vz m\n# pc pc pc km/s km/s km/s Msun\n250 0 0 0 0 0 1\n"
    assert particles(mote, "in.csv", "galactic", text=text)["x"] == pytest.approx(0.25)


def test_a_table_from_horizons_is_in_au_per_day(mote):
    header = "JDTDB, Calendar Date (TDB), X, Y, Z, VX, VY, VZ,\n"
    row = "2460600.5, A.D. 2024-Oct-17 00:00:00.0000, 1.6, -2.4, -0.37, 8.0E-03, 5.0E-03, -1.3E-03,\n"
    massless = "system.tracers=true"
    assert "Horizons" in refusal(mote, "in.csv", "solar", massless, text=header + row)
    whole = f"Output units    : AU-D\n****\n{header}****\n$$SOE\n{row}$$EOE\n****\nTIME\n"
    for changes, text in ((("system.units={length: au, velocity: au/day}",), None), ((), whole)):
        mote("convert", "in.csv", "any.csv", "--overwrite")
        body = particles(mote, "in.csv", "solar", massless, *changes, text=text)
        np.testing.assert_allclose(vectors(body, "v"), np.array([[8e-3, 5e-3, -1.3e-3]]) * 365.25, rtol=1e-14)
    later = whole.replace("$$EOE", row.replace("600.5", "601.5") + "$$EOE")
    assert "not all of one moment" in refusal(mote, "in.csv", "solar", massless, text=later)


def write_pair(path, described=None, **header):
    """Two bodies, 7 units of length apart and of 0.7 units of mass each."""
    with h5py.File(path, "w") as file:
        counts = {"NumPart_ThisFile": [0, 2], "NumPart_Total": [0, 2], "NumFilesPerSnapshot": 1}
        file.create_group("Header").attrs.update(counts | {"Time": 1.0, "HubbleParam": 0.7} | header)
        group = file.create_group("PartType1")
        group.update({"Coordinates": [[0.0, 0, 0], [7, 0, 0]], "Velocities": [[0.0, 0, 0], [0, 100, 0]]})
        group.update({"Masses": [0.7, 0.7], "ParticleIDs": [1, 2]})
        for name, attributes in (described or {}).items():
            group[name].attrs.update(attributes)


def expect_pair(bodies, length=10, mass=1e10):
    np.testing.assert_allclose(
        [bodies["x"][1], bodies["vy"][1], bodies["m"][1]], [length, 100, mass], rtol=4e-4
    )


GIZMO = {"UnitLength_In_CGS": KPC / 0.7, "UnitMass_In_CGS": 1.989e43 / 0.7, "UnitVelocity_In_CGS": 1e5}
AREPO = {"UnitLength_in_cm": KPC, "UnitMass_in_g": 1.989e43, "UnitVelocity_in_cm_per_s": 1e5}


@pytest.mark.parametrize("units", [GIZMO, AREPO])
def test_h_is_applied_once_and_a_cosmological_file_needs_its_universe(mote, units):
    write_pair("in.hdf5", ComovingIntegrationOn=1, **units)
    mote("convert", "in.hdf5", "out.csv")
    expect_pair(table("out.csv"))
    for deck_units in ("galactic", "nbody"):
        assert "file's header: cosmology.omega_m" in refusal(mote, "in.hdf5", deck_units)
    expect_pair(particles(mote, "out.csv", "galactic"))


def test_h_in_an_isolated_system_is_stated_or_asked_for(mote):
    write_pair("in.hdf5", **GIZMO)
    expect_pair(particles(mote, "in.hdf5", "galactic"))
    write_pair("in.hdf5", **AREPO)
    assert "HubbleParam 0.7" in refusal(mote, "in.hdf5", "galactic")
    expect_pair(particles(mote, "in.hdf5", "galactic", "system.units=galactic"), 7, 0.7e10)
    expect_pair(
        particles(mote, "in.hdf5", "galactic", "system.units={length: 1.4286 kpc, mass: 1.4286e10 Msun}")
    )
    sizes = {"Coordinates": 1000 * KPC, "Masses": 1.989e43}
    write_pair("in.hdf5", {name: {"to_cgs": size, "h_scaling": -1} for name, size in sizes.items()})
    expect_pair(particles(mote, "in.hdf5", "galactic"), 1e4)


def test_gadgets_usual_units_are_assumed_only_among_galaxies(mote):
    write_pair("in.hdf5", HubbleParam=1)
    expect_pair(particles(mote, "in.hdf5", "galactic"), 7, 0.7e10)
    assert "states no units" in refusal(mote, "in.hdf5", "solar")
    expect_pair(particles(mote, "in.hdf5", "solar", "system.units=solar"), 7, 0.7)
    write_pair("in.hdf5", HubbleParam=1, **AREPO)
    assert "G is 430" in refusal(mote, "in.hdf5", "nbody")
    expect_pair(particles(mote, "in.hdf5", "nbody", "forces.gravity.G=43021"), 7, 0.7)


@pytest.mark.parametrize(
    "title", ["Cu metal unit cell", "MOF with 2 metal units and linkers", "20 repeat units, metal chain"]
)
def test_ordinary_words_in_a_title_state_no_units(mote, title):
    assert list(particles(mote, "in.data", "real", text=data_file(title, MOVING))["vx"]) == [0.002, -0.002]


XYZ_ATOM = "1\n%s\nAr 1 2 3\n"
PROPERTIES = "Properties=species:S:1:pos:R:3 "


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("in.data", data_file("positions in nm")),
        ("in.data", data_file().replace("xlo xhi", "xlo xhi # nm")),
        ("in.data", data_file(sections=MOVING.replace("Velocities", "Velocities # m/s"))),
        ("in.data", data_file("energies in eV", COEFFICIENTS)),
        ("in.data", data_file(sections=COEFFICIENTS.replace("3.4", "3.4 # kJ/mol"))),
        ("in.csv", "positions in nanometres\nm,x,y,z\n40,1,2,3\n"),
        ("in.csv", "m,x,y,z\n40,1,2,3\n# all lengths in nm\n"),
        ("in.xyz", XYZ_ATOM % "bohr"),
        ("in.xyz", XYZ_ATOM % (PROPERTIES + 'comment="positions in bohr"')),
    ],
    ids=range(9),
)
def test_a_remark_about_other_units_must_be_answered(mote, name, text):
    assert "speaks of" in refusal(mote, name, "real", text=text)
    start(mote, name, "real", "system.units=real")


@pytest.mark.parametrize(("key", "size"), [("units=nm", 10), ('unit="bohr"', 0.529177210903)])
def test_the_units_key_of_an_xyz_file_may_name_a_length(mote, key, size):
    assert particles(mote, "in.xyz", "real", text=XYZ_ATOM % (PROPERTIES + key))["x"] == pytest.approx(size)


@pytest.mark.parametrize(("heading", "value"), [("charge (e)", 2), ("q", 2), ("charge (C)", 3.204353268e-19)])
def test_charges_keep_their_own_unit_in_a_table_in_si(mote, heading, value):
    text = f"x (m),y (m),z (m),vx (m/s),vy (m/s),vz (m/s),m (kg),{heading}\n1e-9,0,0,1,0,0,1e-26,{value}\n"
    assert particles(mote, "in.csv", "real", text=text)["charge"] == pytest.approx(2)
    assert "statC" in refusal(mote, "in.csv", "real", text=text.replace(heading, "q [statC]"))
    assert "may hold charges" in refusal(mote, "in.csv", "real", text=text.replace(heading, "partial_charge"))


def write_two_bodies(header=None, parameters=None, unit=None):
    with h5py.File("in.hdf5", "w") as file:
        counts = {"NumPart_ThisFile": [0, 2], "NumPart_Total": [0, 2], "MassTable": [0.0, 1]}
        file.create_group("Header").attrs.update(counts | (header or {}))
        file.create_group("Parameters").attrs.update(parameters or {})
        file["PartType1/Coordinates"] = [[0.0, 0, 0], [1, 0, 0]]
        file["PartType1/Coordinates"].attrs.update({"units": unit} if unit else {})
        file["PartType1/Velocities"] = np.zeros((2, 3))
        file["PartType1/ParticleIDs"] = [1, 2]


def test_a_gadget_files_own_constant_of_gravity_is_not_dropped(mote):
    ones = dict.fromkeys(("UnitLength_in_cm", "UnitMass_in_g", "UnitVelocity_in_cm_per_s"), 1.0)
    write_two_bodies(parameters=ones | {"GravityConstantInternal": 1.0})
    assert list(particles(mote, "in.hdf5", "nbody")["x"]) == [0, 1]
    write_two_bodies(parameters={"GravityConstantInternal": 1.0})
    assert "forces.gravity.G" in refusal(mote, "in.hdf5", "galactic")
    write_two_bodies(parameters={"GravityConstantInternal": 43007.1})
    start(mote, "in.hdf5", "galactic")


def test_a_gadget_dataset_may_name_its_unit(mote):
    write_two_bodies(unit="Mpc")
    assert particles(mote, "in.hdf5", "galactic")["x"] == pytest.approx([0, 1000])
    write_two_bodies(unit="Mpc/h")
    assert "Mpc/h" in refusal(mote, "in.hdf5", "galactic")


def test_initial_conditions_with_only_a_scale_factor_may_be_cosmological(mote):
    write_two_bodies({"Time": 0.02, "Omega0": 0.3, "Redshift": 0.0})
    assert "cosmological" in refusal(mote, "in.hdf5", "galactic")
    start(mote, "in.hdf5", "galactic", "system.units=galactic")
