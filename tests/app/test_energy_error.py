"""The energy error of a run under gravity: its measure, its warning and its stop."""

import csv
from pathlib import Path

import numpy as np
import pytest
from gravity_decks import state_in, write_deck
from outputs import summary, table

CONSERVATION = [{"kind": "conservation"}]
FINAL = {"final": "final.csv"}
MILKY_WAY = [
    {"kind": "nfw", "mass": 5.4e11, "scale": 15.6},
    {"kind": "miyamoto_nagai", "mass": 6.8e10, "a": 3, "b": 0.28},
    {"kind": "hernquist", "mass": 5e9, "scale": 1},
]


def start_and_end(mote, device):
    """Runs the deck, and returns its first and last states and what it printed."""
    mote("run", "deck.yaml", "--out", "start", "--overwrite", sets=("run.time=0",))
    printed = mote("run", "deck.yaml", "--out", "run", "--overwrite", "--device", device).stderr
    return state_in("start/final.csv"), state_in("run/final.csv"), printed


def binary_energy(state, constant=1):
    mass, position, velocity = state
    speed2, distance = np.sum(np.diff(velocity, axis=0) ** 2), np.linalg.norm(np.diff(position, axis=0))
    return mass.prod() * (speed2 / (2 * mass.sum()) - constant / distance)


def test_unsoftened_masses_must_name_their_integrator(mote):
    write_deck({"plummer": {"count": 20}}, {"steps": 1, "dt": 1e-6})
    for command in ("check", "run"):
        printed = mote(command, "deck.yaml", status=2).stderr
        assert "integrator" in printed and "softening" in printed
    mote("forces", "deck.yaml")
    for change in ("run.integrator=leapfrog", "forces.gravity.softening=0.01", "run.steps=0"):
        mote("check", "deck.yaml", sets=(change,))


def test_a_lost_energy_stops_the_run_at_one_step_whatever_the_output_and_after_a_resume(mote, device):
    stage = {"time": 40, "dt": 0.02, "integrator": "leapfrog"}
    write_deck({"plummer": {"count": 60}}, stage, observe=CONSERVATION)
    run = ("run", "deck.yaml", "--device", device)
    assert (
        "max_energy_error" in mote(*run, "--out", "rare", sets=("output.log.every=never",), status=1).stderr
    )
    stopped = summary("rare")
    assert (
        stopped["status"] == "failed" and 20 < stopped["steps"] < 2000 and abs(stopped["energy_error"]) > 0.05
    )
    last = table("rare/conservation.csv")[-1]
    assert (last["step"], last["energy_error"]) == (stopped["steps"], pytest.approx(stopped["energy_error"]))

    often = ("output.log.every=3", "output.checkpoint.every=10")
    mote(*run, "--out", "often", sets=often, status=1)
    assert summary("often")["error"] == stopped["error"]
    mote(*run, "--out", "often", "--resume", sets=often, status=1)
    assert summary("often")["error"] == stopped["error"]
    assert (
        "warning"
        in mote(*run, "--out", "often", "--resume", sets=(*often, "run.max_energy_error=1e9")).stderr
    )
    assert summary("often")["steps"] == 2000


@pytest.mark.parametrize("speed", [0, 300])
def test_the_error_is_of_the_internal_energy_however_fast_the_whole_moves(mote, device, speed):
    binary = {"bodies": [{"mass": 1}, {"mass": 0.5, "a": 1, "e": 0.4}], "velocity": [speed, 0, 0]}
    stage = {"time": 2.5, "dt": 0.05, "integrator": "leapfrog"}
    write_deck(binary, stage, observe=CONSERVATION, output=FINAL)
    start, end, printed = start_and_end(mote, device)
    expected = 1 - binary_energy(end) / binary_energy(start)
    assert abs(expected) > 1e-3 and "warning: run.0: the energy error" in printed
    assert summary("run")["energy_error"] == pytest.approx(expected, rel=1e-3)
    assert table("run/conservation.csv")["energy_error"][-1] == pytest.approx(expected, rel=1e-3)


