"""The heat current, transport coefficients, thermostats on groups and Brownian dynamics."""

from pathlib import Path

import numpy as np
import pytest
from comparison import assert_repeats, assert_same_files
from decks import INPUTS, write_deck
from outputs import averages, summary, table, vectors
from test_many_body import case_deck
from test_nep import model_text

LJ = {"lj": {"cutoff": 2.5, "shift": True, "epsilon": 1, "sigma": 1}}
SILICON = {"file": str(INPUTS / "silicon_expansion.sw")}
MASS_UNIT = 1.0364269e-4


def fluid(cells=(5, 5, 5), temperature=1.35, **more):
    lattice = {"kind": "fcc", "cells": list(cells), "density": 0.6}
    return write_deck(
        "units: lj",
        system={"lattice": lattice, "velocities": {"temperature": temperature}},
        **{"forces": LJ} | more,
    )


def bath(kind, temperature, damping=0.5, **more):
    return {"kind": kind, "temperature": temperature, "damping": damping} | more


def result(name, key, stage=-1, folder="a"):
    return summary(folder)["stages"][stage]["observables"][name][key]


def stillinger_weber_centers(position):
    apart = position[None] - position[:, None]
    r = np.linalg.norm(apart, axis=2) + 1e3 * np.eye(len(position))
    gap = np.minimum(r / 2.0951 - 1.8, -1e-9)
    pairs = 7.049556277 * (0.6022245584 * (2.0951 / r) ** 4 - 1) * np.exp(1 / gap)
    unit, decay = apart / r[..., None], np.exp(1.2 / gap)
    bending = (np.einsum("ija,ika->ijk", unit, unit) + 0.33333333333) ** 2 * (1 - np.eye(len(position)))
    return 2.1683 / 2 * (pairs.sum(axis=1) + 21 * np.einsum("ij,ik,ijk->i", decay, decay, bending))


@pytest.mark.parametrize(
    ("term", "names"),
    [
        ("morse", "Cu Ag"),
        ("eam", "Cu"),
        ("sw", "Si"),
        ("nep", "C Si"),
        ("ace-bessel-zbl", "Fe Cr"),
        ("meam-2nn-alloy", "Fe Ni"),
        ("adp-alcu", "Al Cu"),
    ],
)
def test_a_clusters_heat_current_is_the_rate_of_change_of_its_energys_first_moment(
    mote, request, device, term, names
):
    Path("nep.txt").write_text(model_text())
    forces = {
        "morse": {"cutoff": 6, "depth": 0.3, "alpha": 1.4, "r0": 2.8},
        "eam": {"file": str(INPUTS / "copper_nanowire.eam")},
        "sw": SILICON,
        "nep": {"file": "nep.txt"},
    }
    deck = (
        write_deck("units: metal", forces={term: forces[term]})
        if term in forces
        else case_deck(request.getfixturevalue("reference"), term)[0]
    )
    random = np.random.default_rng(4)
    position = 2.55 * np.indices((3, 3, 4)).reshape(3, -1).T + random.normal(scale=0.15, size=(36, 3))
    types = np.resize(names.split(), 36)
    velocity = random.normal(scale=10, size=(36, 3))
    for name in names.split():
        velocity[types == name] -= velocity[types == name].mean(axis=0)

    def at(moved, *arguments, sets=()):
        rows = (",".join(map(str, [name, *x, *v])) for name, x, v in zip(types, moved, velocity, strict=True))
        Path("cluster.csv").write_text("\n".join(["type,x,y,z,vx,vy,vz", *rows]))
        masses = ", ".join(f"{name}: {{mass: 50}}" for name in names.split())
        sets = ("system={file: cluster.csv}", f"types={{{masses}}}", *sets)
        mote(*arguments, deck, "--overwrite", "--device", device, "--precision", "double", sets=sets)

    def energies(time):
        at(position + time * velocity, "forces", "--csv", "f.csv")
        return (
            stillinger_weber_centers(position + time * velocity) if term == "sw" else table("f.csv")["energy"]
        )

    rate = (energies(1e-6) - energies(-1e-6)) / 2e-6
    energy = energies(0) + 25 * MASS_UNIT * np.sum(velocity**2, axis=1)
    expected = energy @ velocity + (rate + np.sum(vectors("f.csv", "f") * velocity, axis=1)) @ position
    at(
        position,
        "run",
        "--out",
        "a",
        sets=("run={steps: 0, dt: 0.001}", "observe=[{kind: heat_current, volume: 1}]"),
    )
    assert vectors("a/heat_current.csv", "heat_current_")[0] == pytest.approx(
        expected, abs=1e-6 * np.linalg.norm(expected)
    )


