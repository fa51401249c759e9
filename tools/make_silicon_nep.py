#!/usr/bin/env python3
"""Fits a small NEP to Stillinger and Weber's silicon, in strained and shaken pieces of the crystal.

tools/make_silicon_nep.py > inputs/silicon_elastic.nep

It learns each atom's energy. It is for the crystal up to about 600 K, and knows nothing of defects or
the liquid.
"""

import numpy as np
from numpy.polynomial import chebyshev, legendre
from numpy.typing import NDArray

Array = NDArray[np.float64]

EPSILON, SIGMA, REACH, LAMBDA, GAMMA, A, B = 2.1683, 2.0951, 1.8, 21.0, 1.2, 7.049556277, 0.6022245584
CONSTANT = 5.431
CUTOFF = 3.7
RADIAL, ANGULAR, DEGREES, NEURONS = 5, 2, 2, 4
SAMPLES = 20000


def environments(random: np.random.Generator) -> Array:
    """Returns the offsets of each sample's first two shells of neighbours."""
    first = np.array([[1, 1, 1], [1, -1, -1], [-1, 1, -1], [-1, -1, 1]]) * CONSTANT / 4
    second = (first[:, None] - first)[~np.eye(4, dtype=bool)]
    size = random.uniform(0, 1, (SAMPLES, 1, 1)) ** 2
    strain = np.eye(3) + 0.03 * size * random.normal(size=(SAMPLES, 3, 3))
    moves = 0.08 * size * random.normal(size=(SAMPLES, 17, 3))
    return np.asarray(np.concatenate([first, second]) @ strain + moves[:, 1:] - moves[:, :1])


def stillinger_weber(r: Array, cosines: Array) -> Array:
    gap = np.minimum(r / SIGMA - REACH, -1e-9)
    pairs = A * (B * (SIGMA / r) ** 4 - 1) * np.exp(1 / gap)
    decay = np.exp(GAMMA / gap)
    bending = (cosines + 1 / 3) ** 2 * (1 - np.eye(r.shape[1]))
    return np.asarray(
        EPSILON / 2 * (pairs.sum(axis=1) + LAMBDA * np.einsum("sj,sk,sjk->s", decay, decay, bending))
    )


def describe(r: Array, cosines: Array) -> Array:
    """Each radial function is one term of NEP's basis."""
    share = np.minimum(r / CUTOFF, 1)
    basis = (chebyshev.chebvander(2 * (share - 1) ** 2 - 1, RADIAL - 1) + 1) / 2
    basis *= (1 + np.cos(np.pi * share))[..., None] / 2
    angles = legendre.legvander(cosines, DEGREES)[..., 1:] * (2 * np.arange(1, DEGREES + 1) + 1) / (4 * np.pi)
    few = basis[..., :ANGULAR]
    angular = np.einsum("sjn,skn,sjkl->sln", few, few, angles, optimize=True)
    return np.concatenate([basis.sum(axis=1), angular.reshape(len(r), -1)], axis=1)


def fit(inputs: Array, energies: Array, random: np.random.Generator) -> tuple[Array, Array]:
    """Returns each neuron's weights for the inputs and a one, and the weights of the outputs and a one.

    The method is Levenberg and Marquardt's.
    """
    inputs = np.column_stack([inputs, np.ones(len(inputs))])
    split = NEURONS * inputs.shape[1]

    def evaluate(values: Array) -> tuple[Array, Array]:
        outputs = np.tanh(inputs @ values[:split].reshape(NEURONS, -1).T)
        slopes = ((1 - outputs**2) * values[split:-1])[:, :, None] * inputs[:, None]
        jacobian = np.column_stack([slopes.reshape(len(inputs), -1), outputs, inputs[:, -1]])
        return outputs @ values[split:-1] + values[-1] - energies, jacobian

    values = random.normal(scale=0.03, size=split + NEURONS + 1)
    damping = 1.0
    for _ in range(400):
        errors, jacobian = evaluate(values)
        matrix = jacobian.T @ jacobian + damping * np.eye(len(values))
        tried = values - np.linalg.solve(matrix, jacobian.T @ errors)
        is_better = np.sum(evaluate(tried)[0] ** 2) < np.sum(errors**2)
        values, damping = (tried, damping / 3) if is_better else (values, damping * 4)
    return values[:split].reshape(NEURONS, -1), values[split:]


def main() -> None:
    random = np.random.default_rng(1)
    offsets = environments(random)
    r = np.linalg.norm(offsets, axis=2)
    cosines = np.einsum("sja,ska->sjk", offsets, offsets) / (r[:, :, None] * r[:, None])
    descriptors = describe(r, cosines)
    mean, spread = descriptors.mean(axis=0), descriptors.std(axis=0)
    weights, outputs = fit((descriptors - mean) / spread, stillinger_weber(r, cosines), random)
    biases = weights[:, :-1] @ (mean / spread) - weights[:, -1]
    print(f"nep4 1 Si\ncutoff {CUTOFF} {CUTOFF} 16 16\nn_max {RADIAL - 1} {ANGULAR - 1}")
    print(f"basis_size {RADIAL - 1} {ANGULAR - 1}\nl_max {DEGREES} 0 0\nANN {NEURONS} 0")
    for part in (
        weights[:, :-1],
        biases,
        outputs[:-1],
        -outputs[-1:],
        np.eye(RADIAL),
        np.eye(ANGULAR),
        1 / spread,
    ):
        print("\n".join(f"{value:.9e}" for value in part.ravel()))


if __name__ == "__main__":
    main()
