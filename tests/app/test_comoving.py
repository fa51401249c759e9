"""Comoving leapfrog, its output by redshift, and Layzer and Irvine's check."""

from pathlib import Path

import h5py
import numpy as np
import pytest
from cosmic_decks import FIT, MEAN_DENSITY, field, lattice, run_box, write_box
from gravity_decks import assert_resumes_whatever_is_written, state_in, write_bodies
from outputs import summary, table, vectors

SMALL = field(12, 12, **FIT)
PANCAKE = {"turns": [1, 0, 0], "amplitude": 1}


def test_a_free_body_drifts_and_slows_as_the_reference_says(mote, device, reference):
    write_bodies("bodies.csv", np.full(8, MEAN_DENSITY / 8), lattice(2), np.tile([1.0, 0, 0], (8, 1)))
    row = table(reference / "gravity2/growth.csv")[2]
    keys = {"cosmology": {"redshift": float(row["z"])}, "gravity": {"softening": 1e-4, "accuracy": 1e-4}}
    _, position, velocity = run_box(
        mote, device, {"file": "bodies.csv"}, {"redshift": 0, "steps": 3}, box={"size": [1, 1, 1]}, **keys
    )
    assert (position - lattice(2))[:, 0] == pytest.approx(row["a"] * row["drift"], rel=1e-5)
    assert velocity[:, 0] == pytest.approx(row["a"], rel=1e-4)


@pytest.mark.parametrize(("steps", "bound"), [(64, 1e-3), (256, 1e-4)])
def test_zeldovichs_pancake(mote, device, reference, steps, bound):
    stage = {"scale_factor": 0.5, "steps": steps, "integrator": "leapfrog", "blocks": {"levels": 1}}
    gravity = {"kernel": "none", "accuracy": 1e-3 if steps == 64 else 1e-4}
    _, position, velocity = run_box(mote, device, field(32, waves=PANCAKE), stage, gravity=gravity)
    exact = np.tile(table(reference / "gravity2/zeldovich_lattice.csv")[-32:], 1024)
    assert np.all(exact["a"] == 0.5)
    assert np.abs(position[:, 0] - exact["x"]).max() < bound * np.abs(exact["x"] - exact["q"]).max()
    assert np.abs(velocity[:, 0] - exact["v"]).max() < bound * np.abs(exact["v"]).max()


@pytest.mark.parametrize("limit", [{}, {"max_physical_softening": 0.02}], ids=["comoving", "physical"])
def test_the_cosmic_energy_equation_holds_through_collapse(mote, device, limit):
    run_box(mote, device, SMALL, {"redshift": 0}, gravity={"softening": 0.1, "kernel": "spline", **limit})
    log = table("a/log.csv")
    assert (
        log["redshift"][[0, -1]].tolist() == [49, 0] and summary()["energy_error"] == log["layzer_irvine"][-1]
    )
    assert np.abs(log["layzer_irvine"]).max() < 2e-3
    a, kinetic, total = log["scale_factor"], log["kinetic"], log["total"]
    gained = a[-1] * total[-1] - a[0] * total[0] + np.sum((kinetic[1:] + kinetic[:-1]) / 2 * np.diff(a))
    # A softening that shrinks in comoving lengths deepens the potential.
    assert gained / kinetic[-1] < -0.01 if limit else abs(gained) / kinetic[-1] < 5e-3


@pytest.mark.parametrize(("grid", "amplitude"), [(8, 0.01), (8, 1), (12, 1)])
def test_a_plane_wave_keeps_its_accuracy_as_its_sheets_cross_cells(mote, device, grid, amplitude):
    run_box(mote, device, field(grid, 100, waves=PANCAKE | {"amplitude": amplitude}), {"redshift": 0})
    assert summary("a")["force_error"]["worst"] < 1e-3


def test_tracers_follow_the_same_field_and_loosen_no_force(mote, device):
    plain = run_box(mote, device, SMALL)
    _, position, _ = run_box(mote, device, [SMALL, SMALL | {"tracers": True, "type": "tracer"}])
    assert np.array_equal(position, np.tile(plain[1], (2, 1)))
    forces = []
    for accuracy in (1e-3, 1e-6):
        parts = [SMALL, field(10, 12, **FIT) | {"tracers": True, "type": "tracer"}]
        write_box(parts, gravity={"accuracy": accuracy})
        mote("forces", "deck.yaml", "--csv", "f.csv", "--overwrite", "--device", device)
        forces.append(vectors("f.csv", "f"))
    assert np.linalg.norm(forces[0] - forces[1]) < 1e-3 * np.linalg.norm(forces[1])


def test_steps_that_are_too_long_stop_the_run(mote):
    write_box(SMALL, {"redshift": 0, "dlna": 0.1, "blocks": {"levels": 1}}, gravity={"softening": 0.003})
    assert "the energy error is" in mote("run", "deck.yaml", status=1).stderr


