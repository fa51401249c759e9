"""Times the copies of inputs/packed_planets.yaml in Mote, and then the same systems in REBOUND on every core.

Needs `pip install rebound`. Both times are of the whole job, with its start-up.
"""

import argparse
import csv
import math
import multiprocessing
import subprocess
import tempfile
import time
from functools import partial
from pathlib import Path
from typing import Any

import rebound
import yaml

DECK = Path(__file__).resolve().parents[1] / "inputs/packed_planets.yaml"
ANGLES = {"inclination": "inc", "argument": "omega", "mean_anomaly": "M"}


def run_mote(program: str, deck: dict[str, Any]) -> list[dict[str, str]]:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "deck.yaml").write_text(yaml.safe_dump(deck))
        subprocess.run([program, "run", f"{folder}/deck.yaml", "--out", f"{folder}/out"], check=True)
        with open(f"{folder}/out/outcomes.csv") as file:
            return list(csv.DictReader(file))


def run_rebound(deck: dict[str, Any], outcome: dict[str, str]) -> tuple[int, bool]:
    """The steps that one system takes, and whether it lasts."""
    stage = deck["run"][0]
    simulation = rebound.Simulation()
    simulation.units = ("yr", "AU", "Msun")
    for body in deck["system"]["bodies"]:
        prefix = body["name"] + "_"
        drawn = body | {
            key.removeprefix(prefix): float(outcome[key]) for key in outcome if key.startswith(prefix)
        }
        elements = {key: drawn[key] for key in ("a", "e") if key in drawn}
        elements |= {name: math.radians(drawn[key]) for key, name in ANGLES.items() if key in drawn}
        simulation.add(m=float(body["mass"]), **elements)
    simulation.move_to_com()
    simulation.integrator = stage["integrator"]
    if stage["integrator"] == "whfast":
        simulation.dt = stage["dt"]
        simulation.integrator.safe_mode = 0
    if "until" in stage:
        simulation.exit_min_distance = float(stage["until"]["encounter"].split()[0])
        simulation.exit_max_distance = float(stage["until"]["escape"].split()[0])
    try:
        simulation.integrate(stage["time"])
    except (rebound.Encounter, rebound.Escape):
        return simulation.steps_done, False
    return simulation.steps_done, True


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mote", default="build/mote")
    parser.add_argument("--integrator", choices=("whfast", "ias15"), default="whfast")
    parser.add_argument("--years", type=float, default=1e4)
    parser.add_argument("--copies", type=int, default=10_000)
    parser.add_argument("--no-stops", action="store_true", help="go on through encounters and escapes")
    options = parser.parse_args()
    deck = yaml.safe_load(DECK.read_text()) | {"copies": options.copies}
    stage = deck["run"][0]
    stage |= {"integrator": options.integrator, "time": options.years}
    if options.integrator == "ias15":
        del stage["dt"]
    if options.no_stops:
        del stage["until"]
        stage |= {"max_energy_error": 1e30} | ({"allow_unresolved": True} if "dt" in stage else {})

    started = time.perf_counter()
    outcomes = run_mote(options.mote, deck)
    ours = time.perf_counter() - started
    steps, lasted = (
        sum(int(row["steps"]) for row in outcomes),
        sum(row["outcome"] == "completed" for row in outcomes),
    )
    print(f"Mote: {ours:.2f} s, {steps:.4g} steps, {lasted} systems last", flush=True)

    started = time.perf_counter()
    with multiprocessing.Pool() as pool:
        results = pool.map(partial(run_rebound, deck), outcomes, chunksize=4)
    theirs = time.perf_counter() - started
    steps, lasted = sum(result[0] for result in results), sum(result[1] for result in results)
    print(f"REBOUND {rebound.__version__}: {theirs:.2f} s, {steps:.4g} steps, {lasted} systems last")
    print(f"Mote is {theirs / ours:.1f} times as fast")


if __name__ == "__main__":
    main()
