"""PME gives the accuracy that it is asked for, against Ewald's sum as the textbooks have it."""

import json
import math
from pathlib import Path

import h5py
import numpy as np
import pytest
from decks import write_deck
from outputs import summary, table, vectors

COULOMB = 332.06371
REPULSION = {"cutoff": 6, "A": 7, "rho": 0.32, "sigma": 2.7, "C": 0, "D": 0}
IONS = {"Na": {"mass": 23, "charge": 1}, "Cl": {"mass": 35.45, "charge": -1}}


def ewald_forces(position, charge, molecule, edges):
    """The atoms of one molecule do not interact."""
    alpha = 9 / edges.min()
    apart = position[:, None] - position
    apart -= edges * np.round(apart / edges)
    r = np.linalg.norm(apart, axis=2) + np.diag(np.full(len(charge), 1e9))
    screened = np.vectorize(math.erfc)(alpha * r) + 2 * alpha * r * np.exp(-((alpha * r) ** 2)) / np.sqrt(
        np.pi
    )
    screened -= molecule[:, None] == molecule
    field = np.einsum("ij,ijk->ik", charge * screened / r**3, apart)
    most = np.ceil(13 * edges / edges.min()).astype(int)
    turns = np.indices(2 * most + 1).reshape(3, -1).T - most
    k = 2 * np.pi * turns[len(turns) // 2 + 1 :] / edges
    k2 = np.sum(k**2, axis=1)
    phases = np.exp(1j * position @ k.T)
    weights = 8 * np.pi / edges.prod() * np.exp(-k2 / (4 * alpha**2)) / k2
    field += ((phases * (charge @ phases.conj())).imag * weights) @ k
    return COULOMB * charge[:, None] * field


def write_salt(jitter, spacing=2.82, across=4):
    sites = np.indices((across,) * 3).reshape(3, -1).T
    position = sites * spacing + np.random.default_rng(3).normal(scale=jitter, size=sites.shape)
    names = np.where(sites.sum(axis=1) % 2, "Cl", "Na")
    rows = (f"{name},{x!r},{y!r},{z!r}" for name, (x, y, z) in zip(names, position.tolist(), strict=True))
    Path("salt.csv").write_text("\n".join(["type,x,y,z", *rows]))
    return {
        "units": "real",
        "types": IONS,
        "system": {"file": "salt.csv"},
        "box": {"size": [across * spacing] * 3},
    }


def true_error(forces, position, charge, molecule, edges):
    exact = ewald_forces(position, charge, molecule, edges)
    typical = COULOMB * np.mean(charge**2) * (len(charge) / edges.prod()) ** (2 / 3)
    size = max(np.sqrt(np.mean(np.sum(exact**2, axis=1))), typical / 20)
    return np.sqrt(np.mean(np.sum((forces - exact) ** 2, axis=1))) / size


@pytest.mark.parametrize("seed", range(12))
def test_any_density_cutoff_and_accuracy_is_met(mote, device, seed):
    random = np.random.default_rng(seed)
    accuracy = float(10 ** random.uniform(-5.6, -3.5))
    forces = {
        "coulomb": {"cutoff": random.uniform(6, 12), "accuracy": accuracy},
        "ignore": "pair_coefficients",
    }
    if seed % 2:
        spacing = random.uniform(2.6, 4)
        system = write_salt(10 ** random.uniform(-2.5, -0.5), spacing)
        edges, molecule = np.full(3, 4 * spacing), np.arange(64)
    else:
        edges, molecule = np.full(3, 9.9 * 10 ** random.uniform(0, 0.7)), np.arange(96) // 3
        system = {
            "units": "real",
            "system": {"molecules": {"model": "spce", "count": 32, "box": edges.tolist()}},
        }
    deck = write_deck("{}", forces=forces, run={"steps": 0, "dt": 1}, **system)
    common = ("--device", device, "--precision", "mixed")
    mote("run", deck, "--out", "a", *common)
    result = mote("forces", deck, "--csv", "forces.csv", *common)
    charge = table("a/final.csv")["charge"]
    assert true_error(vectors("forces.csv", "f"), vectors("a/final.csv"), charge, molecule, edges) < accuracy
    assert json.loads(result.stdout)["force_error"]["measured"] < accuracy


def test_a_run_that_changes_to_double_says_so_and_resumes_exactly(mote, device):
    # The forces fade as the crystal cools. With so short a cutoff, rounding then spoils even 2e-5.
    forces = {"coulomb": {"cutoff": 2, "accuracy": 1e-5}, "born": REPULSION}
    cooling = {"steps": 300, "dt": 4, "thermostat": {"kind": "langevin", "temperature": 1, "damping": 60}}
    cooling["barostat"] = {"pressure": 1, "damping": 5000}
    deck = write_deck("{}", forces=forces, run=cooling, **write_salt(0.33))
    common = ("--device", device)
    assert "changed to double" in mote("run", deck, "--out", "a", *common).stderr
    assert "by step 0," not in json.dumps(summary())
    assert summary()["force_error"]["worst"] < 1e-5
    mote("run", deck, "--out", "b", *common, sets=("run.steps=280",))
    mote("run", deck, "--out", "b", *common, "--resume")
    assert mote.results("a") == mote.results("b")


def test_the_error_of_settings_that_took_no_step_is_not_reported(mote, device):
    forces = {"coulomb": {"cutoff": 5, "accuracy": 1e-5}, "born": REPULSION}
    deck = write_deck("{}", forces=forces, run={"steps": 3, "dt": 1}, **write_salt(0.001))
    assert (
        "by step 0, the forces changed to double"
        in mote("run", deck, "--out", "a", "--device", device).stderr
    )
    assert summary()["force_error"]["worst"] < 1e-5


@pytest.mark.parametrize(("jitter", "accuracy"), [(0, 1e-4), (0, 1e-5), (0.1, 1e-4)])
def test_the_accuracy_holds_while_a_crystal_vibrates_in_phase(mote, device, jitter, accuracy):
    # Repeated cells move alike, so all their forces pass through zero together.
    write_salt(jitter, across=2)
    rows = Path("salt.csv").read_text().splitlines()[1:]
    cell = "5.64 0 0 0 5.64 0 0 0 5.64"
    Path("cell.xyz").write_text("\n".join(["8", f'Lattice="{cell}"', *rows, ""]).replace(",", " "))
    system = {"units": "real", "types": IONS, "system": {"file": "cell.xyz", "replicate": [3, 3, 3]}}
    if jitter == 0:
        system["system"]["velocities"] = {"temperature": 300}
    forces = {"coulomb": {"cutoff": 8, "accuracy": accuracy}, "born": REPULSION}
    output = {"snapshots": {"every": 1, "fields": ["position", "force"]}, "final": "final.csv"}
    deck = write_deck("{}", forces=forces, run={"steps": 90, "dt": 2}, output=output, **system)
    mote("run", deck, "--out", "a", "--device", device)
    assert summary()["force_error"]["worst"] < accuracy
    charge, edges = table("a/final.csv")["charge"], np.full(3, 6 * 2.82)
    with h5py.File("a/trajectory.h5md") as file:
        (group,) = file["particles"].values()
        frames = list(zip(group["position/value"][1::6], group["force/value"][1::6], strict=True))
    for position, force in frames:
        apart = position[:, None] - position
        apart -= edges * np.round(apart / edges)
        r = np.linalg.norm(apart, axis=2) + np.diag(np.full(len(charge), 1e9))
        repulsion = np.einsum("ij,ijk->ik", (r < 6) * 7 / 0.32 * np.exp((2.7 - r) / 0.32) / r, apart)
        assert true_error(force - repulsion, position, charge, np.arange(len(charge)), edges) < accuracy


@pytest.mark.parametrize("accuracy", [1e-5, 1e-3])
def test_the_accuracy_holds_while_two_ions_that_nearly_touch_fly_apart(mote, device, accuracy):
    # Their forces fall fivefold in one step.
    forces = {"coulomb": {"cutoff": 2, "accuracy": accuracy}, "born": REPULSION}
    burst = {"steps": 20, "dt": 4, "thermostat": {"kind": "langevin", "temperature": 1, "damping": 4}}
    mote(
        "run", write_deck("{}", forces=forces, run=burst, **write_salt(0.5)), "--out", "a", "--device", device
    )
    assert summary()["force_error"]["worst"] < accuracy


@pytest.mark.parametrize("steps", [1, 3])
def test_a_run_whose_error_passes_its_accuracy_stops_and_can_be_resumed(mote, device, steps):
    # Every cation is dragged from beside an anion to its site, where the forces all but cancel. The third
    # step has no regular check, so only the one at the run's end sees it.
    system = write_salt(0.05, across=6)
    header, *rows = (row.split(",") for row in Path("salt.csv").read_text().splitlines())
    for row in rows:
        row[1] = str(float(row[1]) - (row[0] == "Na") * 4.5 * steps)
    Path("salt.csv").write_text("\n".join(map(",".join, [header, *rows])))
    run = [{"steps": steps, "dt": 1, "hold": "cl", "move": {"group": "na", "velocity": [4.5, 0, 0]}}]
    if steps == 1:
        run.append({"steps": 1, "dt": 0.1, "forces": {"coulomb": {"cutoff": 5, "accuracy": 1e-3}}})
    groups = {"na": {"type": "Na"}, "cl": {"type": "Cl"}}
    deck = write_deck("{}", forces={"coulomb": {"cutoff": 5}}, groups=groups, run=run, **system)
    stopped = mote("run", deck, "--out", "a", "--device", device, status=1)
    assert f"by step {steps}, the error of forces.coulomb had reached" in stopped.stderr
    mote("run", deck, "--out", "a", "--device", device, "--resume")
    assert "0.0001 was asked for" in json.dumps(summary()["warnings"])
    assert summary()["force_error"]["measured"] < summary()["force_error"]["requested"]


@pytest.mark.parametrize(("across", "damping"), [(4, 30), (4, 200), (8, 30)])
def test_the_accuracy_holds_at_every_step_while_the_forces_fade(mote, device, across, damping):
    steps = 120
    deck = write_deck(
        "{}",
        forces={"coulomb": {"cutoff": 5, "accuracy": 1e-3}, "born": REPULSION},
        run={
            "steps": steps,
            "dt": 4,
            "thermostat": {"kind": "langevin", "temperature": 1, "damping": damping},
        },
        **write_salt(0.3, across=across),
    )
    assert "warning" not in mote("run", deck, "--out", "whole", "--device", device).stderr
    # A run measures its error as it ends, so one that goes on in short pieces is measured between its checks.
    for end in range(7, steps + 1, 7):
        mote("run", deck, "--out", "a", "--device", device, "--resume", sets=(f"run.steps={end}",))
        assert summary()["force_error"]["measured"] < 1e-3
    mote("run", deck, "--out", "a", "--device", device, "--resume")
    assert mote.results("a") == mote.results("whole")


def test_the_worst_error_counts_what_a_check_finds_and_outlasts_a_change_of_forces(mote):
    cooling = {"steps": 2, "dt": 4, "thermostat": {"kind": "langevin", "temperature": 1, "damping": 30}}
    held = cooling | {"steps": 1, "dt": 0.01, "forces": {"born": REPULSION | {"A": 8}}}
    forces = {"coulomb": {"cutoff": 5}, "born": REPULSION}
    deck = write_deck("{}", forces=forces, run=[cooling, held], **write_salt(0.3))
    mote("run", deck, "--out", "a")
    error = summary()["force_error"]
    assert 1.2 * error["measured"] < error["worst"] < 1e-4


@pytest.mark.parametrize("steps", [45, 100, 190])
def test_the_accuracy_holds_between_the_regular_audits_while_the_box_is_stretched(mote, device, steps):
    edges = np.array([12.0, 12.0, 12.0 * (1 + 0.004 * steps)])
    deck = write_deck(
        "{units: real, forces: {lj: {cutoff: 6}, coulomb: {accuracy: 1.0e-4}}}",
        system={"molecules": {"model": "spce", "count": 50, "box": [12, 12, 12]}},
        run={"steps": steps, "dt": 1, "deform": {"z": {"engineering_rate": 0.004}}},
    )
    mote("run", deck, "--out", "a", "--device", device)
    assert table("a/log.csv")["volume"][-1] == pytest.approx(edges.prod())
    assert summary()["force_error"]["worst"] < 1e-4


def test_the_error_of_a_few_large_charges_is_measured(mote, device):
    sites = np.indices((12, 12, 12)).reshape(3, -1).T
    position = sites * 3.0 + np.random.default_rng(5).normal(scale=0.3, size=sites.shape)
    charge = np.where(sites.sum(axis=1) % 2, -1e-3, 1e-3)
    charge[[100, 1001]] *= 4000
    np.savetxt("few.csv", np.c_[position, charge, np.ones(len(charge))], delimiter=",", header="x,y,z,q,m")
    deck = write_deck(
        "units: real\nsystem: {file: few.csv}\nbox: {size: [36, 36, 36]}\nforces: {coulomb: {cutoff: 9}}"
    )
    forces = ("forces", deck, "--device", device, "--csv")
    mote(*forces, "plain.csv")
    mote(*forces, "tight.csv", "--precision", "double", sets=("forces.coulomb.accuracy=1e-7",))
    exact = vectors("tight.csv", "f")
    assert np.linalg.norm(vectors("plain.csv", "f") - exact) < 1e-4 * np.linalg.norm(exact)
