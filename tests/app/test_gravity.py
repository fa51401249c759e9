"""Merging, stop conditions and observables, as a user meets them."""

import json
from pathlib import Path

import numpy as np
import pytest
from gravity_decks import write_deck
from outputs import summary, table, vectors

METHODS = {
    "leapfrog": {"integrator": "leapfrog", "dt": 0.5},
    "blocks": {"dt": 0.5, "blocks": {"levels": 3}},
    "hermite": {"integrator": "hermite"},
    "ias15": {"integrator": "ias15"},
    "whfast": {"integrator": "whfast", "dt": 0.5},
}


def crossing(miss):
    """Two light bodies, far from a star, that are level at t = 1.25: between the fixed steps."""
    return {
        "bodies": [
            {"mass": 1e-6, "position": [0, 0, 0]},
            {"mass": 1e-12, "radius": 0.01, "position": [98.75, 0, 0], "velocity": [1, 0, 0]},
            {"mass": 3e-12, "radius": 0.02, "position": [101.25, miss, 0], "velocity": [-1, 0, 0]},
        ]
    }


@pytest.mark.parametrize("method", METHODS)
def test_bodies_that_touch_between_steps_merge_and_a_near_miss_does_not(mote, device, method):
    stage = {"time": 3, "collisions": "merge", **METHODS[method]}
    output = {"final": "final.csv", "snapshots": {"every": {"time": 1}}}
    write_deck(crossing(0.031), stage, output=output)
    mote("run", "deck.yaml", "--out", "miss", "--device", device)
    assert len(table("miss/final.csv")) == 3

    write_deck(crossing(0.029), stage, output=output, observe=[{"kind": "conservation"}])
    mote("run", "deck.yaml", "--out", "hit", "--device", device)
    [merger] = table("hit/mergers.csv")
    assert (merger["id"], merger["absorbed"]) == (3, 2) and merger["time"] >= 1.24
    body = table("hit/final.csv")[1]
    assert [body["m"], body["radius"]] == pytest.approx([4e-12, 9e-6 ** (1 / 3)], rel=1e-12, abs=0)
    assert [body["x"], body["y"], body["vx"]] == pytest.approx([99.125, 0.02175, -0.5], abs=1e-6)
    assert np.abs(table("hit/conservation.csv")["energy_error"]).max() < 1e-6
    assert "particles   2" in mote("info", "hit/snapshot_0003.hdf5").stdout


@pytest.mark.parametrize("method", METHODS)
def test_a_run_that_is_killed_among_mergers_resumes_bit_for_bit(mote, device, method):
    cloud = [{"bodies": [{"mass": 3}]}, {"plummer": {"count": 40}, "type": "rock", "position": [0.1, 0, 0]}]
    stage = {"steps": 60, "collisions": "merge", **METHODS[method], "dt": 0.01}
    observe = [{"kind": kind, "every": 7} for kind in ("conservation", "radial_profile", "orbital_elements")]
    stage |= {"allow_unresolved": True} if method == "whfast" else {}
    output = {"final": "final.csv", "snapshots": {"every": 10}, "log": {"every": {"time": 0.013}}}
    types = {"rock": {"radius": 0.15}}
    write_deck(cloud, stage, {"softening": 0.02}, types=types, observe=observe, output=output)
    arguments = ("run", "deck.yaml", "--device", device)
    mote(*arguments, "--out", "whole")
    assert len(set(table("whole/mergers.csv")["step"])) > 1
    mote(*arguments, "--out", "parts", sets=("run.steps=35", "output.checkpoint.every=23"))
    Path("parts/checkpoint.previous.h5").replace("parts/checkpoint.h5")
    Path("parts/summary.json").unlink()
    mote(*arguments, "--out", "parts", "--resume")
    assert mote.results("parts") == mote.results("whole")
    mote("run", "melt.yaml", "--out", "parts", "--overwrite")
    assert sorted(path.name for path in Path("parts").glob("*.csv")) == ["final.csv", "log.csv"]


