"""However a run is interrupted, --resume gives what an unbroken run gives."""

import json
import os
import resource
import signal
import subprocess
import time
from pathlib import Path

import h5py
import numpy as np
import pytest
import yaml
from outputs import table, vectors

ENDLESS = ("run.measure.steps=1e9", "output.snapshots.every=500")
OUT = Path("out/melt")


def contents(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


def wait_for(path, run):
    while not Path(path).exists():
        assert run.poll() is None, run.communicate()[1]
        time.sleep(0.001)


def stopped_step():
    summary = json.loads((OUT / "summary.json").read_text())
    assert summary["status"] == "stopped"
    return summary["steps"]


def test_every_example_resumes_bit_for_bit(mote, device, example):
    deck, changes = example
    mote("run", deck, "--out", "whole", "--device", device, sets=changes)
    # The checkpoint before the last is from the middle of the run, and the outputs have gone on since.
    mote("run", deck, "--out", "broken", "--device", device, sets=(*changes, "output.checkpoint.every=23"))
    for name in ("summary.json", "checkpoint.h5"):
        (mote.run_folder("broken") / name).unlink()
    result = mote("run", deck, "--out", "broken", "--device", device, "--resume", sets=changes)
    assert "resuming from the checkpoint" in result.stderr
    assert mote.results("broken") == mote.results("whole")


def test_resuming_mends_a_trajectory_whose_index_a_kill_tore(mote):
    mote("run", "melt.yaml", "--out", "whole")
    mote("run", "melt.yaml", sets=("run.measure.steps=70",))
    with open(OUT / "trajectory.h5md", "r+b") as file:
        file.write(b"\xff" * 2048)
        file.seek(0, os.SEEK_END)
        file.write(b"half a frame")
    with open(OUT / "log.csv", "a") as file:
        file.write("180,0.9,half a ro")
    mote("info", OUT / "trajectory.h5md", status=2)
    mote("run", "melt.yaml", "--resume")
    assert mote.results(OUT) == mote.results("whole")


@pytest.mark.parametrize("how", ["SIGTERM", "SIGINT", "SIGUSR1", "--walltime"])
def test_a_stop_exits_75_and_resumes_exactly(mote, device, how):
    limit = ("--walltime", "00:00:01") if how == "--walltime" else ()
    run = mote.start("run", "melt.yaml", "--device", device, *limit, sets=ENDLESS)
    if not limit:
        wait_for(OUT / "log.csv", run)
        time.sleep(0.1)
        run.send_signal(getattr(signal, how))
    assert f"stopped by {how}" in run.communicate(timeout=60)[1]
    assert run.returncode == 75
    changes = (*ENDLESS, f"run.measure.steps={stopped_step() + 77}")
    mote("run", "melt.yaml", "--device", device, "--resume", sets=changes)
    mote("run", "melt.yaml", "--device", device, "--out", "whole", sets=changes)
    assert mote.results(OUT) == mote.results("whole")


def test_resume_is_always_safe_to_pass(mote):
    mote("run", "melt.yaml", "--resume")
    finished = contents(OUT)
    assert "already finished" in mote("run", "melt.yaml", "--resume").stderr
    assert contents(OUT) == finished
    Path("mine").mkdir()
    Path("mine/log.csv").write_text("not Mote's")
    assert "already holds results" in mote("run", "melt.yaml", "--resume", "--out", "mine", status=2).stderr


def test_a_finished_run_can_be_lengthened_moved_and_given_more_stages(mote):
    mote("run", "melt.yaml", "--out", "short", sets=("run.measure.steps=33",))
    Path("short").rename("moved")
    Path("more.yaml").write_text(
        Path("melt.yaml").read_text().replace("output:", "  - {time: 0.1, dt: 0.003}\noutput:")
    )
    mote("run", "more.yaml", "--out", "moved", "--resume")
    mote("run", "more.yaml", "--out", "whole")
    assert mote.results("moved") == mote.results("whole")
    result = mote("run", "more.yaml", "--out", "moved", "--resume", sets=("run.2.time=1",), status=2)
    assert "add a stage after it" in result.stderr


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("forces.lj.cutoff=3", "forces.lj.cutoff was 2.5, and is now 3"),
        ("seed=2", "seed was 1, and is now 2"),
        ("run.warm.steps=101", "run.0.steps was 100"),
        ("run.measure.steps=10", "would end at step 110, but has already reached 300"),
        ("output.snapshots.precision=float32", "precision was float64"),
    ],
)
def test_a_changed_run_is_refused_with_the_difference(mote, change, message):
    mote("run", "melt.yaml")
    before = contents(OUT)
    assert message in mote("run", "melt.yaml", "--resume", sets=(change,), status=2).stderr
    assert (
        "--precision was mixed"
        in mote("run", "melt.yaml", "--resume", "--precision", "double", status=2).stderr
    )
    assert contents(OUT) == before


