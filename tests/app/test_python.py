"""A simulation in Python, against the command."""

import _thread
import gc
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import pytest
import yaml
from conftest import MELT, ROOT
from outputs import summary, table, vectors

LIQUID = {key: value for key, value in yaml.safe_load(MELT).items() if key not in ("run", "output")}
PLAIN = {"steps": 30, "dt": 0.005}
BATH = PLAIN | {"thermostat": {"kind": "nose_hoover", "temperature": 1, "damping": 0.5}}
PLANETS = {
    "units": "solar",
    "system": {"bodies": [{"mass": 1}, {"mass": 1e-3, "a": 1, "e": 0.2}, {"mass": 3e-4, "a": 1.9}]},
    "forces": {"gravity": {}},
}


def by_command(mote, device, deck, stages, out="command"):
    Path("deck.yaml").write_text(yaml.dump(deck | {"run": stages, "output": {"final": "final.csv"}}))
    mote("run", "deck.yaml", "--out", out, "--device", device, "--overwrite")
    return vectors(f"{out}/final.csv")


def test_a_deck_gives_the_commands_bits_and_files(mote, module, device):
    mote("run", "melt.yaml", "--out", "command", "--device", device)
    simulation = module.Simulation("melt.yaml", device, set={"output.snapshots": None, "output.final": None})
    simulation.run()
    assert simulation.out is None
    assert np.array_equal(simulation.positions, vectors("command/final.csv"))
    assert np.array_equal(simulation.velocities, vectors("command/final.csv", "v"))
    log = table("command/log.csv")
    assert tuple(simulation.log) == log.dtype.names
    assert all(np.array_equal(simulation.log[name], log[name]) for name in simulation.log)
    assert (simulation.step, simulation.energies["total"]) == (300, log["total"][-1])
    assert -np.trace(simulation.stress) / 3 == pytest.approx(log["pressure"][-1], rel=1e-12)
    module.Simulation("melt.yaml", device, out="script").run()
    assert mote.results("script") == mote.results("command")


def test_a_decks_snapshots_get_a_new_folder_if_none_is_given(mote, module):
    mote("run", "melt.yaml", "--out", "command", "--device", "cpu")
    for name in ("mote_out", "mote_out_2"):
        simulation = module.Simulation("melt.yaml", "cpu")
        simulation.run()
        assert simulation.out == Path(name).absolute() and mote.results(name) == mote.results("command")
    with pytest.raises(module.InputError, match="mote_out_2 or a copy"):
        simulation.save("saved")
    simulation = module.Simulation(LIQUID, "cpu", set={"output.final": "end.xyz"})
    simulation.run(**PLAIN)
    assert (simulation.out / "end.xyz").exists()
    simulation = module.Simulation(LIQUID, "cpu")
    simulation.run(**PLAIN)
    with pytest.raises(module.InputError, match="with out="):
        simulation.run(**PLAIN, output={"snapshots": {"every": 10}})


def test_a_later_stage_adds_its_columns_to_the_folders_log(mote, module):
    stages = [PLAIN, PLAIN | {"thermostat": {"kind": "nose_hoover", "temperature": 1, "damping": 0.5}}]
    logs = []
    for out in (None, "a"):
        simulation = module.Simulation(LIQUID, "cpu", out=out)
        for stage in stages:
            simulation.run(**stage)
        logs.append(simulation.log["conserved"])
    assert len(logs[0]) == len(logs[1]) and logs[0][-1] == logs[1][-1] and np.isnan(logs[1][0])


def test_a_mistake_in_a_stage_like_the_others_names_its_own_place(module):
    simulation = module.Simulation(LIQUID, "cpu")
    for steps in range(1, 8):
        simulation.run(steps=steps, dt=0.005)
    with pytest.raises(module.InputError, match=r"run\.7\.dt"):
        simulation.run(steps=3, dt=-1.0)
    assert simulation.step == 28


