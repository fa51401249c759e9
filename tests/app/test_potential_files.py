"""Potential files: every value is accounted for, units are never guessed, and tables are not left."""

import itertools
import json
import math
from pathlib import Path

import numpy as np
import pytest
from conftest import ROOT

COPPER = (ROOT / "inputs/copper_nanowire.eam").read_text()
SILICON = "Si Si Si 2.1683 2.0951 1.8 21 1.2 -0.333333333333 7.049556277 0.6022245584 4 0 0\n"
TERSOFF = "Si Si Si 3 1 1.3 4.8 2 0 23 0.34 1.3 95 3 0.2 3.2 3265\n"
PLAIN = "PLAIN\nN 3 R 1.0 2.0\n\n1 1.0 1.0 2.0\n2 1.5 0.25 1.0\n3 2.0 0.0 0.0\n\n"
KCAL_PER_EV = 23.060549


def write_case(forces: str, text: str, atoms, masses=(28.0855,), units="metal", name="potential") -> None:
    """`atoms` are (type, x, y, z)."""
    Path(name).write_text(text)
    lines = ["atoms", "", f"{len(atoms)} atoms", f"{len(masses)} atom types"]
    lines += [f"0 20 {axis}lo {axis}hi" for axis in "xyz"]
    lines += ["", "Masses", "", *(f"{k + 1} {mass}" for k, mass in enumerate(masses))]
    lines += [
        "",
        "Atoms # atomic",
        "",
        *(f"{k + 1} {' '.join(map(str, atom))}" for k, atom in enumerate(atoms)),
    ]
    Path("atoms.data").write_text("\n".join(lines) + "\n")
    Path("case.yaml").write_text(f"units: {units}\nsystem: {{file: atoms.data}}\nforces: {{{forces}}}\n")


def dimer(distance: float):
    return [(1, 5, 5, 5), (1, 5 + distance, 5, 5)]


def energy(mote, *changes: str, device: str = "cpu") -> float:
    result = mote("forces", "case.yaml", "--device", device, "--precision", "double", sets=changes)
    return json.loads(result.stdout)["energy"]["potential"]


def refusal(mote, *changes: str) -> str:
    return mote("check", "case.yaml", sets=changes, status=2).stderr


def sw_pair(r: float) -> float:
    s = r / 2.0951
    return 7.049556277 * 2.1683 * (0.6022245584 * s**-4 - 1) * math.exp(1 / (s - 1.8))


def toy_eam(elements: int, densities_each: int, grid_end: str = "", cutoff: float = 5) -> str:
    """F = -rho, rho = 5 - r, and no pair energy."""
    lines = [
        "UNITS: metal",
        "",
        "",
        f"{elements} " + " ".join("ABC"[:elements]),
        f"6 1 6 1 {cutoff} {grid_end}",
    ]
    for _ in range(elements):
        lines += ["1 28.0855 1 fcc", "0 -1 -2 -3 -4 -5", *["5 4 3 2 1 0"] * densities_each]
    return "\n".join(lines + ["0 0 0 0 0 0"] * (elements * (elements + 1) // 2)) + "\n"


@pytest.mark.parametrize(("elements", "densities_each"), [(1, 1), (2, 1), (2, 2), (3, 1), (3, 3)])
def test_setfl_and_finnis_sinclair_are_told_apart_however_short(mote, elements, densities_each):
    text = toy_eam(elements, densities_each) + "End of the file, 2007\n"
    write_case("eam: {file: potential, elements: {1: A}}", text, dimer(2.5))
    assert energy(mote) == pytest.approx(-5, rel=1e-12)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (toy_eam(1, 1, grid_end="5.0"), "eam/he"),
        (toy_eam(2, 1) + "# h(x)\n4 1.05 -1.04 2.88 -3.44 1.45\n", "eam/cd"),
        (toy_eam(2, 1) + "0 0 0 0 0 0\n" * 6, "ADP"),
        (toy_eam(1, 1) + "7\n", "does not account for"),
        (toy_eam(2, 1).replace("2 1 0\n", "2 1 0 0\n", 1), "check Nrho and Nr"),
        (toy_eam(1, 1, cutoff=9).replace("2 1 0\n", "2 1 1\n"), "its tables end at 5"),
        (toy_eam(1, 1).replace("metal", "electron"), "only metal, real and lj"),
    ],
    ids=["he", "cd", "adp", "one more", "padded", "short", "hartree"],
)
def test_an_eam_file_with_values_of_no_meaning_is_refused(mote, text, message):
    write_case("eam: {file: potential, elements: {1: A}}", text, dimer(2.5))
    assert message in refusal(mote)


