"""mote render and output.render, checked by their pixels."""

import json
import shutil
import subprocess
from pathlib import Path

import h5py
import numpy as np
import pytest
import yaml
from conftest import PROGRAM
from pictures import BALL_VIEW, BLUE, CENTERS, GREEN, RED, middle, project, read, where_is, write_balls

pytestmark = pytest.mark.usefixtures("viewer")
CAMERA = yaml.safe_load(BALL_VIEW)["view"]["camera"]
MOVIE = ("output.render={every: 50, size: [161, 120]}", "view={color: energy, camera: {spin: 5}}")


def draw(mote, *arguments, sets=(), size="400x300"):
    mote("render", *arguments, "--out", "drawn", "--overwrite", "--size", size, sets=sets)
    return read("drawn/frame_000000.png")


def test_spheres_land_where_the_camera_says(mote):
    balls = write_balls(mote.folder)
    random = np.random.default_rng(1)
    for field_of_view in (0, 20, 45):
        camera = CAMERA | {
            "azimuth": float(random.uniform(-110, -70)),
            "elevation": float(random.uniform(20, 70)),
            "center": random.uniform(-0.5, 0.5, 3).tolist(),
            "field_of_view": field_of_view,
        }
        picture = draw(mote, *balls, sets=(f"view.camera={json.dumps(camera)}",))
        for ball, radius in ((RED, 0.7), (GREEN, 0.5), (BLUE, 0.5)):
            pixel, scale = project(CENTERS[ball], camera, picture.shape)
            assert middle(where_is(picture, ball)) == pytest.approx(pixel, abs=0.6)
            assert np.sqrt(where_is(picture, ball).sum() / np.pi) == pytest.approx(radius * scale, abs=1)


def test_the_nearer_hides_the_farther_and_a_slice_uncovers_it(mote):
    balls = write_balls(mote.folder)
    assert not where_is(draw(mote, *balls), GREEN).any()
    from_behind = draw(mote, *balls, sets=("view.camera.azimuth=180",))
    assert where_is(from_behind, GREEN)[150, 200]
    for change in ("view.slice={normal: [1, 0, 0], point: [1, 0, 0]}", "view.types.red.visible=false"):
        picture = draw(mote, *balls, sets=(change,))
        assert [where_is(picture, ball).any() for ball in (RED, GREEN, BLUE)] == [False, True, True]
    slab = draw(mote, *balls, sets=("view.slice={point: [0, 0, 0], thickness: 1}",))
    assert [where_is(slab, ball).any() for ball in (RED, GREEN, BLUE)] == [False, False, True]


def test_structures_are_hidden_only_while_they_give_the_colour(mote):
    balls = write_balls(mote.folder)
    Path("balls.csv").write_text("type,x,y,z,cna\nred,2,0,0,1\ngreen,-2,0,0,2\nblue,0,3,1,3\n")
    # fcc is green, hcp red and bcc blue, and the fcc ball covers the hcp one.
    for color, hidden, seen in (
        ("cna", "[]", [False, True, True]),
        ("cna", "[FCC]", [True, False, True]),
        ("cna", "[bcc, fcc]", [True, False, False]),
        ("type", "[bcc, fcc]", [True, False, True]),
    ):
        picture = draw(mote, *balls, sets=(f"view.color={color}", f"view.hide_structures={hidden}"))
        assert [where_is(picture, channel).any() for channel in (RED, GREEN, BLUE)] == seen


def test_overlapping_spheres_meet_where_their_surfaces_do(mote):
    balls = write_balls(mote.folder)
    Path("balls.csv").write_text("type,x,y,z\nred,0,-1,0\ngreen,0.5,1,0\nblue,0,0,4.4\n")
    sets = ("view.camera.field_of_view=0", "view.types.red.radius=2", "view.types.green.radius=2")
    row = where_is(draw(mote, *balls, sets=sets), GREEN)[150]
    y = (np.arange(400) + 0.5 - 200) / 30
    with np.errstate(invalid="ignore"):
        red, green = np.sqrt(4 - (y + 1) ** 2), 0.5 + np.sqrt(4 - (y - 1) ** 2)
    assert abs(np.argmax(row) - np.argmax(green > np.nan_to_num(red))) <= 1


def test_a_hollow_is_darker_than_open_ground(mote):
    grid = np.stack(np.meshgrid(*[np.arange(-9, 10)] * 2, np.arange(5)), axis=-1).reshape(-1, 3)
    pit = (np.abs(grid[:, :2]).max(axis=1) <= 1) & (grid[:, 2] > 0)
    np.savetxt("pit.csv", grid[~pit], header="x y z")
    camera = "view.camera={center: [0, 0, 0], span: 20, azimuth: -90, elevation: 90, field_of_view: 0}"
    picture = draw(mote, "pit.csv", sets=(camera,)).sum(axis=2)
    assert picture[150, 200] < 0.75 * picture[150, 200 + 6 * 15]


