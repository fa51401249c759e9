"""Writes decks under gravity, and reads what they give."""

from pathlib import Path

import numpy as np
import yaml
from outputs import table


def write_deck(system: object, run: object, gravity: object = None, **more: object) -> None:
    deck = {"units": "nbody", "system": system, "forces": {"gravity": gravity or {}}, "run": run, **more}
    Path("deck.yaml").write_text(yaml.dump(deck))


def state_in(path: str) -> tuple[np.ndarray, ...]:
    """The masses, positions and velocities."""
    rows = table(path)
    vectors = (np.stack([rows[prefix + axis] for axis in "xyz"], axis=1) for prefix in ("", "v"))
    return rows["m"].astype(float), *vectors


def write_bodies(path: str, mass: np.ndarray, position: np.ndarray, velocity: np.ndarray) -> None:
    np.savetxt(path, np.c_[mass, position, velocity], delimiter=",", header="m,x,y,z,vx,vy,vz", comments="")
