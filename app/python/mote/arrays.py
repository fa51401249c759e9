"""Checks the arrays that a user gives."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._core import InputError

Reals = NDArray[np.float64]


def checked(values: ArrayLike, name: str, shape: tuple[int, ...]) -> Reals:
    """Returns the values as finite doubles of this shape."""
    array = np.asarray(values)
    if array.dtype.kind not in "fiu":
        raise InputError(f"{name} must be real numbers, not {array.dtype}")
    if array.shape != shape:
        raise InputError(f"{name} must have the shape {shape}, not {array.shape}")
    if not np.isfinite(array).all():
        raise InputError(f"{name}{np.argwhere(~np.isfinite(array))[0].tolist()} is not finite")
    return np.ascontiguousarray(array, dtype=np.float64)


def checked_edges(box: ArrayLike) -> Reals:
    """Takes three lengths, or three edges as rows."""
    edges = np.diag(checked(box, "box", (3,))) if np.ndim(box) == 1 else checked(box, "box", (3, 3))
    if edges[0, 1] or edges[0, 2] or edges[1, 2]:
        raise InputError("a box's first edge must lie along x, and its second in the plane of x and y")
    return edges
