"""Times what the module for Python adds: a loop of stages beside one long one, and a calculator's call."""

import argparse
import time
from pathlib import Path
from typing import Any

import mote
import numpy as np
from ase.build import bulk

POTENTIAL = Path(__file__).parents[1] / "inputs/copper_nanowire.eam"


def time_stages(cells: int, calls: int, bath: bool, out: Path | None) -> None:
    lattice = {"kind": "fcc", "cells": [cells] * 3, "density": 0.8442}
    pairs = {"cutoff": 2.5, "coefficients": [{"types": [1, 1], "epsilon": 1, "sigma": 1}]}
    deck = {
        "units": "lj",
        "system": {"lattice": lattice, "velocities": {"temperature": 1.44}},
        "forces": {"lj": pairs},
    }
    best = {1: np.inf, calls: np.inf}
    for parts in [1, calls] * 3:
        simulation = mote.Simulation(deck, out=out, overwrite=True)
        stage: dict[str, Any] = {"steps": 1000 * calls // parts, "dt": 0.005}
        for _ in ("warming up", "timed"):
            started = time.perf_counter()
            for part in range(parts):
                if bath:
                    stage["thermostat"] = {"kind": "langevin", "temperature": 0.7 + part / 1e4, "damping": 1}
                simulation.run(**stage)
        best[parts] = min(best[parts], time.perf_counter() - started)
    print(f"{simulation}: one stage {best[1]:.4f} s, and {calls} of 1,000 steps {best[calls]:.4f} s")


def time_calculator() -> None:
    atoms: Any = bulk("Cu") * (4, 5, 5)
    atoms.calc = mote.Calculator({"eam": {"file": POTENTIAL}}, "cpu", threads=1)
    atoms.get_forces()
    shifts = np.random.default_rng(1).normal(0, 0.005, (2000, len(atoms), 3))
    started = time.perf_counter()
    for shift in shifts:
        atoms.positions += shift
        atoms.get_forces()
    each = (time.perf_counter() - started) / len(shifts)
    print(f"{len(atoms)} EAM atoms on one core: {1e3 * each:.3f} ms a call")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cells", type=int, default=40, help="along each edge of the melt")
    parser.add_argument("--calls", type=int, default=20)
    parser.add_argument("--bath", action="store_true", help="give each call another temperature")
    parser.add_argument("--out", type=Path, help="a folder for the output, which is overwritten")
    options = parser.parse_args()
    time_stages(options.cells, options.calls, options.bath, options.out)
    time_calculator()
