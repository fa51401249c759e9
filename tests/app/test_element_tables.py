"""Tables of orbital elements with our own numbers, laid out as JPL's database and Horizons write them."""

from pathlib import Path

import numpy as np
import pytest
from gravity_decks import state_in, write_deck
from scipy.optimize import brentq
from scipy.spatial.transform import Rotation

GM = 39.476926408897626
AU_IN_KM = 149597870.7
SUN = {"name": "sun", "bodies": [{"mass": 1, "position": [1, 2, 3], "velocity": [0.1, 0, 0]}]}
ROCK = (2.5, 0.2, 10.0, 80.0, 70.0, 145.0)
DATABASE = (
    '"full_name","epoch","a","e","i","om","w","ma"\n"  1 Rock (A801, AA)",2460600.5,2.5,.2,10,80,70,145\n'
)


def state_of(a, e, inclination, node, argument, mean_anomaly):
    angle = brentq(lambda x: x - e * np.sin(x) - np.radians(mean_anomaly), -50, 50, xtol=1e-14)
    at = a * np.array([np.cos(angle) - e, np.sqrt(1 - e * e) * np.sin(angle), 0])
    moving = (
        np.sqrt(GM * a)
        / np.linalg.norm(at)
        * np.array([-np.sin(angle), np.sqrt(1 - e * e) * np.cos(angle), 0])
    )
    turn = Rotation.from_euler("ZXZ", [node, inclination, argument], degrees=True)
    return np.r_[turn.apply(at), turn.apply(moving)]


def read(mote, text, status=0, units="solar", **keys):
    Path("table.csv").write_bytes(text.encode())
    stage = {"time": 0, "integrator": "ias15"}
    write_deck([SUN, {"file": "table.csv", **keys}], stage, units=units, output={"final": "final.csv"})
    result = mote("run", "deck.yaml", "--out", "a", "--overwrite", status=status)
    if status != 0:
        return result.stderr
    state = np.hstack(state_in("a/final.csv")[1:])
    return state[1:] - state[0]


def horizons(units, length, rows=1, center="Sun (10)"):
    row = f"2460600.5, A.D. 2024-Oct-17 00:00:00.0000, 2.0E-01, {2 * length:.15E}, "
    row += f"1.0E+01, 8.0E+01, 7.0E+01, 1.45E+02, {2.5 * length:.15E},\n"
    stars = "*" * 70
    return (
        f"{stars}\nTarget body name: 1 Rock\nCenter body name: {center}\n"
        f"Output units    : {units}, deg\n{stars}\n"
        f"   JDTDB, Calendar Date (TDB), EC, QR, IN, OM, W, MA, A,\n{stars}\n$$SOE\n"
        + "".join(row.replace("600.5", f"{600 + day}.5") for day in range(rows))
        + f"$$EOE\n{stars}\n"
    )


LABELLED = """\
Center body name: Sun (10)
Output units    : AU-D, deg, Julian Day Number (Tp)
$$SOE
2460600.500000000 = A.D. 2024-Oct-17 00:00:00.0000 TDB
 EC= 2.0E-01 QR= 2.0E+00 IN= 1.0E+01
 OM= 8.0E+01 W = 7.0E+01 MA= 1.45E+02
 A = 2.5E+00 AD= 3.0E+00
$$EOE
"""