@pytest.mark.parametrize("method", METHODS)
def test_a_condition_ends_its_stage_and_the_next_goes_on(mote, device, method):
    for until, earliest, words in (
        ({"encounter": 0.1}, 1.2, "bodies 2 and 3"),
        ({"escape": 103, "every": 1}, 4.25, "body 2"),
    ):
        first = {"time": 50, "until": until, **METHODS[method], "dt": 0.5}
        write_deck(crossing(0.05), [first, {"time": 1, "dt": 0.25, "integrator": "leapfrog"}])
        result = mote("run", "deck.yaml", "--out", "run", "--overwrite", "--device", device)
        found = summary("run")
        assert words in found["stages"][0]["ended_by"] and words in result.stderr
        assert earliest <= found["time"] - 1 <= earliest + 0.5
        assert "already finished" in mote("run", "deck.yaml", "--out", "run", "--resume").stderr


def test_a_stage_can_end_on_a_merger_or_a_lost_energy(mote):
    write_deck(crossing(0), {"time": 9, **METHODS["leapfrog"], "collisions": "merge", "until": {"bodies": 2}})
    assert "after 3 steps, by bodies" in mote("run", "deck.yaml", "--out", "merged").stderr
    binary = {"bodies": [{"mass": 1}, {"mass": 1, "a": 1, "e": 0.99, "mean_anomaly": 180}]}
    write_deck(binary, {"time": 100, **METHODS["leapfrog"], "dt": 0.01, "until": {"energy_error": 0.01}})
    assert "energy_error" in mote("run", "deck.yaml", "--out", "lost").stderr
    assert 2.1 < table("lost/log.csv")["time"][-1] < 2.4


def test_a_plummer_sphere_has_its_closed_forms_wherever_it_is(mote, device):
    sphere = {"name": "ball", "plummer": {"count": 20000, "mass": 2, "scale": 1.5}}
    sphere |= {"position": [40, 0, 0], "velocity": [0, 3, 0]}
    strays = {
        "plummer": {"count": 2000, "mass": 0.2, "scale": 1.5},
        "position": [40, 0, 0],
        "velocity": [9, 0, 0],
    }
    kinds = ("density_center", "lagrangian_radii", "radial_profile", "virial")
    observe = [{"kind": kind, "group": "ball", "name": kind} for kind in kinds] + [{"kind": "bound_mass"}]
    groups = {"ball": {"part": "ball"}}
    write_deck(
        [sphere, strays], {"steps": 0, "dt": 0.01}, {"softening": 0.01}, groups=groups, observe=observe
    )
    mote("run", "deck.yaml", "--out", "run", "--device", device)

    [core] = table("run/density_center.csv")
    assert [core["x"], core["y"], core["vx"], core["vy"]] == pytest.approx([40, 0, 0, 3], abs=0.04)
    radii = table("run/lagrangian_radii.csv")
    assert radii["radius"] == pytest.approx(1.5 / np.sqrt(radii["fraction"] ** (-2 / 3) - 1), rel=0.05)
    profile = table("run/radial_profile.csv")
    profile = profile[profile["count"] > 800]
    softened = np.hypot(profile["radius"], 1.5)
    assert profile["density"] == pytest.approx(3 * 2 * 1.5**2 / (4 * np.pi * softened**5), rel=0.1)
    for column in ("radial_dispersion", "tangential_speed"):
        assert profile[column] == pytest.approx(np.sqrt(2 / (6 * softened)), rel=0.08)
    assert table("run/virial.csv")["virial_ratio"] == pytest.approx([0.5 / 1.1], rel=0.03)
    assert table("run/bound_mass.csv")["bound_mass"] == pytest.approx([2], rel=0.005)
    mote("plot", "run")
    assert "core radius (N-body units)" in Path("run/report.html").read_text()


def test_a_lone_planet_keeps_its_elements(mote):
    orbit = {"a": 2, "e": 0.4, "inclination": 30, "node": 200, "argument": 75, "mean_anomaly": 10}
    stage = {"time": 5, "integrator": "ias15"}
    observe = [{"kind": "orbital_elements"}, {"kind": "conservation"}]
    write_deck({"bodies": [{"mass": 3}, {"mass": 1, **orbit}]}, stage, observe=observe)
    assert "double precision" in mote("run", "deck.yaml", "--out", "run").stderr
    rows = table("run/orbital_elements.csv")
    orbit["mean_anomaly"] = 10 + np.degrees(rows["time"] * np.sqrt(4 / 8))
    assert len(rows) == 251
    for name, value in orbit.items():
        assert rows[name] == pytest.approx(value, rel=1e-11)
    errors = table("run/conservation.csv")
    assert max(np.abs(errors[name]).max() for name in errors.dtype.names[2:]) < 1e-14


