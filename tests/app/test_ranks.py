"""Runs divided among MPI ranks, compared with the same runs on one."""

import json
import os
import signal
import subprocess
import time
from pathlib import Path

import pytest
import yaml
from comparison import assert_same_files
from conftest import PROGRAM
from decks import LIQUID, LJ, SHORT_RANGE, write_deck
from references import TERMS, gravity_deck, molecular_deck

CLUSTER = "units: nbody\nsystem: {plummer: {count: 1500}}\n"
CASES = SHORT_RANGE | {
    "ethanol": """
units: real
system: {molecules: {file: ethanol.data, count: 100, density: 0.6 g/cm^3}, velocities: {temperature: 298}}
forces:
  lj: {cutoff: 6, tail: true, mixing: geometric}
  coulomb: {method: pme}
  special: {lj: [0, 0, 0.5], coulomb: [0, 0, 0.5]}
  bonds: {style: harmonic}
  angles: {style: harmonic}
  dihedrals: {style: opls}
constraints: {bonds: hydrogen}
run:
  - {steps: 15, minimize: {force: 5}}
  - steps: 25
    dt: 1
    thermostat: {kind: bussi, temperature: 298, damping: 100}
    barostat: {pressure: 1, damping: 500}
""",
    "long bonds": """
system: {polymers: {chains: 40, beads: 10, density: 0.05, bond_length: 4}, velocities: {temperature: 1}}
forces: {soft: {cutoff: 1, a: 5}, bonds: {style: harmonic, k: 2, r0: 4}}
run: [{steps: 60, dt: 0.02}]
""",
    "empty ranks": f"""
system: {{lattice: {{kind: sc, cells: [1, 1, 2], constant: 1.2}}, velocities: {{temperature: 3}}}}
box: {{size: [9, 9, 9]}}
forces: {{{LJ}}}
run: [{{steps: 300, dt: 0.01, thermostat: {{kind: bussi, temperature: 3, damping: 1}}}}]
""",
    "brine": """
units: real
system: {molecules: {model: spce, count: 250, salt: 2}, velocities: {temperature: 300}}
groups: {pinned: {molecules: [3, 140]}, sodium: {type: Na}}
forces: {lj: {cutoff: 6}, coulomb: {method: reaction_field, epsilon_rf: 78}}
run:
  - steps: 30
    dt: 0.5
    thermostat: {kind: langevin, temperature: 300, damping: 50}
    hold: pinned
    push: {group: sodium, force: [1, 0, 0]}
observe: [{kind: msd, molecules: true, every: 5}, {kind: rdf, between: [Na, OW], max: 7}]
""",
    "held under pressure": """
units: real
system: {molecules: {model: spce, count: 250}, velocities: {temperature: 300}}
groups: {pinned: {molecules: [3, 4, 140, 200]}}
forces: {lj: {cutoff: 6}, coulomb: {method: reaction_field, epsilon_rf: 78}}
run:
  - steps: 30
    dt: 0.5
    hold: pinned
    thermostat: {kind: nose_hoover, temperature: 300, damping: 50}
    barostat: {pressure: 1, damping: 200}
observe: [{kind: profile, bins: 5, every: 5}, {kind: pressure_tensor, every: 5}]
""",
    "observed": f"""
{LIQUID.replace("velocities:", "type: {A: 0.8, B: 0.2}, remove: {sphere: {radius: 2.2}}, velocities:")}
box: {{periodic: [x, z]}}
forces: {{lj: {{cutoff: 2.5, epsilon: 1, sigma: 1}}}}
run: [{{steps: 20, dt: 0.002}}]
observe:
  - {{kind: rdf, between: [A, B], max: 5}}
  - {{kind: structure_counts}}
  - {{kind: profile, axis: z, bins: 6}}
  - {{kind: density, group: B}}
  - {{kind: stress_strain, group: A}}
  - {{kind: self_scattering, k: 7, every: 5}}
  - {{kind: conservation}}
output:
  snapshots: {{every: 10, fields: [position, velocity, force, energy, stress, cna]}}
  final: final.csv
""",
    "direct": CLUSTER + "forces: {gravity: {softening: 0.05}}\nrun: [{steps: 20, dt: 0.01}]",
    "blocks": CLUSTER + "forces: {gravity: {softening: 0.05}}\nrun: [{steps: 4, dt: 0.1, blocks: {}}]",
    "fmm": CLUSTER + "forces: {gravity: {softening: 0.05, method: fmm}}\nrun: [{steps: 20, dt: 0.01}]",
}


@pytest.mark.parametrize("case", CASES)
def test_any_number_of_ranks_matches_one(mote, mpi, device, case):
    run = ("run", write_deck(CASES[case]), "--device", device, "--precision", "double")
    mote(*run, "--out", "one")
    for ranks in (2, 3, 4):
        mote(*run, "--out", ranks, ranks=ranks)
        assert json.loads(Path(f"{ranks}/summary.json").read_text())["ranks"] == ranks
        assert_same_files(str(ranks), "one")