@pytest.mark.parametrize(("name", "comment"), [("Si.gw", ""), ("potential", "# Gao-Weber parameters\n")])
def test_a_gao_weber_file_is_not_taken_for_tersoffs(mote, name, comment):
    write_case(f"tersoff: {{file: {name}}}", comment + TERSOFF, dimer(2.3), name=name)
    assert "file_style: tersoff" in refusal(mote)
    bond = 3265 * math.exp(-3.2 * 2.3) - 95 * math.exp(-1.3 * 2.3)
    assert energy(mote, "forces.tersoff.file_style=tersoff") == pytest.approx(bond, rel=1e-12)


@pytest.mark.parametrize(("tolerance", "gamma"), [(0.01, 1.2), (0.5, 1.2), (1e-4, 0.6)])
def test_a_tolerance_shortens_stillinger_and_webers_cutoff(mote, device, tolerance, gamma):
    text = SILICON.replace("4 0 0", f"4 0 {tolerance}").replace(" 1.2 ", f" {gamma} ")
    cutoff = 2.0951 * (1.8 + min(gamma, 1) / math.log(min(tolerance, 0.01)))
    for r, expected in ((cutoff - 1e-3, sw_pair(cutoff - 1e-3)), (cutoff + 1e-3, 0)):
        write_case("sw: {file: potential}", text, dimer(r))
        assert energy(mote, device=device) == pytest.approx(expected, rel=1e-10)


@pytest.mark.parametrize(
    ("units", "comment", "factor"),
    [
        ("metal", "", 1),
        ("real", "", None),
        ("real", "# mW water, in kcal/mol", 1),
        ("metal", "# mW water, in kcal/mol", None),
        ("real", '# these entries are in LAMMPS "metal" units:', None),
        ("real", "# Silicon\n\n# UNITS: metal", KCAL_PER_EV),
        ("metal", "# Units: kcal/mol", 1 / KCAL_PER_EV),
    ],
)
def test_units_are_stated_or_asked_for(mote, units, comment, factor):
    write_case("sw: {file: potential}", f"{comment}\n{SILICON}", dimer(2.4), units=units)
    if factor is None:
        assert "forces.sw.units" in refusal(mote)
        factor = KCAL_PER_EV if units == "real" else 1
        assert energy(mote, "forces.sw.units=metal") == pytest.approx(factor * sw_pair(2.4), rel=1e-12)
        factor /= KCAL_PER_EV
        assert energy(mote, "forces.sw.units=real") == pytest.approx(factor * sw_pair(2.4), rel=1e-12)
    else:
        assert energy(mote) == pytest.approx(factor * sw_pair(2.4), rel=1e-12)


def test_units_of_eam_and_of_tables(mote):
    write_case("eam: {file: potential}", toy_eam(1, 1), dimer(2.5), units="real")
    assert "is in eV, but this term's units say kcal/mol" in refusal(mote, "forces.eam.units=real")
    Path("potential").write_text(toy_eam(1, 1).replace("UNITS: metal", ""))
    assert "forces.eam.units" in refusal(mote)
    assert energy(mote, "forces.eam.units=metal") == pytest.approx(-5 * KCAL_PER_EV, rel=1e-12)
    write_case("table: {file: potential, keyword: PLAIN}", "# r, E in eV\n" + PLAIN, dimer(1.5), units="real")
    assert "forces.table.units" in refusal(mote)
    assert energy(mote, "forces.table.units=metal") == pytest.approx(0.25 * KCAL_PER_EV, rel=1e-12)


