"""Copies and sweeps that share launches, their averages and outcomes, and parallel tempering."""

import csv
import json
from pathlib import Path

import numpy as np
import pytest
import yaml
from biomolecules import Case
from decks import SHORT_RANGE, write_deck

PLANETS = """
units: solar
system:
  bodies:
    - {name: star, mass: 1}
    - {name: b, mass: 1.0e-3, a: 1, e: 0.05, perturb: {mass: 5.0e-4}}
    - {name: c, mass: 1.0e-3, a: 1.4, e: 0.05, inclination: 2, perturb: {a: 0.25, anomaly: 180}}
    - {name: comet, mass: 0, a: 5, e: 0.4}
forces: {gravity: {}}
observe: [{kind: orbital_elements}]
output: {log: {every: 5 yr}, snapshots: {every: 10 yr}, final: final.csv}
"""


def rows(path):
    with open(path) as file:
        return list(csv.DictReader(file))


def column(path, name):
    return np.array([float(row[name]) for row in rows(path)])


def assert_each_copy_is_as_if_alone(mote, device, copies):
    """Runs out/case's copies again, each from its own resolved deck."""
    for copy in copies:
        own = Path(f"out/case/copy_{copy:04}")
        mote("run", own / "deck.resolved.yaml", "--out", f"alone{copy}", "--device", device)
        alone = mote.files_in(Path(f"alone{copy}"))
        for name in [name for name in alone if name.endswith(".csv") and name != "final.csv"]:
            lines = Path("out/case", name.replace(".csv", ".copies.csv")).read_text().splitlines()
            shared = [line.split(",", 1)[1] for line in lines if line.split(",")[0] in ("copy", str(copy))]
            assert shared == alone.pop(name).decode().splitlines(), name
        assert mote.files_in(own) == alone


@pytest.mark.parametrize("case", SHORT_RANGE)
def test_a_copy_has_the_bits_that_it_would_alone(mote, device, case):
    result = mote("run", write_deck(SHORT_RANGE[case], copies=5), "--device", device)
    assert "in turn" not in result.stderr
    assert len({Path(f"out/case/copy_000{copy}/final.csv").read_text() for copy in range(5)}) == 5
    assert_each_copy_is_as_if_alone(mote, device, (0, 3))


@pytest.mark.parametrize("case", ["langevin", "barostat", "eam", "silicon", "morse"])
def test_enough_copies_to_fill_a_gpu_have_the_bits_of_one_that_does_not(mote, device, case):
    """A GPU has other kernels for a system too small to fill it."""
    morse = {"morse": {"cutoff": 2.5, "depth": 1, "alpha": 5, "r0": 1.1}}
    deck = SHORT_RANGE.get(case, SHORT_RANGE["barostat"])
    more = {"forces": morse} if case == "morse" else {}
    mote("run", write_deck(deck, copies=60 if device == "gpu" else 3, **more), "--device", device)
    assert_each_copy_is_as_if_alone(mote, device, (2,))


def test_a_sweep_of_fast_and_slow_chains_gives_the_same_in_a_batch_as_in_turn(mote, device):
    """The two take different steps, and this many atoms are summed in several shares."""
    sets = (
        "system.lattice.cells=[11, 11, 11]",
        "run=[{steps: 30, dt: 0.005}]",
        "run.0.thermostat={kind: nose_hoover, temperature: {from: 1, to: 2}, damping: 1}",
        "sweep={run.0.thermostat.damping: [0.3, 0.5, 0.1, 0.05]}",
    )
    assert "2 jobs share" in mote("run", "melt.yaml", "--device", device, sets=sets).stderr
    mote("run", "melt.yaml", "--device", device, "--batch", 1, "--out", "turns", sets=sets)
    for job in range(4):
        assert mote.results(f"out/melt/job_000{job}") == mote.results(f"turns/job_000{job}")


