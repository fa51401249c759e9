"""A system that is given as arrays, or as ASE's atoms."""

import csv
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from ._core import InputError
from .arrays import Reals, checked, checked_edges

if TYPE_CHECKING:
    from ase import Atoms


def upright(cell: Reals, periodic: Sequence[bool]) -> tuple[Reals | None, Reals]:
    """Returns a box with the lattice of any cell, and the rotation that takes row vectors into its frame."""
    if not any(periodic):
        return None, np.eye(3)
    edges = checked(cell, "cell", (3, 3)).copy()
    settled = [axis for axis in range(3) if periodic[axis]]
    if np.linalg.matrix_rank(edges[settled]) < len(settled):
        raise InputError("the cell has no length along a periodic axis")
    for axis in (axis for axis in range(3) if not periodic[axis]):
        # An edge that does not repeat keeps its height over the others, or else follows its axis.
        free = np.linalg.svd(edges[settled])[2][len(settled) :]
        size = np.abs(edges[settled]).max()
        heights = (free.T @ (free @ edge) for edge in (edges[axis], size * np.eye(3)[axis], size * free[0]))
        edges[axis] = next(height for height in heights if np.linalg.norm(height) > 1e-6 * size)
        settled.append(axis)
    # A periodic edge that is reversed, or shortened by another, gives the same lattice.
    edges[settled[0]] *= np.sign(np.linalg.det(edges))
    rotation, triangle = np.linalg.qr(edges.T)
    signs = np.sign(np.diag(triangle))
    edges, rotation = np.tril(triangle.T * signs), rotation * signs
    for edge, other in ((2, 1), (2, 0), (1, 0)):
        leaning = edges[edge, other] / edges[other, other]
        if periodic[edge] and periodic[other] and abs(leaning) > 0.501:
            edges[edge] -= np.round(leaning) * edges[other]
    return edges, rotation


@dataclass
class Particles:
    """The particles of a simulation, in its deck's units. Their ids count from 1, in this order.

    Attributes:
        positions: An array of shape (N, 3).
        velocities: The same, or nothing for particles at rest.
        types: A name or a number for each particle, or one for all.
        masses: One for each particle, or one for all. Otherwise the deck's `types` or the elements give them.
        charges: Likewise.
        radii: Likewise, for bodies that merge.
        box: Three lengths, or three edges as the rows of a lower triangular matrix.
        periodic: Whether each axis repeats. By default all do if there is a box.
    """

    positions: ArrayLike
    velocities: ArrayLike | None = None
    types: Sequence[str] | ArrayLike | None = None
    masses: ArrayLike | None = None
    charges: ArrayLike | None = None
    radii: ArrayLike | None = None
    box: ArrayLike | None = None
    periodic: Sequence[bool] | None = None
    _units: str | None = field(default=None, repr=False)

    @classmethod
    def from_atoms(cls, atoms: "Atoms") -> "Particles":
        """Takes ASE's atoms, and turns them if their cell is not a lower triangular matrix."""
        from ase.units import fs

        own: Any = atoms
        box, rotation = upright(own.cell.array, own.pbc)
        charges = own.get_initial_charges()
        return cls(
            own.positions @ rotation,
            own.get_velocities() @ rotation * (1000 * fs),
            own.get_chemical_symbols(),
            own.get_masses(),
            charges if charges.any() else None,
            box=box,
            periodic=own.pbc.tolist(),
            _units="metal",
        )

    def _write(self, path: Path) -> dict[str, Any]:
        """Writes a table, and returns the keys with which a deck reads it."""
        count = len(np.atleast_1d(self.positions))
        columns: dict[str, Any] = {"id": np.arange(1, count + 1)}
        if count == 0:
            raise InputError("there are no particles")
        if self.types is not None:
            if (given := np.asarray(self.types)).dtype.kind in "fiu" and given.min() < 1:
                raise InputError("types that are numbers count from 1")
            if np.shape(self.types) not in ((), (count,)):
                raise InputError(f"types must have the shape ({count},), not {np.shape(self.types)}")
            columns["type"] = np.broadcast_to(self.types, count)
        columns |= zip("xyz", checked(self.positions, "positions", (count, 3)).T, strict=True)
        if self.velocities is not None:
            columns |= zip(
                ("vx", "vy", "vz"), checked(self.velocities, "velocities", (count, 3)).T, strict=True
            )
        for column, name in (("m", "masses"), ("charge", "charges"), ("radius", "radii")):
            if (values := getattr(self, name)) is not None:
                columns[column] = checked(
                    np.full(count, values) if np.ndim(values) == 0 else values, name, (count,)
                )
        keys: dict[str, Any] = {"system.file": path}
        if self._units is not None:
            keys["system.units"] = self._units
        if self.box is not None:
            edges = checked_edges(self.box)
            keys |= {"box.size": np.diag(edges), "box.tilt": edges[[1, 2, 2], [0, 0, 1]]}
        if self.periodic is not None:
            keys["box.periodic"] = [
                axis for axis, repeats in zip("xyz", self.periodic, strict=True) if repeats
            ]
        with path.open("w", newline="", encoding="utf-8") as file:
            rows = zip(*(values.tolist() for values in columns.values()), strict=True)
            writer = csv.writer(file)
            writer.writerow(columns)
            writer.writerows(rows)
        return keys