def test_output_falls_on_its_redshift_and_changes_no_step(mote, device):
    plain = run_box(mote, device, SMALL, {"redshift": 2})
    write_box(SMALL, {"redshift": 2}, output={"snapshots": {"every": {"redshift": [49, 7.5, 7.49, 2, 1]}}})
    mote(
        "run", "deck.yaml", "--out", "b", "--device", device, sets=("output.log.every={scale_factor: 0.25}",)
    )
    assert all(np.array_equal(one, other) for one, other in zip(plain, state_in("b/final.csv"), strict=True))
    assert table("b/log.csv")["redshift"].tolist() == [49, 3, 2]
    snapshots = [h5py.File(path) for path in sorted(Path("b").glob("snapshot*"))]
    assert [own["Header"].attrs["Redshift"] for own in snapshots] == [49, 7.5, 7.49, 2]
    _, position, velocity = run_box(mote, device, SMALL, {"redshift": 7.5})
    assert snapshots[1]["PartType1/Coordinates"][:] == pytest.approx(position % 12, abs=3e-4)
    assert snapshots[1]["PartType1/Velocities"][:] == pytest.approx(
        velocity * 8.5**0.5, abs=2e-3 * np.abs(velocity).max() * 8.5**0.5
    )


def test_a_run_resumes_to_the_same_bits(mote, device):
    output = {"snapshots": {"every": {"redshift": [9, 3]}}}
    observe = [{"kind": "power_spectrum"}, {"kind": "haloes", "least_members": 3}]
    gravity = {"softening": 0.05, "max_physical_softening": 0.01}
    write_box(SMALL, {"steps": 65, "dlna": 0.05}, output=output, observe=observe, gravity=gravity)
    mote("run", "deck.yaml", "--out", "whole", "--device", device)
    # The first checkpoint is between two steps.
    for every in ("{redshift: 3}", "50"):
        run = ("run", "deck.yaml", "--out", "parts", "--device", device)
        mote(*run, "--overwrite", sets=("run.steps=60", f"output.checkpoint.every={every}"))
        Path("parts/checkpoint.previous.h5").replace("parts/checkpoint.h5")
        Path("parts/summary.json").unlink()
        mote(*run, "--resume")
        assert mote.results("parts") == mote.results("whole")


def test_a_run_is_the_same_whatever_is_written(mote, device):
    write_box(SMALL, {"steps": 40, "dlna": 0.08})
    assert_resumes_whatever_is_written(mote, device, 32)


def test_threads_and_ranks_change_no_bit(mote, mpi):
    write_box(SMALL, {"redshift": 3})
    for out, more in (("one", ["--threads", "1"]), ("three", ["--threads", "3"])):
        mote("run", "deck.yaml", "--out", out, "--device", "cpu", *more)
    mote("run", "deck.yaml", "--out", "ranks", "--device", "cpu", ranks=2)
    assert mote.results("three") == mote.results("one") == mote.results("ranks")


def test_a_stage_can_be_added_but_not_stretched(mote):
    whole = run_box(mote, "cpu", SMALL, [{"redshift": 20}, {"redshift": 10}])
    run_box(mote, "cpu", SMALL, [{"redshift": 20}])
    run = ("run", "deck.yaml", "--out", "a", "--resume", "--device", "cpu")
    assert "run.0.redshift was 20" in mote(*run, sets=("run.0.redshift=10",), status=2).stderr
    mote(*run, sets=("run=[{redshift: 20}, {redshift: 10}]",))
    assert np.array_equal(vectors("a/final.csv"), whole[1])


def test_resuming_writes_a_lost_snapshot_again(mote):
    run_box(mote, "cpu", SMALL, {"redshift": 30}, output={"snapshots": {"every": {"redshift": 30}}})
    run = ("run", "deck.yaml", "--out", "a", "--resume", "--device", "cpu")
    assert "already finished" in mote(*run).stderr
    Path("a/snapshot_0000.hdf5").unlink()
    mote(*run)
    assert Path("a/snapshot_0000.hdf5").exists()


def test_physical_units_give_the_same_run_as_reduced_ones(mote):
    reduced = run_box(mote, "cpu", SMALL, {"redshift": 9})
    mass, position, velocity = run_box(
        mote, "cpu", field(12, "12 Mpc/h", **FIT), {"redshift": 9}, units="galactic"
    )
    assert mass * 0.68 == pytest.approx(0.31 * 2.7754e11, rel=1e-4)
    assert position * 0.68e-3 == pytest.approx(reduced[1], abs=1e-4) and velocity / 100 == pytest.approx(
        reduced[2], abs=1e-3
    )


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("run.redshift=60", "would end before it begins"),
        ("run.time=1", "exactly one of"),
        ("run.integrator=hermite", "with a cosmology, this is leapfrog"),
        ("run.backward=true", "cannot go with a cosmology"),
        ("run.until={energy_error: 1e-7}", "begins at a set redshift"),
        ("cosmology.omega_lambda=3", "stops expanding"),
        ("cosmology.wa=1", "w0 + wa"),
        ("cosmology=null", "needs the deck's cosmology"),
        ("box.periodic=[]", "needs a box that is periodic"),
        ("box.size=[12, 12, 13]", "mean density gives 0.2862"),
        ("output.log.every={redshift: [50]}", "before the run's start"),
        ("observe={kind: conservation}", "layzer_irvine"),
    ],
)
def test_what_does_not_suit_the_universe_is_refused(mote, change, message):
    write_box(SMALL, {"redshift": 0})
    assert message in mote("check", "deck.yaml", sets=(change,), status=2).stderr