def test_copies_that_converge_at_different_steps_go_on_together(mote, device):
    stages = [{"minimize": {"force": 5}}, {"steps": 30, "dt": 0.005}]
    deck = write_deck(SHORT_RANGE["chains"], copies=6, run=stages)
    mote("run", deck, "--device", device)
    assert len(set(column("out/case/outcomes.csv", "steps"))) > 2
    assert_each_copy_is_as_if_alone(mote, device, range(6))


def test_means_follow_copies_whose_clocks_differ(mote):
    relax, shake = {"minimize": {"force": 5}}, {"steps": 60, "dt": 0.005}
    deck = write_deck(SHORT_RANGE["chains"], copies=6, run=[relax, shake, {"minimize": {"force": 1}}])
    mote("run", deck, sets=("output.log.every=20",))
    means, each = rows("out/case/log.csv"), rows("out/case/log.copies.csv")
    own = [[row for row in each if row["copy"] == str(copy)] for copy in range(6)]
    assert len({log[-1]["step"] for log in own}) > 2
    assert (np.diff(column("out/case/log.csv", "step")) > 0).all()
    moving = [row for row in means if 0 < float(row["time"]) < 0.299]
    assert len(moving) == 3 and {row["copies"] for row in moving[:2]} == {"6"}
    firsts = [next(float(row["total"]) for row in log if float(row["time"]) > 0) for log in own]
    assert float(moving[0]["total"]) == pytest.approx(np.mean(firsts))
    deepest = [float(log[-1]["potential"]) for log in own]
    assert column("out/case/outcomes.csv", "potential_mean") == pytest.approx(deepest)
    assert (float(means[-1]["potential"]), means[-1]["copies"]) == (pytest.approx(np.mean(deepest)), "6")


def test_an_outcome_keeps_its_own_time_when_a_stage_follows(mote):
    step = {"integrator": "whfast", "dt": 0.02, "allow_unresolved": True, "max_energy_error": 10}
    first = step | {"time": 40, "until": {"encounter": 0.1}}
    mote("run", write_deck(PLANETS, copies=40, run=[first]), "--out", "one")
    mote("run", write_deck(PLANETS, copies=40, run=[first, step | {"time": 10}]), "--out", "two")
    met = [row["outcome"] == "encounter" for row in rows("two/outcomes.csv")]
    assert 1 < sum(met) < 39
    assert column("two/outcomes.csv", "time") == pytest.approx(
        column("one/outcomes.csv", "time") + np.where(met, 0, 10)
    )
    assert column("one/log.csv", "time") == pytest.approx(range(0, 45, 5))
    assert column("one/log.csv", "copies")[-1] == 40 - sum(met)
    assert column("two/log.csv", "copies")[-1] == 40


def test_means_keep_the_early_rows_of_a_lost_copy_through_a_resume(mote):
    # One stage is so coarse that only some of the copies survive it.
    sets = ("copies=24", "run.measure.dt=0.0285", "output.checkpoint.every=290")
    mote("run", "melt.yaml", "--out", "unbroken", sets=sets, status=1)
    counts = column("unbroken/log.csv", "copies")
    assert counts[0] == 24 and 2 <= counts[-1] <= counts[-2] < 24
    mote("run", "melt.yaml", sets=sets, status=1)
    Path("out/melt/summary.json").unlink()
    Path("out/melt/checkpoint.previous.h5").replace("out/melt/checkpoint.h5")
    assert "resuming" in mote("run", "melt.yaml", "--resume", sets=sets, status=1).stderr
    assert mote.results("out/melt") == mote.results("unbroken")


