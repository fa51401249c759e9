"""Mote's potentials as a calculator for ASE."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from ase.calculators.calculator import BaseCalculator

from ._core import InputError
from .particles import upright
from .simulation import Device, Precision, Simulation

_TIED_TO_AXES = {"walls", "indenter", "restraints", "external"}


def _settled(value: Any, key: object = None) -> Any:
    """Returns a copy whose files have absolute paths, since the deck is read only when atoms come."""
    if isinstance(value, Mapping):
        return {name: _settled(item, name) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [_settled(item, key) for item in value]
    is_path = key in ("file", "library", "parameters") and isinstance(value, str | Path)
    return Path(value).absolute() if is_path else value


class Calculator(BaseCalculator):
    """Gives the energy, forces and stress in eV and Å, in the atoms' own frame, for any cell.

    It keeps its neighbour lists from call to call, while only the positions change.

    Args:
        forces: A deck's `forces`, in `metal` units, whose types are the elements.
        device: As the command's `--device`.
        precision: Optimisers and phonons need `double`, since they take small differences.
        threads: As the command's `--threads`.
    """

    implemented_properties = ["energy", "free_energy", "forces", "stress"]

    def __init__(
        self,
        forces: Mapping[str, Any],
        device: Device = "auto",
        *,
        precision: Precision = "double",
        threads: int | None = None,
    ) -> None:
        super().__init__()  # type: ignore[no-untyped-call]
        if tied := _TIED_TO_AXES & set(forces):
            raise InputError(
                f"forces.{tied.pop()}: a calculator takes only potentials, which are the same in any frame"
            )
        self._deck = {"units": "metal", "forces": _settled(forces)}
        self._options: dict[str, Any] = {"device": device, "precision": precision, "threads": threads}
        self._simulation: Simulation | None = None
        self._kinds = self._cell = self._positions = b""
        self._rotation = np.eye(3)

    def reset(self) -> None:
        """Drops the results and the lists. The next call reads the potential's files again."""
        self._simulation, self.results = None, {}
        self._kinds = self._cell = self._positions = b""

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_simulation": None}

    @staticmethod
    def _kinds_of(atoms: Any) -> bytes:
        charges = atoms.arrays.get("initial_charges")
        return bytes(
            atoms.pbc.tobytes() + atoms.numbers.tobytes() + (b"" if charges is None else charges.tobytes())
        )

    def check_state(self, atoms: Any, tol: float = 0) -> list[str]:
        """Names what has changed since the last call. ASE's own comparison takes longer than the forces."""
        return [
            name
            for name, before, now in (
                ("numbers", self._kinds, self._kinds_of(atoms)),
                ("cell", self._cell, atoms.cell.array.tobytes()),
                ("positions", self._positions, atoms.positions.tobytes()),
            )
            if before != now
        ]

    def calculate(self, atoms: Any = None, properties: object = None, system_changes: object = None) -> None:
        """Works out every property at once."""
        atoms = self.atoms if atoms is None else atoms
        changes = self.check_state(atoms)
        self.results, self._positions = {}, b""
        edges = None
        if "numbers" in changes or "cell" in changes:
            self._cell = b""
            edges, self._rotation = upright(atoms.cell.array, atoms.pbc)
        rotation = self._rotation
        if self._simulation is None or "numbers" in changes:
            self._simulation = None
            self._simulation = Simulation(self._deck, system=atoms, **self._options)
            self._kinds = self._kinds_of(atoms)
        else:
            self._simulation._run.set_state(atoms.positions @ rotation, None, edges)
        run = self._simulation._run
        energies, virial, _ = run.measure()
        self.results = dict.fromkeys(("energy", "free_energy"), energies["potential"])
        self.results["forces"] = run.forces() @ rotation.T
        if (volume := abs(np.linalg.det(atoms.cell.array))) > 0 and virial is not None:
            self.results["stress"] = (rotation @ virial @ rotation.T).take([0, 4, 8, 5, 2, 1]) / -volume
        self._cell, self._positions = atoms.cell.array.tobytes(), atoms.positions.tobytes()