def test_hidden_spheres_are_skipped_without_changing_the_picture(mote):
    # In a movie, each picture guesses from the one before, which was taken from elsewhere.
    mote("run", "melt.yaml", "--out", "run", sets=("system.lattice.cells=[9, 9, 9]",))
    common = ("render", "run", "--size", "320x240", "--set", "view.camera.spin=37")
    mote(*common, "--out", "all", "--frames", "3:6")
    mote(*common, "--out", "one", "--frames", "5")
    assert (read("all/frame_000002.png") != read("one/frame_000000.png")).any(axis=2).sum() <= 2


def test_the_box_is_drawn_along_its_edges(mote):
    Path("cell.data").write_text(
        "title\n\n1 atoms\n1 atom types\n0 4 xlo xhi\n0 3 ylo yhi\n0 2 zlo zhi\n1 0.5 0 xy xz yz\n\n"
        "Masses\n\n1 1\n\nAtoms # atomic\n\n1 1 2 1 1\n"
    )
    camera = CAMERA | {"center": [2, 1, 1], "azimuth": -50, "elevation": 25}
    sets = (f"view.camera={json.dumps(camera)}", "view.background=black", "view.legend=false")
    for look in ("spheres", "glow"):
        picture = draw(mote, "cell.data", "--look", look, sets=sets).sum(axis=2)
        for on_edge in ([2, 0, 0], [0.5, 1.5, 0], [4.25, 0, 1], [3.5, 3, 2]):
            column, row = project(np.array(on_edge), camera, picture.shape)[0].astype(int)
            assert picture[row - 1 : row + 2, column - 1 : column + 2].max() > 100
    without = draw(mote, "cell.data", sets=(*sets, "view.box=false")).sum(axis=2)
    assert without[row - 1 : row + 2, column - 1 : column + 2].max() == 0


@pytest.mark.parametrize("color_map", ["viridis", "plasma", "inferno", "magma"])
def test_any_column_colours_and_lightness_rises_with_it(mote, color_map):
    Path("row.csv").write_text("x,y,z,charge\n" + "".join(f"0,{i - 4},0,{i}\n" for i in range(9)))
    sets = (f"view.camera={json.dumps(CAMERA | {'field_of_view': 0})}", f"view.map={color_map}")
    picture = draw(mote, "row.csv", "--color", "Charge", sets=(*sets, "view.legend=false"))
    assert (np.diff(picture[152, 82:323:30] @ [0.2126, 0.7152, 0.0722]) > 0).all()
    with_legend = draw(mote, "row.csv", "--color", "charge", sets=sets)
    assert (with_legend != picture)[40:160, 380:387].any(axis=2).all()