ALIKE = {f"nist-{kind}-{number}" for kind in ("lj", "spce") for number in (1, 2, 3)} | {
    "nist-spce-4",
    "eam-fs-alfe",
}


@pytest.mark.parametrize("case", [*(case for case in TERMS if case not in ALIKE), "plummer1024"])
def test_the_reference_cases_have_one_ranks_forces_and_trajectories(mote, mpi, device, reference, case):
    start = molecular_deck(case, 1e-5) if case in TERMS else gravity_deck(case)
    if case.startswith("nist-spce"):
        start["forces"]["ignore"] = ["bonds", "angles"]
    if case == "nacl-madelung":
        # The ions feel no force, so rounding alone would take those on a face to one side or the other.
        start["system"]["velocity"] = [0.01, 0.01, 0.01]
    deck = write_deck(
        yaml.safe_dump(start),
        run=[{"steps": 10, "dt": 0.2 if start["units"] == "real" else 0.001, "integrator": "verlet"}],
        output={"snapshots": {"every": 10, "fields": ["position", "velocity", "force", "energy"]}},
    )
    for ranks in (1, 2, 3, 4):
        mote("run", deck, "--device", device, "--precision", "double", "--out", ranks, ranks=ranks)
        assert_same_files(str(ranks), "1")


def test_mote_forces_prints_and_writes_what_one_rank_does(mote, mpi, device):
    forces = ("forces", write_deck(CASES["ethanol"]), "--device", device, "--precision", "double", "--csv")
    for ranks in (1, 3):
        Path(str(ranks)).mkdir()
        Path(f"{ranks}/totals.txt").write_text(mote(*forces, f"{ranks}/forces.csv", ranks=ranks).stdout)
    assert_same_files("3", "1")


def test_without_global_sums_not_a_bit_differs_in_mixed_precision(mote, mpi, device):
    run = ("run", "melt.yaml", "--device", device)
    large = ("system.0.lattice.cells=[12,12,24]",)
    mote(*run, "--out", "one", sets=large)
    mote(*run, "--out", "three", sets=large, ranks=3)
    assert Path("three/final.csv").read_bytes() == Path("one/final.csv").read_bytes()


@pytest.mark.parametrize("case", ["shear", "dpd", "ethanol", "brine", "fmm"])
def test_a_checkpoint_resumes_on_any_ranks_and_exactly_on_the_same(mote, mpi, device, case):
    run = ("run", write_deck(CASES[case]), "--device", device, "--precision", "double", "--resume")
    mote(*run, "--out", "unbroken", ranks=3)
    for name, counts in (("same", (3, 3, 3)), ("other", (2, 1, 4))):
        for ranks in counts[:2]:
            mote(*run, "--out", name, "--walltime", "0.001s", ranks=ranks, status=75)
        mote(*run, "--out", name, ranks=counts[2])
    assert mote.results("same") == mote.results("unbroken")
    assert_same_files("other", "unbroken")


@pytest.mark.parametrize(
    "case", ["langevin", "barostat", "shear", "relaxed box", "walls", "dpd", "eam", "silicon"]
)
def test_one_rank_that_exchanges_halos_with_itself_matches_a_plain_run(mote, mpi, device, case):
    """On a GPU this is the only way for one card to take the path of NCCL."""
    options = ("run", write_deck(CASES[case]), "--device", device, "--precision", "double")
    mote(*options, "--out", "plain")
    traffic = mote.with_self_halos(*options, "--out", "self")
    assert traffic["halos"]["bytes"] > 0
    assert_same_files("self", "plain")


def test_self_halos_refuse_bonds(mote, mpi, monkeypatch):
    monkeypatch.setenv("MOTE_SELF_HALOS", "1")
    command = [*mote.launcher(1), PROGRAM, "run", write_deck(CASES["chains"])]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 2 and "does not support bonds" in result.stderr


def test_domains_follow_a_droplet_in_an_empty_box(mote, mpi):
    droplet = ("system.0.lattice.cells=[6,6,40]", "box={size: [200, 200, 400]}", "output={}")
    mote("run", "melt.yaml", "--out", "one", sets=(*droplet, "run.measure.steps=0"))
    mote("run", "melt.yaml", "--out", "four", sets=(*droplet, "run.measure.steps=0"), ranks=4)
    one, four = (json.loads(Path(name, "summary.json").read_text()) for name in ("one", "four"))
    assert four["peak_memory_bytes"]["device"] < 0.6 * one["peak_memory_bytes"]["device"]
    assert 0 < four["traffic"]["halos"]["bytes"] / four["traffic"]["evaluations"] < 16 * 5760 / 4


def test_a_sweep_runs_its_jobs_in_turn_on_all_ranks(mote, mpi):
    sweep = ("sweep={seed: [1, 2]}", "run.measure.steps=20")
    mote("run", "melt.yaml", "--out", "one", sets=sweep)
    assert mote("run", "melt.yaml", sets=sweep, ranks=2).stderr.count("2 of 2 jobs are done") == 1
    for job in ("job_0000", "job_0001"):
        assert Path("out/melt", job, "final.csv").read_bytes() == Path("one", job, "final.csv").read_bytes()