@pytest.mark.parametrize("out", [None, "script"])
@pytest.mark.parametrize(
    ("deck", "stages"),
    [
        (LIQUID, [PLAIN, PLAIN, BATH, BATH, BATH, {"minimize": {}, "steps": 5}, PLAIN]),
        (
            LIQUID,
            [
                {
                    "steps": 7 + k,
                    "dt": 0.001 * k,
                    "thermostat": {"kind": kind, "temperature": k, "damping": 1},
                }
                for k in (1, 2, 3)
                for kind in ("langevin", "nose_hoover")
            ],
        ),
        (
            PLANETS,
            [{"integrator": "whfast", "dt": 0.01, "steps": 40}] * 3
            + [{"integrator": "ias15", "time": 1}] * 2,
        ),
    ],
    ids=["liquid", "ladder", "planets"],
)
def test_calls_of_run_are_a_decks_stages(mote, module, device, deck, stages, out):
    simulation = module.Simulation(deck, device, out=out)
    for stage in stages:
        simulation.run(**stage)
        assert np.isfinite(simulation.forces).all()
    assert np.array_equal(simulation.positions, by_command(mote, device, deck, stages))
    assert simulation.log["total"][-1] == table("command/log.csv")["total"][-1]
    assert out is None or summary(out)["status"] == "done"


def test_short_stages_give_the_bits_of_a_long_one(mote, module, device):
    simulation = module.Simulation(LIQUID, device)
    for steps in (7, 7, 7, 7, 7, 1, 64):
        simulation.run(steps=steps, dt=0.005)
    assert np.array_equal(simulation.positions, by_command(mote, device, LIQUID, [PLAIN | {"steps": 100}]))


@pytest.mark.parametrize("seed", range(3))
def test_a_state_that_is_set_has_the_forces_of_a_new_simulation(mote, module, device, seed):
    random = np.random.default_rng(seed)
    simulation = module.Simulation(LIQUID, device, precision="double")
    simulation.run(**PLAIN)
    for shake, jumps, stretch in [
        (0.01, 0, 1),
        (0.01, 0, 1),
        (0.05, 0, 1),
        (0, 40, 1),
        (0.01, 0, 1.02),
        (0.01, 0, 1),
    ]:
        box = simulation.box
        moved = (
            simulation.positions
            + random.normal(0, shake, (600, 3))
            + random.integers(-jumps, jumps + 1, (600, 3)) @ box
        )
        simulation.set_state(moved * stretch, box=box * stretch)
        assert simulation.positions == pytest.approx(moved * stretch, abs=1e-11)
        given = module.Particles(moved * stretch, box=box * stretch)
        fresh = module.Simulation(LIQUID | {"system": None}, device, system=given, precision="double")
        assert simulation.forces == pytest.approx(fresh.forces, rel=1e-8, abs=1e-8)


@pytest.mark.parametrize("out", [None, "script"])
def test_reversed_velocities_retrace_the_path(mote, module, device, out):
    simulation = module.Simulation(LIQUID, device, precision="double", out=out)
    simulation.velocities = 0.5 * simulation.velocities
    first = simulation.positions
    simulation.run(steps=0, dt=0.005)
    simulation.run(**PLAIN)
    assert np.abs(simulation.positions - first).max() > 0.1
    simulation.velocities = -simulation.velocities
    simulation.run(**PLAIN)
    assert simulation.positions == pytest.approx(first, abs=1e-11)


