"""The builders of materials, through the program."""

import json
from pathlib import Path

import h5py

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
