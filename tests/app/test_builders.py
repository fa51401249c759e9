"""The builders of materials, through the program."""

import json
from pathlib import Path

import h5py
import pytest

PATTERN = [{"type": "A", "count": 2}, {"type": "B"}]
ORIENT = {"x": [1, -1, 0], "y": [1, 1, -2], "z": [1, 1, 1]}
DECK = {
    "units": "lj",
    "system": [
        {"random": {"count": 11000, "density": 0.3, "min_distance": 1}, "type": {"A": 0.5, "B": 0.5}},
        {"polymers": {"chains": 1100, "beads": 10, "density": 0.3, "angles": True, "pattern": PATTERN}},
        {
            "lattice": {"kind": "fcc", "cells": [4, 3, 2], "density": 1, "orient": ORIENT},
            "remove": {"sphere": {"radius": 1}},
            "position": [0.1, 0.2, 0.3],
            "type": "A",
        },
    ],
    "groups": {"first": {"molecules": {"range": [1, 5]}}},
    "forces": {
        "lj": {"cutoff": 0.5, "coefficients": [{"types": [t, t], "epsilon": 0, "sigma": 1} for t in "AB"]},
        "ignore": ["bonds", "angles"],
    },
    "run": [{"steps": 2, "dt": 0.001}],
    "output": {"snapshots": {"every": 2}, "final": "final.csv"},
}


def test_the_resolved_deck_builds_the_same_system_on_other_threads(mote):
    Path("deck.yaml").write_text(json.dumps(DECK))
    mote("run", "deck.yaml", "--out", "one", "--threads", 1)
    mote("run", "one/deck.resolved.yaml", "--out", "two", "--threads", 2)
    assert mote.results("one") == mote.results("two")


def test_bonds_outlast_resuming_and_start_another_run(mote):
    Path("deck.yaml").write_text(json.dumps(DECK))
    mote("run", "deck.yaml", "--out", "first", "--threads", 1)
    mote("run", "deck.yaml", "--out", "first", "--threads", 1, "--resume", sets=("run.0.steps=4",))
    restart = ("system={file: first/trajectory.h5md}", "groups=null")
    mote("run", "deck.yaml", "--out", "next", "--threads", 1, sets=restart)
    with h5py.File("next/trajectory.h5md") as file:
        assert file["connectivity/bonds"].shape == (9900, 2)
        assert file["connectivity/angles"][0].tolist() == [11001, 11002, 11003]


ROCK_SALT = """
units: lj
types: {Na: {mass: 23, charge: 1}, Cl: {mass: 35, charge: -1}}
system:
  lattice:
    kind: custom
    constant: 2
    cells: [3, 4, 5]
    vectors: [[0, 0.5, 0.5], [0.5, 0, 0.5], [0.5, 0.5, 0]]
    basis: [{at: [0, 0, 0], type: Na}, {at: [-0.5, 0.5, 1.5], type: Cl}]
forces: {coulomb: {cutoff: 1.5, accuracy: 1.0e-8}}
"""


@pytest.mark.parametrize("size", ["constant=2", "density=1"])
def test_rock_salt_from_its_primitive_cell_has_madelungs_energy(mote, size):
    Path("salt.yaml").write_text(ROCK_SALT)
    found = json.loads(
        mote("forces", "salt.yaml", sets=("system.lattice.constant=null", f"system.lattice.{size}")).stdout
    )
    assert found["energy"]["coulomb"] / 60 == pytest.approx(-1.7475646, abs=1e-6)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("lattice.basis.1.at=[1, 0, -1]", "the same place"),
        ("lattice.basis.1.type=null", "every site a type"),
        ("lattice.vectors.2=[0.5, 0.5, 1]", "span a volume"),
        ("lattice.kind=fcc", "need kind: custom"),
        ("type=Na", "gives the types already"),
    ],
)
def test_a_faulty_basis_is_refused(mote, change, message):
    Path("salt.yaml").write_text(ROCK_SALT)
    assert message in mote("check", "salt.yaml", sets=(f"system.{change}",), status=2).stderr
