import json
import os
import pty
import re
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
import yaml


def table(path):
    return np.genfromtxt(path, delimiter=",", names=True)


def test_a_run_fills_its_folder(mote, device):
    result = mote("run", "melt.yaml", "--device", device)
    assert result.stdout == ""
    log = table("out/melt/log.csv")
    assert ",".join(log.dtype.names) == "step,time,kinetic,potential,total,temperature,pressure,volume,vdw"
    assert list(log["step"]) == list(range(0, 301, 20))
    summary = json.loads(Path("out/melt/summary.json").read_text())
    assert (summary["status"], summary["device"], summary["ranks"]) == ("done", device, 1)
    assert (summary["particles"], summary["steps"], summary["precision"]) == (600, 300, "mixed")
    assert summary["particle_steps_per_second"] == pytest.approx(600 * 300 / summary["loop_seconds"])
    assert summary["averages"]["pressure"]["mean"] == pytest.approx(log["pressure"][5:].mean())
    assert summary["energy_drift"]["relative"] == pytest.approx(
        (log["total"][5] - log["total"][-1]) / log["total"][5]
    )
    final = table("out/melt/final.csv")
    kinetic = 0.5 * (final["vx"] ** 2 + final["vy"] ** 2 + final["vz"] ** 2).sum()
    assert kinetic == pytest.approx(log["kinetic"][-1], rel=1e-13)


def test_a_profile_accounts_for_the_time_and_changes_no_result(mote, device):
    changes = ("observe=[{kind: rdf}]",)
    mote("run", "melt.yaml", "--device", device, "--out", "plain", sets=changes)
    started = time.monotonic()
    table = mote("run", "melt.yaml", "--device", device, "--out", "timed", "--profile", sets=changes).stdout
    elapsed = time.monotonic() - started
    assert mote.results("timed") == mote.results("plain")
    summary = json.loads(Path("timed/summary.json").read_text())
    named = {"forces.lj", "neighbour lists: searching", "observe.0", "output.snapshots", "checkpoints"}
    assert named <= set(summary["profile"])
    assert all(name in table for name in summary["profile"])
    assert summary["loop_seconds"] / 2 < sum(summary["profile"].values()) < elapsed


@pytest.mark.parametrize("workload", ["melt-256k", "water-25k"])
def test_a_card_with_little_shared_memory_gives_the_same_bits(mote, gpu, monkeypatch, workload):
    Path("case.yaml").write_text(mote("bench", workload, "--deck", "--device", gpu).stdout)
    stages = range(len(yaml.safe_load(Path("case.yaml").read_text())["run"]))
    changes = (*(f"run.{stage}.steps=60" for stage in stages), "output.final=end.csv")
    mote("run", "case.yaml", "--device", gpu, "--out", "whole", sets=changes)
    for kibibytes in ("48", "64", "99"):
        monkeypatch.setenv("MOTE_GPU_SHARED_KIB", kibibytes)
        mote("run", "case.yaml", "--device", gpu, "--out", kibibytes, sets=changes)
        assert mote.results(kibibytes) == mote.results("whole")


def test_every_example_runs_and_its_resolved_deck_repeats_it(mote, device, example):
    deck, changes = example
    mote("check", deck, sets=changes)
    mote("run", deck, "--out", "first", "--device", device, sets=changes)
    resolved = mote.run_folder("first") / "deck.resolved.yaml"
    mote("run", resolved, "--out", "again", "--device", device, "--threads", 1)
    assert mote.results("again") == mote.results("first")


def test_every_example_fits_the_schema(mote, example):
    jsonschema = pytest.importorskip("jsonschema")
    schema = json.loads(mote("schema").stdout)
    deck = yaml.safe_load(example[0].read_text())
    jsonschema.validate(deck, schema)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate({**deck, "output": {"log": {"evry": 1}}}, schema)


@pytest.mark.parametrize("name", ["end.csv", "end.data"])
def test_a_final_state_starts_another_run(mote, name):
    box = "box={size: [8.5, 8.5, 10.5], tilt: [0.1, 0, 0]}"
    mote("run", "melt.yaml", "--precision", "double", sets=(box, f"output.final={name}"))
    changes = (box, f"system={{file: out/melt/{name}}}", "run=null")
    result = json.loads(mote("forces", "melt.yaml", "--precision", "double", sets=changes).stdout)
    assert result["energy"]["potential"] == pytest.approx(
        table("out/melt/log.csv")["potential"][-1], rel=1e-12
    )


def test_forces_of_a_pair(mote, device):
    Path("pair.csv").write_text("id,x,y,z\n9,0,0,0\n4,0,1,0\n")
    result = mote(
        "forces",
        "melt.yaml",
        "--csv",
        "f.csv",
        "--device",
        device,
        "--precision",
        "double",
        sets=("system={file: pair.csv}", "forces.lj.shift=false"),
    )
    virial = {"xx": 0, "yy": 24, "zz": 0, "xy": 0, "xz": 0, "yz": 0}
    assert json.loads(result.stdout) == {
        "particles": 2,
        "energy": {"potential": 0, "vdw": 0},
        "virial": virial,
    }
    assert table("f.csv").tolist() == [(4, 0, 24, 0, 0), (9, 0, -24, 0, 0)]
    assert (
        "is an input"
        in mote(
            "forces", "melt.yaml", "--csv", "pair.csv", sets=("system={file: pair.csv}",), status=2
        ).stderr
    )