def test_an_input_file_may_move_but_not_change(mote):
    Path("a.csv").write_text("x,y,z\n0,0,0\n1.1,0,0\n")
    mote("run", "melt.yaml", sets=("system={file: a.csv}",))
    Path("a.csv").rename("b.csv")
    mote("run", "melt.yaml", "--resume", sets=("system={file: b.csv}", "run.measure.steps=300"))
    Path("b.csv").write_text("x,y,z\n0,0,0\n1.2,0,0\n")
    result = mote(
        "run", "melt.yaml", "--resume", sets=("system={file: b.csv}", "run.measure.steps=400"), status=2
    )
    assert "b.csv has changed" in result.stderr


@pytest.mark.parametrize("order", [("cpu", "gpu"), ("gpu", "cpu")])
def test_a_checkpoint_moves_between_devices(mote, gpu, order):
    run = ("run", "melt.yaml", "--precision", "double", "--resume")
    mote(*run, "--device", order[0], sets=("run.measure.steps=57",))
    assert "the bits may differ" in mote(*run, "--device", order[1]).stderr
    mote(*run, "--device", order[0], "--out", "whole")
    moved, whole = (np.loadtxt(f"{folder}/final.csv", delimiter=",", skiprows=1) for folder in (OUT, "whole"))
    np.testing.assert_allclose(moved, whole, atol=1e-7)


def flip_a_bit(path):
    data = bytearray(path.read_bytes())
    data[len(data) // 2] ^= 1
    path.write_bytes(data)


def test_a_damaged_checkpoint_gives_way_to_the_one_before(mote):
    mote("run", "melt.yaml", "--out", "whole")
    mote("run", "melt.yaml", sets=("run.measure.steps=150", "output.checkpoint.every=200"))
    flip_a_bit(OUT / "checkpoint.h5")
    assert "checksum" in mote("info", OUT / "checkpoint.h5", status=2).stderr
    result = mote("run", "melt.yaml", "--resume")
    assert "checkpoint.h5 is damaged" in result.stderr
    assert "at step 200" in result.stderr
    assert mote.results(OUT) == mote.results("whole")

    flip_a_bit(OUT / "checkpoint.h5")
    os.truncate(OUT / "checkpoint.previous.h5", 100)
    before = contents(OUT)
    assert "no whole checkpoint" in mote("run", "melt.yaml", "--resume", status=2).stderr
    assert contents(OUT) == before


def test_a_checkpoint_from_a_later_format_is_refused_by_name(mote):
    mote("run", "melt.yaml")
    path = OUT / "checkpoint.h5"
    path.write_bytes(path.read_bytes().replace(b"version 2\n", b"version 9\n", 1))
    assert "format version 9" in mote("run", "melt.yaml", "--resume", status=2).stderr


@pytest.mark.parametrize("name", ["log.csv", "trajectory.h5md"])
def test_output_that_has_been_lost_is_not_papered_over(mote, name):
    mote("run", "melt.yaml", sets=("run.measure.steps=100",))
    os.truncate(OUT / name, 500)
    before = contents(OUT)
    assert f"{name} is shorter" in mote("run", "melt.yaml", "--resume", status=2).stderr
    assert contents(OUT) == before


@pytest.mark.parametrize(
    ("limit", "culprit", "output"),
    [
        (2_000_000, "trajectory.h5md", "output.snapshots.every=2"),
        (50_000, "checkpoint.h5", "output.snapshots=null"),
        (20_000, "log.csv", "output={log: {every: 1}}"),
    ],
)
def test_a_disk_that_fills_up_loses_nothing(mote, limit, culprit, output):
    changes = ("output.checkpoint.every=30", output)
    full = subprocess.run(
        mote.command("run", "melt.yaml", sets=changes),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)),
        capture_output=True,
        text=True,
    )
    assert full.returncode == 1
    assert f"cannot write out/melt/{culprit}" in full.stderr
    assert "File too large" in full.stderr
    mote("run", "melt.yaml", "--resume", sets=changes)
    mote("run", "melt.yaml", "--out", "whole", sets=changes)
    assert mote.results(OUT) == mote.results("whole")


