"""Ribbons, styles and a centred solute, checked by their pixels."""

import json
import lzma
from pathlib import Path

import numpy as np
import pytest
from biomolecules import write_deck
from pictures import BLUE, GREEN, RED, middle, project, read, where_is
from test_render import draw
from test_window import desktop, eventually, xdotool  # noqa: F401

pytestmark = pytest.mark.usefixtures("viewer")
PLAIN = ("view.legend=false", "view.background=black")
CAMERA = {"center": [10, 10, 10], "span": 12, "azimuth": -90, "elevation": 0, "field_of_view": 0}
# The ligand lies across the face at x = 0, and its middle is at (0.2, 4, 4).
ATOMS = [
    ("N1", "LIG", 1, (18.9, 4, 4)),
    ("C1", "LIG", 1, (0.2, 4, 4)),
    ("O1", "LIG", 1, (1.5, 4, 4)),
    ("OW", "SOL", 2, (0.2, 4, 8)),
    ("HW1", "SOL", 2, (1.0, 4, 8.6)),
    ("HW2", "SOL", 2, (19.4, 4, 8.6)),
]


def write_gro(atoms=ATOMS):
    rows = [
        f"{number:5}{residue:<5}{name:>5}{index + 1:5}" + "".join(f"{x / 10:8.3f}" for x in position)
        for index, (name, residue, number, position) in enumerate(atoms)
    ]
    Path("atoms.gro").write_text("\n".join(["atoms", str(len(rows)), *rows, "2 2 2", ""]))
    return "atoms.gro"


def styles(*given):
    return f"view.styles={json.dumps(given)}"


def differ(first, second):
    """The share of the lit pixels that are plainly not the same."""
    return (np.abs(first - second).max(axis=2) > 40).sum() / (first.max(axis=2) > 40).sum()


def ligand_picture(mote, *sets):
    return draw(mote, write_gro(), sets=(*PLAIN, f"view.camera={json.dumps(CAMERA)}", *sets))


def pixel_at(picture, offset):
    column, row = project(np.add(CAMERA["center"], offset), CAMERA, picture.shape)[0].astype(int)
    return picture[row, column]


@pytest.fixture
def peptide(reference):
    """A helical peptide in a truncated octahedron of salt water."""
    folder = reference / "bio/amber-ff14sb-octahedron"
    return {
        "units": "real",
        "system": {"topology": str(folder / "system.prmtop"), "coordinates": str(folder / "system.rst7")},
        "forces": {"lj": {"cutoff": 8}, "coulomb": {"method": "reaction_field"}},
        "run": [{"steps": 2, "dt": 0.25}],
        "view": {"legend": False, "background": "black"},
    }


def test_a_solute_is_whole_centred_and_in_its_elements_colours(mote):
    picture = ligand_picture(mote)
    assert pixel_at(picture, (-1.3, 0, 0)).argmax() == BLUE
    assert pixel_at(picture, (1.3, 0, 0)).argmax() == RED
    carbon = pixel_at(picture, (0, 0, 0))
    assert carbon.min() > 0.85 * carbon.max() > 50
    assert pixel_at(picture, (-0.65, 0, 0)).any(), "the bond across the face is missing"


def test_water_is_hidden_until_a_key_or_a_style_draws_it(mote):
    oxygen = (0, 0, 4)
    assert not pixel_at(ligand_picture(mote), oxygen).any()
    assert pixel_at(ligand_picture(mote, "view.water=true"), oxygen).argmax() == RED
    green = styles({"select": "water", "draw": "spheres", "color": "#00ff00"})
    assert pixel_at(ligand_picture(mote, green), oxygen).argmax() == GREEN


def test_pure_water_is_drawn_by_type(mote):
    water = write_gro(ATOMS[3:])
    assert (draw(mote, water) == draw(mote, water, sets=("view.molecular=false",))).all()


def test_later_styles_win_and_spheres_have_van_der_waals_radii(mote):
    only_oxygen = ({"draw": "hidden"}, {"select": "name O1", "draw": "spheres"})
    scale = 300 / CAMERA["span"]
    for more, radius in (((), 1.52), (({"select": "element O", "radius": 0.8},), 0.8)):
        lit = ligand_picture(mote, styles(*only_oxygen, *more)).any(axis=2)
        assert np.sqrt(lit.sum() / np.pi) == pytest.approx(radius * scale, abs=1)
        assert middle(lit) == pytest.approx([200 + 1.3 * scale, 150], abs=0.6)


def test_any_selection_can_be_the_centre(mote):
    picture = ligand_picture(mote, "view.center=name N1")
    assert pixel_at(picture, (0, 0, 0)).argmax() == BLUE
    assert pixel_at(picture, (2.6, 0, 0)).argmax() == RED


def test_styles_follow_unbonded_particles_through_the_engines_sort(mote):
    sets = (
        "run=[{steps: 20, dt: 0.005}]",
        "output={snapshots: {every: 20}, render: {every: 20, size: [400, 300]}}",
        styles({"draw": "hidden"}, {"select": "id 1:40", "draw": "spheres", "color": "#ff0000"}),
        *PLAIN,
    )
    mote("run", "melt.yaml", "--out", "run", "--threads", 1, sets=sets)
    during = read("run/frames/frame_000001.png")
    assert where_is(during, RED).sum() > 500
    assert differ(during, draw(mote, "run", "--frames", -1)) < 0.01


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (styles({"select": "protien", "draw": "sticks"}), "protein"),
        (styles({"select": "name XX", "draw": "sticks"}), "selects no atoms"),
        (styles({"select": "all"}), "needs draw, color or radius"),
        (styles({"color": "elements"}), "secondary_structure"),
        (styles({"draw": "cartoon"}), "ribbon"),
        ("view.center=id 1 and", "view.center"),
    ],
)
def test_a_bad_style_is_refused_before_the_run(mote, change, message):
    assert message in mote("check", "melt.yaml", sets=(change,), status=2).stderr