def test_the_glow_shows_true_surface_density(mote):
    side = (np.arange(150) - 74.5) / 10
    x, y = (axis.ravel() for axis in np.meshgrid(side, side))
    np.savetxt("sheet.csv", np.c_[x, y, 0 * x, np.where(x < 0, 0.01, 0.1)], header="x y z m")
    for span, size in ((8, "200x200"), (12, "100x100")):
        camera = f"view.camera={{span: {span}, azimuth: -90, elevation: 90}}"
        sets = (camera, "view.range=[0.1, 1000]", "view.map=viridis", "view.legend=false")
        picture = draw(mote, "sheet.csv", "--color", "surface_density", sets=sets, size=size)
        width = len(picture)
        # 1 and 10 are a quarter and a half of the way along the map.
        assert picture[width // 2, width // 6] == pytest.approx([0x3B, 0x52, 0x8B], abs=5)
        assert picture[width // 2, -width // 6] == pytest.approx([0x21, 0x91, 0x8C], abs=5)


def test_light_adds_up_and_gravity_glows_by_default(mote):
    mote("new", "plummer")
    mote("run", "plummer.yaml", "--out", "run", sets=("system.plummer.count=3000", "run.0.time=0"))
    picture = draw(mote, "run")
    assert (picture == draw(mote, "run", "--look", "glow")).all()
    rings = [picture[140:160, 190 + shift : 210 + shift].mean() for shift in (0, 30, 60, 120)]
    assert rings == sorted(rings, reverse=True) and rings[0] > 5 * rings[-1]
    assert draw(mote, "run", sets=("view.exposure=1",)).sum() > 1.2 * picture.sum()


def test_a_system_far_from_the_origin_looks_the_same(mote):
    near = draw(mote, "melt.yaml")
    far = yaml.safe_load(Path("melt.yaml").read_text())
    far["system"]["position"] = [1e9, -1e9, 1e9]
    Path("far.yaml").write_text(yaml.dump(far))
    assert np.abs(draw(mote, "far.yaml") - near).mean() < 0.1


def test_a_run_draws_what_its_trajectory_shows_and_keeps_its_bits(mote, device):
    fields = "output.snapshots.fields=[velocity, energy, force]"
    mote("run", "melt.yaml", "--out", "plain", "--device", device, sets=(fields,))
    for color, limits in (("energy", [-7, -4]), ("fx", [-30, 30])):
        sets = (fields, *MOVIE, f"view.color={color}", f"view.range={limits}")
        mote("run", "melt.yaml", "--out", "run", "--device", device, "--overwrite", sets=sets)
        mote("render", "run", "--out", "later", "--overwrite")
        names = sorted(path.name for path in Path("run/frames").glob("*.png"))
        assert len(names) == 7
        for name in names[1:]:
            assert np.abs(read(f"run/frames/{name}") - read(f"later/{name}")).mean() < 0.3
    for name in ("log.csv", "final.csv"):
        assert Path("run", name).read_bytes() == Path("plain", name).read_bytes()


def test_interop_and_a_copy_give_the_same_pictures(mote, gpu, monkeypatch):
    direct = mote("run", "melt.yaml", "--out", "direct", "--device", gpu, sets=MOVIE)
    monkeypatch.setenv("MOTE_INTEROP", "0")
    copied = mote("run", "melt.yaml", "--out", "copied", "--device", gpu, sets=MOVIE)
    assert "interop" not in copied.stderr
    assert "interop" in direct.stderr or "NVIDIA" not in direct.stderr.partition("drew")[2]
    assert mote.results("direct") == mote.results("copied")


def test_a_resumed_run_draws_the_same_pictures(mote):
    mote("run", "melt.yaml", "--out", "whole", sets=MOVIE)
    mote("run", "melt.yaml", "--out", "parts", sets=(*MOVIE, "run.measure.steps=50"))
    Path("parts/frames/frame_000050.png.mote-partial").write_text("left by a kill")
    refused = mote("run", "melt.yaml", "--out", "parts", "--resume", status=2)
    assert "output.render" in refused.stderr
    mote("run", "melt.yaml", "--out", "parts", "--resume", sets=MOVIE)
    assert mote.results("parts") == mote.results("whole")

    Path("parts/frames/notes.png").write_text("mine")
    mote("run", "melt.yaml", "--out", "parts", "--overwrite")
    assert [path.name for path in Path("parts/frames").iterdir()] == ["notes.png"]


def test_a_movie_is_made_in_a_folder_of_any_name(mote, monkeypatch):
    if not shutil.which("ffprobe"):
        pytest.skip("ffmpeg is not installed")
    mote("run", "melt.yaml", "--out", "run")
    out = "-100% $(of) 'it'"
    mote("render", "run", f"--out={out}", "--size", "161x121", "--frames", "::2", "--fps", "12")
    query = "ffprobe -v error -show_entries stream=nb_frames,width,r_frame_rate -of csv=p=0 movie.mp4"
    assert subprocess.check_output(query.split(), cwd=out, text=True).strip() == "162,12/1,4"
    monkeypatch.setenv("PATH", "/nowhere")
    assert "ffmpeg is not installed" in mote("render", "run", "--out", "stills", "--size", "32x32").stderr
    assert len(list(Path("stills").glob("[!.]*"))) == 7


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("run --color sped", "speed"),
        ("run --color energy", "no field 'energy'"),
        ("run --look stars", "spheres"),
        ("run --look spheres --color surface_density", "only the glow"),
        ("run --size 100", "WIDTHxHEIGHT"),
        ("run --size 99999x100", "8192"),
        ("run --frames 7", "7 frames"),
        ("run --frames 0:3:0", "positive step"),
        ("run --set look=glow", "view.look"),
        ("run --set view.types.Ar.radius=1", "no such type"),
        ("run --set view.range=[2,1]", "below"),
        ("run --set view.slice.normal=[0,0,0]", "direction"),
        ("run --set view.background=teal", "#ff8800"),
        ("run --settings melt.yaml", "no 'view'"),
        ("nothing.csv", "nothing.csv"),
        (".", "not the folder of a run"),
    ],
)
def test_mistakes_are_named_and_write_nothing(mote, arguments, message):
    mote("run", "melt.yaml", "--out", "run")
    assert message in mote("render", *arguments.split(), "--out", "drawn", status=2).stderr
    assert not Path("drawn").exists()


def test_pictures_are_not_replaced_unasked_and_damage_is_reported(mote):
    mote("run", "melt.yaml", "--out", "run")
    draw(mote, "run", size="32x32")
    assert "--overwrite" in mote("render", "run", "--out", "drawn", status=2).stderr
    with h5py.File("run/trajectory.h5md", "r+") as file:
        file["particles/trajectory/velocity/value"].resize(0, axis=0)
    assert "damaged" in mote("render", "run", "--out", "drawn", "--overwrite", status=2).stderr
    assert len(list(Path("drawn").glob("*.png"))) == 7


def test_the_program_links_no_graphics_library_and_says_when_it_cannot_draw(mote, monkeypatch):
    linked = subprocess.check_output(["ldd", PROGRAM], text=True)
    if "libimgui" not in linked:  # A shared Dear ImGui, as conda-forge's, brings its own.
        assert not any(name in linked for name in ("libGL", "libEGL", "libOpenGL", "libX11", "libglfw"))
    mote("run", "melt.yaml", "--out", "run")
    before = mote.results("run")
    monkeypatch.setenv("__EGL_VENDOR_LIBRARY_FILENAMES", "/nowhere.json")
    assert (
        "libegl-mesa0" in mote("run", "melt.yaml", "--out", "run", "--overwrite", sets=MOVIE, status=1).stderr
    )
    assert mote.results("run") == before