def test_a_folder_that_cannot_be_made_is_named(mote):
    assert "melt.yaml/out" in mote("run", "melt.yaml", "--out", "melt.yaml/out", status=2).stderr


def test_too_little_gpu_memory_leaves_earlier_results_alone(mote, gpu):
    mote("run", "melt.yaml")
    before = contents(OUT)
    # Twenty thousand neighbours each, for eleven million atoms.
    changes = ("system.lattice.cells=[140, 140, 140]", "forces.lj.cutoff=15")
    result = mote("run", "melt.yaml", "--overwrite", sets=changes, status=1)
    assert "out of GPU memory" in result.stderr or "one device can index" in result.stderr
    assert contents(OUT) == before


@pytest.mark.parametrize("source", ["checkpoint.h5", "trajectory.h5md"])
def test_a_checkpoint_or_frame_starts_a_new_study(mote, source):
    mote("run", "melt.yaml", "--precision", "double", sets=("box.periodic=[x, z]", "system.type=Ar"))
    start = f"system={{file: {OUT / source}}}"
    mote("run", "melt.yaml", "--out", "same", sets=(start, "run={steps: 0, dt: 0.005}"))
    ends = [
        np.genfromtxt(f"{folder}/final.csv", delimiter=",", skip_header=1, dtype=str)
        for folder in (OUT, "same")
    ]
    assert (ends[0][:, :3] == ends[1][:, :3]).all()
    np.testing.assert_allclose(ends[1][:, 3:].astype(float), ends[0][:, 3:].astype(float), atol=1e-13)
    assert "periodic along x, z" in mote("check", "melt.yaml", sets=(start,)).stdout
    for seed in (1, 2):
        mote("run", "melt.yaml", "--out", seed, sets=(start, f"seed={seed}"))
    assert Path("1/final.csv").read_text() != Path("2/final.csv").read_text()
    assert "other units" in mote("check", "melt.yaml", sets=(start, "units=real"), status=2).stderr


def test_any_frame_can_be_picked(mote):
    mote("run", "melt.yaml")
    start = f"system={{file: {OUT}/trajectory.h5md, frame: 2}}"
    potential = json.loads(mote("forces", "melt.yaml", sets=(start,)).stdout)["energy"]["potential"]
    assert potential == pytest.approx(
        np.genfromtxt(OUT / "log.csv", delimiter=",", names=True)["potential"][5]
    )
    assert "has 7 frames" in mote("forces", "melt.yaml", sets=(start, "system.frame=7"), status=2).stderr
    with h5py.File(OUT / "trajectory.h5md", "r+") as file:
        del file["particles/trajectory/id"]
        file.create_dataset("particles/trajectory/id", (10**12,), "i8", chunks=(1000,))
    assert "claims more values" in mote("forces", "melt.yaml", sets=(start,), status=2).stderr


def test_starting_afresh_spares_files_that_the_run_did_not_write(mote):
    mote("run", "melt.yaml", sets=("run.measure.dt=0.2",), status=1)
    (OUT / "mine.csv").write_text("precious")
    mote("run", "melt.yaml", "--resume", sets=("output.final=mine.csv",), status=2)
    again = mote("run", "melt.yaml", "--resume", sets=("run.measure.dt=0.2",), status=1)
    assert "starts afresh" in again.stderr
    assert (OUT / "mine.csv").read_text() == "precious"