@pytest.mark.filterwarnings("ignore")
def test_a_triclinic_picture_does_not_depend_on_where_the_faces_are(mote, peptide):
    mote("run", write_deck(peptide | {"output": {"final": "final.pdb"}}), "--out", "run", "--threads", 1)
    before = draw(mote, "run/final.pdb", sets=PLAIN)
    universe = pytest.importorskip("MDAnalysis").Universe("run/final.pdb")
    universe.atoms.translate(-universe.select_atoms("protein").center_of_geometry())
    universe.atoms.wrap()
    assert np.ptp(universe.select_atoms("protein").positions, axis=0).min() > 20, "it is not cut"
    universe.atoms.write("corner.pdb")
    assert differ(before, draw(mote, "corner.pdb", sets=PLAIN)) < 0.01
    # The bonds of a PDB file are guessed, and the checkpoint's are the topology's.
    assert differ(before, draw(mote, "run")) < 0.01


@pytest.mark.parametrize("kind", ["h5md", "xtc", "dcd", "netcdf"])
def test_every_trajectory_gives_the_picture_that_the_run_drew(mote, peptide, kind):
    peptide["groups"] = {"dry": {"select": "not water"}}
    snapshots = {"every": 2, "format": kind, "group": "dry"}
    peptide["output"] = {"snapshots": snapshots, "render": {"every": 2, "size": [400, 300]}}
    mote("run", write_deck(peptide), "--out", "run", "--threads", 1)
    during = read("run/frames/frame_000001.png")
    for source in ("run", next(Path("run").glob("trajectory.*"))):
        assert differ(during, draw(mote, source, "--frames", -1)) < 0.02


@pytest.mark.filterwarnings("ignore")
def test_helices_and_strands_are_those_of_dssp(mote, reference):
    dssp = pytest.importorskip("MDAnalysis.analysis.dssp")
    Path("dhfr.gro").write_bytes(
        lzma.decompress((reference / "bio/benchmarks/dhfr/dhfr.gro.xz").read_bytes())
    )
    universe = pytest.importorskip("MDAnalysis").Universe("dhfr.gro")
    protein = universe.select_atoms("protein")
    protein.write("protein.gro")
    known = dssp.DSSP(protein.residues[:-1].atoms).run().results
    camera = {"span": 60, "azimuth": -60, "elevation": 20, "field_of_view": 0}
    found = []
    for kind in "HE-":
        numbers = known.resids[known.dssp[0] == kind]
        chosen = {
            "select": f"name CA and resid {' '.join(map(str, numbers))}",
            "draw": "spheres",
            "radius": 0.5,
        }
        sets = (styles({"draw": "hidden"}, chosen), "view.color=secondary_structure")
        picture = draw(mote, "protein.gro", sets=(*PLAIN, *sets, f"view.camera={json.dumps(camera)}"))
        red, green, blue = picture[picture.max(axis=2) > 60].T
        is_coil = blue > red
        found.append([np.mean(~is_coil & (blue > green)), np.mean(~is_coil & (blue < green)), is_coil.mean()])
    assert np.diag(found).min() > 0.85, found


def test_a_ribbon_passes_through_its_alpha_carbons(mote, peptide):
    ribbon = {"select": "protein", "draw": "ribbon", "color": "#ff0000"}
    alphas = {"select": "name CA", "draw": "ball_and_stick", "radius": 0.1, "color": "#00ff00"}
    fixed = ("view.camera.span=25", "view.camera.field_of_view=0")
    deck = write_deck(peptide)
    alone = where_is(draw(mote, deck, sets=(*fixed, styles({"draw": "hidden"}, alphas))), GREEN)
    band = where_is(draw(mote, deck, sets=(*fixed, styles({"draw": "hidden"}, ribbon))), RED)
    assert band.sum() > 10 * alone.sum() > 0
    assert band[alone].mean() > 0.85


@pytest.mark.parametrize("attached", [False, True])
def test_the_window_shows_a_running_peptide_and_toggles_its_water(mote, peptide, desktop, attached):  # noqa: F811
    peptide["run"] = [{"steps": 1e9, "dt": 1e-6}]
    peptide["view"]["antialias"] = False
    run = ("run", write_deck(peptide), "--out", "live", "--threads", 1)
    if attached:
        desktop.start(*run)
        eventually(Path("live/.watch").exists)
        desktop.open("view", "live")
    else:
        desktop.open(*run, "--view")
    height, width = desktop.picture().shape[:2]
    expected = draw(mote, "deck.yaml", size=f"{width}x{height}")
    eventually(lambda: differ(expected, desktop.picture()) < 0.02)
    xdotool("key", "w")
    eventually(lambda: differ(expected, desktop.picture()) > 0.3)
    assert desktop.settings()["water"] is True
