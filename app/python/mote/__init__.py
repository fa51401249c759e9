"""Molecular dynamics and gravitational N-body simulation, on a GPU or on CPU threads."""

from typing import TYPE_CHECKING

from ._core import DeviceArray, InputError, RunError
from ._core import version as __version__
from .particles import Particles
from .potentials import AsePotential, Neighborhood, Potential, TorchPotential
from .results import Results, Table, load
from .simulation import Picture, Simulation

if TYPE_CHECKING:
    from .calculator import Calculator as Calculator

__all__ = [
    "AsePotential",
    "DeviceArray",
    "InputError",
    "Neighborhood",
    "Particles",
    "Picture",
    "Potential",
    "Results",
    "RunError",
    "Simulation",
    "Table",
    "TorchPotential",
    "__version__",
    "load",
]


def __getattr__(name: str) -> object:
    # Only the calculator needs ASE in order to be imported.
    if name != "Calculator":
        raise AttributeError(f"module 'mote' has no attribute '{name}'")
    from .calculator import Calculator

    return Calculator