def test_the_conductivity_of_a_lennard_jones_fluid_is_the_same_in_both_ways(mote, device):
    # The five methods of LAMMPS's KAPPA example give 3.29 to 3.88 here, and Evans (1986) about 3.4.
    run = [
        {"steps": 1000, "dt": 0.005, "thermostat": bath("bussi", 1.35)},
        {"name": "calm", "steps": 150000, "dt": 0.005, "thermostat": bath("bussi", 1.35, 10)},
        {
            "name": "driven",
            "steps": 60000,
            "dt": 0.005,
            "thermostat": bath("nose_hoover", 1.35),
            "heat_drive": [0, 0.03, 0.04],
        },
    ]
    observe = [
        {"kind": "conductivity", "stages": ["calm"], "max_lag": 1.5},
        {"kind": "heat_current", "stages": ["driven"], "every": 10},
    ]
    mote("run", fluid(run=run, observe=observe), "--out", "a", "--device", device)
    for found in (result("conductivity", "conductivity", 1), result("heat_current", "conductivity")):
        assert found["error"] < 0.3
        assert found["mean"] == pytest.approx(3.4, abs=3 * found["error"] + 0.05)
    lags = table("a/conductivity.csv")
    assert np.trapezoid(lags["correlation"], lags["lag"]) == pytest.approx(lags["conductivity"][-1])


def test_the_viscosity_of_a_flat_lennard_jones_fluid(mote, device):
    # For this state, the four methods of LAMMPS's VISCOSITY example give 0.95 to 1.18.
    deck = write_deck(
        "{units: lj, dimensions: 2}",
        system={
            "lattice": {"kind": "square", "cells": [20, 20, 1], "density": 0.6},
            "velocities": {"temperature": 1},
        },
        forces=LJ,
        run=[
            {"steps": 3000, "dt": 0.005, "thermostat": bath("bussi", 1)},
            {"name": "calm", "steps": 500000, "dt": 0.005, "thermostat": bath("bussi", 1, 10)},
        ],
        observe=[{"kind": "viscosity", "stages": ["calm"], "max_lag": 4}],
    )
    mote("run", deck, "--out", "a", "--device", device)
    found = result("viscosity", "viscosity")
    assert found["error"] < 0.15
    assert found["mean"] == pytest.approx(1.05, abs=3 * found["error"] + 0.05)


def test_coefficients_in_real_units_are_the_reduced_ones_in_si(mote):
    sigma, epsilon, mass = 3.405, 0.238, 39.948
    tau = sigma * np.sqrt(mass / epsilon) * 48.88821291
    kelvin = epsilon / 0.0019872067
    for folder, units, length, time in (("a", "lj", 1, 1), ("b", "real", sigma, tau)):
        is_real = units == "real"
        deck = write_deck(
            f"{{units: {units}, types: {{1: {{mass: {mass if is_real else 1}}}}}}}",
            system={
                "lattice": {"kind": "fcc", "cells": [4, 4, 4], "constant": 1.8 * length},
                "velocities": {"temperature": 2 * kelvin if is_real else 2},
            },
            forces={"lj": {"cutoff": 2.5 * length, "epsilon": epsilon if is_real else 1, "sigma": length}},
            run={"steps": 100, "dt": float(0.005 * time)},
            observe=[
                {"kind": kind, "every": 2, "max_lag": float(0.1 * time)}
                for kind in ("conductivity", "viscosity")
            ],
        )
        mote("run", deck, "--out", folder, "--precision", "double")
    meters, seconds, joules = sigma * 1e-10, tau * 1e-15, epsilon * 4184 / 6.02214076e23
    for kind, unit in (
        ("conductivity", 1.380649e-23 / (meters * seconds)),
        ("viscosity", 1e3 * joules * seconds / meters**3),
    ):
        assert table(f"b/{kind}.csv")[kind] == pytest.approx(unit * table(f"a/{kind}.csv")[kind], rel=1e-4)


ENDS = {"hot": {"slab": {"axis": "z", "max": 2}}, "cold": {"slab": {"axis": "z", "min": 7, "max": 9}}}


