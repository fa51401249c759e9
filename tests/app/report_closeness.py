"""Prints the tables of docs/validation.md: how close the program comes to each reference case."""

import argparse
import json
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import yaml
from numpy.typing import NDArray
from references import FOLDER, TERMS, expected_of, gravity_deck, molecular_deck

Array = NDArray[np.float64]

NEWTON = "gravity: {}"
SOFTENED = "gravity: {kernel: %s, softening: 0.05}"
GALAXY = (
    "gravity: {G: 4.30091e-6}, external: [{kind: nfw, mass: 5.4e+11, scale: 15.6}, "
    "{kind: miyamoto_nagai, mass: 6.8e+10, a: 3, b: 0.28}, {kind: hernquist, mass: 5.0e+9, scale: 1}]"
)
# The start, the end, the forces, the time between, and Hermite's eta.
ORBITS = [
    ("solar_system", "end", NEWTON, 2000 * np.pi, 1e-4),
    ("kepler_e0.9", "end", NEWTON, 64, 1e-3),
    ("kepler_e0.999", "end", NEWTON, 64, 1e-4),
    ("figure_eight", "end", NEWTON, 63.2591398, 1e-3),
    ("pythagorean", "t10", NEWTON, 10, 1e-4),
    ("plummer1024", "end_plummer", SOFTENED % "plummer", 0.25, 1e-3),
    ("galaxy_orbits", "end", GALAXY, 1, 1e-4),
]


def vectors(path: Path, prefix: str = "") -> Array:
    table = np.genfromtxt(path, delimiter=",", names=True)
    return np.stack([table[prefix + axis] for axis in "xyz"], axis=1)


def lengths(rows: Array) -> Array:
    return np.asarray(np.linalg.norm(rows, axis=1))


def short(error: float) -> str:
    return f"{error:.0e}".replace("e-0", "e-") if error > 0 else "0"


class Program:
    def __init__(self, path: str, device: str, scratch: Path) -> None:
        self.path, self.device, self.scratch = path, device, scratch

    def call(self, verb: str, deck: dict[str, Any], precision: str, *more: Path | str) -> str:
        (self.scratch / "deck.yaml").write_text(yaml.safe_dump(deck))
        options = ["--device", self.device, "--precision", precision, *map(str, more)]
        command = [self.path, verb, str(self.scratch / "deck.yaml"), *options]
        result = subprocess.run(command, capture_output=True, text=True)
        if result.returncode != 0:
            raise SystemExit(result.stderr)
        return result.stdout

    def forces(self, deck: dict[str, Any], precision: str) -> tuple[Array, float]:
        printed = self.call("forces", deck, precision, "--csv", self.scratch / "forces.csv", "--overwrite")
        return vectors(self.scratch / "forces.csv", "f"), json.loads(printed)["energy"]["potential"]

    def distance_from(self, end: Path, deck: dict[str, Any], stage: dict[str, Any], precision: str) -> str:
        run = deck | {"run": [stage], "output": {"log": {"every": "never"}, "final": "end.csv"}}
        self.call("run", run, precision, "--out", self.scratch / "out", "--overwrite")
        return short(lengths(vectors(self.scratch / "out/end.csv") - vectors(end)).max())


def molecular_cells(program: Program, case: str, precision: str) -> list[str]:
    expected, folder = expected_of(case), FOLDER / "md" / case
    deck = molecular_deck(case, 1e-5 if precision == "mixed" else 1e-7)
    forces, energy = program.forces(deck, precision)
    wanted = vectors(folder / "forces.csv", "f")
    # A perfect crystal has no force to compare with.
    typical = max(np.sqrt(np.mean(lengths(wanted) ** 2)), 1 if case == "nacl-madelung" else 0)
    cells = [
        short(abs(energy / expected["energy"]["potential"] - 1)),
        short(lengths(forces - wanted).max() / typical),
        "",
    ]
    if "after100" in expected:
        stage = {"steps": 100, "dt": expected["after100"]["dt"]}
        cells[2] = program.distance_from(folder / "after100.csv", deck, stage, precision)
    return cells


def print_row(name: str, cells: list[str]) -> None:
    print(f"| `{name}` | {' | '.join(cells)} |", flush=True)


def report(program: Program) -> None:
    for case in TERMS:
        print_row(case, molecular_cells(program, case, "double") + molecular_cells(program, case, "mixed"))
    print()
    masses = np.genfromtxt(FOLDER / "gravity/plummer1024.csv", delimiter=",", names=True)["m"][:, None]
    for kernel in ("none", "plummer", "spline"):
        deck = gravity_deck("plummer1024", NEWTON if kernel == "none" else SOFTENED % kernel)
        wanted = masses * vectors(FOLDER / f"gravity/plummer1024_forces_{kernel}.csv", "a")
        found = [program.forces(deck, precision)[0] for precision in ("double", "mixed")]
        print_row(kernel, [short((lengths(forces - wanted) / lengths(wanted)).max()) for forces in found])
    print()
    for case, end, forces, time, eta in ORBITS:
        stages = [{"time": time, "integrator": "ias15"}, {"time": time, "integrator": "hermite", "eta": eta}]
        deck, wanted = gravity_deck(case, forces), FOLDER / f"gravity/{case}_{end}.csv"
        print_row(
            case, [*(program.distance_from(wanted, deck, stage, "double") for stage in stages), short(eta)]
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mote", default="build/mote")
    parser.add_argument("--device", choices=("cpu", "gpu"), default="cpu")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        report(Program(options.mote, options.device, Path(scratch)))


if __name__ == "__main__":
    main()
