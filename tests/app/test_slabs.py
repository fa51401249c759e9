"""PME with one open axis, against Parry's sum for two periodic directions."""

import json
import math
from pathlib import Path

import numpy as np
import pytest
from comparison import assert_same_files
from decks import write_deck
from outputs import summary, table, vectors

erfc = np.vectorize(math.erfc)


def parry_energy(position, charge, edges):
    """The open axis is the last."""
    alpha, area = 9 / min(edges), edges[0] * edges[1]
    apart = position[:, None] - position
    apart[..., :2] -= edges * np.round(apart[..., :2] / edges)
    r, z = np.linalg.norm(apart, axis=2) + 1e9 * np.eye(len(charge)), apart[..., 2]
    pairs = erfc(alpha * r) / r - 2 * alpha / np.sqrt(np.pi) * np.eye(len(charge))
    pairs -= (
        2
        * np.pi
        / area
        * (z * (1 - erfc(alpha * z)) + np.exp(-((alpha * z) ** 2)) / (alpha * np.sqrt(np.pi)))
    )
    turns = np.indices((31, 31)).reshape(2, -1).T - 15
    for wave in 2 * np.pi * turns[len(turns) // 2 + 1 :] / edges:
        k = np.linalg.norm(wave)
        half = np.exp(k * z) * erfc(k / (2 * alpha) + alpha * z)
        pairs += 2 * np.pi / (area * k) * np.cos(apart[..., :2] @ wave) * (half + half.T)
    return charge @ pairs @ charge / 2


@pytest.mark.parametrize(("axis", "net"), [(2, 0), (0, 0), (1, 1)])
def test_a_polar_slab_has_parrys_energy_and_forces(mote, device, axis, net):
    random = np.random.default_rng(axis)
    edges = np.array([5.0, 5.5])
    position = random.uniform(0, 1, (16, 3)) * [*edges, 6]
    charge = np.where(position[:, 2] > np.median(position[:, 2]), 1, -1) + net / 16
    order = np.roll([0, 1, 2], axis + 1)
    np.savetxt("slab.csv", np.c_[position[:, order], charge], delimiter=",", header="x,y,z,q")
    box = {
        "size": np.array([*edges, 6])[order].tolist(),
        "periodic": [name for name in "xyz" if name != "xyz"[axis]],
    }
    deck = write_deck("{units: lj, system: {file: slab.csv}}", box=box, forces={"coulomb": {"cutoff": 2.4}})
    direction = random.normal(size=position.shape)
    ahead, behind = (parry_energy(position + step * direction, charge, edges) for step in (1e-5, -1e-5))
    for accuracy in (1e-4, 1e-7):
        sets = (f"forces.coulomb.accuracy={accuracy}",)
        found = json.loads(
            mote("forces", deck, "--csv", "f.csv", "--overwrite", "--device", device, sets=sets).stdout
        )
        forces = vectors("f.csv", "f")
        assert found["energy"]["coulomb"] == pytest.approx((ahead + behind) / 2, abs=100 * accuracy)
        assert np.sum(forces * direction[:, order]) == pytest.approx(
            (behind - ahead) / 2e-5, abs=3 * accuracy * np.linalg.norm(forces)
        )


def film(**more):
    return write_deck(
        "{units: real, box: {periodic: [x, y]}, output: {log: {every: 10}, final: final.csv}}",
        system={
            "molecules": {"model": "spce", "count": 150, "box": [14, 30, 12]},
            "velocities": {"temperature": 300},
        },
        forces={"lj": {"cutoff": 6, "switch": 5}, "coulomb": {"accuracy": 1e-4}} | more,
        run=[{"minimize": {"force": 5}}, {"steps": 100, "dt": 0.5}],
    )


def test_a_film_of_water_keeps_its_energy_and_resumes_and_runs_on_ranks(mote, mpi, device):
    wall = {"kind": "harmonic", "axis": "z", "epsilon": 5, "cutoff": 0.5}
    common = (
        "run",
        film(walls=[wall | {"side": side} for side in ("low", "high")]),
        "--device",
        device,
        "--out",
    )
    mote(*common, "a")
    log = table("a/log.csv")[-9:]
    assert np.ptp(log["total"]) < 0.02 * np.ptp(log["potential"])
    assert summary()["force_error"]["worst"] < 1e-4
    mote(*common, "b", sets=("run.1.steps=40",))
    mote(*common, "b", "--resume")
    assert mote.results("a") == mote.results("b")
    for ranks in (1, 2):
        mote(*common, f"on{ranks}", "--precision", "double", ranks=ranks)
    assert_same_files("on2", "on1", 1e-6)


def test_a_charge_that_leaves_the_slab_stops_the_run(mote, device):
    sets = ("run={steps: 400, dt: 1, push: {group: all, force: [0, 0, 3]}}", "forces.coulomb.accuracy=1e-5")
    stopped = mote("run", film(), "--out", "a", "--device", device, sets=sets, status=1)
    assert "has left the box along z" in stopped.stderr
    assert Path("a/log.csv").exists()