@pytest.mark.parametrize(
    ("term", "text", "mass"), [("eam", COPPER, 63.546), ("sw", SILICON, 28.085)], ids=["eam", "sw"]
)
def test_a_placeholder_mass_is_refused(mote, term, text, mass):
    run = "run={steps: 1, dt: 0.001}"
    write_case(f"{term}: {{file: potential}}", text, dimer(2.5), masses=(1,))
    assert f"types: {{1: {{mass: {mass}" in refusal(mote, run)
    mote("check", "case.yaml", sets=(run, "types={1: {mass: 1}}"))
    write_case(f"{term}: {{file: potential}}", text, dimer(2.5), masses=(round(mass, 1),))
    mote("check", "case.yaml", sets=(run,))


def test_bonded_atoms_of_a_many_body_term_need_whole_factors(mote):
    write_case("sw: {file: potential}, ignore: bonds", SILICON, dimer(2.4))
    text = Path("atoms.data").read_text().replace("2 atoms", "2 atoms\n1 bonds\n1 bond types")
    text = text.replace("atomic\n\n1 1", "molecular\n\n1 1 1").replace("\n2 1 7.4", "\n2 1 1 7.4")
    Path("atoms.data").write_text(text + "\nBonds\n\n1 1 1 2\n")
    assert "forces.special" in refusal(mote)
    assert "forces.special" in refusal(mote, "forces.special.lj=[0.5, 1, 1]")
    assert energy(mote, "forces.special.lj=[0, 0, 0]") == 0
    assert energy(mote, "forces.special.lj=[1, 1, 1]") == pytest.approx(sw_pair(2.4), rel=1e-12)


def test_a_funcfl_file_serves_another_element_only_if_told_to(mote):
    text = "Copper\n29 63.55 3.6 fcc\n6 1 6 1 5\n0 -1 -2 -3 -4 -5\n0 0 0 0 0 0\n5 4 3 2 1 0\n"
    write_case("eam: {file: potential}", text, dimer(2.5))
    assert "the file is for Cu" in refusal(mote, "system.type=Ni")
    assert energy(mote, "system.type=Ni", "forces.eam.elements={Ni: Cu}") == pytest.approx(-5, rel=1e-12)


@pytest.mark.parametrize("precision", ["mixed", "double"])
def test_a_density_past_the_table_stops_every_command(mote, device, precision):
    atoms = [(1, 15, 15, 15), (1, 3.5, 5, 5), (1, 5, 5, 5), (1, 6.5, 5, 5)]
    write_case("eam: {file: potential}", toy_eam(1, 1), atoms)
    for command in ("forces", "run"):
        options = ("--device", device, "--precision", precision)
        message = mote(command, "case.yaml", *options, sets=("run={steps: 1, dt: 0.001}",), status=1).stderr
        assert "at step 0, particle 2 (type 1) has a density outside the EAM table" in message
    assert energy(mote, "forces.eam.extrapolate=true", device=device) == pytest.approx(-18, rel=1e-12)


def write_closing_atoms() -> None:
    """With no forces, each has a density of 5 - r, which passes the table's 2.5 during step 11."""
    text = toy_eam(1, 1).replace("6 1 6 1", "6 0.5 6 1").replace("0 -1 -2 -3 -4 -5", "0 0 0 0 0 0")
    write_case("eam: {file: potential}", text, dimer(3.55))
    with open("atoms.data", "a") as file:
        file.write("\nVelocities\n\n1 50 0 0\n2 -50 0 0\n")
    with open("case.yaml", "a") as file:
        file.write("run: {steps: 20, dt: 0.001}\n")