def test_a_lost_copys_outcome_has_the_step_of_its_blow_up_in_a_batch_or_alone(mote):
    sets = ("copies=6", "run=[{steps: 2000, dt: 0.033}]", "output.log.every=10")
    mote("run", "melt.yaml", sets=sets, status=1)
    for row in rows("out/melt/outcomes.csv"):
        assert row["detail"].startswith(f"blow-up at step {row['steps']}:")
        assert float(row["time"]) == pytest.approx(0.033 * int(row["steps"]))
    mote("run", "melt.yaml", "--batch", 1, "--out", "turns", sets=sets, status=1)
    for name in ("outcomes.csv", "log.csv"):
        assert rows(f"turns/{name}") == rows(f"out/melt/{name}")


def test_a_sweep_gives_the_same_in_a_batch_as_in_turn(mote, device):
    sweep = ("sweep={run.warm.thermostat.temperature: [0.7, 2], system.0.lattice.density: [0.7, 0.9]}",)
    assert "4 jobs share their launches" in mote("run", "melt.yaml", "--device", device, sets=sweep).stderr
    mote("run", "melt.yaml", "--device", device, "--batch", 1, "--out", "turns", sets=sweep)
    for job in range(4):
        assert mote.results(f"out/melt/job_000{job}") == mote.results(f"turns/job_000{job}")


def test_a_job_that_blows_up_spares_the_rest_of_its_batch(mote, device):
    sweep = ("sweep={run.warm.thermostat.temperature: [1, 1.0e5, 2]}",)
    result = mote("run", "melt.yaml", "--device", device, sets=sweep, status=1)
    assert "3 jobs share" in result.stderr and result.stderr.count("error: job 1: blow-up") == 1
    mote("run", "melt.yaml", "--device", device, "--job", 2, "--out", "alone", sets=sweep)
    assert mote.results("out/melt/job_0002") == mote.results("alone/job_0002")


def test_means_carry_the_standard_error_across_copies(mote):
    mote("run", write_deck(SHORT_RANGE["langevin"], copies=6))
    each = column("out/case/log.copies.csv", "potential").reshape(-1, 6)
    assert column("out/case/log.csv", "potential") == pytest.approx(each.mean(axis=1), rel=1e-12)
    errors = each.std(axis=1, ddof=1) / np.sqrt(6)
    assert column("out/case/log.csv", "potential_error") == pytest.approx(errors, rel=1e-6, abs=1e-9)
    means = column("out/case/outcomes.csv", "potential_mean")
    pooled = json.loads(Path("out/case/summary.json").read_text())["stages"][-1]["averages"]["potential"]
    assert (pooled["mean"], pooled["error"]) == pytest.approx((means.mean(), means.std(ddof=1) / np.sqrt(6)))
    mote("plot", "out/case")


@pytest.mark.parametrize("method", [{"integrator": "whfast", "dt": 0.02}, {"integrator": "ias15"}], ids=str)
def test_planetary_systems_end_each_in_their_own_way(mote, device, method):
    stage = {"time": 40, "until": {"encounter": 0.1, "escape": 50}} | method
    mote("run", write_deck(PLANETS, copies=40, run=[stage]), "--device", device)
    outcomes = rows("out/case/outcomes.csv")
    close = [row for row in outcomes if row["outcome"] == "encounter"]
    whole = [row for row in outcomes if row["outcome"] == "completed"]
    assert len(close) > 3 and len(whole) > 3 and all(float(row["time"]) == 40 for row in whole)
    assert all(
        1.15 <= float(row["c_a"]) <= 1.65 and 5e-4 <= float(row["b_mass"]) <= 15e-4 for row in outcomes
    )
    # Gladman 1993: two planets more than 2 sqrt(3) mutual Hill radii apart never meet.
    assert max(float(row["c_a"]) for row in close) < 1.5
    assert_each_copy_is_as_if_alone(mote, device, [int(row["copy"]) for row in close[:2] + whole[-2:]])


