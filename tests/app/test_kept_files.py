"""Mote removes or replaces only files that it wrote, and that no one has changed since."""

import os
import random
import shutil
import subprocess
import time
from pathlib import Path

import pytest

DECK = """\
units: lj
system: {lattice: {kind: fcc, cells: [3, 3, 3], density: 0.8}, velocities: {temperature: 1}}
forces: {lj: {cutoff: 2.5, epsilon: 1, sigma: 1}}
run: [{steps: 20, dt: 0.005}]
"""
CHAINS = (
    "system={polymers: {chains: 8, beads: 8, density: 0.5, conformation: folded}}",
    "forces.bonds={style: harmonic, coefficients: [{type: 1, k: 50, r0: 1.2}]}",
)
EVERYTHING = (*CHAINS, "observe=[{kind: rdf}]", "output={snapshots: {every: 10}, final: final.data}")
OUT = Path("out")


@pytest.fixture
def run(mote):
    Path("deck.yaml").write_text(DECK)
    return lambda *options, **more: mote("run", "deck.yaml", "--out", OUT, "--threads", 1, *options, **more)


def tree(folder=OUT):
    return {
        str(path.relative_to(folder)): path.read_bytes()
        for path in folder.rglob("*")
        if path.is_file() and path.name != ".lock"
    }


def plant(*names):
    for name in names:
        (OUT / name).parent.mkdir(parents=True, exist_ok=True)
        (OUT / name).write_text("mine")
    return {name: b"mine" for name in names}


def forget_the_record():
    """Leaves the folder as version 0.1.0 did."""
    for path in OUT.rglob(".mote-*"):
        path.unlink()


def test_files_that_the_deck_does_not_write_stay_whatever_their_names(run):
    mine = plant(
        *("topology.psf", "report.html", "trajectory.h5md", "frames/movie.mp4", "frames/frame_000001.png"),
        *("snapshot_0000.hdf5", "checkpoint.damaged.h5", "summary.json.partial", "checkpoint.h5.partial"),
    )
    for options in ((), ("--overwrite",), ("--resume", "--set", "run.0.steps=30")):
        run(*options)
        assert mine.items() <= tree().items()


@pytest.mark.parametrize(
    ("name", "change"),
    [
        *((name, "seed=1") for name in ("log.csv", "summary.json", "deck.resolved.yaml", "rdf.csv")),
        *((name, "seed=1") for name in ("checkpoint.previous.h5", "topology.psf", "final.data", ".watch")),
        ("trajectory.h5md", "seed=1"),
        ("trajectory.xyz", "output.snapshots.format=extxyz"),
        ("snapshot_0001.hdf5", "output.snapshots.format=gadget"),
        ("outcomes.csv", "copies=2"),
        ("copy_0001/final.data", "copies=2"),
        ("results.csv", "sweep={seed: [1, 2]}"),
        ("manifest.csv", "sweep={seed: [1, 2]}"),
    ],
)
def test_a_file_in_the_way_is_refused_by_name(run, name, change):
    mine = plant(name)
    for options in (("--overwrite",), ("--resume", "--overwrite")):
        assert (
            name
            in run(*options, sets=(*EVERYTHING, "system.velocities.temperature=1", change), status=2).stderr
        )
        assert tree() == mine


@pytest.mark.parametrize("has_record", [True, False])
def test_what_is_put_in_place_of_an_output_stays(run, has_record):
    run(sets=EVERYTHING)
    if not has_record:
        forget_the_record()
    mine = plant("topology.psf", "final.data", "rdf.csv", "trajectory.h5md")
    before = tree()
    assert "not written by Mote" in run("--overwrite", sets=EVERYTHING, status=2).stderr
    assert tree() == before
    run("--overwrite")
    assert mine.items() <= tree().items()


