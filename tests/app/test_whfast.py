"""WHFast's order of bodies, and the limits of its step."""

import csv
from pathlib import Path

import numpy as np
import pytest
from gravity_decks import state_in, write_bodies, write_deck
from outputs import summary

FINAL = {"final": "final.csv"}
STAR = {"name": "star", "mass": 1}
PLANET = {"name": "planet", "mass": 1e-3, "a": 1}


def whfast(time, dt, **more):
    return {"time": time, "dt": dt, "integrator": "whfast", **more}


def distance_from_ias15(mote, time):
    """Of the worst body in the folder `run`."""
    mote("run", "deck.yaml", "--out", "exact", sets=(f"run={{time: {time}, integrator: ias15}}",))
    return np.linalg.norm(state_in("run/final.csv")[1] - state_in("exact/final.csv")[1], axis=1).max()


def test_the_order_of_the_rows_changes_no_bit_even_across_a_resume(mote, device):
    planets = [
        {"mass": mass, "a": a, "e": 0.1, "inclination": a, "mean_anomaly": 100 * a}
        for mass, a in ((1e-6, 0.4), (0, 0.8), (1e-3, 2), (3e-4, 5))
    ]
    write_deck({"bodies": [STAR, *planets]}, whfast(0, 0.03125), output=FINAL)
    mote("run", "deck.yaml", "--out", "start")
    start = state_in("start/final.csv")
    write_deck({"file": "bodies.csv"}, whfast(50, 0.03125), output=FINAL)
    write_bodies("bodies.csv", *start)
    mote("run", "deck.yaml", "--out", "run", "--device", device)
    assert distance_from_ias15(mote, 50) < 1e-5
    for seed in range(3):
        order = np.random.default_rng(seed).permutation(5)
        write_bodies("bodies.csv", *(values[order] for values in start))
        run = ("run", "deck.yaml", "--out", f"shuffled{seed}", "--device", device)
        mote(*run, sets=("run.time=20",))
        mote(*run, "--resume")
        assert (state_in(f"shuffled{seed}/final.csv")[1] == state_in("run/final.csv")[1][order]).all()
    parts = "{file: bodies.csv}, {plummer: {count: 2}, tracers: true, position: [500, 0, 0]}"
    mote("run", "deck.yaml", "--out", "copies", "--device", device, sets=("copies=2", f"system=[{parts}]"))
    assert (state_in("copies/copy_0001/final.csv")[1][:5] == state_in("run/final.csv")[1][order]).all()


@pytest.mark.parametrize("mass", [0, 1e-5])
@pytest.mark.parametrize(
    ("orbit", "words"),
    [
        ({"a": 1.08, "mean_anomaly": 30}, "bodies 2 and 3 have a close encounter"),
        ({"a": 1.01, "inclination": 180, "mean_anomaly": 150}, "bodies 2 and 3 have a close encounter"),
        ({"around": "planet", "a": 0.005}, "the orbit of bodies 2 and 3"),
        ({"a": 0.4, "e": 0.95, "mean_anomaly": 180}, "bodies 1 and 3 pass a pericentre"),
    ],
    ids=["slow", "fast", "moon", "pericentre"],
)
def test_it_stops_at_what_its_step_cannot_follow_and_names_the_pair(mote, device, mass, orbit, words):
    write_deck({"bodies": [STAR, PLANET, {"mass": mass, **orbit}]}, whfast(100, 0.1))
    run = ("run", "deck.yaml", "--device", device)
    assert words in mote(*run, "--out", "run", status=1).stderr
    often = ("output.log.every=1", "output.checkpoint.every=1")
    mote(*run, "--out", "often", sets=often, status=1)
    mote(*run, "--out", "often", "--resume", sets=often, status=1)
    assert summary("often")["error"] == summary("run")["error"]
    mote(*run, "--out", "anyway", sets=("run.allow_unresolved=true", "run.max_energy_error=1e30"))


def test_it_needs_a_central_mass(mote):
    write_deck({"bodies": [{"mass": 0}, {"mass": 0, "position": [1, 0, 0]}]}, whfast(1, 0.1))
    assert "central mass" in mote("check", "deck.yaml", status=2).stderr


def test_a_moon_is_not_left_to_until_encounter(mote):
    moon = {"mass": 0, "around": "planet", "a": 0.03}
    write_deck({"bodies": [STAR, PLANET, moon]}, whfast(10, 0.1, until={"encounter": 0.02}))
    assert "orbit each other" in mote("run", "deck.yaml", status=1).stderr


def test_a_moon_that_the_step_resolves_goes_on_and_is_right(mote):
    moon = {"mass": 1e-6, "around": "planet", "a": 0.02}
    write_deck({"bodies": [STAR, PLANET, moon]}, whfast(1, 0.001), output=FINAL)
    mote("run", "deck.yaml", "--out", "run")
    assert distance_from_ias15(mote, 1) < 2e-5


def test_a_comet_that_is_let_through_is_right(mote):
    """Those that cross a planet's path either stop the run or keep close to IAS15's orbit."""
    random = np.random.default_rng(3)
    comets = [
        {"mass": 0, "a": random.uniform(0.8, 1.6), "e": random.uniform(0.1, 0.5), "inclination": 5}
        | {angle: random.uniform(0, 360) for angle in ("argument", "mean_anomaly")}
        for _ in range(12)
    ]
    errors = []
    for index, comet in enumerate(comets):
        write_deck({"bodies": [STAR, PLANET, comet]}, whfast(60, 0.15))
        with mote.start("run", "deck.yaml", "--out", index) as process:
            printed = process.communicate()[1]
        assert process.returncode == 0 or "bodies 2 and 3" in printed
        errors += [abs(summary(str(index))["energy_error"])] if process.returncode == 0 else []
    assert 2 < len(errors) < 11 and max(errors) < 1e-3


def test_a_copy_that_meets_an_encounter_is_lost_alone_unless_until_asks_for_it(mote, device):
    outer = {"mass": 1e-3, "a": 1.4, "perturb": {"a": 0.3, "anomaly": 180}}
    write_deck({"bodies": [STAR, PLANET, outer]}, whfast(100, 0.15), copies=12, output=FINAL)
    run = ("run", "deck.yaml", "--device", device)

    def outcomes(folder):
        return list(csv.DictReader(Path(folder, "outcomes.csv").read_text().splitlines()))

    mote(*run, "--out", "run", status=1)
    assert {row["outcome"] for row in outcomes("run")} == {"completed", "out_of_range"}
    lost = next(row for row in outcomes("run") if row["outcome"] == "out_of_range")
    deck = f"run/copy_{int(lost['copy']):04}/deck.resolved.yaml"
    assert lost["detail"] in mote("run", deck, "--out", "alone", "--device", device, status=1).stderr
    mote(*run, "--out", "until", sets=("run.until.encounter=0.08",))
    assert {row["outcome"] for row in outcomes("until")} == {"completed", "encounter"}