def test_fmm_reports_its_error_and_repeats_on_any_threads_and_across_a_resume(mote, device):
    stage = {"steps": 140, "dt": 0.01, "blocks": {"levels": 2, "eta": 0.05}}
    write_deck(
        {"hernquist": {"count": 1500}},
        stage,
        {"method": "fmm", "softening": 0.02},
        output={"final": "end.csv"},
    )
    arguments = ("run", "deck.yaml", "--device", device)
    assert "force error" in mote(*arguments, "--out", "whole", "--threads", 1).stderr
    error = json.loads(Path("whole/summary.json").read_text())["force_error"]
    assert 0 < error["measured"] <= error["worst"] <= error["requested"] == 1e-3
    mote(*arguments, "--out", "parts", "--threads", 3, sets=("run.steps=50",))
    mote(*arguments, "--out", "parts", "--threads", 2, "--resume")
    assert mote.results("parts") == mote.results("whole")
    assert (
        0
        < json.loads(mote("forces", "deck.yaml", "--device", device).stdout)["force_error"]["measured"]
        < 1e-3
    )


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("run={time: 1}", "'dt' is required"),
        ("run={time: 1, dt: 1, eta: 0.1}", "only for hermite"),
        ("run={time: 1, dt: 1, integrator: whfast, blocks: {}}", "only for leapfrog"),
        ("run={time: 1, dt: 1, collisions: merge}", "no body has a radius"),
        ("run={time: 1, dt: 1, until: {}}", "give a condition"),
        ("run={time: 1, dt: 1, until: {bodies: 1}}", "collisions: merge"),
        ("forces.gravity.method=fmm", "needs direct summation"),
        ("forces.external={kind: nfw, mass: 1}", "needs 'scale'"),
        ("forces.external={kind: point_mass, mass: 1, b: 2}", "no such key"),
        ("observe={kind: virial, group: nobody}", "no group 'nobody'"),
        ("observe={kind: virial, name: log}", "another output"),
        ("observe={kind: virial, name: ../up}", "file's name"),
        ("observe={kind: virial, name: outcomes}", "another output"),
        ("output.final=mergers.csv", "another output"),
        ("observe=[{kind: virial}, {kind: virial}]", "another output"),
        ("observe={kind: orbital_elements, around: 9}", "id 9"),
    ],
)
def test_mistakes_are_named(mote, change, message):
    write_deck({"bodies": [{"mass": 1}, {"mass": 2, "a": 1}]}, {"time": 1, "integrator": "ias15"})
    assert message in mote("check", "deck.yaml", sets=(change,), status=2).stderr


def test_an_adaptive_stage_refuses_what_would_change_it_quietly(mote):
    write_deck({"bodies": [{"mass": 2}, {"mass": 1, "a": 1}]}, {"time": 1, "integrator": "hermite"})
    assert "only in double" in mote("run", "deck.yaml", "--precision", "mixed", status=2).stderr
    mote("run", "deck.yaml")
    assert "add a stage" in mote("run", "deck.yaml", "--resume", sets=("run.time=2",), status=2).stderr


def test_a_sample_that_happens_to_hold_the_worst_bodies_does_not_stop_fmm(mote, device):
    """The bodies trade places, until each fifth one, which is sampled, is where the error is largest."""
    at = np.random.default_rng(1).standard_t(3, size=(10000, 3))

    def write(velocity, method):
        np.savetxt("in.csv", np.c_[at, velocity, [1e-4] * len(at)], header="x y z vx vy vz m")
        stage = {"steps": 16, "dt": 2.0**-30, "blocks": {"levels": 1}}
        write_deck({"file": "in.csv"}, stage, forces={"gravity": {"method": method, "softening": 0.1}})

    def pulls(method):
        write(0 * at, method)
        mote("forces", "deck.yaml", "--csv", "f.csv", "--overwrite", "--device", device)
        return vectors("f.csv", "f")

    exact = pulls("direct")
    errors, sizes = (np.sum(own**2, axis=1) for own in (pulls("fmm") - exact, exact))
    ranked = np.argsort(1e-6 * sizes - errors)
    assert errors[ranked[:2000]].sum() > 1e-6 * sizes[ranked[:2000]].sum()
    places = ranked.reshape(5, -1).T.ravel()
    write((at[places] - at) * 2.0**26, "fmm")
    mote("run", "deck.yaml", "--out", "a", "--device", device)
    assert summary()["force_error"]["worst"] < 1e-3
