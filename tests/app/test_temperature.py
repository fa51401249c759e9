"""Temperatures and pressures at long steps, against the virial theorem and equipartition."""

from pathlib import Path

import numpy as np
import pytest
from decks import write_deck
from outputs import averages, table, vectors
from scipy.integrate import solve_ivp

# At this step, whole-step velocities would read 16% cold.
SPRINGS = """
system: {polymers: {chains: 1, beads: 100, box: [400, 400, 400]}, velocities: {temperature: 1}}
forces: {bonds: {style: harmonic, k: 1, r0: 0}}
output: {log: {every: 7}}
"""
ETHANOL = """
units: real
system: {molecules: {file: ethanol.data, count: 20, density: 0.01 g/cm^3}, velocities: {temperature: 300}}
forces:
  bonds: {style: harmonic}
  angles: {style: harmonic}
  dihedrals: {style: opls}
  ignore: [charges, pair_coefficients]
constraints: {bonds: hydrogen}
hydrogen_mass: 3
output: {log: {every: 5}}
"""
WATER = """
units: real
system: {molecules: {model: spce, count: 64}, velocities: {temperature: 300}}
forces: {lj: {cutoff: 6}, coulomb: {method: reaction_field}}
"""
CRYSTAL = """
system: {lattice: {kind: fcc, density: 0.9, cells: [3, 3, 3]}}
forces: {lj: {cutoff: 2.5, epsilon: 1, sigma: 1}}
"""


def bath(kind, temperature, damping):
    return {"kind": kind, "temperature": temperature, "damping": damping}


@pytest.mark.parametrize("kind", ["langevin", "bussi", "nose_hoover"])
def test_every_thermostat_gives_springs_their_exact_energy_and_logs_its_target(mote, device, kind):
    stage = {"dt": 0.4, "thermostat": bath(kind, 1, 4)}
    deck = write_deck(SPRINGS, run=[stage | {"steps": 500}, stage | {"steps": 10000}])
    mote("run", deck, "--out", "a", "--device", device)
    found = averages()
    assert found["temperature"] == pytest.approx(1, abs=0.012)
    assert found["potential"] / (1.5 * 99) == pytest.approx(1, abs=0.012)


def test_a_gas_of_springs_has_the_ideal_volume_under_the_barostat(mote, device):
    stage = {"dt": 0.4, "thermostat": bath("langevin", 1, 4), "barostat": {"pressure": 1e-3, "damping": 8}}
    deck = write_deck(SPRINGS, run=[stage | {"steps": 1000}, stage | {"steps": 20000}])
    gas = "system.polymers={chains: 50, beads: 4, box: [37, 37, 37]}"
    mote("run", deck, "--out", "a", "--device", device, sets=(gas,))
    found = averages()
    assert found["volume"] == pytest.approx(51 / 1e-3, rel=0.025)
    assert found["pressure"] == pytest.approx(1e-3, rel=0.02)


def test_constrained_molecules_at_4_fs_log_their_bath_and_press_only_by_their_centres(mote, device):
    bathed = {"steps": 4000, "dt": 4, "thermostat": bath("langevin", 300, 100)}
    # A vibration has a period of about five steps, so only the mean over every step cancels it.
    unbathed = {"steps": 2000, "dt": 4, "output": {"log": {"every": 1}}}
    deck = write_deck(ETHANOL, run=[bathed | {"steps": 200}, bathed, unbathed])
    more = ("output.final=final.csv", "observe={kind: pressure_tensor}")
    mote("run", deck, "--out", "a", "--device", device, sets=more)
    assert averages(stage=1)["temperature"] == pytest.approx(300, abs=4)

    mass = table("a/final.csv")["m"].reshape(20, 9, 1)
    momenta = (mass * vectors("a/final.csv", "v").reshape(20, 9, 3)).sum(axis=1)
    centres = np.sum(momenta**2 / mass.sum(axis=1)) * 2390.0574
    free = averages()
    assert free["pressure"] == pytest.approx(centres / 3 / free["volume"] * 68568.415, rel=0.03)
    assert table("a/pressure_tensor.csv")["pressure"][-1] == pytest.approx(table("a/log.csv")["pressure"][-1])