@pytest.mark.parametrize("every", [1, 100])
def test_a_run_stops_at_the_step_that_leaves_the_table(mote, device, every):
    write_closing_atoms()
    result = mote("run", "case.yaml", "--device", device, sets=(f"output.log.every={every}",), status=1)
    assert "at step 11, particle 1 " in result.stderr
    assert len(Path("out/case/log.csv").read_text().splitlines()) == (12 if every == 1 else 2)


def test_ranks_stop_at_the_step_that_leaves_the_table(mote, mpi):
    write_closing_atoms()
    assert "at step 11, particle 1 " in mote("run", "case.yaml", "--device", "cpu", status=1, ranks=2).stderr


@pytest.mark.parametrize(
    ("other", "message"),
    [
        ("OTHER\nN 2 BITMAP 1 2\n\n1 1 0 0\n2 2 0 0\n\n", "BITMAP"),
        ("OTHER\nN 3\n\n1 1 0 0\n2 2 0 0\n\n", "row 3"),
        ("OTHER\nN 2\n\n1 1 0 0 7\n2 2 0 0 7\n\n", "this one has more"),
        ("OTHER\nN 2\n\n1 1 0 0\n2 2 0 0\n\nOTHER\nN 2\n\n1 1 0 0\n2 3 0 0\n\n", "used twice"),
    ],
    ids=["bitmap", "short", "wide", "twice"],
)
def test_a_faulty_table_matters_only_if_it_is_used(mote, other, message):
    for text in (other + PLAIN, PLAIN + other + PLAIN):
        write_case("table: {file: potential, keyword: PLAIN}", text, dimer(1.5), units="lj")
        assert energy(mote) == 0.25
    assert message in refusal(mote, "forces.table.keyword=OTHER")


def test_a_table_that_contradicts_itself_needs_a_column_to_go_by(mote):
    text = "PLAIN\nN 5\n\n" + "".join(f"{r} {r} {(5 - r) ** 2} {6 * (5 - r)}\n" for r in range(1, 6))
    write_case("table: {file: potential, keyword: PLAIN}", text, dimer(2.5), units="lj")
    assert "the forces of PLAIN are not -dE/dr" in refusal(mote)
    assert energy(mote, "forces.table.trust=energy") == pytest.approx(2.5**2, rel=1e-12)
    assert energy(mote, "forces.table.trust=force") == pytest.approx(3 * 2.5**2, rel=1e-12)


# From LAMMPS's pe/atom and stress/atom, in eV.
SHARES = {
    "sw": [
        [-2.59194302, -5.45402903, -2.44773184, -0.80981539, -0.59129095, 0.55500792, 0.96072189],
        [-1.55805582, -4.39832713, 0.40303238, 0.48435726, -0.50969775, -0.08609297, -0.72514407],
        [-0.80765660, -1.51707103, -0.50108891, -0.11886497, 0.54107417, 0.23921822, -0.16921988],
        [-1.90190286, 0.53729562, -1.32419669, -0.73454143, 0.58098263, -0.22047081, 1.02499922],
        [-1.86926448, 0.77015310, 0.47241932, 0.60082446, -0.47404508, 0.61838417, -0.52261262],
    ],
    "tersoff": [
        [-1.51296111, -14.14822143, -6.03399153, -2.25451927, 0.10022925, 0.44226322, 2.89141103],
        [-1.25692824, -10.21229985, -0.23865516, -0.08497823, -1.33776167, -0.18447977, 0.01080478],
        [-0.87180670, -3.12751801, -0.75741919, -0.16478091, 1.46667711, 0.69306262, -0.33825561],
        [-1.75666509, -1.09775007, -4.22376643, -1.83024631, 0.57954388, -0.66438536, 2.71672119],
        [-2.08373087, -1.77179678, -1.04538119, -0.48038595, -0.70220414, 0.04377968, 0.62518065],
    ],
}


