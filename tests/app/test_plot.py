"""mote plot: the page is whole in itself, and its curves are the log's."""

import re
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest


def charts_of(path):
    found = re.findall(r"<svg.*?</svg>", Path(path).read_text(), re.DOTALL)
    return {chart.get("aria-label"): chart for chart in map(ElementTree.fromstring, found)}


def lines_of(chart):
    """Each line's points, read off against the chart's own labelled grid."""
    marks = {"H": [], "V": []}
    for grid, label in zip(chart, chart[1:], strict=False):
        if grid.get("class") == "grid":
            x, y, direction = re.match(r"M(\S+) ([\d.]+)([HV])", grid.get("d")).groups()
            marks[direction].append((float(y if direction == "H" else x), float(label.text)))
    to_x, to_y = (np.polyfit(*np.transpose(marks[direction]), 1) for direction in "VH")
    paths = [path.get("d") for path in chart if path.get("class") == "line"]
    points = [np.array(re.findall(r"([\d.]+) ([\d.]+)", path), dtype=float) for path in paths]
    return [np.c_[np.polyval(to_x, line[:, 0]), np.polyval(to_y, line[:, 1])] for line in points]


def test_every_column_of_the_log_is_charted_with_its_unit(mote):
    mote("new", "argon_droplet")
    sets = ("system.lattice.cells=[4, 4, 4]", "run.0.time=3 ps", "run.1.time=3 ps", "output.log.every=20")
    mote("run", "argon_droplet.yaml", "--out", "run", sets=sets)
    assert mote("plot", "run").stdout.strip() == "run/report.html"
    assert not re.search(r"src=|href=|url\(|<script|@import", Path("run/report.html").read_text())
    log = np.genfromtxt("run/log.csv", delimiter=",", names=True)
    charts = charts_of("run/report.html")
    assert list(charts) == list(log.dtype.names[2:])
    for name, chart in charts.items():
        unit = "K" if name == "temperature" else "kcal/mol"
        assert {"time (fs)", f"{name} ({unit})"} <= {text.text for text in chart.iter("text")}
        [line] = lines_of(chart)
        assert line[:, 0] == pytest.approx(log["time"], abs=3)
        assert line[:, 1] == pytest.approx(log[name], abs=np.ptp(log[name]) / 500)


def test_other_tables_are_charted_and_their_text_stays_text(mote):
    mote("run", "melt.yaml", "--out", "<b>")
    spike = "".join(f"{i},{i},{-9 if i == 54321 else i % 3}\n" for i in range(100000))
    Path("<b>/long.csv").write_text("step,time,<script>&\n" + spike)
    Path("<b>/orbits.csv").write_text("step,time,id,e\n0,0,7,1\n0,0,9,2\n5,1,7,3\n5,1,9,nan\n")
    Path("<b>/broken.csv").write_text("step,time,a\n0,0,oops\n")
    assert "broken.csv:2" in mote("plot", "<b>", "--out", "page.html").stderr
    page = Path("page.html").read_text()
    assert "<script" not in page and "<b>" not in page and len(page) < 100000
    charts = charts_of("page.html")
    assert lines_of(charts["<script>&"])[0][:, 1].min() == pytest.approx(-9, abs=0.02)
    assert [len(line) for line in lines_of(charts["e"])] == [2, 1]


def test_a_sweep_gets_a_line_for_each_job(mote):
    mote("run", "melt.yaml", "--out", "jobs", sets=("sweep.seed=[1, 2, 3]",))
    mote("plot", "jobs")
    chart = charts_of("jobs/report.html")["total"]
    assert len(lines_of(chart)) == 3
    assert "{seed: 3}" in {text.text for text in chart.iter("text")}


def test_a_sweeps_results_are_charted_against_its_variable_and_averaged_over_seeds(mote):
    sweep = "sweep={seed: [1, 2], forces.lj.shift: [true, false], run.warm.thermostat.temperature: [3, 1, 2]}"
    mote("run", "melt.yaml", "--out", "jobs", sets=(sweep, "run.measure.steps=40", "output.snapshots=null"))
    mote("plot", "jobs")
    chart = charts_of("jobs/report.html")["total against run.warm.thermostat.temperature"]
    assert "{forces.lj.shift: false}" in {text.text for text in chart.iter("text")}
    totals = np.genfromtxt("jobs/results.csv", delimiter=",", names=True)["total_mean"].reshape(2, 2, 3)
    for line, means in zip(lines_of(chart), totals.mean(axis=0), strict=True):
        assert line[:, 0] == pytest.approx([1, 2, 3], abs=0.01)
        assert line[:, 1] == pytest.approx(means[[1, 2, 0]], abs=np.ptp(totals) / 500)


def test_a_job_in_mid_row_is_charted_and_mistakes_are_named(mote):
    mote("run", "melt.yaml", "--out", "run")
    Path("run/summary.json").unlink()
    with Path("run/log.csv").open("a") as log:
        log.write("320,1.6,12")
    mote("plot", "run")
    assert len(lines_of(charts_of("run/report.html")["total"])[0]) == 16
    assert "log.csv" in mote("plot", ".", status=2).stderr
    assert ".html" in mote("plot", "run", "--out", "run/log.csv", status=2).stderr