def follower_of(launcher):
    """The process id of rank 1."""
    for process in Path("/proc").glob("[0-9]*"):
        try:
            is_ours = (process / "cwd").resolve() == Path.cwd() and int(process.name) != launcher.pid
            variables = (process / "environ").read_bytes().split(b"\0") if is_ours else []
        except OSError:
            continue
        if {b"OMPI_COMM_WORLD_RANK=1", b"PMI_RANK=1"} & set(variables):
            return int(process.name)
    raise AssertionError("rank 1 is not running")


def test_a_signal_to_one_rank_stops_all_at_a_checkpoint(mote, mpi):
    run = mote.start("run", "melt.yaml", sets=("run.measure.steps=1e9",), ranks=3)
    while not Path("out/melt/log.csv").exists() and run.poll() is None:
        time.sleep(0.01)
    os.kill(follower_of(run), signal.SIGUSR1)
    assert run.communicate(timeout=60)[1].count("stopped by a signal to another rank") == 1
    assert run.returncode == 75 and Path("out/melt/checkpoint.h5").exists()


def test_a_viewer_gets_every_ranks_particles_and_bonds(mote, mpi):
    run = mote.start("run", write_deck(CASES["chains"]), sets=("run.0.steps=1e9",), ranks=3)
    live = Path("out/case/.live")
    while run.poll() is None and not (live.exists() and live.stat().st_size > 0):
        if live.exists():
            Path("out/case/.watch").write_text(str(time.time()))
        time.sleep(0.05)
    size = live.stat().st_size
    os.kill(follower_of(run), signal.SIGUSR1)
    run.communicate(timeout=60)
    # 22 columns of floats for 600 beads, and 570 bonds, and each bead's molecule.
    assert run.returncode == 75 and 0 < size - 4 * (22 * 600 + 2 * 570) - 8 * 600 < 1000


def test_a_blow_up_ends_all_ranks_with_one_ranks_message(mote, mpi, device):
    run, wild = ("run", "melt.yaml", "--device", device, "--quiet"), ("run.measure.dt=0.1",)
    message = mote(*run, "--out", "one", sets=wild, status=1).stderr.splitlines()[-1]
    errors = [
        line for line in mote(*run, sets=wild, status=1, ranks=4).stderr.splitlines() if "error:" in line
    ]
    assert errors == [message] and "blow-up" in message
    assert json.loads(Path("out/melt/summary.json").read_text())["status"] == "failed"


def test_an_error_on_a_follower_alone_ends_all_with_its_message(mote, mpi, plain_memory):
    deck = write_deck(CASES["eam"])
    script = 'if [ "${OMPI_COMM_WORLD_RANK:-$PMI_RANK}" = 2 ]; then ulimit -d 150000; fi; exec "$@"'
    command = [*mote.launcher(3), "sh", "-c", script, "sh", PROGRAM, "run", deck, "--device", "cpu"]
    huge = ["--set", "system.0.lattice.cells=[80,80,80]"]
    result = subprocess.run(command + huge, capture_output=True, text=True, timeout=120)
    assert result.returncode == 1 and result.stderr.count("error: ") == 1
    assert "error: on rank 2: out of host memory" in result.stderr


def test_an_error_in_the_leaders_output_ends_all(mote, mpi):
    Path("out/melt/trajectory.h5md/blocked").mkdir(parents=True)
    result = mote("run", "melt.yaml", "--overwrite", ranks=3, status=1)
    assert result.stderr.count("error: ") == 1 and "trajectory.h5md" in result.stderr


@pytest.mark.parametrize(
    "deck, complaint",
    [
        (SHORT_RANGE["langevin"] + "copies: 2", "copies"),
        (CLUSTER + "forces: {gravity: {}}\nrun: [{time: 1, integrator: hermite}]", "hermite"),
        (SHORT_RANGE["dpd"] + "output: {final: end.hdf5}", "Gadget"),
        (SHORT_RANGE["chains"].replace("  soft: {cutoff: 1.1225, a: 30}\n", ""), "no pair or many-body term"),
        (
            f"{LIQUID}\nbox: {{periodic: []}}\nforces: {{{LJ}, gravity: {{G: 1}}}}\n"
            "run: [{steps: 1, dt: 0.005}]",
            "together with short-range terms",
        ),
    ],
)
def test_what_cannot_be_divided_is_refused_by_name(mote, mpi, deck, complaint):
    errors = mote("run", write_deck(deck), ranks=2, status=2).stderr
    assert errors.count("cannot be divided among several ranks") == 1 and complaint in errors
    assert not Path("out").exists()


def test_ranks_with_different_commands_are_refused(mote, mpi):
    command = [*mote.launcher(1), PROGRAM, "run", "melt.yaml", ":", "-n", "1", PROGRAM, "check", "melt.yaml"]
    result = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert result.returncode == 2 and result.stderr.count("different arguments") == 1
