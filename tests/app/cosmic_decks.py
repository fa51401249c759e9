"""Writes comoving decks, and works out what they should give."""

import itertools
import math
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import yaml
from gravity_decks import state_in

if TYPE_CHECKING:
    from conftest import Mote

COSMOLOGY = {"omega_m": 0.31, "h": 0.68, "redshift": 49}
FIT = {"eisenstein_hu": {"omega_b": 0.049, "n_s": 0.965}, "sigma8": 0.8}
# In reduced units G and the Hubble constant are 1.
MEAN_DENSITY = 3 * 0.31 / (8 * np.pi)


def write_box(system: object, run: object = None, units: str = "nbody", **more: Any) -> None:
    deck = {"units": units, "system": system, "forces": {"gravity": more.pop("gravity", {})}}
    deck |= {"run": run or {"steps": 0}, "output": {"final": "final.csv"} | more.pop("output", {})}
    deck |= {"cosmology": COSMOLOGY | more.pop("cosmology", {}), **more}
    Path("deck.yaml").write_text(yaml.dump(deck))


def run_box(mote: "Mote", device: str, *arguments: Any, **more: Any) -> tuple[np.ndarray, ...]:
    """Runs a deck into the folder a, and returns its last state."""
    write_box(*arguments, **more)
    mote("run", "deck.yaml", "--out", "a", "--overwrite", "--device", device)
    return state_in("a/final.csv")


def field(grid: int, size: object = 1, **more: object) -> dict[str, object]:
    return {"density_field": {"grid": grid, "size": size, **more}}


def lattice(grid: int, size: float = 1) -> np.ndarray:
    """The middles of the cells, with x running fastest."""
    return np.asarray((np.indices((grid,) * 3).reshape(3, -1)[::-1].T + 0.5) * size / grid)


def spline_field(r: np.ndarray, eps: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The pull over r and the depth of Monaghan and Lattanzio's kernel, as in Springel et al. (2001)."""
    h = 2.8 * eps
    u = r / h
    pulls = [
        32 / 3 - 192 / 5 * u**2 + 32 * u**3,
        64 / 3 - 48 * u + 192 / 5 * u**2 - 32 / 3 * u**3 - u**-3 / 15,
    ]
    depths = [
        14 / 5 - 16 / 3 * u**2 + 48 / 5 * u**4 - 32 / 5 * u**5,
        16 / 5 - 1 / (15 * u) - 32 / 3 * u**2 + 16 * u**3 - 48 / 5 * u**4 + 32 / 15 * u**5,
    ]
    parts = [u < 0.5, u < 1]
    return np.select(parts, pulls, u**-3) / h**3, np.select(parts, depths, 1 / u) / h


def ewald(
    mass: np.ndarray, position: np.ndarray, size: np.ndarray, eps: np.ndarray, kernel: str
) -> tuple[np.ndarray, np.ndarray]:
    """The accelerations and potentials for G = 1. Only the nearest image is softened."""
    alpha = 9 / size.min()
    apart = position[None] - position[:, None]
    apart -= size * np.round(apart / size)
    others = mass * (1 - np.eye(len(mass)))
    r = np.linalg.norm(apart, axis=2) + np.eye(len(mass))
    eps = np.maximum.outer(eps, eps)
    pull, depth = (
        spline_field(r, eps) if kernel == "spline" else (np.hypot(r, eps) ** -3, 1 / np.hypot(r, eps))
    )
    cloud = np.vectorize(math.erf)(alpha * r) / r
    pull -= (cloud - 2 * alpha / np.sqrt(np.pi) * np.exp(-((alpha * r) ** 2))) / r**2
    acceleration = np.einsum("ij,ijk->ik", others * pull, apart)
    potential = (others * (cloud - depth)).sum(axis=1) + 2 * alpha / np.sqrt(np.pi) * mass
    potential += np.pi * mass.sum() / (alpha**2 * size.prod())
    turns = [range(-most, most + 1) for most in np.ceil(1.4 * alpha * size).astype(int)]
    waves = 2 * np.pi / size * np.array([own for own in itertools.product(*turns) if own > (0, 0, 0)])
    weights = (
        8 * np.pi / size.prod() * np.exp(-(waves**2).sum(axis=1) / (4 * alpha**2)) / (waves**2).sum(axis=1)
    )
    phases = np.exp(1j * position @ waves.T)
    sums = phases * (weights * (mass @ phases).conj())
    return acceleration - sums.imag @ waves, potential - sums.real.sum(axis=1)


def growth_by_ode(cosmology: dict[str, float], scale_factors: list[float]) -> np.ndarray:
    """The linear growth at each scale factor, by small leapfrog steps of a^2 dD/dt. It starts as a."""
    matter, dark = cosmology["omega_m"], cosmology["omega_lambda"]
    w0, wa = cosmology.get("w0", -1), cosmology.get("wa", 0)
    log_a = np.linspace(np.log(1e-7), 0.1, 80001)
    a = np.exp(log_a)
    dark_energy = dark * a ** (-3 * (1 + w0 + wa)) * np.exp(-3 * wa * (1 - a))
    hubble = np.sqrt(matter / a**3 + (1 - matter - dark) / a**2 + dark_energy)
    step = 2 * (log_a[1] - log_a[0])
    growth, momentum = [a[0]], a[1] ** 3 * hubble[1]
    for k in range(1, len(a) - 1, 2):
        growth.append(growth[-1] + step * momentum / (a[k] ** 2 * hubble[k]))
        momentum += step * 1.5 * matter * growth[-1] / (a[k + 1] * hubble[k + 1])
    return np.asarray(np.interp(np.log(scale_factors), log_a[::2], growth))
