"""Where the energy cannot show that a step is too long, a run is right or stops."""

import numpy as np
import pytest
from gravity_decks import IAS15, fixed, in_field, write_deck
from outputs import table
from scipy.integrate import solve_ivp
from scipy.special import erf

BULGE = {"kind": "hernquist", "mass": 1, "scale": 1}
SLOWED = {"friction": {"coulomb_logarithm": 3}}
SATELLITE = {"mass": 1e-5, "position": [1, 0, 0], "velocity": [0, 0.3, 0]}
TOO_LONG = "the step is too long for the orbit of body"


@pytest.mark.parametrize("more", [{}, {"backward": True}, {"blocks": {"levels": 2}}])
@pytest.mark.parametrize(
    ("body", "forces", "dt"),
    [
        (SATELLITE, {"external": BULGE} | SLOWED, 0.02),
        (
            SATELLITE | {"velocity": [5, 0.6, 0]},
            {"external": {"kind": "point_mass", "mass": 1, "velocity": [5, 0, 0]}},
            0.002,
        ),
    ],
    ids=["friction", "moving"],
)
def test_leapfrog_with_no_energy_to_check_is_right_or_stops(mote, device, body, forces, dt, more):
    stage = {"time": 20} | more
    exact = in_field(mote, "cpu", [body], stage | IAS15 | {"blocks": None}, forces)[1]
    found = in_field(mote, device, [body], stage | fixed("leapfrog", dt), forces)[1]
    assert np.linalg.norm(found - exact) < 2e-3
    run = ("run", "deck.yaml", "--device", device, "--overwrite")
    assert f"{TOO_LONG} 1" in mote(*run, sets=("run.dt=4",), status=1).stderr
    mote(*run, sets=("run.dt=4", "run.max_energy_error=1e9"))


@pytest.mark.parametrize("tracers", [0, 50])
def test_a_satellite_that_sinks_to_a_point_mass_is_not_thrown_out(mote, device, tracers):
    far = [{"mass": 0, "position": [20 + k, 0, 0], "velocity": [0, 0.15, 0]} for k in range(tracers)]
    sinking = {"mass": 3e-3, "position": [1, 0, 0], "velocity": [0, 0.25, 0]}
    forces = {"external": [BULGE, {"kind": "point_mass", "mass": 0.01}]} | SLOWED
    write_deck({"bodies": [*far, sinking]}, {"time": 60, **fixed("leapfrog", 0.004)}, forces=forces)
    run = ("run", "deck.yaml", "--device", device, "--out", "a", "--resume")
    stop = mote(*run, status=1).stderr.splitlines()[-1]
    assert f"{TOO_LONG} {tracers + 1}" in stop
    log = table("a/log.csv")
    assert log["time"][-1] > 10 and np.all(np.diff(log["total"]) < 0)
    assert mote(*run, status=1).stderr.splitlines()[-1] == stop


def test_a_lengthened_stage_is_tried_before_its_next_check(mote):
    falling = {"mass": 1e-5, "position": [10, 0, 0], "velocity": [0, 0.003, 0]}
    forces = {"external": [BULGE, {"kind": "point_mass", "mass": 0.01}]} | SLOWED
    write_deck({"bodies": [falling]}, {"steps": 1100, **fixed("leapfrog", 0.025)}, forces=forces)
    run = ("run", "deck.yaml", "--out", "a", "--resume")
    mote(*run)
    assert f"{TOO_LONG} 1" in mote(*run, sets=("run.steps=2000",), status=1).stderr


@pytest.mark.parametrize(("time", "status"), [(70, 0), (110, 1)])
def test_a_pericentre_after_the_stages_end_does_not_stop_migration(mote, time, status):
    comet = {"mass": 0, "a": 10, "e": 0.999, "mean_anomaly": 180}
    bodies = {"bodies": [{"mass": 1}, {"mass": 1e-6, "a": 1}, comet]}
    write_deck(
        bodies, {"time": time, **fixed("leapfrog", 0.01)}, forces={"gravity": {}, "migration": {"a": 1e6}}
    )
    assert ("has a pericentre" in mote("run", "deck.yaml", status=status).stderr) == bool(status)


def test_check_does_not_promise_constant_energy_under_a_drag(mote):
    stage = {"time": 1, **IAS15}
    stages = [stage, stage | {"forces": {"friction": None}}]
    write_deck({"bodies": [SATELLITE]}, stages, forces={"external": BULGE} | SLOWED)
    lines = [line for line in mote("check", "deck.yaml").stdout.splitlines() if line.startswith("stage")]
    assert ["constant energy" in line for line in lines] == [False, True]


def sunk_by_scipy(mass, start, time):
    """Follows a body through BULGE, with Chandrasekhar's formula faded as the manual says."""

    def rates(_, state):
        at, velocity = state[:3], state[3:]
        r, speed = np.linalg.norm(at), np.linalg.norm(velocity)
        enclosed = (r / (1 + r)) ** 2
        x, t = speed / np.sqrt(enclosed / r), np.clip(2 * enclosed / mass - 1, 0, 1)
        slower = erf(x) - 2 * x * np.exp(-x * x) / np.sqrt(np.pi)
        drag = t * t * (3 - 2 * t) * 3 * mass * 2 / (r * (1 + r) ** 3) * slower / speed**3
        return [*velocity, *(-enclosed * at / r**3 - drag * velocity)]

    return solve_ivp(rates, (0, time), start, method="DOP853", rtol=1e-11, atol=1e-13).y[:3, -1]


