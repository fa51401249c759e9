"""Reads what a run has written."""

import json
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray


def table(path: str) -> NDArray[Any]:
    return np.atleast_1d(np.genfromtxt(path, delimiter=",", names=True, dtype=None, encoding="utf-8"))


def summary(folder: str = "a") -> dict[str, Any]:
    return dict(json.loads(Path(folder, "summary.json").read_text()))


def averages(folder: str = "a", stage: int = -1) -> dict[str, float]:
    return {name: entry["mean"] for name, entry in summary(folder)["stages"][stage]["averages"].items()}


def vectors(path: str, prefix: str = "") -> NDArray[np.float64]:
    rows = table(path)
    return np.column_stack([rows[prefix + axis] for axis in "xyz"])
