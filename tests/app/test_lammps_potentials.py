"""Each file in LAMMPS's potentials folder gives LAMMPS's energy and forces, or is refused."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from decks import write_deck
from outputs import vectors

FOLDER = Path(os.environ.get("LAMMPS_POTENTIALS", "/usr/share/lammps/potentials"))
pytestmark = pytest.mark.skipif(
    shutil.which("lmp") is None or not FOLDER.is_dir(), reason="LAMMPS is not installed"
)

STYLES = ("eam", "eam/alloy", "eam/fs", "adp", "sw", "tersoff", "tersoff/zbl", "vashishta")
# LAMMPS drops the last point of the first two's tables. The others give a pair twice, rounded differently.
INEXACT = ("Cu_smf7.eam", "Ni_smf7.eam", "SiC_1989.tersoff", "SiC_1994.tersoff", "CdTeZnSeHgS0.sw")
MEAM = {
    "Cu.meam": "Cu",
    "Ni.meam": "Ni4",
    "WL.meam": "WL",
    "SiC.meam": "Si C",
    "AlSiMgCuFe.meam": "AlS SiS MgS CuS FeS",
}


def style_of(path):
    style = path.name.removeprefix("SiO.19").partition(".")[2].replace(".", "/")
    return style if style in STYLES else None


def elements_of(path, style):
    lines = path.read_text(errors="replace").splitlines()
    if style == "eam":
        return [path.name[:2]]
    if style.startswith("eam") or style == "adp":
        return lines[3].split()[1:]
    if path.name == "SiCGe.tersoff":
        return ["Si(D)", "Ge"]
    words = " ".join(line.partition("#")[0] for line in lines).split()
    return sorted({word for word in words if word[0].isalpha()})


def compare(mote, style, coefficients, term, names, spacing=2.6, error=1e-9):
    """The atoms are of mixed elements, near the sites of a cubic lattice."""
    random = np.random.default_rng(1)
    position = spacing * (np.indices((6, 6, 6)).reshape(3, -1).T + random.uniform(0.35, 0.65, (216, 3)))
    atoms = (f"{k + 1} {random.integers(len(names)) + 1} {x} {y} {z}" for k, (x, y, z) in enumerate(position))
    edges = (f"0 {6 * spacing} {axis}lo {axis}hi" for axis in "xyz")
    masses = (f"{k + 1} 1" for k in range(len(names)))
    lines = [
        "",
        "216 atoms",
        f"{len(names)} atom types",
        *edges,
        "\nMasses\n",
        *masses,
        "\nAtoms # atomic\n",
        *atoms,
    ]
    Path("atoms.data").write_text("\n".join(lines) + "\n")
    Path("in").write_text(
        f"units metal\nread_data atoms.data\npair_style {style}\npair_coeff * * {coefficients}\nrun 0\n"
        "print $(pe:%.15g) file energy\n"
        "write_dump all custom known.dump fx fy fz modify sort id format float %.15g\n"
    )
    ran = subprocess.run(["lmp", "-in", "in"], capture_output=True, text=True)
    if "Unrecognized pair style" in ran.stdout:
        pytest.skip(f"this LAMMPS was built without {style}")
    assert ran.returncode == 0, ran.stdout
    elements = {} if "keyword" in term else {"elements": dict(enumerate(names, 1))}
    forces = {re.split("[/ ]", style)[0]: term | elements}
    deck = write_deck("{units: metal, system: {file: atoms.data}}", forces=forces)
    found = json.loads(mote("forces", deck, "--csv", "f.csv", "--overwrite", "--precision", "double").stdout)
    known = np.loadtxt("known.dump", skiprows=9)
    assert found["energy"]["potential"] == pytest.approx(float(Path("energy").read_text()), rel=error)
    assert vectors("f.csv", "f") == pytest.approx(known, abs=100 * error * np.abs(known).max())


@pytest.mark.parametrize("path", sorted(filter(style_of, FOLDER.glob("*"))), ids=lambda path: path.name)
def test_a_file_of_a_style_that_mote_has_gives_lammpss_answer(mote, path):
    style = style_of(path)
    names = elements_of(path, style)
    spacing = 2.2 if style.startswith(("sw", "tersoff")) else 2.7
    error = 1e-6 if path.name in INEXACT else 1e-9
    coefficients = path if style == "eam" else f"{path} {' '.join(names)}"
    compare(mote, style, coefficients, {"file": str(path)}, names, spacing, error)


@pytest.mark.parametrize(("name", "keyword"), [("He_He_JW2013.table", "HeHe"), ("W_He_JW2013.table", "WHe")])
def test_a_pair_table_gives_lammpss_answer(mote, name, keyword):
    term = {"file": str(FOLDER / name), "keyword": keyword}
    compare(mote, "table spline 20000", f"{FOLDER / name} {keyword}", term, ["He"], 2.2, 1e-5)


def compare_meam(mote, library, file, listed):
    names = listed.split()
    term = {"library": str(library), "library_elements": names} | ({"file": str(file)} if file else {})
    compare(mote, "meam", f"{library} {listed} {file or 'NULL'} {listed}", term, names)


@pytest.mark.parametrize("name", MEAM)
def test_a_meam_file_gives_lammpss_answer(mote, name):
    compare_meam(mote, FOLDER / "library.meam", FOLDER / name, MEAM[name])


def test_each_element_of_meams_library_gives_lammpss_answer(mote):
    library = FOLDER / "library.meam"
    for name in sorted(set(re.findall(r"(?m)^'(\w+)'", library.read_text())) - {"Vac", "zz"}):
        compare_meam(mote, library, None, name)


@pytest.mark.parametrize(
    "lines",
    [
        "ialloy = 1",
        "ialloy = 2; augt1 = 0",
        "erose_form = 1; attrac(1,2) = 0.05; repuls(1,2) = 0.1",
        "erose_form = 2; attrac(1,1) = 0.05; repuls(1,1) = 0.1",
        "emb_lin_neg = 1; bkgd_dyn = 1; gsmooth_factor = 50",
        "rho0(2) = 1.7; zbl(1,2) = 0; delr = 0.6; rc = 4.4",
        *(
            f"lattce(1,2) = '{lattice}'; nn2(1,2) = {second}; "
            f"Cmin(1,1,2) = {0.3 if lattice == 'dia' else 0.7}; Cmin(2,2,1) = 0.8; Cmin(1,1,1) = 0.4"
            for lattice in ("fcc", "bcc", "hcp", "dim", "dia", "dia3", "b1", "b2", "l12")
            # LAMMPS's series for second neighbours has no finite sum in two of these.
            for second in ((0,) if lattice in ("hcp", "dia3") else (0, 1))
        ),
    ],
)
def test_meams_options_give_lammpss_answer(mote, lines):
    Path("options.meam").write_text(f"lattce(1,2) = 'b1'; delta(1,2) = 0.3; {lines}\n".replace("; ", "\n"))
    compare_meam(mote, FOLDER / "library.meam", "options.meam", "Ni4 Si")


def test_the_other_files_are_refused_by_name(mote):
    Path("atoms.xyz").write_text("2\n\nSi 0 0 0\nSi 2 0 0\n")
    others = [path for path in FOLDER.iterdir() if not style_of(path) and path.suffix != ".meam"]
    for term in ("eam", "adp", "sw", "tersoff", "vashishta", "meam", "ace", "nep"):
        # Each file is tried with the term that its name is most like, and with some others.
        for index, path in enumerate(sorted(others)):
            if term in path.name or (index + len(term)) % 7 == 0 or term == "eam":
                forces = {term: {"library" if term == "meam" else "file": str(path)}}
                deck = write_deck("{units: metal, system: {file: atoms.xyz}}", forces=forces)
                said = mote("forces", deck, status=2).stderr
                is_of_a_style = not re.search(r"README$|\.cmap|JW2013\.table|\.ace", path.name)
                assert "not supported" in said if is_of_a_style else path.name in said