def test_mistakes_change_nothing(mote, module, device):
    simulation = module.Simulation(LIQUID, device)
    simulation.run(**PLAIN)
    positions = simulation.positions
    for name, values, message in [
        ("positions", positions[1:], r"shape \(600, 3\)"),
        ("velocities", np.where(np.arange(3) == 1, np.nan, positions), r"velocities\[0, 1\] is not finite"),
        ("positions", positions * 1j, "real numbers"),
        ("box", [1, 1, -1], "above zero"),
        ("box", np.ones((3, 3)), "along x"),
    ]:
        with pytest.raises(module.InputError, match=message):
            setattr(simulation, name, values)
    with pytest.raises(module.InputError, match="did you mean 'steps'"):
        simulation.run(stepz=10, dt=0.005)
    with pytest.raises(ValueError, match="read-only"):
        simulation.positions[0] = 0
    with pytest.raises(module.InputError, match="forces.lj.cutoff"):
        module.Simulation(LIQUID, set={"forces.lj.cutoff": -1})
    simulation.run(**PLAIN)
    assert np.array_equal(simulation.positions, by_command(mote, device, LIQUID, [PLAIN, PLAIN]))


def test_a_run_goes_on_after_overlaps_and_a_blow_up(mote, module, device):
    simulation = module.Simulation(LIQUID, device)
    positions, velocities = simulation.positions, simulation.velocities
    with pytest.raises(module.RunError, match="blow-up"):
        simulation.positions = np.vstack([positions[1], positions[1:]])
    assert simulation.positions == pytest.approx(positions, abs=1e-12)
    with pytest.warns(UserWarning), pytest.raises(module.RunError, match="blow-up"):
        simulation.run(steps=100, dt=0.2)
    with pytest.raises(module.RunError, match="first set the positions"):
        simulation.run(**PLAIN)
    simulation.set_state(positions, velocities)
    simulation.run(**PLAIN)
    assert simulation.positions == pytest.approx(by_command(mote, device, LIQUID, [PLAIN]), abs=1e-5)


@pytest.mark.parametrize("out", [None, "script"])
def test_a_callback_sees_its_steps_and_may_stop_the_run(mote, module, device, out):
    simulation = module.Simulation(LIQUID, device, out=out)
    seen = []

    def look(now):
        seen.append((now.step, now.energies["total"]))
        with pytest.raises(module.RunError, match="between two calls"):
            now.velocities = now.velocities
        if now.step == 21:
            raise KeyError("mine")

    with pytest.raises(KeyError, match="mine"):
        simulation.run(**BATH, callback=look, every=7)
    assert [step for step, _ in seen] == [7, 14, 21] and simulation.step == 21
    simulation.run()
    simulation.run(**PLAIN, callback=lambda now: np.int64(now.step) < 40, every=5)
    simulation.run(**BATH)
    expected = by_command(mote, device, LIQUID, [BATH, PLAIN | {"steps": 10}, BATH])
    assert np.array_equal(simulation.positions, expected)
    assert np.array_equal(simulation.log["total"], table("command/log.csv")["total"])


def test_ctrl_c_from_another_thread_stops_at_a_step(mote, module, device):
    simulation = module.Simulation(LIQUID, device)
    refusals = []

    def interrupt():
        try:
            simulation.positions  # noqa: B018
        except module.RunError as error:
            refusals.append(error)
        _thread.interrupt_main()

    timer = threading.Timer(0.3, interrupt)
    with pytest.raises(KeyboardInterrupt):
        timer.start()
        simulation.run(steps=10**9, dt=0.005, progress=True)
    assert len(refusals) == 1
    simulation.run(**PLAIN)
    assert np.array_equal(
        simulation.positions, by_command(mote, device, LIQUID, [PLAIN | {"steps": simulation.step}])
    )


def test_a_saved_run_resumes_with_the_same_bits(mote, module, device):
    lattice = module.Simulation(LIQUID, device)
    given = module.Particles(lattice.positions, lattice.velocities, box=lattice.box)
    simulation = module.Simulation(LIQUID | {"system": None}, device, system=given)
    simulation.run(**BATH, callback=lambda _: False, every=11)
    simulation.save("saved")
    with pytest.raises(module.InputError, match="overwrite=True"):
        simulation.save("saved")
    simulation.run()
    simulation.run(**PLAIN)
    expected = simulation.positions
    del simulation
    resumed = module.Simulation.resume(Path("saved").rename("moved"), device)
    resumed.run()
    resumed.run(**PLAIN)
    assert np.array_equal(resumed.positions, expected)