def test_a_parabola_with_no_energy_has_a_small_error(mote):
    flyby = {"bodies": [{"mass": 1}, {"mass": 1, "pericentre": 1, "e": 1, "true_anomaly": -120}]}
    write_deck(flyby, {"time": 10, "integrator": "ias15"}, observe=CONSERVATION)
    printed = mote("run", "deck.yaml", "--out", "run").stderr
    assert "energy error" in printed and "warning" not in printed
    assert np.abs(table("run/conservation.csv")["energy_error"]).max() < 1e-13


def test_a_galactic_orbit_does_not_hide_a_shrinking_binary(mote):
    binary = {"bodies": [{"mass": 1}, {"mass": 0.5, "a": "10 au", "e": 0.3}]}
    binary |= {"position": [8, 0, 0], "velocity": [0, 220, 0]}
    stage = {"time": "2000 yr", "integrator": "hermite", "eta": 0.1, "regularize": False}
    forces = {"gravity": {"G": 4.30091e-6}, "external": MILKY_WAY}
    write_deck(binary, stage, units="galactic", forces=forces, output=FINAL)
    start, end, printed = start_and_end(mote, "cpu")
    expected = 1 - binary_energy(end, 4.30091e-6) / binary_energy(start, 4.30091e-6)
    assert abs(expected) > 1e-3 and "warning" in printed
    assert summary("run")["energy_error"] == pytest.approx(expected, rel=0.01)


def test_leapfrogs_swing_along_a_clusters_orbit_is_no_error_of_the_cluster(mote, device):
    cluster = {"king": {"count": 100, "w0": 4, "mass": 3e4, "half_mass_radius": "18 pc"}}
    cluster |= {"position": [8, 0, 1], "velocity": [0, 140, -100]}
    forces = {"gravity": {"softening": "4 pc"}, "external": MILKY_WAY}
    output = {"log": {"every": 2}}
    stage = {"time": "20 Myr", "dt": "0.2 Myr"}
    write_deck(cluster, stage, units="galactic", forces=forces, observe=CONSERVATION, output=output)
    mote("run", "deck.yaml", "--out", "run", "--device", device)
    log = table("run/log.csv")
    assert np.ptp(log["total"]) > 0.05 * abs(log["gravity"][0])
    assert np.abs(table("run/conservation.csv")["energy_error"]).max() < 1e-2


@pytest.mark.parametrize("others", [0, 40])
def test_one_ruined_comet_stops_the_run_and_is_named(mote, device, others):
    comet = {"mass": 0, "a": 1, "e": 0.95, "mean_anomaly": 180}
    bodies = [{"mass": 1}, comet] + [{"mass": 0, "a": 2 + k / 10} for k in range(others)]
    stage = {"time": 30, "dt": 0.06, "integrator": "leapfrog"}
    write_deck({"bodies": bodies, "velocity": [3, 0, 0]}, stage, observe=CONSERVATION)
    run = ("run", "deck.yaml", "--device", device)
    assert "energy error of body 2 " in mote(*run, "--out", "run", status=1).stderr
    assert abs(table("run/conservation.csv")["energy_error"][-1]) > 0.05
    assert "by energy_error" in mote(*run, "--out", "until", sets=("run.until.energy_error=1e-3",)).stderr


def test_tracers_in_a_static_field_count_by_their_own_energy(mote, device):
    tracer = {"bodies": [{"mass": 0, "position": [1, 0, 0], "velocity": [0, 0.5, 0]}]}
    forces = {"external": {"kind": "logarithmic", "speed": 1}}
    write_deck(tracer, {"time": 1.2, "dt": 0.1}, forces=forces, output=FINAL)
    _, (_, position, velocity), _ = start_and_end(mote, device)
    speed2 = np.sum(velocity**2)
    change = speed2 / 2 + np.log(np.linalg.norm(position)) - 0.125
    assert summary("run")["energy_error"] == pytest.approx(change / (max(speed2, 1) / 2), rel=1e-6)