def test_a_finished_run_is_checked_before_it_is_taken_as_finished(mote):
    mote("run", "melt.yaml")
    finished = mote.results(OUT)
    (OUT / "final.csv").unlink()
    mote("run", "melt.yaml", "--resume")
    assert mote.results(OUT) == finished

    Path("a.csv").write_text("x,y,z\n0,0,0\n1.1,0,0\n")
    run = ("run", "melt.yaml", "--resume", "--out", "bare")
    changes = ("system={file: a.csv}", "output.checkpoint.at_end=false")
    mote(*run, sets=changes)
    assert "already finished" in mote(*run, sets=changes).stderr
    Path("a.csv").write_text("x,y,z\n0,0,0\n1.2,0,0\n")
    assert "have changed since" in mote(*run, sets=changes, status=2).stderr


def test_a_checkpoint_does_not_gain_datasets_with_the_stages_behind_it(mote, device):
    def run(folder, stages, *more):
        steps = [{"steps": 2, "dt": 0.005}] * stages
        mote(
            "run", "melt.yaml", "--out", folder, "--device", device, *more, sets=(f"run={json.dumps(steps)}",)
        )
        names = []
        with h5py.File(f"{folder}/checkpoint.h5") as file:
            file.visit(names.append)
        return names

    assert run("a", 40) == run("whole", 80)
    assert Path("a/checkpoint.h5").read_bytes().startswith(b"mote checkpoint\nversion 2\n")
    run("a", 80, "--resume")
    assert mote.results("a") == mote.results("whole")


@pytest.mark.parametrize(
    "stored", sorted(Path(__file__).with_name("stored").glob("*.tar.gz")), ids=lambda path: path.name
)
def test_a_run_stored_by_an_earlier_version_resumes(mote, stored):
    subprocess.run(["tar", "-xf", stored], check=True)
    deck = Path("stored/deck.resolved.yaml").rename("stored.yaml")
    stored_rows = len(Path("stored/log.csv").read_text().splitlines()) - 1
    run = ("run", deck, "--precision", "double", "--resume")
    longer = f"run.{len(yaml.safe_load(deck.read_text())['run']) - 1}.steps=40"
    assert "resuming" in mote(*run, "--out", "stored", sets=(longer,)).stderr
    # From the stored start, since a builder may place things otherwise by now.
    mote(*run, "--out", "whole", sets=(longer, "system={file: stored/trajectory.h5md, frame: 0}"))
    resumed, whole = (
        np.loadtxt(f"{name}/log.csv", delimiter=",", skiprows=1) for name in ("stored", "whole")
    )
    # The stored rows may have their temperatures and pressures from whole steps.
    names = Path("stored/log.csv").read_text().partition("\n")[0].split(",")
    for column in (names.index(name) for name in ("temperature", "pressure") if name in names):
        resumed[:stored_rows, column] = whole[:stored_rows, column]
    # The resumed run keeps its own mesh, and a fresh one may pick another that is as accurate. A stored
    # thermostat or barostat may have begun with whole-step velocities.
    accuracy = 3e-3 if "barostat" in deck.read_text() else 1e-4 if "pme" in deck.read_text() else 0
    assert np.all(np.abs(resumed - whole) <= 1e-9 * np.abs(whole) + accuracy * np.ptp(whole, axis=0))
    mote("forces", deck, sets=("system={file: stored/trajectory.h5md, frame: 1}",))


def test_copies_that_an_earlier_version_stored_resume(mote):
    subprocess.run(["tar", "-xf", Path(__file__).with_name("stored") / "copies/version_1.tar.gz"], check=True)
    deck = Path("stored/deck.resolved.yaml").rename("stored.yaml")
    assert "resuming" in mote("run", deck, "--resume", "--out", "stored", sets=("run.0.steps=40",)).stderr
    mote("run", deck, "--out", "whole", sets=("run.0.steps=40",))
    resumed, whole = (
        np.loadtxt(f"{name}/log.copies.csv", delimiter=",", skiprows=1) for name in ("stored", "whole")
    )
    assert len(whole) == 10
    np.testing.assert_allclose(resumed, whole, rtol=1e-12)


