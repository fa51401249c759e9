"""Small files of particles, and what a deck makes of them."""

import subprocess
from pathlib import Path

import numpy as np
from conftest import Mote

AU, YEAR, SUN = 149597870700, 365.25 * 86400, 1.32712440018e20 / 6.6743e-11
BOX = "0 30 xlo xhi\n0 30 ylo yhi\n0 30 zlo zhi\n"
TERMS = {
    "lj": "{lj: {cutoff: 2.5, epsilon: 1, sigma: 1}}",
    "metal": "{lj: {cutoff: 5, epsilon: 0.0104, sigma: 3.4}}",
    "real": "{lj: {cutoff: 5, epsilon: 0.24, sigma: 3.4}}",
}


def table(path: str) -> np.ndarray:
    return np.atleast_1d(np.genfromtxt(path, delimiter=",", names=True, dtype=None, encoding="utf-8"))


def vectors(rows: np.ndarray, prefix: str = "") -> np.ndarray:
    return np.column_stack([rows[prefix + axis] for axis in "xyz"])


def start(
    mote: Mote, name: str, units: str, *changes: str, text: str | None = None, status: int = 0, ranks: int = 1
) -> subprocess.CompletedProcess[str]:
    """Runs a deck of no steps from the file."""
    if text is not None:
        Path(name).write_text(text)
    terms = TERMS.get(units, "{gravity: {softening: 1.0e-3}}")
    Path("start.yaml").write_text(
        f"units: {units}\nsystem: {{file: {name}}}\nforces: {terms}\n"
        "run: {steps: 0, dt: 1.0e-3}\noutput: {final: start.csv}\n"
    )
    options = ("--out", "start", "--overwrite", "--quiet", "--device", "cpu", "--threads", 1)
    return mote("run", "start.yaml", *options, sets=changes, status=status, ranks=ranks)


def particles(
    mote: Mote, name: str, units: str, *changes: str, text: str | None = None, ranks: int = 1
) -> np.ndarray:
    start(mote, name, units, *changes, text=text, ranks=ranks)
    return table("start/start.csv")


def refusal(mote: Mote, name: str, units: str, *changes: str, text: str | None = None) -> str:
    return start(mote, name, units, *changes, text=text, status=2).stderr


def data_file(
    title: str = "two atoms",
    sections: str = "",
    atoms: str = "Atoms # atomic\n\n1 1 5 5 5\n2 1 8.8164 5 5\n",
    mass: float = 39.948,
) -> str:
    return f"{title}\n\n2 atoms\n1 atom types\n{BOX}\nMasses\n\n1 {mass}\n\n{atoms}\n{sections}"


def gro_file(atoms: list[tuple[str, str]]) -> str:
    """From pairs of a residue and its atoms' names."""
    rows: list[str] = []
    for number, (residue, names) in enumerate(atoms, 1):
        for name in names.split():
            index = len(rows) + 1
            rows.append(f"{number:5}{residue:<5}{name:>5}{index:5}{0.4 * index:8.3f}{0.4:8.3f}{0.3:8.3f}\n")
    return f"title\n{len(rows)}\n{''.join(rows)}   9.0 3.0 3.0\n"