def test_the_commands_folder_goes_on_in_python(mote, module, device):
    by_command(mote, device, LIQUID, [BATH], "script")
    module.Simulation.resume("script", device).run(**PLAIN)
    by_command(mote, device, LIQUID, [BATH, PLAIN])
    assert mote.results("script") == mote.results("command")
    with pytest.raises(module.InputError, match="already holds results"):
        module.Simulation(LIQUID, device, out="script").run(**PLAIN)


def test_a_folders_run_survives_a_mistake_and_is_not_taken_for_another(mote, module):
    lattice, deck = module.Simulation(LIQUID), LIQUID | {"system": None}
    given = module.Particles(lattice.positions, lattice.velocities, box=lattice.box)
    first = module.Simulation(deck, system=given, out="a")
    first.run(**PLAIN)
    with pytest.raises(module.InputError, match="typo"):
        module.Simulation(deck | {"typo": 1}, system=given, out="a", overwrite=True)
    second = module.Simulation(LIQUID, out="a", overwrite=True)
    assert len(second.log) == 0 and np.array_equal(module.Simulation.resume("a").positions, first.positions)
    second.run(**BATH)
    assert not Path("a/first_particles.txt").exists() and module.Simulation.resume("a").step == 30
    with pytest.raises(module.InputError, match="another run has changed"):
        first.run(**PLAIN)


@pytest.mark.parametrize("out", [None, "script"])
def test_what_is_refused_leaves_a_given_state_and_a_stopped_stage(mote, module, out):
    simulation = module.Simulation(LIQUID, out=out)
    simulation.run(**PLAIN, callback=lambda _: False, every=10)
    with pytest.raises(module.RunError, match="blow-up"):
        simulation.positions = np.vstack([simulation.positions[1], simulation.positions[1:]])
    simulation.run()
    assert np.array_equal(simulation.positions, by_command(mote, "auto", LIQUID, [PLAIN]))
    simulation.velocities = np.zeros((600, 3))
    with pytest.raises(module.InputError):
        simulation.run(**PLAIN, forces={"eam": {"file": "missing.eam"}})
    assert simulation.energies["kinetic"] == 0
    simulation.run(steps=1, dt=1e-4)
    assert simulation.energies["kinetic"] < 0.1
    assert out is None or "a script has set the state" in summary(out)["warnings"][-1]


def test_an_observable_has_one_row_where_two_stages_meet(mote, module):
    simulation = module.Simulation(PLANETS | {"observe": {"kind": "conservation"}})
    for steps in (3, 4):
        simulation.run(steps=steps, dt=0.001)
    assert simulation.tables["conservation"]["step"].tolist() == [0, 3, 7]


def test_the_virial_is_the_sum_of_r_f_and_a_flat_box_keeps_its_thickness(mote, module):
    drop = module.Simulation(LIQUID | {"box": {"periodic": []}}, precision="double")
    drop.run(**PLAIN)
    assert drop.virial == pytest.approx(drop.positions.T @ drop.forces, abs=1e-8)
    sheet = {"lattice": {"kind": "hexagonal", "cells": [8, 8, 1], "density": 0.8}}
    flat = module.Simulation(LIQUID | {"dimensions": 2, "system": sheet})
    box = flat.box
    flat.box = 1.1 * box
    assert np.diag(flat.box) == pytest.approx(np.diag(box) * [1.1, 1.1, 1])


def test_arrays_outlive_their_simulation(mote, module, device):
    simulation = module.Simulation(LIQUID, device)
    simulation.run(**PLAIN)
    positions, on_device, log = simulation.positions, simulation.on_device("positions"), simulation.log
    copies = positions.copy(), log["total"].copy()
    simulation.run(**PLAIN)
    del simulation
    gc.collect()
    module.Simulation(LIQUID, device).run(**BATH)
    assert np.array_equal(positions, copies[0]) and np.array_equal(log["total"], copies[1])
    assert np.array_equal(on_device.numpy(), positions)
    assert on_device.__dlpack_device__()[0] == (2 if device == "gpu" else 1)
    assert device == "gpu" or np.shares_memory(np.from_dlpack(on_device), np.from_dlpack(on_device))


