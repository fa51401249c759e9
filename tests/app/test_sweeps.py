import csv
import json
import signal
import time
from pathlib import Path

import pytest

GRID = ("sweep={T: [0.7, 2], seed: {range: [1, 3]}}", "run.warm.thermostat.temperature=$T")


def rows(name):
    with open(f"out/melt/{name}") as file:
        return list(csv.DictReader(file))


def test_jobs_run_in_turn_and_each_equals_its_plain_deck(mote):
    assert "6 jobs" in mote("check", "melt.yaml", sets=GRID).stdout
    assert "6 of 6 jobs are done" in mote("run", "melt.yaml", sets=GRID).stderr
    assert rows("manifest.csv")[4] == {"job": "4", "folder": "job_0004", "T": "2", "seed": "2"}
    temperatures = [float(row["temperature_mean"]) for row in rows("results.csv")]
    assert max(temperatures[:3]) < min(temperatures[3:])
    mote("run", "melt.yaml", "--out", "plain", sets=("run.warm.thermostat.temperature=2", "seed=2"))
    assert mote.results("out/melt/job_0004") == mote.results("plain")


def test_the_results_hold_each_jobs_observables(mote):
    sets = ("sweep={seed: [1, 2]}", "observe=[{kind: msd, name: walk, every: 2}]")
    mote("run", "melt.yaml", sets=sets)
    for row in rows("results.csv"):
        walk = json.loads(Path("out/melt", row["folder"], "summary.json").read_text())["observables"]["walk"]
        assert float(row["walk_diffusion_mean"]) == walk["diffusion"]["mean"]
        assert float(row["walk_diffusion_lag"]) == walk["diffusion_lag"]


def test_jobs_at_once_share_the_folder_and_missing_ones_are_named(mote):
    runs = [mote.start("run", "melt.yaml", "--job", job, "--threads", 1, sets=GRID) for job in (0, 4, 5)]
    for run in runs:
        assert run.communicate() and run.returncode == 0
    assert [row["status"] for row in rows("results.csv")] == ["done", *["missing"] * 3, "done", "done"]
    info = mote("info", "out/melt")
    assert "3 of 6 jobs are done; missing: 1-3" in info.stderr
    assert info.stdout == Path("out/melt/results.csv").read_text()
    assert mote("run", "melt.yaml", "--resume", sets=GRID).stderr.count("already finished") == 3


def test_a_failed_job_does_not_stop_the_others(mote):
    result = mote("run", "melt.yaml", sets=("sweep={run.measure.dt: [0.1, 0.005]}",), status=1)
    assert "error: job 0: blow-up" in result.stderr
    assert [row["status"] for row in rows("results.csv")] == ["failed", "done"]


@pytest.mark.parametrize("batch, outline", [(1, "stopped: 0; missing: 1-5"), (6, "stopped: 0-5")])
def test_a_signal_stops_the_whole_sweep(mote, batch, outline):
    run = mote.start("run", "melt.yaml", "--batch", batch, sets=(*GRID, "run.measure.steps=1e9", "output={}"))
    while not Path("out/melt/job_0000/log.csv").exists() and run.poll() is None:
        time.sleep(0.001)
    run.send_signal(signal.SIGTERM)
    assert outline in run.communicate()[1]
    assert run.returncode == 75


def test_a_sweep_may_grow_but_not_renumber_its_jobs(mote):
    mote("run", "melt.yaml", "--job", 1, sets=GRID)
    mote("run", "melt.yaml", "--job", 7, sets=(*GRID, "sweep.T=[0.7, 2, 1]"))
    other = (*GRID, "sweep.T=[0.9]")
    assert "another sweep" in mote("run", "melt.yaml", "--job", 0, sets=other, status=2).stderr
    assert "outdated: 1" in mote("run", "melt.yaml", "--job", 0, "--overwrite", sets=other).stderr


def test_a_mistake_in_any_job_is_found_before_the_first_runs(mote):
    bad = (*GRID, "sweep.T=[1, -1]")
    assert "job 3: " in mote("check", "melt.yaml", sets=bad, status=2).stderr
    mote("run", "melt.yaml", sets=bad, status=2)
    assert "from 0 to 5" in mote("run", "melt.yaml", "--job", 6, sets=GRID, status=2).stderr
    assert not Path("out").exists()


@pytest.mark.parametrize("name", ["=1+1", 'a,"b"'])
def test_a_value_stays_text_in_the_tables(mote, name):
    mote("run", "melt.yaml", sets=(f"sweep={{N: ['{name}']}}", "run={name: $N, steps: 1, dt: 0.005}"))
    (row,) = rows("results.csv")
    assert (row["N"], row["status"]) == ("'" + name if name[0] == "=" else name, "done")


def test_jobs_of_different_decks_are_told_apart(mote):
    mote("run", "melt.yaml", "--job", 0, sets=GRID)
    assert "changed" not in mote("run", "melt.yaml", "--job", 1, sets=(*GRID, "output.log.every=7")).stderr
    assert "[0-1] [2]" in mote("run", "melt.yaml", "--job", 2, sets=(*GRID, "forces.lj.cutoff=2")).stderr
    assert [row["same_deck_as"] for row in rows("results.csv")[:3]] == ["0", "0", "2"]