def test_bad_input_exits_2_and_writes_nothing(mote):
    Path("bad.yaml").write_text(Path("melt.yaml").read_text().replace("damping", "dampng"))
    assert (
        "bad.yaml:8: run.0.thermostat: unknown key 'dampng'; did you mean 'damping'?"
        in mote("run", "bad.yaml", status=2).stderr
    )
    assert "No such file" in mote("run", "none.yaml", status=2).stderr
    assert "no stages" in mote("run", "melt.yaml", sets=("run=null",), status=2).stderr
    assert "did you mean 'run'" in mote("runn", "melt.yaml", status=2).stderr
    assert "--device" in mote("run", "melt.yaml", "--device", "tpu", status=2).stderr
    assert not Path("out").exists()


def test_a_blow_up_exits_1_and_keeps_the_output(mote, device):
    result = mote("run", "melt.yaml", "--device", device, sets=("run.measure.dt=0.1",), status=1)
    assert "blow-up at step 10" in result.stderr
    assert "nearest partner is particle" in result.stderr
    assert table("out/melt/log.csv")["step"][-1] == 100
    assert "frames      3" in mote("info", "out/melt/trajectory.h5md").stdout
    summary = json.loads(Path("out/melt/summary.json").read_text())
    assert summary["status"] == "failed"
    assert summary["error"] in result.stderr


def test_results_are_only_replaced_on_request(mote):
    mote("run", "melt.yaml")
    Path("out/melt/notes.txt").write_text("mine")
    log = Path("out/melt/log.csv").read_text()
    assert "--overwrite" in mote("run", "melt.yaml", status=2).stderr
    mote("run", "melt.yaml", "--overwrite", sets=("forces.lj.coefficients=[]",), status=2)
    reads_own = ("system={file: out/melt/final.csv}", "box.size=[9, 9, 11]")
    assert "which this deck reads" in mote("run", "melt.yaml", "--overwrite", sets=reads_own, status=2).stderr
    assert Path("out/melt/log.csv").read_text() == log
    mote("run", "melt.yaml", "--overwrite", sets=("output={}",))
    assert not Path("out/melt/final.csv").exists()
    assert not Path("out/melt/trajectory.h5md").exists()
    assert Path("out/melt/notes.txt").read_text() == "mine"


def test_a_folder_is_locked_while_a_run_uses_it(mote):
    first = mote.start("run", "melt.yaml", "--threads", 1, sets=("run.measure.steps=1e9", "output={}"))
    try:
        while not Path("out/melt/log.csv").exists() and first.poll() is None:
            time.sleep(0.01)
        assert "another run is using" in mote("run", "melt.yaml", "--overwrite", status=2).stderr
    finally:
        first.kill()
        first.communicate()


def test_a_gpu_that_is_asked_for_is_never_swapped_for_the_cpu(mote, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    assert "cannot use a GPU" in mote("run", "melt.yaml", "--device", "gpu", status=1).stderr
    assert " on CPU, " in mote("run", "melt.yaml").stderr


def test_a_terminal_gets_a_progress_bar(mote):
    screen, terminal = pty.openpty()
    run = subprocess.Popen(
        mote.command("run", "melt.yaml", sets=("run.measure.steps=1e9", "output={}")), stderr=terminal
    )
    os.close(terminal)
    shown = ""
    try:
        while "left" not in shown:
            shown += os.read(screen, 1000).decode()
    finally:
        run.kill()
        run.wait()
    assert "\r[-" in shown
    assert "particle-steps/s" in shown


def test_progress_drops_the_steps_that_a_minimiser_did_not_need(mote):
    stages = "run=[{steps: 500000000, minimize: {force: 1}}, {steps: 100000000, dt: 0.005}]"
    run = mote.start("run", "melt.yaml", sets=(stages, "output={}"))
    try:
        line = next(line for line in run.stderr if "left" in line)
    finally:
        run.terminate()
        last_words = run.communicate()[1]
    total = int(re.search(r" of (\d+)", line)[1])
    assert 0 <= total - 100_000_000 < 100
    assert f" of {total}, with a checkpoint" in last_words


def test_a_scan_marks_what_is_slower_than_a_larger_system(mote, device):
    rows = json.loads(
        mote("bench", "--scan", "morse", "plummer", "--largest", 2000, "--json", "--device", device).stdout
    )
    assert [(row["family"], row["particles"]) for row in rows] == [
        ("morse", 864),
        ("morse", 2048),
        ("plummer", 1000),
        ("plummer", 1701),
    ]
    for small, large in (rows[:2], rows[2:]):
        is_slow = small["seconds_per_step"] > 1.1 * large["seconds_per_step"]
        assert (small["slower_than"], large["slower_than"]) == (large["particles"] if is_slow else None, None)
    assert "did you mean 'melt'" in mote("bench", "--scan", "melts", status=2).stderr


def test_bench_times_a_deck(mote, device):
    (row,) = json.loads(mote("bench", "gravity-16k", "--json", "--device", device).stdout)
    assert row["interactions_per_second"] == pytest.approx(16384**2 * row["steps"] / row["loop_seconds"])
    Path("bench.yaml").write_text(mote("bench", "melt-32k", "--deck").stdout)
    assert "32000" in mote("check", "bench.yaml").stdout
    assert "did you mean 'melt-2m'" in mote("bench", "melt2m", status=2).stderr
