#!/usr/bin/env python3
"""Tabulates the copper potential of Zhou, Johnson and Wadley (Phys. Rev. B 69, 144113) as a setfl file.

tools/make_copper_eam.py > inputs/copper_nanowire.eam
"""

import math
from collections.abc import Callable

POINTS = 600
CUTOFF = 5.7
LARGEST_DENSITY = 60.0

R_E, F_E, RHO_E, RHO_S = 2.556162, 1.554485, 21.175871, 21.175395
ALPHA, BETA, A, B, KAPPA, LAMBDA = 8.127620, 4.334731, 0.396620, 0.548085, 0.308782, 0.756515
LOW = (-2.170269, -0.263788, 1.088878, -0.817603)
MIDDLE = (-2.19, 0.0, 0.561830, -2.100595)
ETA, F_HIGH = 0.310490, -2.186568


def decay(r: float, rate: float, offset: float) -> float:
    return math.exp(-rate * (r / R_E - 1)) / (1 + (r / R_E - offset) ** 20)


def density(r: float) -> float:
    return F_E * decay(r, BETA, LAMBDA)


def r_times_pair(r: float) -> float:
    return r * (A * decay(r, ALPHA, KAPPA) - B * decay(r, BETA, LAMBDA))


def embedding(rho: float) -> float:
    if rho >= 1.15 * RHO_E:
        power = math.pow(rho / RHO_S, ETA)
        return F_HIGH * (1 - math.log(power)) * power
    terms, centre = (LOW, 0.85 * RHO_E) if rho < 0.85 * RHO_E else (MIDDLE, RHO_E)
    return sum(term * (rho / centre - 1) ** power for power, term in enumerate(terms))


def print_table(function: Callable[[float], float], step: float) -> None:
    for row in range(0, POINTS + 1, 6):
        print(" ".join(f"{function(point * step):.9g}" for point in range(row, min(row + 6, POINTS + 1))))


if __name__ == "__main__":
    print("UNITS: metal")
    print("Copper, with the parameters of Zhou, Johnson and Wadley, Phys. Rev. B 69, 144113 (2004).")
    print("Tabulated by tools/make_copper_eam.py.")
    print("1 Cu")
    print(POINTS + 1, LARGEST_DENSITY / POINTS, POINTS + 1, CUTOFF / POINTS, CUTOFF)
    print("29 63.546 3.615 fcc")
    print_table(embedding, LARGEST_DENSITY / POINTS)
    print_table(density, CUTOFF / POINTS)
    print_table(r_times_pair, CUTOFF / POINTS)
