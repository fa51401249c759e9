"""Restraints and observables on groups that are far apart, or wide, in a periodic box."""

import itertools
from pathlib import Path

import numpy as np
import pytest
from biomolecules import write_deck
from outputs import table

DODECAHEDRON = np.array([[35, 0, 0], [0, 35, 0], [17.5, 17.5, 35 / np.sqrt(2)]])
TILTED = {"size": np.diag(DODECAHEDRON).tolist(), "tilt": [0, 17.5, 17.5]}
IMAGES = np.array(list(itertools.product(range(-2, 3), repeat=3))) @ DODECAHEDRON
GHOSTS = {"soft": {"cutoff": 1, "a": 0}}


def scattered(count):
    at = np.random.default_rng(1).uniform(0, 1, (count, 3)) @ DODECAHEDRON
    np.savetxt("at.csv", at, delimiter=",", header="x,y,z")
    return at, {"units": "lj", "system": {"file": "at.csv"}, "box": TILTED, "run": {"steps": 0, "dt": 0.01}}


def test_a_restraint_takes_the_nearest_image_in_a_dodecahedron(mote, device):
    at, deck = scattered(30)
    deck["groups"] = {f"g{k}": {"ids": [k + 1]} for k in range(30)}
    deck["forces"] = GHOSTS | {
        "restraints": [{"distance": ["g0", f"g{k}"], "at": 17, "k": 1} for k in range(1, 30)]
    }
    mote("run", write_deck(deck), "--out", "a", "--device", device)
    nearest = np.linalg.norm(at[1:, None] - at[0] + IMAGES, axis=2).min(axis=1)
    log = table("a/log.csv")
    assert [log[f"distance_g0_g{k}"][0] for k in range(1, 30)] == pytest.approx(nearest)
    assert log["restraint"][0] == pytest.approx(np.sum((nearest - 17) ** 2) / 2, rel=1e-6)
    assert "below 17.1" in mote("check", "deck.yaml", sets=("forces.restraints.0.at=17.4",), status=2).stderr


@pytest.mark.parametrize("middle", [0, 13, 25, 47])
@pytest.mark.parametrize(
    "heights", [np.arange(20, 0, -2), np.linspace(1, 50, 100)], ids=["bilayer", "long tails"]
)
def test_head_groups_have_their_centre_where_their_molecules_meet(mote, device, middle, heights):
    """A bilayer's heads are nearer across the water. The long tails fill the box, and leave no gap."""
    beads = len(heights)
    chains = [[(3 * k, side * height) for height in heights] for k in range(4) for side in (1, -1)]
    sites = [(2 if k % beads == 0 else 1, x, z) for k, (x, z) in enumerate(itertools.chain(*chains))] + [
        (3, 1, 7)
    ]
    atoms = [
        f"{k + 1} {k // beads + 1} {kind} {x} 1 {(z + middle) % 50}" for k, (kind, x, z) in enumerate(sites)
    ]
    bonds = [f"{k} 1 {k} {k + 1}" for k in range(1, 8 * beads) if k % beads]
    head = (
        f"Chains\n\n{len(atoms)} atoms\n{len(bonds)} bonds\n3 atom types\n1 bond types\n"
        "0 12 xlo xhi\n0 12 ylo yhi\n0 50 zlo zhi"
    )
    Path("in.data").write_text("\n".join([head, "\nAtoms # molecular\n", *atoms, "\nBonds\n", *bonds, ""]))
    across = {"axes": ["z"]}
    deck = {
        "units": "lj",
        "system": {"file": "in.data"},
        "groups": {"heads": {"type": 2}, "solute": {"type": 3}},
        "forces": GHOSTS
        | {"bonds": {"style": "harmonic", "k": 1, "r0": 2}}
        | {"restraints": across | {"distance": ["heads", "solute"], "at": 7, "k": 1}},
        "run": {"steps": 0, "dt": 0.01},
        "observe": across | {"kind": "distance", "groups": ["heads", "solute"], "name": "depth"},
    }
    mote("run", write_deck(deck), "--out", "a", "--device", device)
    assert table("a/depth.csv")["distance"] == pytest.approx(7)
    assert table("a/log.csv")["restraint"] == pytest.approx(0, abs=1e-12)
