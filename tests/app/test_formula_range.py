"""An infinity or NaN in a part of a formula does not reach a result that is finite."""

import json
import math
from pathlib import Path

import numpy as np
import pytest

DISTANCES = [0.5, 0.9, 1.15, 1.21, 1.3, 1.7, 2.2, 2.45]


def logistic(x):
    return math.exp(-np.logaddexp(0, -x))


def hertz(r, power=2.5):
    return (max(0, 1.2 - r) ** power, power * (1.2 - r) ** (power - 1) if r < 1.2 else 0)


def smooth_step(r, k):
    return logistic(k * (1.2 - r)), k * logistic(k * (1.2 - r)) * logistic(k * (r - 1.2))


# Each gives the energy and the repulsive force.
FORMULAS = {
    "1/(1 + exp(100*(r - 1.2)))": lambda r: smooth_step(r, 100),
    "1/(1 + exp(1000*(r - 1.2)))": lambda r: smooth_step(r, 1000),
    "1 - e/(1 + e); e = exp(1000*(r - 1.2))": lambda r: smooth_step(r, 1000),
    "log(1 + exp(1000*(r - 1.2)))/1000": lambda r: (
        np.logaddexp(0, 1000 * (r - 1.2)) / 1000,
        -smooth_step(r, -1000)[0],
    ),
    "e/sqrt(1 + e^2); e = exp(50*(r - 1))": lambda r: (
        logistic(100 * (r - 1)) ** 0.5,
        -50 * logistic(100 * (r - 1)) ** 0.5 * logistic(100 * (1 - r)),
    ),
    "sinh(400*r)/cosh(400*r)/r": lambda r: (1 / r, 1 / r**2),
    "min(exp(800*(r - 1.25)), 2)": lambda r: (
        (2, 0) if r > 1.26 else (math.exp(800 * (r - 1.25)), -800 * math.exp(800 * (r - 1.25)))
    ),
    "step(1.2 - r)*(1.2 - r)^2.5": hertz,
    "(1 - step(r - 1.2))*(1.2 - r)^2.3": lambda r: hertz(r, 2.3),
    "max(0, 1.2 - r)^0.7": lambda r: hertz(r, 0.7),
    "max(0, 1.2 - r)^2*sqrt(1.2 - r)": hertz,
    "1/r + zero*log(1 - r) + zero*exp(-r/zero)": lambda r: (1 / r, 1 / r**2),
}


def pairs_with(energy):
    rows = "".join(f"0,{10 * k},0\n{r},{10 * k},0\n" for k, r in enumerate(DISTANCES))
    Path("pairs.csv").write_text("x,y,z\n" + rows)
    term = {"energy": energy, "cutoff": 2.5} | ({"zero": 0} if "zero" in energy else {})
    Path("deck.yaml").write_text(
        json.dumps({"units": "lj", "system": {"file": "pairs.csv"}, "forces": {"formula": term}})
    )


@pytest.mark.parametrize(("precision", "tolerance"), [("mixed", 3e-4), ("double", 1e-10)])
@pytest.mark.parametrize("energy", FORMULAS)
def test_the_energy_and_force_are_those_of_the_closed_form(mote, device, energy, precision, tolerance):
    pairs_with(energy)
    mote("forces", "deck.yaml", "--device", device, "--precision", precision, "--csv", "f.csv")
    found = np.genfromtxt("f.csv", delimiter=",", names=True)[1::2]
    expected = np.array([FORMULAS[energy](r) for r in DISTANCES])
    np.testing.assert_allclose(2 * found["energy"], expected[:, 0], rtol=tolerance, atol=tolerance / 100)
    np.testing.assert_allclose(found["fx"], expected[:, 1], rtol=tolerance, atol=tolerance / 100)


@pytest.mark.parametrize(
    ("energy", "status"), [("sqrt(2 - r)", 2), ("step(2 - r)*sqrt(r - 1)", 1), ("exp(-r/zero)/zero", 2)]
)
def test_a_part_that_counts_and_is_undefined_is_still_an_error(mote, device, energy, status):
    pairs_with(energy)
    mote("forces", "deck.yaml", "--device", device, status=status)
