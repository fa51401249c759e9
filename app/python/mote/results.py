"""The tables of a run, with their units."""

import csv
import json
import re
from collections.abc import Iterator, Mapping
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._core import InputError, unit_of

_WHOLE = {
    "step",
    "stage",
    "id",
    "copy",
    "job",
    "seed",
    "steps",
    "copies",
    "halo",
    "members",
    "other",
    "absorbed",
}
_OVER_H = {
    **dict.fromkeys(("x", "y", "z"), "Mpc/h"),
    **dict.fromkeys(("mass", "least_mass"), "Msun/h"),
    **dict.fromkeys(("power", "shot_noise"), "Mpc³/h³"),
    **dict.fromkeys(("dn_dlog10m", "n_above"), "h³/Mpc³"),
    "k": "h/Mpc",
}


def _unit(column: str, columns: Mapping[str, object], units: str | None) -> str:
    name = column.removesuffix("_error").removesuffix("_mean")
    if units is None or column == "energy_error":
        return ""
    if name in _OVER_H and "redshift" in columns and units != "nbody":
        return _OVER_H[name]
    # Only a snapshot's stresses are per particle.
    name = "stress" if name.startswith("stress_") else {"m": "mass", "dispersion": "speed"}.get(name, name)
    return unit_of(name, units)


class Table(Mapping[str, NDArray[Any]]):
    """Columns by name, each a NumPy array. `pandas.DataFrame(dict(table))` makes a frame of it.

    Attributes:
        units: Each column's unit, which is empty for a pure number and where Mote does not know it.
    """

    def __init__(self, columns: Mapping[str, NDArray[Any]], units: str | None, dimensions: int = 3) -> None:
        self._columns = {
            name: values.astype(np.int64)
            if name in _WHOLE and values.dtype.kind == "f" and (values == np.round(values)).all()
            else values
            for name, values in columns.items()
        }
        self.units = {name: _unit(name, columns, units) for name in columns}
        if dimensions == 2:
            self.units = {name: unit.replace("³", "²") for name, unit in self.units.items()}

    def __getitem__(self, name: str) -> NDArray[Any]:
        return self._columns[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._columns)

    def __len__(self) -> int:
        return len(self._columns)

    def __repr__(self) -> str:
        names = (f"{name} ({unit})" if unit else name for name, unit in self.units.items())
        return f"<Table of {len(next(iter(self.values()), ()))} rows: {', '.join(names)}>"


def _column(fields: list[str]) -> NDArray[Any]:
    for kind in (np.int64, np.float64):
        try:
            return np.array([field or "nan" for field in fields], dtype=kind)
        except (ValueError, OverflowError):
            continue
    return np.array(fields)


def _read_table(path: Path, units: str | None, dimensions: int) -> Table:
    with path.open(newline="", encoding="utf-8-sig") as file:
        # A run that is still going may be part of the way through its last row.
        names, *rows = [row for row in csv.reader(line for line in file if line.endswith("\n")) if row] or [
            []
        ]
    for number, row in enumerate(rows, 1):
        if len(row) != len(names):
            raise InputError(
                f"{path}: row {number} has {len(row)} values, and the table {len(names)} columns"
            )
    columns = {
        name: _column([row[k] for row in rows])
        for k, name in enumerate(names)
        if not name.startswith("mote (")
    }
    for name, values in columns.items():
        if values.dtype.kind == "i" and name not in _WHOLE | {"type", "molecule"}:
            columns[name] = values.astype(np.float64)
    return Table(columns, units, dimensions)


class Results(Mapping[str, Table]):
    """The tables in a folder, by their files' names without `.csv`. Each is read when it is asked for.

    A run has `log` and its observables. With copies those are the means, `log.copies` has each copy's rows,
    and there is `outcomes`. A sweep has `manifest` and `results`.

    Attributes:
        folder: Where they are.
        jobs: The results of each job of a sweep that has begun, by its number.
        units: The name of the deck's unit system.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.jobs = {
            int(own.name[4:]): Results(own)
            for own in sorted(folder.glob("job_[0-9]*"))
            if own.name[4:].isdigit()
        }
        deck = folder / "deck.resolved.yaml"
        text = deck.read_text(encoding="utf-8") if deck.exists() else ""
        found = re.search(r"^units: (\w+)", text, re.MULTILINE)
        self._dimensions: int = min(
            (job._dimensions for job in self.jobs.values()), default=2 if "\ndimensions: 2" in text else 3
        )
        of_jobs = {job.units for job in self.jobs.values()} - {None}
        self.units: str | None = found[1] if found else of_jobs.pop() if len(of_jobs) == 1 else None

    @property
    def log(self) -> Table:
        """The table `log`."""
        return self["log"]

    @property
    def summary(self) -> dict[str, Any]:
        """The contents of `summary.json`."""
        return dict(json.loads((self.folder / "summary.json").read_text(encoding="utf-8")))

    def __getitem__(self, name: str) -> Table:
        if name not in list(self):
            raise KeyError(f"{self.folder} has no table '{name}', only: {', '.join(self)}")
        return _read_table(self.folder / f"{name}.csv", self.units, self._dimensions)

    def __iter__(self) -> Iterator[str]:
        return iter(sorted(path.stem for path in self.folder.glob("*.csv")))

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def __repr__(self) -> str:
        return f"<Results in {self.folder}: {', '.join(self)}>"


def load(folder: str | PathLike[str]) -> Results:
    """Returns the tables of a run, a sweep or a run of copies."""
    path = Path(folder).absolute()
    if not (path / "deck.resolved.yaml").exists() and not (path / "manifest.csv").exists():
        raise InputError(f"{folder} is not the folder of a run or a sweep")
    return Results(path)