@pytest.mark.parametrize("kind", ["langevin", "bussi"])
def test_thermostats_on_groups_hold_their_temperatures_and_count_their_energy(mote, device, kind):
    baths = [bath(kind, 0.5, 0.05, group="hot"), bath(kind, 0.2, 0.05, group="cold")]
    deck = fluid(
        (4, 4, 9),
        0.7,
        groups=ENDS,
        run={"steps": 6000, "dt": 0.004, "group_thermostats": baths},
        observe=[{"kind": "profile", "group": name, "bins": 1, "every": 10} for name in ENDS],
    )
    mote("run", deck, "--out", "a", "--device", device, sets=("system.lattice.density=1.05",))
    log = table("a/log.csv")
    assert log["heat_hot"][-1] > 100 and log["heat_cold"][-1] < -100
    assert np.ptp(log["total"] - log["heat_hot"] - log["heat_cold"]) < 1
    assert log["conserved"] == pytest.approx(log["total"] - log["heat_hot"] - log["heat_cold"])
    for name, temperature in (("hot", 0.5), ("cold", 0.2)):
        assert table(f"a/profile_{name}.csv")["temperature"] == pytest.approx(temperature, abs=0.025)


def test_bussis_thermostat_on_rigid_water_counts_the_degrees_of_freedom_that_are_left(mote, device):
    deck = write_deck(
        "{units: real, forces: {lj: {cutoff: 6}, coulomb: {}}}",
        system={"molecules": {"model": "spce", "count": 64, "box": [12.5] * 3}},
        groups={"one": {"molecules": {"range": [1, 32]}}, "two": {"molecules": {"range": [33, 64]}}},
        run=[
            {"steps": 300, "dt": 1, "thermostat": bath("langevin", 300, 20)},
            {
                "steps": 3000,
                "dt": 1,
                "group_thermostats": [bath("bussi", 300, 10, group=name) for name in ("one", "two")],
            },
        ],
        output={"log": {"every": 10}},
    )
    mote("run", deck, "--out", "a", "--device", device)
    assert averages()["temperature"] == pytest.approx(300, abs=7)
    refused = mote("check", deck, sets=("run.1.group_thermostats.0.kind=langevin",), status=2)
    assert "must be bussi" in refused.stderr


STUDIES = {
    "groups": {"group_thermostats": [bath("langevin", 2, group="hot"), bath("bussi", 1, group="cold")]},
    "drive": {"thermostat": bath("bussi", 1.35), "heat_drive": [0.1, 0, 0]},
    "brownian": {"integrator": "brownian", "dt": 1e-4, "thermostat": bath("langevin", 1, 1)},
    "calm": {},
}


@pytest.mark.parametrize("study", STUDIES)
def test_a_study_repeats_with_other_output_on_resuming_on_ranks_and_among_copies(mote, mpi, device, study):
    observe = [{"kind": "msd" if study == "brownian" else "heat_current", "every": 10}]
    if study == "calm":
        observe += [{"kind": kind, "every": 2, "max_lag": 0.04} for kind in ("conductivity", "viscosity")]
    run = {"steps": 60, "dt": 0.005} | STUDIES[study]
    deck = fluid(
        (4, 4, 9), groups=ENDS, run=run, observe=observe, output={"log": {"every": 10}, "final": "final.csv"}
    )
    common = ("run", deck, "--device", device, "--precision", "double", "--out")
    assert_repeats(mote, common, stop=37)
    for count in (2, 3):
        mote(*common, f"copies{count}", sets=(f"copies={count}",))
    (two,), (three,) = (sorted(Path(f"copies{count}").glob("copy_*1")) for count in (2, 3))
    assert_same_files(two, three, 0)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("run.thermostat={kind: langevin, temperature: 1, damping: 1}", "damps the flux"),
        ("run.steps=30", "at least four times"),
        ("run.deform={xy: {true_rate: 0.1}}", "driven from equilibrium"),
        ("run.heat_drive=[0.1, 0, 0]", "needs a bussi or nose_hoover"),
        ("observe.0.every={time: 0.0123}", "whole number of its steps"),
        ("observe.0.max_lag=null", "needs max_lag"),
        ("run.forces={lj: {cutoff: 2, sigma: 1, epsilon: {from: 1, to: 2}}}", "driven from equilibrium"),
        ("box.periodic=[]", "needs a periodic axis"),
        ("box.periodic=[x, y]", "give the volume"),
        ("forces.indenter={center: [0, 0, 0], radius: 1, k: 1}", "not supported with indenter"),
    ],
)
def test_a_conductivity_that_would_be_wrong_is_refused(mote, change, message):
    deck = fluid(run={"steps": 100, "dt": 0.005}, observe=[{"kind": "conductivity", "max_lag": 0.1}])
    assert message in mote("check", deck, sets=(change,), status=2).stderr


