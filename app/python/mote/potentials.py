"""Potentials that are written in Python."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from ._core import DeviceArray, InputError, RunError
from .arrays import Reals, checked


@dataclass
class Neighborhood:
    """What a potential is given. Particles are counted from 0, in the order of their ids.

    Each pair within the cutoff is listed twice, once from each end, and the list is sorted by centre.
    In a thin box a particle may have several images of another, or of itself, as neighbours.

    Attributes:
        positions: Unwrapped, of shape (N, 3).
        centers: The first particle of each of the M pairs.
        neighbors: The second.
        vectors: From the centre to the neighbour's image, of shape (M, 3).
        box: Its three edges, as rows.
        types: Each particle's index into `type_names`. It is on the host, and never changes.
        type_names: The names of the types.
        periodic: Whether each axis repeats.
    """

    positions: DeviceArray
    centers: DeviceArray
    neighbors: DeviceArray
    vectors: DeviceArray
    box: Reals
    types: NDArray[np.int64]
    type_names: list[str]
    periodic: list[bool]


class Potential(Protocol):
    """A force term in Python. It works in the deck's units, and adds to the deck's own terms."""

    cutoff: float

    def __call__(self, neighborhood: Neighborhood) -> Mapping[str, Any]:
        """Returns arrays that NumPy or DLPack can read, on the host or on the simulation's device.

        They are `energies`, one for each particle, and `gradients`, of the whole energy for each of the
        `vectors`. In place of `gradients` it may give `forces` and the 3 x 3 `virial`, which is positive
        under compression.
        """
        ...


def _doubles(values: Any) -> Any:
    if hasattr(values, "detach"):
        values = values.detach().double().contiguous()
    elif not hasattr(values, "__dlpack_device__") or values.__dlpack_device__()[0] == 1:
        values = np.ascontiguousarray(values, dtype=np.float64)
    if hasattr(values, "sum") and not np.isfinite(float(values.sum())):
        raise RunError("the potential has given values that are not finite")
    return values


def _adapted(potential: Potential) -> Callable[..., object]:
    """Returns the function that python_potential.cpp calls."""

    def evaluate(*arrays: Any) -> tuple[Any, Any, list[float] | None]:
        result = potential(Neighborhood(*arrays))
        keys = set(result) if isinstance(result, Mapping) else None
        if keys == {"energies", "gradients"}:
            return _doubles(result["energies"]), _doubles(result["gradients"]), None
        if keys != {"energies", "forces", "virial"}:
            raise InputError(
                "a potential must return a dict of energies and gradients, or of energies, forces and virial"
            )
        given = result["virial"]
        virial = checked(given.tolist() if hasattr(given, "tolist") else given, "virial", (3, 3))
        components = ((virial + virial.T) / 2)[[0, 1, 2, 0, 0, 1], [0, 1, 2, 1, 2, 2]]
        return _doubles(result["energies"]), _doubles(result["forces"]), components.tolist()

    return evaluate


class TorchPotential:
    """A PyTorch model, whose forces and stress come from automatic differentiation.

    Args:
        model: It takes the tensors `vectors`, `centers`, `neighbors` and `types` of a `Neighborhood`,
            on the simulation's device, and returns each particle's energy. The vectors are doubles.
        cutoff: The longest vector that the model needs.
    """

    def __init__(self, model: Callable[..., Any], cutoff: float) -> None:
        self.model = model
        self.cutoff = cutoff

    def __call__(self, neighborhood: Neighborhood) -> dict[str, Any]:
        import torch

        vectors = torch.from_dlpack(neighborhood.vectors).requires_grad_()
        pairs = (torch.from_dlpack(own) for own in (neighborhood.centers, neighborhood.neighbors))
        with torch.enable_grad():
            energies = self.model(vectors, *pairs, torch.as_tensor(neighborhood.types, device=vectors.device))
            (gradients,) = torch.autograd.grad(energies.sum(), vectors)
        return {"energies": energies, "gradients": gradients}


class AsePotential:
    """Any of ASE's calculators, in a deck whose units are `metal` and whose types are elements.

    The calculator finds its own neighbours, on the host. In a periodic box it must give the stress.
    Each atom has an equal share of the energy and the virial.

    Args:
        calculator: The calculator.
        atoms: Atoms like the simulation's, whose charges, magnetic moments and `info` it is then given.
    """

    # Mote keeps lists for every term, and these may as well be short.
    cutoff = 2.0
    units = "metal"

    def __init__(self, calculator: Any, atoms: Any = None) -> None:
        self.calculator = calculator
        self._atoms = None if atoms is None else atoms.copy()

    def __call__(self, neighborhood: Neighborhood) -> dict[str, Any]:
        from ase import Atoms

        symbols = np.array(neighborhood.type_names)[neighborhood.types].tolist()
        if self._atoms is None:
            self._atoms = Atoms(symbols)
        atoms = self._atoms
        if atoms.get_chemical_symbols() != symbols:
            raise InputError("the potential's atoms are not those of the simulation")
        atoms.calc, atoms.constraints = self.calculator, []
        atoms.positions, atoms.pbc = neighborhood.positions.numpy(), neighborhood.periodic
        atoms.cell = neighborhood.box if atoms.pbc.any() else np.zeros((3, 3))
        forces = atoms.get_forces()
        virial = (
            -atoms.get_stress(voigt=False) * atoms.get_volume()
            if atoms.pbc.any()
            else atoms.positions.T @ forces
        )
        # The forces are the gradient of the free energy, where a calculator tells the two apart.
        is_free = "free_energy" in self.calculator.results
        energies = np.full(len(atoms), atoms.get_potential_energy(force_consistent=is_free) / len(atoms))
        return {"energies": energies, "forces": forces, "virial": virial}