def write_cluster(term: str) -> None:
    text = ""
    for k, names in enumerate(itertools.product(("Si", "C"), repeat=3)):
        s = 1 - 0.03 * (names.count("C") if names[1] != names[2] else 1.5 * names[:2].count("C"))
        sw = f"{2 / s} {2 * s} 1.8 21 1.2 -0.3 7.05 0.6 4 0 0"
        tersoff = f"3 1 1.3 4.8 2 -0.2 {0.8 + 0.1 * k} 0.33 1.3 {95 * s} 2.8 0.3 3.2 {3000 * s}"
        text += f"{' '.join(names)} {sw if term == 'sw' else tersoff}\n"
    atoms = [
        (1, 10, 10, 10),
        (2, 11.9, 10.3, 10),
        (1, 8.1, 10.9, 10.4),
        (2, 10.2, 8.3, 11.1),
        (1, 12.4, 8.6, 11.5),
    ]
    write_case(
        f"{term}: {{file: potential, elements: {{1: Si, 2: C}}}}", text, atoms, masses=(28.0855, 12.011)
    )
    with open("case.yaml", "a") as file:
        file.write("run: {steps: 0, dt: 0.001}\n")
        file.write("output:\n  snapshots:\n")
        file.write("    {every: 1, format: lammps_dump, precision: float64, fields: [energy, stress]}\n")


def shares_in(folder: str) -> np.ndarray:
    lines = Path(folder, "trajectory.dump").read_text().splitlines()
    first = next(k for k, line in enumerate(lines) if line.startswith("ITEM: ATOMS"))
    table = np.genfromtxt(lines[first + 1 :], names=lines[first].split()[2:])
    stresses = [table[f"stress_{axes}"] / 1.6021765e6 for axes in ("xx", "yy", "zz", "xy", "xz", "yz")]
    return np.transpose([table["energy"], *stresses])


@pytest.mark.parametrize("term", SHARES)
@pytest.mark.parametrize(("precision", "bound"), [("double", 1e-8), ("mixed", 5e-5)])
def test_atoms_have_lammps_shares_of_many_body_energy_and_stress(mote, device, term, precision, bound):
    write_cluster(term)
    mote("run", "case.yaml", "--device", device, "--precision", precision)
    assert shares_in("out/case") == pytest.approx(np.array(SHARES[term]), abs=bound)


@pytest.mark.parametrize("term", SHARES)
def test_ranks_give_the_same_shares(mote, mpi, term):
    write_cluster(term)
    mote("run", "case.yaml", "--device", "cpu", "--precision", "double", ranks=2)
    assert shares_in("out/case") == pytest.approx(np.array(SHARES[term]), abs=1e-8)


@pytest.mark.parametrize("remark", ["units real", "energies in Ry", "epsilon/kB in K", "sigma in nm"])
def test_a_remark_about_other_units_must_be_answered(mote, remark):
    write_case("sw: {file: potential, elements: {1: Si}}", f"# {remark}\n{SILICON}", dimer(2.5))
    assert "forces.sw.units" in refusal(mote) or "Give this term units" in refusal(mote)
    assert energy(mote, "forces.sw.units=metal") < -2


def test_ranks_warn_alike_of_a_table_that_is_extrapolated(mote, mpi):
    atoms = [(1, 15, 15, 15), (1, 3.5, 5, 5), (1, 5, 5, 5), (1, 6.5, 5, 5)]
    write_case("eam: {file: potential, extrapolate: true}", toy_eam(1, 1), atoms)
    alone, shared = (mote("forces", "case.yaml", "--device", "cpu", ranks=ranks) for ranks in (1, 2))
    assert json.loads(shared.stdout) == json.loads(alone.stdout)
    assert shared.stderr.splitlines()[-1] == alone.stderr.splitlines()[-1]
