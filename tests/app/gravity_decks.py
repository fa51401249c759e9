"""Writes decks under gravity, and reads what they give."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import yaml
from outputs import table

if TYPE_CHECKING:
    from conftest import Mote

Keys = dict[str, Any] | None

IAS15 = {"integrator": "ias15"}
RESUMABLE = {"final": "final.csv", "log": {"every": 100}}


def fixed(method: str, dt: float) -> dict[str, Any]:
    return {"integrator": method, "dt": dt}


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


def evolve(
    mote: "Mote",
    device: str,
    system: object,
    run: object,
    forces: Keys = None,
    output: Keys = None,
    **more: object,
) -> tuple[np.ndarray, ...]:
    """Runs a deck into the folder a, and returns its last state. `forces` adds to gravity."""
    forces = {"gravity": {}} | (forces or {})
    output = {"final": "final.csv"} | (output or {})
    system = {"file": str(system)} if isinstance(system, Path) else system
    write_deck(system, run, forces=forces, output=output, **more)
    mote("run", "deck.yaml", "--out", "a", "--overwrite", "--device", device)
    return state_in("a/final.csv")


def in_field(
    mote: "Mote", device: str, bodies: object, stage: Any, forces: Keys, **more: Any
) -> tuple[np.ndarray, ...]:
    return evolve(mote, device, {"bodies": bodies}, stage, forces=forces, **more)


def misses(state: tuple[np.ndarray, ...], path: Path) -> np.ndarray:
    """How far each body is from its place in a file."""
    return np.asarray(np.linalg.norm(state[1] - state_in(str(path))[1], axis=1))


def center_of(state: tuple[np.ndarray, ...], rows: list[int]) -> tuple[Any, ...]:
    mass, position, velocity = (values[rows] for values in state)
    if len(rows) == 1:
        return mass[0], position[0], velocity[0]
    return mass.sum(), mass @ position / mass.sum(), mass @ velocity / mass.sum()


def orbit_of(
    state: tuple[np.ndarray, ...], first: list[int], second: list[int], constant: float = 1
) -> tuple[float, float]:
    """The semi-major axis and eccentricity of two sets of rows."""
    (m1, x1, v1), (m2, x2, v2) = center_of(state, first), center_of(state, second)
    gm, apart, closing = constant * (m1 + m2), x2 - x1, v2 - v1
    towards = np.cross(closing, np.cross(apart, closing)) / gm - apart / np.linalg.norm(apart)
    return float(1 / (2 / np.linalg.norm(apart) - closing @ closing / gm)), float(np.linalg.norm(towards))


def assert_resumes_whatever_is_written(mote: "Mote", device: str, stop: int) -> None:
    """deck.yaml, which counts steps, gives the same bits after a stop, and with other output."""
    run = ("run", "deck.yaml", "--device", device)
    mote(*run, "--out", "whole")
    mote(*run, "--out", "parts", sets=(f"run.steps={stop + 3}", f"output.checkpoint.every={stop}"))
    Path("parts/checkpoint.previous.h5").replace("parts/checkpoint.h5")
    Path("parts/summary.json").unlink()
    mote(*run, "--out", "parts", "--resume")
    assert mote.results("parts") == mote.results("whole")
    mote(*run, "--out", "busy", sets=("output.log.every=7",))
    assert Path("busy/final.csv").read_text() == Path("whole/final.csv").read_text()