def test_a_key_that_only_confirms_the_run_lets_it_resume(mote):
    Path("pair.csv").write_text("m,x,y,z,vx,vy,vz,t\n1,0,0,0,0,0,0,0\n0.001,1,0,0,0,6,0,0\n")
    Path("pair.yaml").write_text(
        "units: solar\nsystem: {file: pair.csv}\nforces: {gravity: {}}\n"
        "run: {steps: 10, dt: 0.001, integrator: verlet}\n"
    )
    confirmed = ("run.steps=20", "run.integrator=leapfrog", "system.units=solar", "system.ignore=t")
    mote("run", "pair.yaml", "--out", "a")
    assert "resuming" in mote("run", "pair.yaml", "--out", "a", "--resume", sets=confirmed).stderr
    mote("run", "pair.yaml", "--out", "whole", sets=confirmed)
    assert mote.results("a") == mote.results("whole")
    mote("run", "pair.yaml", "--out", "a", "--resume", sets=(*confirmed, "system.units=galactic"), status=2)


@pytest.mark.parametrize("copies", ["null", "2"])
def test_an_added_stage_adds_its_columns_to_the_log(mote, copies):
    first = "{steps: 4, dt: 0.005}"
    second = "{steps: 4, dt: 0.005, forces: {restraints: {distance: [a, b], k: 5, at: 2}}}"
    log = "log.csv" if copies == "null" else "log.copies.csv"

    def run(out, stages, *words, sets=()):
        common = ("groups={a: {ids: [1]}, b: {ids: [9]}}", f"copies={copies}", f"run=[{stages}]")
        mote("run", "melt.yaml", "--out", out, *words, sets=common + sets)
        return np.sort(table(f"{out}/{log}"), order=["step"] if copies == "null" else ["step", "copy"])

    whole = run("whole", f"{first}, {second}")
    before = run("a", first)
    # With no later checkpoint, the next run must go back to the log as it was, just as after a kill.
    run("a", f"{first}, {second}", "--resume", sets=("output.checkpoint.at_end=false",))
    assert Path(f"a/{log}.mote-earlier").exists()
    Path("a/summary.json").unlink()
    run("a", f"{first}, {second}", "--resume")
    Path("a/checkpoint.h5").write_text("damaged, so that the one from before the new columns is used")
    Path("a/summary.json").unlink()
    after = run("a", f"{first}, {second}", "--resume")
    assert after.dtype.names == whole.dtype.names and len(after.dtype.names) > len(before.dtype.names)
    for name in whole.dtype.names:
        rows = slice(None) if name in before.dtype.names else slice(len(before), None)
        assert np.array_equal(after[name][rows], whole[name][rows])
    # A checkpoint comes before its own step's rows.
    assert np.array_equal(np.isnan(after["restraint"]), after["step"] < 4)
    run("a", f"{first}, {second}, {first}", "--resume")
    assert not Path(f"a/{log}.mote-earlier").exists()


@pytest.mark.parametrize("name", ["plain_hermite", "hermite", "hybrid"])
def test_stored_runs_under_gravity_resume_on_their_true_paths(mote, name):
    """The first has the entries that 0.1.0's Hermite kept, with no neighbours or multiples."""
    subprocess.run(
        ["tar", "-xf", Path(__file__).with_name("stored") / "gravity/version_2.tar.gz"], check=True
    )
    folder = Path("stored", name)
    deck = (folder / "deck.resolved.yaml").rename("stored.yaml")
    Path("start.csv").write_bytes((folder / "final.csv").read_bytes())
    before = json.loads((folder / "summary.json").read_text())["time"]
    assert "resuming" in mote("run", deck, "--resume", "--out", folder, sets=("run.0.steps=130",)).stderr
    time = json.loads((folder / "summary.json").read_text())["time"] - before
    exact = f"run={{time: {time:.17e}, integrator: ias15{', collisions: merge' * (name == 'hybrid')}}}"
    mote("run", deck, "--out", "exact", sets=("system={file: start.csv}", exact))
    assert time > 0 and np.abs(vectors(f"{folder}/final.csv") - vectors("exact/final.csv")).max() < 1e-4
