"""What batch systems, and people who watch their jobs, ask of the commands."""

import csv
import json
import os
import pty
import shutil
import subprocess
import time
from pathlib import Path

import h5py
import pytest

SMALL = (
    "system.lattice.cells=[3, 3, 3]",
    "run={steps: 2, dt: 0.005}",
    "output={checkpoint: {at_end: false}}",
)
SLURM = {
    **{"SLURM_JOB_ID": "1", "SLURM_JOBID": "1", "SLURM_STEP_ID": "0", "SLURM_STEPID": "0"},
    **{"SLURM_NODELIST": "localhost", "SLURM_NTASKS": "4", "SLURM_STEP_NUM_TASKS": "4", "SLURM_PROCID": "0"},
}
OUT = Path("out/melt")


@pytest.fixture
def slurm(monkeypatch):
    for name, value in SLURM.items():
        monkeypatch.setenv(name, value)


def test_commands_that_need_no_ranks_ignore_slurms_variables(mote, slurm, monkeypatch):
    assert mote("new", "lj_melt").stdout == "lj_melt.yaml\n"
    assert "MOTE_MPI=0" in mote("run", "melt.yaml", status=2).stderr
    monkeypatch.setenv("PMIX_RANK", "0")
    assert "is valid" in mote("check", "melt.yaml").stdout
    assert mote("--version").stdout.startswith("mote ")
    assert "--walltime" in mote("run", "--help").stdout
    assert "compiler" in mote("info").stdout
    monkeypatch.setenv("SLURM_PROCID", "2")
    assert "missing.yaml" in mote("check", "missing.yaml", status=2).stderr


def test_a_run_that_is_typed_in_the_shell_of_srun_is_alone(mote, slurm):
    shell = {**os.environ, "SLURM_PTY_PORT": "40000", "SLURM_TASK_PID": str(os.getpid()), "PMIX_RANK": "0"}
    ends = pty.openpty()
    subprocess.run(
        mote.command("run", "melt.yaml", sets=SMALL), stdin=ends[1], env=shell, check=True, timeout=60
    )
    for end in ends:
        os.close(end)
    assert json.loads((OUT / "summary.json").read_text())["ranks"] == 1


def test_a_wall_time_may_have_any_of_slurms_forms(mote):
    for form in ("5", "10:00", "1-0", "0-1:30", "UNLIMITED"):
        mote("run", "melt.yaml", "--walltime", form, "--overwrite", sets=SMALL)
    endless = (*SMALL, "run.steps=1e9")
    assert (
        "--walltime"
        in mote("run", "melt.yaml", "--walltime", "0:01", "--overwrite", sets=endless, status=75).stderr
    )


@pytest.mark.parametrize("form", ["h5md", "extxyz"])
def test_info_describes_a_run_that_is_going(mote, form):
    frames = f"output.snapshots={{every: 20, format: {form}}}"
    changes = (*SMALL, "run.steps=1e9", frames, "output.checkpoint.every=200")
    job = mote.start("run", "melt.yaml", "--threads", 1, "--quiet", sets=changes)
    try:
        while job.poll() is None and not (OUT / "checkpoint.h5").exists():
            time.sleep(0.002)
        for _ in range(4):
            assert "the run is still going" in mote("info", OUT).stdout
            mote("info", next(OUT.glob("trajectory.*")))
    finally:
        job.kill()
        job.communicate()


def test_info_counts_the_whole_frames_that_a_kill_left(mote):
    mote("run", "melt.yaml", sets=(*SMALL, "output.snapshots={every: 1, format: extxyz}"))
    os.truncate(OUT / "trajectory.xyz", (OUT / "trajectory.xyz").stat().st_size - 500)
    mote("info", OUT, status=2)
    (OUT / "summary.json").unlink()
    described = mote("info", OUT).stdout
    assert "frames      2" in described and "was killed" in described


def rows():
    with open(OUT / "results.csv", newline="") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize("space", [" ", "\\t", "  \\t", "\\u00a0"])
def test_a_formula_after_a_space_stays_text_in_the_tables(mote, space):
    mote("run", "melt.yaml", "--job", 0, sets=(*SMALL, f'sweep={{N: [a, "{space}=1+1"]}}', "run.name=$N"))
    assert rows()[1]["N"] == "'" + json.loads(f'"{space}=1+1"')


def test_a_job_reads_no_summary_that_the_table_already_has(mote):
    sweep = (*SMALL, "sweep={seed: {range: [1, 6]}}")
    mote("run", "melt.yaml", sets=sweep)
    table = (OUT / "results.csv").read_text()
    for job in (2, 3, 4):
        shutil.rmtree(OUT / f"job_{job:04}")
    assert "6 of 6" in mote("run", "melt.yaml", "--job", 5, "--overwrite", sets=sweep).stderr
    assert (OUT / "results.csv").read_text() == table


def test_the_table_that_jobs_keep_is_the_one_that_all_summaries_give(mote):
    sweep = (*SMALL, "sweep={N: ['a,\"b', c], seed: [1, 2, 3]}", "run.name=$N")
    for job, change, status in (
        (4, "run={name: $N, steps: 50, dt: 0.5}", 1),
        (3, "run.steps=2", 0),
        (1, "run.steps=2", 0),
        (5, "run.steps=3", 0),
        (0, "run.steps=2", 0),
        (0, "run.steps=3", 0),
        (1, "run={name: $N, steps: 50, dt: 0.5}", 1),
    ):
        mote("run", "melt.yaml", "--job", job, "--overwrite", sets=(*sweep, change), status=status)
        assert (OUT / "results.csv").read_text() == mote("info", OUT).stdout
    assert [row["same_deck_as"] for row in rows()] == ["0", "", "", "3", "", "0"]


def test_a_job_that_ends_alone_leaves_a_long_sweeps_table_current(mote):
    sweep = (*SMALL, "sweep={seed: {range: [1, 3500]}}")
    done = []
    for job in (0, 1, 2, 3499):
        mote("run", "melt.yaml", "--job", job, sets=sweep)
        done.append([int(row["job"]) for row in rows() if row["status"] == "done"])
    assert done == [[0], [0, 1], [0, 1, 2], [0, 1, 2, 3499]]


def test_an_edited_table_is_not_replaced(mote):
    sweep = (*SMALL, "sweep={seed: [1, 2]}")
    mote("run", "melt.yaml", "--job", 0, sets=sweep)
    for path in OUT.rglob(".mote-*"):
        path.unlink()
    mote("run", "melt.yaml", "--job", 1, sets=sweep)
    noted = (OUT / "results.csv").read_text() + "my notes\n"
    (OUT / "results.csv").write_text(noted)
    assert "results.csv" in mote("run", "melt.yaml", "--overwrite", sets=sweep, status=2).stderr
    assert (OUT / "results.csv").read_text() == noted


@pytest.mark.parametrize("copies", [(), ("copies=2",)])
def test_a_checkpoint_has_no_more_datasets_for_more_stages_and_resumes_exactly(mote, copies):
    def stages(count):
        run = json.dumps([{"steps": 2, "dt": 0.005}] * count)
        return (SMALL[0], f"run={run}", "observe=[{kind: pressure_tensor}]", "output={}", *copies)

    datasets = []
    for count in (15, 45):
        mote("run", "melt.yaml", "--resume", sets=stages(count))
        with h5py.File(OUT / "checkpoint.h5") as file:
            names = []
            file.visit(names.append)
        datasets.append(len(names))
    assert datasets[0] == datasets[1]
    mote("run", "melt.yaml", "--out", "whole", sets=stages(45))
    assert mote.results(OUT) == mote.results("whole")
