"""Times the hybrid method and REBOUND's TRACE on one core, on the reference encounters.

Needs `pip install rebound`. Each time is the least of three, and leaves out the start-up.
"""

import argparse
import json
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import rebound
from numpy.typing import NDArray

Rows = NDArray[np.float64]

CASES = {"encounter": (25, 0.05), "grazer": (64, 0.05), "swarm": (32, 0.025), "comets": (500, 0.1)}
COLUMNS = ("m", "x", "y", "z", "vx", "vy", "vz")


def rows_in(path: Path) -> Rows:
    table = np.genfromtxt(path, delimiter=",", names=True)
    return np.column_stack([table[column] for column in COLUMNS])


def run_mote(program: str, start: Path, length: float, dt: float) -> tuple[float, Rows]:
    deck = {
        "units": "nbody",
        "system": {"file": str(start.resolve())},
        "forces": {"gravity": {}},
        "run": {"time": length, "dt": dt, "integrator": "hybrid"},
        "output": {"final": "final.csv", "log": {"every": "never"}},
    }
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "deck.yaml").write_text(json.dumps(deck))
        command = [program, "run", f"{folder}/deck.yaml", "--out", f"{folder}/out", "--device", "cpu"]
        subprocess.run([*command, "--threads", "1"], check=True, capture_output=True)
        seconds = json.loads(Path(folder, "out/summary.json").read_text())["loop_seconds"]
        return seconds, rows_in(Path(folder, "out/final.csv"))


def run_trace(start: Path, length: float, dt: float) -> tuple[float, Rows]:
    rows = rows_in(start)
    simulation = rebound.Simulation()
    for row in rows:
        simulation.add(**dict(zip(COLUMNS, row, strict=True)))
    simulation.N_active = int(np.count_nonzero(rows[:, 0]))
    simulation.integrator = "trace"
    simulation.dt = dt
    started = time.perf_counter()
    simulation.steps(round(length / dt))
    seconds = time.perf_counter() - started
    return seconds, np.array([[body.m, *body.xyz, *body.vxyz] for body in simulation.particles])


def jacobi_constants(rows: Rows) -> Rows:
    at, moving = rows[2:, 1:4], rows[2:, 4:]
    depth = sum(rows[k, 0] / np.linalg.norm(at - rows[k, 1:4], axis=1) for k in (0, 1))
    spin = np.cross(at, moving)[:, 2]
    return np.asarray((moving**2).sum(axis=1) / 2 - depth - np.sqrt(rows[:2, 0].sum()) * spin)


def error_of(start: Path, end: Rows) -> float:
    """The comets' worst Jacobi constant, the swarm's median distance, or else the worst distance."""
    if start.stem == "comets":
        return float(np.abs(jacobi_constants(end) / jacobi_constants(rows_in(start)) - 1).max())
    misses = np.linalg.norm((end - rows_in(start.with_stem(start.stem + "_end")))[:, 1:4], axis=1)
    return float(np.median(misses) if start.stem == "swarm" else misses.max())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="gravity2, in the reference data")
    parser.add_argument("--mote", default="build/mote")
    options = parser.parse_args()
    for case, (length, longest) in CASES.items():
        start = options.folder / f"{case}.csv"
        for dt in (longest, longest / 2, longest / 4):
            runs = {
                "Mote": [run_mote(options.mote, start, length, dt) for _ in range(3)],
                "TRACE": [run_trace(start, length, dt) for _ in range(3)],
            }
            figures = (
                f"{name} {1e3 * min(seconds for seconds, _ in own):.3g} ms, "
                f"error {error_of(start, own[0][1]):.1e}"
                for name, own in runs.items()
            )
            print(f"{case}, dt {dt}:", "; ".join(figures))


if __name__ == "__main__":
    main()