@pytest.mark.parametrize("kind", ["bussi", "nose_hoover"])
def test_scaling_thermostats_heat_constrained_molecules_as_much_as_langevin(mote, device, kind):
    warm = {"steps": 4000, "dt": 4, "thermostat": bath("langevin", 300, 100)}
    scaled = warm | {"thermostat": bath(kind, 300, 100)}
    mote(
        "run",
        write_deck(ETHANOL, run=[warm | {"steps": 200}, warm, scaled]),
        "--out",
        "a",
        "--device",
        device,
    )
    assert averages()["temperature"] == pytest.approx(300, abs=4)
    assert averages()["angle"] == pytest.approx(averages(stage=1)["angle"], rel=0.045)


def test_a_profile_of_rigid_water_has_the_logs_temperature(mote, device):
    deck = write_deck(WATER, run={"steps": 0, "dt": 1}, observe={"kind": "profile", "bins": 1})
    mote("run", deck, "--out", "a", "--device", device)
    assert table("a/profile.csv")["temperature"][0] == pytest.approx(300, rel=1e-9)


def test_thin_slabs_and_single_types_of_rigid_water_have_the_baths_temperature(mote, device):
    # With almost no forces and a strong bath, every sample is an independent Maxwell distribution.
    stage = {"steps": 600, "dt": 0.01, "thermostat": bath("langevin", 300, 0.001)}
    profiles = [
        {"kind": "profile", "bins": 12, "every": 1} | more for more in ({}, {"group": "OW"}, {"group": "HW"})
    ]
    mote("run", write_deck(WATER, run=stage, observe=profiles), "--out", "a", "--device", device)
    for name in ("profile", "profile_OW", "profile_HW"):
        rows = table(f"a/{name}.csv")
        rows = rows[np.isfinite(rows["temperature"])]
        assert np.average(rows["temperature"], weights=rows["number_density"]) == pytest.approx(300, abs=3)


def test_a_profile_leaves_driven_particles_out_of_its_temperature(mote, device):
    stage = {"steps": 20, "dt": 0.004, "move": {"group": "lid", "velocity": [3, 0, 0]}}
    deck = write_deck(
        CRYSTAL,
        run=stage,
        groups={"lid": {"slab": {"axis": "z", "max": 1}}},
        observe={"kind": "profile", "bins": 1, "every": 1000},
    )
    mote(
        "run", deck, "--out", "a", "--device", device, sets=("system.velocities.temperature=1", "run.steps=0")
    )
    velocity = vectors("a/final.csv", "v")[vectors("a/final.csv")[:, 2] > 1]
    expected = np.sum((velocity - velocity.mean(axis=0)) ** 2) / (3 * len(velocity) - 3)
    assert table("a/profile.csv")["temperature"][0] == pytest.approx(expected, rel=1e-9)


@pytest.mark.parametrize("kind", ["bussi", "nose_hoover"])
def test_a_scaling_thermostat_heats_a_crystal_at_rest(mote, device, kind):
    deck = write_deck(CRYSTAL, run={"steps": 1000, "dt": 0.004, "thermostat": bath(kind, 1, 0.2)})
    mote("run", deck, "--out", "a", "--device", device, "--precision", "double")
    assert table("a/log.csv")["temperature"][30:].mean() == pytest.approx(1, abs=0.06)
    assert vectors("a/final.csv", "v").sum(axis=0) == pytest.approx(0, abs=1e-9)


def test_a_drift_is_not_taken_for_heat(mote):
    deck = write_deck(CRYSTAL, run={"steps": 10, "dt": 0.004, "thermostat": bath("bussi", 1, 0.2)})
    moving = ("system.velocities.temperature=1", "system.velocity=[2, 0, 0]")
    assert "drift of the whole system" in mote("check", deck, sets=moving, status=2).stderr