@pytest.mark.parametrize("case", ["liquid", "planets"])
def test_stopped_copies_resume_to_the_same_bits(mote, device, case):
    planets = {"run": [{"time": 30, "integrator": "ias15", "until": {"encounter": 0.1}}], "copies": 12}
    deck = (
        write_deck(PLANETS, **planets) if case == "planets" else write_deck(SHORT_RANGE["barostat"], copies=3)
    )
    mote("run", deck, "--device", device, "--out", "unbroken")
    for _ in range(3):
        mote("run", deck, "--device", device, "--resume", "--walltime", "0.001s", status=75)
    mote("run", deck, "--device", device, "--resume")
    assert mote.results("out/case") == mote.results("unbroken")


def test_tempering_leaves_each_rung_in_its_own_ensemble(mote, device):
    # Harmonic dimers of no length hold exactly 3/2 kT each.
    deck = """
system: {polymers: {chains: 10, beads: 2, density: 0.01}, velocities: {temperature: 1}}
forces: {soft: {cutoff: 1, a: 0}, bonds: {style: harmonic, k: 20, r0: 0}}
output: {log: {every: 20}}
"""
    bath = {"kind": "langevin", "temperature": 1, "damping": 0.5}
    stage = {"dt": 0.02, "thermostat": bath, "tempering": {"highest": 3, "every": 10}}
    stages = [stage | {"steps": 500}, stage | {"steps": 30000}]
    mote("run", write_deck(deck, copies=4, run=stages), "--device", device)
    ladder = column("out/case/outcomes.csv", "thermostat")
    assert ladder == pytest.approx(3 ** (np.arange(4) / 3))
    assert column("out/case/outcomes.csv", "bond_mean") == pytest.approx(15 * ladder, rel=0.03)
    # The mean of min(1, exp(dbeta dE)) over the two rungs' gamma distributions.
    cold, hot = np.random.default_rng(1).gamma(15, ladder[:2, None], (2, 200_000))
    expected = np.minimum(1, np.exp((1 / ladder[0] - 1 / ladder[1]) * (cold - hot))).mean()
    rates = [float(row["exchange_rate"]) for row in rows("out/case/outcomes.csv")[:3]]
    assert rates == pytest.approx([expected] * 3, abs=0.05)
    assert set(column("out/case/tempering.csv", "walker_in_0")) == {0, 1, 2, 3}


def test_copies_that_cannot_share_launches_run_in_turn(mote):
    cluster = "{units: nbody, system: {plummer: {count: 100}}, forces: {gravity: {softening: 0.05}}}"
    deck = write_deck(cluster, copies=3, run=[{"steps": 20, "dt": 0.01}])
    assert "the copies run in turn" in mote("run", deck).stderr
    assert_each_copy_is_as_if_alone(mote, "cpu", (2,))


BRINE = """
units: real
system:
  molecules: {model: tip3p, count: 300, ions: {Na: 3, Cl: 3}}
  velocities: {temperature: 300}
forces: {lj: {cutoff: 8}, coulomb: {accuracy: 1.0e-3}}
"""
SETTLE = {"steps": 40, "minimize": {"force": 0.01}}
PISTON = {"kind": "cell_rescaling", "pressure": 1, "damping": 500}


# The shorter cutoff takes tile lists.
@pytest.mark.parametrize(
    ("coulomb", "cutoff"),
    [("{accuracy: 1.0e-3}", 8), ("{method: reaction_field}", 8), ("{method: reaction_field}", 6)],
)
def test_charged_copies_share_launches_and_follow_their_own_paths(mote, device, coulomb, cutoff):
    bath = {"kind": "bussi", "temperature": 300, "damping": 100}
    stages = [SETTLE, {"steps": 60, "dt": 1, "thermostat": bath, "barostat": PISTON}]
    text = BRINE.replace("{accuracy: 1.0e-3}", coulomb).replace("cutoff: 8", f"cutoff: {cutoff}")
    deck = write_deck(text, copies=3, run=stages)
    assert "in turn" not in mote("run", deck, "--device", device).stderr
    assert_each_copy_is_as_if_alone(mote, device, (0, 2))