def test_one_changed_digit_makes_a_file_the_users_but_copying_the_folder_does_not(run):
    run(sets=EVERYTHING)
    OUT.rename("first")
    shutil.copytree("first", OUT, copy_function=shutil.copy)
    edited = (OUT / "final.data").read_text()[:-2] + "x\n"
    (OUT / "final.data").write_text(edited)
    assert "final.data" in run("--resume", sets=(*EVERYTHING, "run.0.steps=30"), status=2).stderr
    run("--overwrite")
    names = {name for name in tree() if not name.startswith(".")}
    assert names == {"log.csv", "summary.json", "deck.resolved.yaml", "checkpoint.h5", "final.data"}
    assert (OUT / "final.data").read_text() == edited


def test_resuming_keeps_an_edited_topology_and_refuses_a_replaced_table(run):
    run(sets=EVERYTHING)
    mine = plant("topology.psf")
    run("--resume", sets=(*EVERYTHING, "run.0.steps=30"))
    mine |= plant("rdf.csv")
    assert "rdf.csv" in run("--resume", sets=(*EVERYTHING, "run.0.steps=40"), status=2).stderr
    assert mine.items() <= tree().items()


@pytest.mark.parametrize("name", ["log.csv", "trajectory.h5md"])
def test_a_killed_runs_files_are_told_from_another_runs(mote, run, name):
    mote("run", "deck.yaml", "--out", "other", sets=(*EVERYTHING, "system.polymers.density=0.4"))
    job = mote.start("run", "deck.yaml", "--out", OUT, "--threads", 1, sets=(*EVERYTHING, "run.0.steps=1e9"))
    while job.poll() is None and not (
        (OUT / "log.csv").exists() and b"\n200," in (OUT / "log.csv").read_bytes()
    ):
        time.sleep(0.002)
    job.kill()
    job.communicate()
    shutil.copy(Path("other", name), OUT)
    assert name in run("--overwrite", sets=EVERYTHING, status=2).stderr
    (OUT / name).unlink()
    run("--overwrite", sets=EVERYTHING)


@pytest.mark.parametrize("copies", [(), ("copies=2",)])
@pytest.mark.parametrize("has_record", [True, False])
def test_resuming_keeps_each_earlier_final_state(run, has_record, copies):
    folder = OUT / "copy_0001" if copies else OUT
    run(sets=(*copies, "output.final=at20.data"))
    first = (folder / "at20.data").read_bytes()
    if not has_record:
        forget_the_record()
    run("--resume", sets=(*copies, "run.0.steps=30", "output.final=at30.data"))
    run("--resume", sets=(*copies, "run.0.steps=40"))
    again = (*copies, "run.0.steps=50", "output.final=at20.data")
    assert "at20.data" in run("--resume", sets=again, status=2).stderr
    assert (folder / "at20.data").read_bytes() == first and (folder / "at30.data").exists()
    run("--overwrite")
    assert {path.name for path in OUT.rglob("*.data")} == (set() if has_record else {"at20.data"})


@pytest.mark.parametrize("has_record", [True, False])
def test_resuming_starts_afresh_only_with_the_same_run(run, has_record):
    failing = (*EVERYTHING[2:], "run=[{steps: 20, dt: 0.005}, {steps: 100, dt: 0.2}]")
    run(sets=failing, status=1)
    if not has_record:
        forget_the_record()
    mine = plant("topology.psf")
    before = tree()
    assert "another deck" in run("--resume", status=2).stderr
    assert "--overwrite" in run("--resume", "--precision", "double", sets=failing, status=2).stderr
    assert tree() == before
    assert "starts afresh" in run("--resume", sets=failing, status=1).stderr
    run("--resume", "--overwrite")
    assert mine.items() <= tree().items() and not (OUT / "rdf.csv").exists()


def test_a_stopped_run_whose_checkpoint_has_gone_is_not_started_again(run):
    run("--walltime", "0.001s", sets=("run.0.steps=1e9",), status=75)
    (OUT / "checkpoint.h5").rename("elsewhere.h5")
    before = tree()
    assert "was stopped at step" in run("--resume", sets=("run.0.steps=1e9",), status=2).stderr
    assert tree() == before