def test_flexible_hydrogens_at_2_fs_are_refused(mote):
    deck = write_deck(ETHANOL, run={"steps": 10, "dt": 2}, constraints=None, hydrogen_mass=None)
    assert "constraints: {bonds: hydrogen}" in mote("run", deck, status=2).stderr
    assert not Path("out").exists()


@pytest.mark.parametrize("kind", ["bussi", "nose_hoover"])
def test_a_drift_that_comes_later_is_not_taken_for_heat_either(mote, device, kind):
    free = {"steps": 100, "dt": 0.004}
    scaled = free | {"thermostat": bath(kind, 1, 0.2)}
    push = {"push": {"group": "all", "force": [12, 0, 0]}}
    warm = ("system.velocities.temperature=1",)
    run = ("run", "case.yaml", "--overwrite", "--device", device)
    for stages in ([free | push, scaled], [scaled | push]):
        write_deck(CRYSTAL, run=stages)
        assert "drift of the whole system" in mote(*run, sets=warm, status=1).stderr
    write_deck(CRYSTAL, run=[free, scaled])
    mote(*run, sets=warm)
    assert (
        "drift of the whole system" in mote(*run, sets=(*warm, "system.velocity=[2, 0, 0]"), status=2).stderr
    )


def chain_error(mote, device, dt, first, target):
    """With no forces, the temperature and the chain are four ordinary differential equations."""
    atoms = 17**3

    def rates(time, state):
        temperature, one, two, three = state
        ratio = temperature / np.interp(time, [0, 2], target)
        return [
            -2 * one * temperature,
            ratio - 1 - one * two,
            (3 * atoms - 3) * one**2 - 1 - two * three,
            two**2 - 1,
        ]

    exact = solve_ivp(rates, [0, 2], [first, 0, 0, 0], method="DOP853", rtol=1e-11, atol=1e-13).y[0, -1]
    lattice = {"kind": "sc", "density": 0.5, "cells": [17] * 3}
    deck = write_deck(
        "forces: {soft: {cutoff: 1, a: 0}}",
        system={"lattice": lattice, "velocities": {"temperature": first}},
        run={"time": 2, "dt": dt, "thermostat": bath("nose_hoover", {"from": target[0], "to": target[1]}, 1)},
    )
    mote("run", deck, "--out", "a", "--overwrite", "--device", device, "--precision", "double")
    return abs(table("a/log.csv")["temperature"][-1] / exact - 1)


def test_a_slow_chain_follows_the_nose_hoover_equations_to_second_order(mote, device):
    coarse, fine = (chain_error(mote, device, dt, 1.2, [1, 1]) for dt in (0.02, 0.01))
    assert coarse < 2e-5 and fine == pytest.approx(coarse / 4, rel=0.1)


@pytest.mark.parametrize("dt", [0.01, 0.025])
def test_a_chain_follows_them_in_a_steep_ramp_and_a_deep_quench(mote, device, dt):
    assert chain_error(mote, device, dt, 1, [1, 0.05]) < 0.6 * dt**2
    assert chain_error(mote, device, dt, 1, [0.01, 0.01]) < 3e-3
    assert np.ptp(table("a/log.csv")["conserved"]) < 3e-3 * table("a/log.csv")["kinetic"][0]


def test_a_slow_chain_holds_the_logged_temperature_beside_dpd(mote, device):
    """With DPD's drag the log has the whole steps' temperature, from which the half steps' differs by 4%."""
    fluid = """
system: {random: {count: 1000, density: 3}, velocities: {temperature: 1}}
forces: {dpd: {cutoff: 1, temperature: 1, a: 25, gamma: 0.05}}
output: {log: {every: 5}}
"""
    stage = {"dt": 0.05, "thermostat": bath("nose_hoover", 1, 2.5)}
    mote(
        "run",
        write_deck(fluid, run=[stage | {"steps": 1000}, stage | {"steps": 2000}]),
        "--out",
        "a",
        "--device",
        device,
    )
    assert averages()["temperature"] == pytest.approx(1, abs=0.01)