@pytest.mark.parametrize("count", [1, 40])
def test_tracers_of_a_circular_binary_count_by_their_jacobi_constants(mote, device, count):
    tracers = [{"mass": 0, "a": 2.6 + k / 50, "e": 0.2, "mean_anomaly": 47 * k} for k in range(count)]
    bodies = [{"mass": 0.9}, {"mass": 0.1, "a": 1}, *tracers]
    write_deck({"bodies": bodies}, {"time": 20, "dt": 0.25, "integrator": "whfast"}, output=FINAL)

    def constants(state):
        mass, position, velocity = state
        depth = sum(mass[k] / np.linalg.norm(position[2:] - position[k], axis=1) for k in (0, 1))
        return np.sum(velocity[2:] ** 2, axis=1) / 2 - depth - np.cross(position[2:], velocity[2:])[:, 2]

    start, end, _ = start_and_end(mote, device)
    errors = 1 - constants(end) / constants(start)
    assert summary("run")["energy_error"] == pytest.approx(max(errors, key=abs), rel=1e-6)


def test_block_steps_report_the_bodies_at_their_floor(mote, device):
    stage = {"steps": 4, "dt": 0.2, "blocks": {"levels": 2}, "max_energy_error": 10}
    write_deck({"hernquist": {"count": 300}}, stage, {"softening": 0.02})
    run = ("run", "deck.yaml", "--device", device)
    assert "stuck" in mote(*run, "--out", "few").stderr
    floor = summary("few")["stages"][0]["block_floor"]
    assert 10 < floor["bodies"] < 300 and floor["levels"] > 2
    assert "stuck" in mote(*run, "--out", "lost", sets=("run.max_energy_error=1e-6",), status=1).stderr
    assert (
        "stuck" not in mote(*run, "--out", "many", sets=(f"run.blocks.levels={floor['levels'] + 2}",)).stderr
    )


@pytest.mark.parametrize("mass", [0, 1e-3])
def test_copies_stop_one_by_one_and_each_where_it_would_alone(mote, device, mass):
    comet = {"mass": mass, "a": 0.3, "e": 0.5, "perturb": {"e": 0.45, "anomaly": 180}}
    bodies = [{"mass": 1}, {"mass": 1e-3, "a": 1}, comet]
    stage = {
        "steps": 1500,
        "dt": 0.2,
        "integrator": "whfast",
        "allow_unresolved": True,
        "max_energy_error": 1e-4,
    }
    write_deck({"bodies": bodies}, stage, copies=12, output=FINAL)
    mote("run", "deck.yaml", "--out", "run", "--device", device, status=1)
    outcomes = list(csv.DictReader(Path("run/outcomes.csv").read_text().splitlines()))
    lost = [row for row in outcomes if row["outcome"] == "out_of_range"]
    assert 0 < len(lost) == 12 - sum(row["outcome"] == "completed" for row in outcomes) < 12
    assert min(int(row["steps"]) for row in lost) < 1500
    for row in lost[:3]:
        deck = f"run/copy_{int(row['copy']):04}/deck.resolved.yaml"
        assert row["detail"] in mote("run", deck, "--out", row["copy"], "--device", device, status=1).stderr


@pytest.mark.parametrize("method", [{"dt": "0.5 Myr"}, {"integrator": "ias15"}])
def test_a_lone_mass_among_tracers_has_no_internal_energy_to_keep(mote, device, method):
    tracer = {"mass": 0, "position": [30, 1, 0], "velocity": [0, 200, 0]}
    forces = {"gravity": {"softening": 0.3}, "external": {"kind": "milky_way"}}
    for k in (1, 2, 4):
        body = {"mass": float(f"1.{k}37e8"), "position": [10 + k / 10, 3.3, 1.7], "velocity": [-40, 150, 20]}
        write_deck({"bodies": [body, tracer]}, {"time": "200 Myr"} | method, forces=forces, units="galactic")
        mote("run", "deck.yaml", "--out", "a", "--overwrite", "--device", device)
        assert summary("a")["stages"][0]["worst_energy_error"] < 1e-4