def test_a_run_of_no_steps_can_be_lengthened_but_not_taken_over(run):
    run(sets=("run.0.steps=0", "output.final=start.csv"))
    run("--resume", sets=("system.lattice.density=0.7",), status=2)
    run("--resume")
    assert (OUT / "start.csv").exists()


def test_a_run_does_not_replace_its_own_deck_with_another(mote, run):
    run()
    again = ("run", OUT / "deck.resolved.yaml", "--out", OUT, "--overwrite")
    assert "its own deck" in mote(*again, sets=("seed=2",), status=2).stderr
    mote(*again)


def test_a_link_never_leads_a_run_to_replace_a_file_elsewhere(run):
    run(sets=("output.final=final.csv",))
    for name in ("checkpoint.h5", "final.csv"):
        (OUT / name).rename(name)
        (OUT / name).symlink_to(Path(name).resolve())
    before = [Path(name).read_bytes() for name in ("checkpoint.h5", "final.csv")]
    run("--resume", sets=("output.final=final.csv", "run.0.steps=30"))
    assert [Path(name).read_bytes() for name in ("checkpoint.h5", "final.csv")] == before


@pytest.mark.parametrize(
    "stored", sorted(Path(__file__).with_name("stored").glob("*.tar.gz")), ids=lambda path: path.name
)
def test_overwriting_a_stored_run_removes_what_its_deck_accounts_for(run, stored):
    subprocess.run(["tar", "-xf", stored], check=True)
    Path("stored").rename(OUT)
    mine = plant("report.html", "frames/movie.mp4", "trajectory.xyz", "final.data")
    run("--overwrite")
    assert mine.items() <= tree().items() and not (OUT / "trajectory.h5md").exists()


def test_a_kill_while_overwriting_leaves_a_folder_that_resumes(mote, run):
    many = ("output={snapshots: {every: 1, format: gadget}}", "run.0.steps=60")
    run(sets=many)
    OUT.rename("earlier")
    mote("run", "deck.yaml", "--out", "whole", sets=("seed=2",))
    for count in random.Random(1).sample(range(60), 3):
        shutil.rmtree(OUT, ignore_errors=True)
        shutil.copytree("earlier", OUT)
        job = mote.start("run", "deck.yaml", "--out", OUT, "--overwrite", "--threads", 1, sets=("seed=2",))
        while job.poll() is None and (OUT / f"snapshot_{count:04}.hdf5").exists():
            pass
        job.kill()
        job.communicate()
        run("--resume", sets=("seed=2",))
        assert mote.results(OUT) == mote.results("whole")


def test_forces_replaces_a_table_only_when_asked(mote):
    Path("f.csv").write_text("mine")
    assert "--overwrite" in mote("forces", "melt.yaml", "--csv", "f.csv", status=2).stderr
    assert Path("f.csv").read_text() == "mine"
    mote("forces", "melt.yaml", "--csv", "f.csv", "--overwrite")
    assert mote("forces", "melt.yaml", "--csv", "/dev/stdout").stdout.startswith(Path("f.csv").read_text())


def test_plot_replaces_only_its_own_unchanged_page(mote, run):
    run()
    mote("plot", OUT)
    mote("plot", OUT)
    run("--overwrite")
    assert not (OUT / "report.html").exists()
    mote("plot", OUT)
    noted = (OUT / "report.html").read_text().replace("<h1>", "<p>My notes</p><h1>")
    (OUT / "report.html").write_text(noted)
    run("--overwrite")
    assert "--overwrite" in mote("plot", OUT, status=2).stderr
    assert (OUT / "report.html").read_text() == noted
    mote("plot", OUT, "--overwrite")
    assert "My notes" not in (OUT / "report.html").read_text()