def test_the_copy_that_needs_the_finest_mesh_sets_it_for_all(mote, device):
    deck = write_deck(BRINE.replace("cutoff: 8", "cutoff: 6"), copies=3, run=[{"steps": 1, "dt": 0.01}])
    mote("run", deck, "--device", device)
    assert json.loads(Path("out/case/summary.json").read_text())["force_error"]["worst"] < 1e-3
    alone = []
    for copy in range(3):
        mote("run", f"out/case/copy_000{copy}/deck.resolved.yaml", "--out", copy, "--device", device)
        alone.append(column(f"{copy}/log.csv", "coulomb")[0])
    shared = column("out/case/log.copies.csv", "coulomb")[column("out/case/log.copies.csv", "step") == 0]
    assert shared == pytest.approx(alone, rel=1e-4)
    assert 0 < np.count_nonzero(shared == alone) < 3


@pytest.mark.parametrize(
    "name",
    ["gromacs-charmm27-posres", "amber-ff19sb-opc", "gromacs-martini-bilayer", "charmm-cgenff-lone-pair"],
)
def test_copies_of_a_topology_share_launches_with_its_sites_and_restraints(mote, reference, device, name):
    deck = Case(name).deck(1e-3)
    deck["system"]["velocities"] = {"temperature": 300}
    stage = {"steps": 12, "dt": 1, "thermostat": {"kind": "langevin", "temperature": 300, "damping": 100}}
    stage["forces"] = {"restraints": {"group": "first", "k": 2}}
    stage |= {"barostat": PISTON} if Case(name).known["box"] else {}
    keys = {"groups": {"first": {"select": "resid 1"}}, "constraints": {"bonds": "hydrogen"}}
    result = mote("run", write_deck(yaml.safe_dump(deck), copies=2, run=[stage], **keys), "--device", device)
    assert "in turn" not in result.stderr
    assert_each_copy_is_as_if_alone(mote, device, (1,))


def test_solvated_copies_can_be_tempered_and_resumed(mote, device):
    bath = {"kind": "bussi", "temperature": 300, "damping": 100}
    tempering = {"highest": 304, "every": 10}
    stages = [SETTLE, {"steps": 100, "dt": 1, "thermostat": bath, "barostat": PISTON, "tempering": tempering}]
    deck = write_deck(BRINE, copies=3, run=stages)
    mote("run", deck, "--out", "whole", "--device", device)
    assert column("whole/tempering.csv", "walker_in_0").max() > 0
    mote("run", deck, "--out", "broken", "--device", device, sets=("run.1.steps=46",))
    mote("run", deck, "--out", "broken", "--device", device, "--resume")
    for name in ("tempering.csv", "copy_0001/final.csv"):
        assert Path("broken", name).read_text() == Path("whole", name).read_text()


def test_overwriting_copies_leaves_none_of_the_earlier_ones(mote):
    mote("run", "melt.yaml", sets=("copies=3",))
    assert "--overwrite" in mote("run", "melt.yaml", sets=("copies=2",), status=2).stderr
    mote("run", "melt.yaml", "--overwrite")
    mote("run", "melt.yaml", "--out", "fresh")
    assert mote.results("out/melt") == mote.results("fresh")


@pytest.mark.parametrize(
    "changes, complaint",
    [
        (("copies=0",), "copies"),
        (("copies=100000", "system.0.lattice.cells=[20,20,20]"), "sweep the seed instead"),
        (("run.warm.tempering={highest: 2}",), "needs `copies`"),
        (("copies=3", "run.measure.tempering={highest: 2}"), "needs a thermostat"),
        (("copies=3", "run.warm.tempering={highest: 0.5}"), "must rise"),
        (("copies=4", "run.warm.tempering={highest: 2, between: [1.5]}"), "need 2 temperatures"),
    ],
)
def test_mistakes_are_named(mote, changes, complaint):
    assert complaint in mote("run", "melt.yaml", sets=changes, status=2).stderr
