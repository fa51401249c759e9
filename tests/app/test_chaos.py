"""MEGNO, and maps of a sweep's outcomes."""

import re
import xml.etree.ElementTree as ET
from pathlib import Path

import numpy as np
import pytest
from gravity_decks import evolve, write_deck
from outputs import table

METHODS = [{"integrator": "ias15"}, {"integrator": "whfast", "dt": 0.1}]
each_method = pytest.mark.parametrize("method", METHODS, ids=lambda method: method["integrator"])


@each_method
@pytest.mark.parametrize("case", ["regular", "chaotic"])
def test_megno_follows_the_variational_equations(mote, device, reference, case, method):
    exact = table(reference / "gravity2/megno_values.csv")
    exact = exact[np.char.endswith(exact["case"], case)]
    is_exact = method["integrator"] == "ias15"
    exact = exact if is_exact or case == "regular" else exact[:-1]
    stage = {"time": float(exact["t"][-1]), "megno": {"displace": 2}, **method}
    evolve(
        mote,
        device,
        reference / f"gravity2/megno_{case}.csv",
        stage,
        output={"log": {"every": {"time": 200}}},
    )
    log = table("a/log.csv")
    rows = log[np.isin(log["time"].round(6), exact["t"])]
    assert rows["megno"] == pytest.approx(exact["megno"], abs=0.01)
    assert rows["log_growth"] == pytest.approx(exact["log_growth"], abs=1e-4 if is_exact else 5e-3)


@each_method
def test_megno_tells_chaos_from_order(mote, device, reference, method):
    found = []
    for case in ("regular", "chaotic"):
        evolve(
            mote,
            device,
            reference / f"gravity2/megno_{case}.csv",
            {"time": 2000 * np.pi, "megno": {}, **method},
        )
        found.append(table("a/log.csv")["megno"][-1])
    assert found[0] == pytest.approx(2, abs=0.1) and found[1] > 10


def test_a_sweep_over_two_variables_is_drawn_as_a_map(mote, device):
    planets = [{"mass": 1}, {"mass": 1e-3, "a": 1}, {"mass": 1e-5, "a": "$a", "e": "$e", "mean_anomaly": 180}]
    stage = {"time": 1500, "integrator": "whfast", "dt": 0.05, "megno": {}, "allow_unresolved": True}
    stage["max_energy_error"] = 100
    write_deck({"bodies": planets}, stage, sweep={"a": [1.25, 2.4, 3.3], "e": [0.1, 0.15]})
    mote("run", "deck.yaml", "--out", "a", "--device", device)
    results = table("a/results.csv")
    assert np.all((results["megno"] > 4) == (results["a"] < 2))
    mote("plot", "a")
    [page] = Path("a").glob("*.html")
    charts = [ET.fromstring(chart) for chart in re.findall("<svg.*?</svg>", page.read_text(), re.DOTALL)]
    [chart] = (
        own
        for own in charts
        if "megno" in own.get("aria-label").lower() and own.find("path[@shape-rendering]") is not None
    )
    # The map grows lighter with the value, and each of its cells is one closed piece of a path.
    cells = [
        (float(left), int(path.get("fill")[3:5], 16))
        for path in chart.findall("path[@shape-rendering]")
        for left in re.findall(r"M([\d.]+)", path.get("d"))
    ]
    greens = [green for _, green in sorted(cells)[:6]]
    assert min(greens[:2]) > 100 > max(greens[2:])
