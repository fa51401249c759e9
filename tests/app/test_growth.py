"""Limits are tested before anything is built, and `check` knows how much memory a run will take."""

import json
import re
import resource
import subprocess
from pathlib import Path

import pytest

GRAVITY = ("units=nbody", "run={steps: 1, dt: 0.01}", "output={}")
CHARGED = ("types.1.charge=1", "box.periodic=[]", "forces={coulomb: {method: direct}}")


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        (
            (*GRAVITY, "forces={gravity: {method: direct}}", "system={plummer: {count: 7.0e7}}"),
            "60000000 bodies",
        ),
        (
            (
                *GRAVITY,
                "forces={gravity: {}}",
                "system=[{plummer: {count: 10}}, {plummer: {count: 7.0e7}, tracers: true}]",
            ),
            "60000000 bodies",
        ),
        ((*CHARGED, "system.lattice.cells=[150, 150, 150]"), "at most 1000000 particles"),
        (("system.lattice.cells=[150, 150, 150]", "copies=100"), "100 copies of 13500000 particles"),
        (("system.lattice.cells=[150, 150, 150]", "system.replicate=[9, 9, 9]"), "more than the limit"),
        (("system.lattice.cells=[2000, 2000, 1]", "forces.lj.cutoff=50"), "more than 32 of its images"),
        (("system.lattice.cells=[9000000, 1, 1]",), "the particles span"),
    ],
)
def test_a_deck_past_a_limit_is_refused_before_it_takes_any_memory(mote, plain_memory, changes, message):
    for command in ("check", "run"):
        result = subprocess.run(
            mote.command(command, "melt.yaml", sets=changes),
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (200_000_000, 200_000_000)),
            capture_output=True,
            text=True,
        )
        assert result.returncode == 2 and message in result.stderr, result.stderr


def test_lists_that_no_device_could_index_are_not_begun(mote):
    changes = ("system.lattice.cells=[140, 140, 140]", "forces.lj.cutoff=15")
    assert "need about 1.31e+11 entries" in mote("run", "melt.yaml", sets=changes, status=1).stderr


def in_bytes(pattern, plan):
    number, unit = re.search(pattern.replace("#", r"(\S+) (\w+)"), plan).groups()
    return float(number) * 1000 ** ["B", "kB", "MB", "GB"].index(unit)


def peaks():
    return json.loads(Path("out/melt/summary.json").read_text())["peak_memory_bytes"]


def test_the_memory_estimate_counts_the_observables(mote, device):
    plain = ("system.lattice.cells=[12, 12, 12]", "run={steps: 32, dt: 0.005}", "output={}")
    kinds = ["msd, every: 1", "velocity_autocorrelation, every: 1", "self_scattering, k: 7, every: 2", "rdf"]
    observed = (*plain, "observe=[" + ", ".join(f"{{kind: {kind}}}" for kind in kinds) + "]")
    estimates, measured = [], []
    for changes in (plain, observed):
        estimates.append(in_bytes("memory +about #", mote("check", "melt.yaml", sets=changes).stdout))
        mote("run", "melt.yaml", "--device", device, "--overwrite", sets=changes)
        measured.append(peaks()["device"])
    assert estimates[1] - estimates[0] == pytest.approx(measured[1] - measured[0], rel=0.15)


def test_the_estimate_of_host_memory_is_close(mote, plain_memory):
    changes = (
        "system.lattice.cells=[36, 36, 36]",
        "run={steps: 3, dt: 0.005}",
        "output={snapshots: {every: 1}}",
    )
    estimate = in_bytes("; # in all on the CPU", mote("check", "melt.yaml", sets=changes).stdout)
    mote("run", "melt.yaml", "--device", "cpu", "--threads", 1, sets=changes)
    assert estimate == pytest.approx(peaks()["host"], rel=0.2)