def test_simulations_that_are_dropped_leak_nothing(mote, module, plain_memory):
    def resident_after(count):
        for _ in range(count):
            module.Simulation(PLANETS, "cpu", threads=1).run(steps=1, dt=0.01)
        return int(Path("/proc/self/statm").read_text().split()[1]) * 4096, len(
            list(Path("/proc/self/fd").iterdir())
        )

    before, after = resident_after(500), resident_after(10000)
    assert after[0] - before[0] < 300_000 and after[1] == before[1]


def test_mergers_and_observables_are_tables(mote, module, device):
    pair = module.Particles([[-1, 0, 0], [1, 0, 0], [0, 50, 0]], masses=[2, 1, 0.1], radii=0.2)
    deck = {"units": "nbody", "forces": {"gravity": {}}, "observe": {"kind": "conservation"}}
    simulation = module.Simulation(deck, device, system=pair)
    simulation.run(integrator="ias15", time=3, collisions="merge")
    assert simulation.ids.tolist() == [1, 3] and simulation.positions.shape == (2, 3)
    assert simulation.tables["mergers"]["absorbed"].tolist() == [2] and "conservation" in simulation.tables
    simulation.velocities = np.zeros((2, 3))
    simulation.run(integrator="ias15", time=0.1)
    assert simulation.masses.tolist() == [3, 0.1] and np.abs(simulation.velocities).max() < 1e-3


def test_positions_must_keep_the_constraints(mote, module):
    deck = yaml.safe_load((ROOT / "inputs/water.yaml").read_text())
    simulation = module.Simulation(deck | {"observe": None}, "cpu", set={"system.molecules.count": 200})
    simulation.positions = simulation.positions + 1
    with pytest.raises(module.InputError, match="break the constraint"):
        simulation.positions = simulation.positions * 1.01


def test_load_gives_runs_sweeps_and_copies_with_units(mote, module):
    mote("run", "melt.yaml", "--out", "sweep", sets=("sweep={seed: [1, 2]}",))
    mote("run", "melt.yaml", "--out", "copies", sets=("copies=2",))
    sweep, copies = module.load("sweep"), module.load("copies")
    log = sweep.jobs[1].log
    assert (
        np.array_equal(log["total"], table("sweep/job_0001/log.csv")["total"])
        and log["step"].dtype == np.int64
    )
    assert (log.units["pressure"], log.units["time"], log.units["step"]) == ("ε/σ³", "τ", "")
    assert sweep["results"]["seed"].tolist() == [1, 2] and sweep["results"].units["total_mean"] == "ε"
    assert (
        copies["outcomes"]["outcome"].tolist() == ["completed"] * 2 and copies.log.units["total_error"] == "ε"
    )
    with pytest.raises(module.InputError, match="not the folder of a run"):
        module.load(".")


def test_a_picture_shows_in_a_notebook(mote, module, viewer, device):
    simulation = module.Simulation(LIQUID, device)
    plain, coloured = (
        simulation.picture((200, 150), **view)._repr_png_() for view in ({}, {"color": "speed"})
    )
    assert plain.startswith(b"\x89PNG") and plain != coloured


@pytest.mark.parametrize("order", ["mote, h5py, MDAnalysis", "MDAnalysis, h5py, mote"])
def test_it_shares_a_process_with_other_users_of_hdf5(mote, module, order):
    script = f"import {order}; mote.Simulation('melt.yaml', out='a').run();"
    script += "print(list(h5py.File('a/trajectory.h5md')))"
    assert (
        "particles"
        in subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    )