@pytest.mark.parametrize(
    ("method", "bound"), [(IAS15, 2e-6), ({"integrator": "hermite"}, 2e-3), (fixed("leapfrog", 0.002), 1e-4)]
)
@pytest.mark.parametrize(
    ("mass", "start", "time"),
    [(1e-3, [5e-5, 0, 0, 1, 0, 0], 2), (0.01, [0.3, 0, 0, 0, 0.4, 0], 4)],
    ids=["recoiling", "stalling"],
)
def test_friction_fades_where_the_body_outweighs_the_matter(mote, device, method, bound, mass, start, time):
    body = [{"mass": mass, "position": start[:3], "velocity": start[3:]}]
    found = in_field(mote, device, body, {"time": time} | method, {"external": BULGE} | SLOWED)[1][0]
    assert np.linalg.norm(found - sunk_by_scipy(mass, start, time)) < bound


def test_leapfrog_is_of_second_order_under_friction(mote, device):
    body = [{"mass": 0.02, "position": [1, 0, 0], "velocity": [0, 0.5, 0]}]
    exact = sunk_by_scipy(0.02, [1, 0, 0, 0, 0.5, 0], 4)
    stages = [{"time": 4, **fixed("leapfrog", dt)} for dt in (0.01, 0.0025)]
    ends = [in_field(mote, device, body, stage, {"external": BULGE} | SLOWED)[1][0] for stage in stages]
    coarse, fine = np.linalg.norm(ends - exact, axis=1)
    assert coarse / fine == pytest.approx(16, rel=0.1)


@pytest.mark.parametrize(("gravity", "tracers"), [({}, 0), ({}, 100), ({"gravity": {}}, 0)])
def test_a_gain_of_energy_under_friction_stops_the_run(mote, device, gravity, tracers):
    far = [{"mass": 0, "position": [20 + k, 0, 0], "velocity": [0, 0.15, 0]} for k in range(tracers)]
    bodies = [*far, {"mass": 1e-3, "position": [5e-4, 0, 0]}]
    write_deck(
        {"bodies": bodies},
        {"time": 2, "integrator": "hermite"},
        forces={"external": BULGE} | SLOWED | gravity,
    )
    assert "friction cannot raise the energy" in mote("run", "deck.yaml", "--device", device, status=1).stderr


@pytest.mark.parametrize("blocks", [{}, {"blocks": {"levels": 2}}])
def test_every_heavy_body_is_tried(mote, blocks):
    far = [{"mass": 0, "position": [20 + k, 0, 0], "velocity": [0, 0.15, 0]} for k in range(20)]
    heavy = [{"mass": 3e-3, "position": [1, 0, 0], "velocity": [0, 0.25, 0]}, far.pop() | {"mass": 4e-3}]
    forces = {"external": [BULGE, {"kind": "point_mass", "mass": 0.01}]} | SLOWED
    write_deck({"bodies": far + heavy}, {"time": 60, **fixed("leapfrog", 0.004), **blocks}, forces=forces)
    assert f"{TOO_LONG} 20" in mote("run", "deck.yaml", status=1).stderr


def test_a_moon_is_tried_with_its_planet(mote):
    bodies = [
        {"mass": 0.05, "position": [1, 0, 0], "velocity": [0, 1.05, 0]},
        {"mass": 0, "position": [1.05, 0, 0], "velocity": [0, 0.05, 0]},
    ]
    passing = {"kind": "plummer", "mass": 0.01, "scale": 1, "center": [10, 0, 0], "velocity": [0, 1, 0]}
    forces = {"gravity": {}, "external": [{"kind": "point_mass", "mass": 1}, passing]}
    planet, moon = in_field(mote, "cpu", bodies, {"time": 20, **fixed("leapfrog", 0.002)}, forces)[1]
    assert 0.03 < np.linalg.norm(moon - planet) < 0.07


@pytest.mark.parametrize("friction", [{}, SLOWED])
@pytest.mark.parametrize(
    ("method", "cause"),
    [
        (fixed("leapfrog", 0.02), f"{TOO_LONG} 1"),
        (IAS15, "body 1 is at"),
        ({"integrator": "hermite"}, "body 1 is at"),
    ],
)
def test_a_light_body_is_not_thrown_from_the_centre_of_a_cusp(mote, friction, method, cause):
    nucleus = {"kind": "hernquist", "mass": 0.01, "scale": 0.005}
    bodies = [{"mass": 1e-7}, {"mass": 0.01, "position": [3, 0, 0], "velocity": [0, 0.4, 0]}]
    write_deck(
        {"bodies": bodies},
        {"time": 10} | method,
        forces={"gravity": {}, "external": [BULGE, nucleus]} | friction,
    )
    assert cause in mote("run", "deck.yaml", status=1).stderr


def test_hermite_does_not_step_across_the_centre_of_a_moving_cusp(mote):
    body = {"mass": 1e-3, "position": [5e-4, 0, 0], "velocity": [0.1, 0, 0]}
    forces = {"external": BULGE | {"velocity": [0.1, 0, 0]}}
    write_deck({"bodies": [body]}, {"time": 2, "integrator": "hermite"}, forces=forces)
    assert "on a line through the very centre" in mote("run", "deck.yaml", status=1).stderr
