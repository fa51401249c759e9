import json
import re
from pathlib import Path

import pytest

ARGON = (
    "types.1.mass=39.948",
    "system.lattice.density=0.02",
    "forces.lj.cutoff=8",
    "forces.lj.coefficients.sigma=3.4",
    "forces.lj.coefficients.epsilon=0.0103 eV",
)
CLUSTER = (
    "units=nbody",
    "system={plummer: {count: 20000}}",
    "forces={gravity: {}}",
    "run={steps: 1, dt: 0.01, integrator: leapfrog}",
)


def estimate(plan, topic):
    number, unit = re.search(rf"{topic} .*?about (\S+) (\w+)", plan).groups()
    return float(number) * 1000 ** ["B", "kB", "MB", "GB"].index(unit)


@pytest.mark.parametrize(
    "changes", [("system.lattice.cells=[14, 14, 14]", "output.checkpoint.every=100"), CLUSTER]
)
def test_memory_and_disk_estimates_are_close(mote, device, changes):
    plan = mote("check", "melt.yaml", sets=changes)
    assert plan.stderr == ""
    mote("run", "melt.yaml", "--device", device, sets=changes)
    memory = json.loads(Path("out/melt/summary.json").read_text())["peak_memory_bytes"]["device"]
    assert estimate(plan.stdout, "memory") == pytest.approx(memory, rel=0.2)
    disk = sum(path.stat().st_size for path in Path("out/melt").iterdir())
    assert disk < estimate(plan.stdout, "disk") < 2 * disk


def test_overlaps_are_found_across_the_boundary(mote):
    Path("atoms.csv").write_text("id,x,y,z\n3,0.1,1,1\n5,3,3,3\n8,9.8,1,1\n")
    result = mote("check", "melt.yaml", sets=("system={file: atoms.csv}", "box.size=[10, 10, 10]"))
    assert "2 particles overlap" in result.stderr
    assert "particles 3 and 8 are 0.3 apart" in result.stderr


def test_coincident_bodies_are_found(mote):
    Path("bodies.csv").write_text("m,x,y,z\n1,1,2,3\n1,0,0,0\n1,1,2,3\n")
    assert (
        "particles 1 and 3 overlap"
        in mote("check", "melt.yaml", sets=(*CLUSTER, "system={file: bodies.csv}")).stderr
    )


@pytest.mark.parametrize(
    ("changes", "verdict"),
    [
        (("units=metal", *ARGON, "run={steps: 1, dt: 2}"), "2 ps is very long"),
        (("units=real", *ARGON, "run={steps: 1, dt: 0.002}"), "0.002 fs is very short"),
        ((*CLUSTER, "run.dt=5"), "5 is very long"),
        (("units=real", *ARGON, "run={steps: 1, dt: 2}"), None),
    ],
)
def test_a_time_step_in_the_wrong_units_is_caught(mote, changes, verdict):
    warnings = mote("check", "melt.yaml", sets=changes).stderr
    assert verdict in warnings if verdict else warnings == ""


def test_new_copies_an_example_and_replaces_nothing(mote):
    assert "glass_sweep" in mote("new").stdout
    assert mote("new", "glass_sweep").stdout.split() == ["glass_sweep.sbatch", "glass_sweep.yaml"]
    original = Path(__file__).parents[2] / "inputs/glass_sweep.sbatch"
    assert Path("glass_sweep.sbatch").read_text() == original.read_text()
    assert mote("check", "glass_sweep.yaml").stderr == ""
    Path("glass_sweep.yaml").write_text("mine")
    assert "already exists" in mote("new", "glass_sweep", status=2).stderr
    assert Path("glass_sweep.yaml").read_text() == "mine"
    assert "did you mean 'plummer'" in mote("new", "plumer", status=2).stderr


def test_types_numbered_only_by_row_order_must_be_named(mote):
    Path("atoms.csv").write_text("type,x,y,z\nB,0,0,0\nA,2,0,0\n")
    pairs = "[{types: [1, 1], epsilon: 1, sigma: 1}, {types: [2, 2], epsilon: 2, sigma: 1}]"
    changes = ("system={file: atoms.csv}", f"forces.lj.coefficients={pairs}")
    assert "order of a file's rows" in mote("check", "melt.yaml", sets=changes, status=2).stderr
    mote("check", "melt.yaml", sets=(*changes, "types={A: {}, B: {}}"))