def test_no_command_takes_a_users_file_for_its_temporary_one(mote, run):
    run()
    names = [f"{name}.partial" for name in ("end.xyz", "f.csv", "page.html", "lj_melt.yaml")]
    for name in names:
        Path(name).write_text("mine")
    mote("convert", OUT, "end.xyz")
    mote("forces", "deck.yaml", "--csv", "f.csv")
    mote("plot", OUT, "--out", "page.html")
    mote("new", "lj_melt")
    assert sorted(name for name in os.listdir() if "partial" in name) == sorted(names)
    assert all(Path(name).read_text() == "mine" for name in names)


@pytest.mark.usefixtures("viewer")
def test_pictures_and_movies_of_others_stay(mote, run):
    movie = ("output={render: {every: 10, size: [32, 32]}, snapshots: {every: 10}}",)
    render = ("render", "run", "--out", OUT / "frames", "--size", "32x32", "--overwrite")
    mote("run", "deck.yaml", "--out", "run", sets=movie)
    for name in ("frames/movie.mp4", "frames/frame_000001.png"):
        mine = plant(name)
        assert Path(name).name in run("--overwrite", sets=movie, status=2).stderr
        assert Path(name).name in mote(*render, status=2).stderr
        assert tree() == mine
        (OUT / name).unlink()
    mine = plant("frames/frame_000003.png")
    mote(*render)
    mote(*render, "--frames", 0)
    run("--overwrite")
    assert mine.items() <= tree().items()
    assert sorted(path.name for path in OUT.glob("frames/[fm]*")) == ["frame_000000.png", "frame_000003.png"]


@pytest.mark.usefixtures("viewer")
def test_the_pictures_of_a_run_with_no_record_are_known_by_its_deck(run):
    movie = ("output={render: {every: 10, size: [32, 32]}}",)
    run(sets=movie)
    forget_the_record()
    run("--resume", sets=(*movie, "run.0.steps=30"))
    run("--overwrite")
    assert not list(OUT.glob("frames/*"))


def test_what_cannot_be_told_from_motes_stays_in_a_folder_with_no_record(mote, run):
    run(sets=("output={snapshots: {every: 10, format: lammps_dump}, final: final.csv}",))
    mote("plot", OUT)
    forget_the_record()
    page = (OUT / "report.html").read_text().splitlines(keepends=True)
    (OUT / "report.html").write_text("".join(line for line in page if "checksum" not in line))
    names = ("final.csv", "trajectory.dump", "report.html")
    before = {name: tree()[name] for name in names}
    run("--overwrite", sets=("output.final=end.csv",))
    assert before.items() <= tree().items()


def test_a_snapshot_past_a_gap_is_not_a_runs_own(mote, run):
    snapshots = "output.snapshots={every: 10, format: gadget}"
    run(sets=(snapshots,))
    forget_the_record()
    mote("convert", OUT / "snapshot_0000.hdf5", OUT / "snapshot_0100.hdf5")
    before = tree()
    assert "snapshot_0100" in run("--resume", sets=(snapshots, "run.0.steps=30"), status=2).stderr
    assert tree() == before


@pytest.mark.usefixtures("viewer")
def test_another_movie_is_not_taken_for_that_of_a_run_with_no_record(run):
    if shutil.which("ffmpeg") is None:
        pytest.skip("ffmpeg is not installed")
    run(sets=("output={render: {every: 10, size: [32, 32]}}",))
    forget_the_record()
    film = ["ffmpeg", "-y", "-loglevel", "error", "-i", "frame_%06d.png", "movie.mp4"]
    subprocess.run(film, cwd=OUT / "frames", check=True)
    mine = tree()["frames/movie.mp4"]
    run("--overwrite")
    assert tree()["frames/movie.mp4"] == mine


@pytest.mark.parametrize("note", ["", "job 1 looks odd\n"])
def test_notes_in_the_table_of_a_sweep_with_no_record_stay(run, note):
    sweep = ("sweep={s: [1, 2]}", "seed=$s")
    run(sets=sweep)
    forget_the_record()
    text = (OUT / "results.csv").read_text() + note
    (OUT / "results.csv").write_text(text)
    run("--resume", sets=sweep, status=2 if note else 0)
    assert (OUT / "results.csv").read_text() == text