def test_brownian_particles_diffuse_and_drift_as_einstein_has_it(mote, device):
    mass, damping, temperature, time = 3, 0.6, 2, 4
    run = {
        "time": time,
        "dt": 0.01,
        "integrator": "brownian",
        "thermostat": bath("langevin", temperature, damping),
    }
    deck = fluid(
        (12, 12, 12),
        types={1: {"mass": mass}},
        forces={"soft": {"cutoff": 1, "a": 0}},
        run=run | {"push": {"group": "all", "force": [0, 0, 5]}},
        output={"final": "final.csv"},
    )
    mote("run", deck, "--out", "start", sets=("run.time=0",))
    mote("run", deck, "--out", "a", "--device", device)
    moves = vectors("a/final.csv") - vectors("start/final.csv")
    mobility = damping / mass
    assert moves.mean(axis=0) == pytest.approx([0, 0, 5 * mobility * time], abs=0.07)
    assert moves.var(axis=0).mean() == pytest.approx(2 * mobility * temperature * time, rel=0.03)


def test_a_brownian_fluid_has_the_energy_and_pressure_of_a_newtonian_one(mote, device):
    stage = {"steps": 10000, "dt": 0.005, "thermostat": bath("langevin", 1.35, 1)}
    run = [stage | {"steps": 1000}, stage, stage | {"steps": 30000, "dt": 1e-4, "integrator": "brownian"}]
    mote("run", fluid(run=run, output={"log": {"every": 20}}), "--out", "a", "--device", device)
    for column, bound in (("potential", 15), ("pressure", 0.08), ("temperature", 0.02)):
        assert averages(stage=2)[column] == pytest.approx(averages(stage=1)[column], abs=bound)


def test_brownian_particles_have_no_velocities_to_correlate_or_limit(mote):
    deck = fluid(run={"steps": 9} | STUDIES["brownian"], observe=[{"kind": "velocity_autocorrelation"}])
    assert "use msd" in mote("check", deck, status=2).stderr
    assert "cut its noise" in mote("check", deck, sets=("observe=null", "run.max_move=0.1"), status=2).stderr


def test_a_drift_of_the_whole_system_changes_no_flux(mote, device):
    observe = [{"kind": kind, "every": 2, "max_lag": 0.04} for kind in ("conductivity", "viscosity")]
    deck = fluid(run={"steps": 60, "dt": 0.005}, observe=observe)
    for folder, drift in (("a", "[0, 0, 0]"), ("b", "[0.5, 0.3, -0.4]")):
        sets = (f"system.velocity={drift}",)
        mote("run", deck, "--out", folder, "--device", device, "--precision", "double", sets=sets)
    for kind in ("conductivity", "viscosity"):
        assert table(f"b/{kind}.csv")[kind] == pytest.approx(table(f"a/{kind}.csv")[kind], rel=1e-7)


def test_an_integral_that_is_still_rising_gives_no_coefficient(mote):
    observe = [{"kind": "conductivity", "every": 1, "max_lag": 0.04}]
    done = mote("run", fluid(run={"steps": 3000, "dt": 0.005}, observe=observe), "--out", "a")
    assert result("conductivity", "conductivity") is None and "still changing at max_lag" in done.stderr
    assert result("conductivity", "conductivity_rise")["mean"] > 0.3


def test_bussis_thermostat_warms_a_group_that_is_at_rest(mote, device):
    run = {"steps": 300, "dt": 0.005, "group_thermostats": bath("bussi", 0.5, 0.05, group="all")}
    deck = fluid(temperature=0, forces={"soft": {"cutoff": 1, "a": 0}}, run=run)
    mote("run", deck, "--out", "a", "--device", device)
    last = table("a/log.csv")[-1]
    assert last["temperature"] == pytest.approx(0.5, abs=0.06)
    assert last["heat_all"] == pytest.approx(last["kinetic"])


def test_a_wires_conductivity_is_that_along_it(mote):
    observe = [{"kind": "conductivity", "every": 2, "max_lag": 0.04, "area": 9}]
    mote("run", fluid(box={"periodic": ["y"]}, run={"steps": 60, "dt": 0.005}, observe=observe), "--out", "a")
    found = table("a/conductivity.csv")
    assert found["conductivity"][-1] == found["conductivity_y"][-1] != 0


def test_samples_that_are_too_far_apart_stop_the_run(mote):
    deck = fluid(
        run={"steps": 40000, "dt": 0.005}, observe=[{"kind": "viscosity", "every": 60, "max_lag": 1}]
    )
    assert "too far apart" in mote("run", deck, "--out", "a", status=1).stderr