LAYOUTS = {
    "database": DATABASE,
    "as a spreadsheet saves it": "\ufeffMy asteroids\r\n\r\n" + DATABASE.upper().replace("\n", "\r\n"),
    "our own names": "a;e;inclination;node;argument;mean_anomaly\n2,5;0,2;10;80;70;145\n",
    "units in headings": "a (km)\te\ti [rad]\tnode\targument\tma\n"
    f"{2.5 * AU_IN_KM}\t0.2\t{np.pi / 18}\t80\t70\t145\n",
    "horizons in au": horizons("AU-D", 1),
    "horizons in km": horizons("KM-S", AU_IN_KM),
    "horizons with labels": LABELLED,
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_layout_gives_the_same_orbit_about_the_heaviest_body(mote, layout):
    assert read(mote, LAYOUTS[layout])[0] == pytest.approx(state_of(*ROCK), abs=1e-8)


def test_jpls_au_are_converted_to_the_decks_units(mote):
    parsec_in_au = 648000 / np.pi
    found = read(mote, DATABASE.replace("2.5,", "2.5e7,"), units="galactic")[0, :3]
    assert found * 1000 * parsec_in_au == pytest.approx(1e7 * state_of(*ROCK)[:3], rel=1e-9)


def test_rows_of_other_dates_are_refused_unless_an_epoch_moves_them(mote):
    text = DATABASE + '"2 Stone",2460235.25,1.5,.5,20,10,30,5\n'
    assert "not all of one moment" in read(mote, text, status=2)
    later = 5 + np.degrees(np.sqrt(GM / 1.5**3))
    assert read(mote, text, epoch=2460600.5)[1] == pytest.approx(
        state_of(1.5, 0.5, 20, 10, 30, later), abs=1e-7
    )


def test_a_comet_is_placed_by_its_time_of_pericentre(mote):
    """Barker's equation gives the time at which a parabola's true anomaly is a right angle."""
    days = 365.25 * np.sqrt(2 / GM) * (1 + 1 / 3)
    [state] = read(mote, f"epoch,e,q,i,om,w,tp\n2460600.5,1,1,0,0,0,{2460600.5 - days}\n")
    assert state[:3] == pytest.approx([0, 2, 0], abs=1e-8)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,e,i,om,w\n2,0.1,1,2,3\n", "needs the column mean_anomaly"),
        ("a,e,i,node,w,M\n2,0.1,1,2,3,4\n", "a mass or a mean anomaly"),
        ("a,e,i,om,w,ma\n2,1.5,1,2,3,4\n", "A hyperbola's a is negative"),
        ("a,e,i,om,w,ma\n2,0.1,1,,3,4\n", "is empty"),
        ("a,e,i,om,w,ma,n\n2,0.1,1,2,3,4,0.01\n", "mean motions"),
        (horizons("AU-D", 1, rows=2), "several times"),
        (horizons("AU-D", 1, center="Solar System Barycenter (0)"), "barycentre"),
        (horizons("AU-D", 1).replace("Output units", "Remark"), "in au or in km"),
    ],
)
def test_a_table_that_could_be_misread_is_refused(mote, text, message):
    assert message in read(mote, text, status=2)


NAMES = "a,e,mass,inclination,node,argument,mean_anomaly\n"
IN_RADIANS = "2.5,0.2,1e-9," + ",".join(map(str, np.radians(ROCK[2:]))) + "\n"


@pytest.mark.parametrize(
    "header",
    [
        NAMES + "au,,Mjup,rad,rad,rad,rad\n",
        f"# {NAMES}# au,-,M_J,rad,rad,rad,rad\n",
        NAMES.replace("a,", "a (au),", 1) + "# au,-,Mjup,rad,rad,rad,rad\n",
        "a_au,e,mass_mjup,Incl_rad,node_rad,argument_rad,mean_anomaly_rad\n",
    ],
)
def test_units_may_have_a_row_or_end_a_heading(mote, header):
    assert read(mote, header + IN_RADIANS)[0] == pytest.approx(state_of(*ROCK), rel=1e-10)
    assert state_in("a/final.csv")[0][1] == pytest.approx(9.546e-13, rel=1e-3, abs=0)


@pytest.mark.parametrize(
    ("header", "cause"),
    [
        ("# angles in radians\n" + NAMES, "speaks of 'radians'"),
        ("# - {name: mass, unit: jupiterMass, datatype: float64}\n" + NAMES, "speaks of 'jupitermass'"),
        (NAMES + "# masses in Earth masses\n", "speaks of 'earthmass'"),
        ("# units: au, Mjup, deg\n" + NAMES, "speaks of 'mjup'"),
        ("# masses in Jupiter-masses\n" + NAMES, "speaks of 'jupitermass'"),
        (NAMES.replace("mass", "GM (m^3/s^2)"), "must be in km^3/s^2"),
        ("Sizes in km\n" + NAMES, "speaks of 'km'"),
        *((NAMES.replace("mass", name), "may hold masses") for name in ("msini", "Mp (Mjup)", "planet_mass")),
    ],
)
def test_other_units_and_masses_are_not_passed_over(mote, header, cause):
    assert cause in read(mote, header + IN_RADIANS, status=2)


@pytest.mark.parametrize(
    "title",
    ["a in au, angles in degrees, diameter in km", "Orbits from radiant and speed", "Degrees, not radians"],
)
def test_an_ordinary_title_casts_no_doubt(mote, title):
    assert read(mote, f"# {title}\n{DATABASE}")[0] == pytest.approx(state_of(*ROCK), rel=1e-10)
