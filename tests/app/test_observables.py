"""The observables of materials, as a user gets them: files, summary, resuming, charts and errors."""

import json
from pathlib import Path

import numpy as np
import pytest
from test_plot import charts_of, lines_of

SMALL = ("system.lattice.cells=[3, 3, 4]", "run.warm.steps=25", "run.measure.steps=70", "output.log.every=10")
ALL_KINDS = """observe=[
  {kind: pressure_tensor}, {kind: stress_strain, stages: [measure]}, {kind: structure_counts},
  {kind: rdf, between: [1, 1], max: 2.5, bins: 50}, {kind: structure_factor, bins: 20, vectors: 8},
  {kind: profile, axis: x, bins: 40}, {kind: msd, every: 1}, {kind: velocity_autocorrelation, every: 2},
  {kind: self_scattering, k: 7.25, every: {log: {per_decade: 5}}}]"""


def run(mote, device, folder, *changes, flags=(), status=0):
    arguments = ("run", "melt.yaml", "--out", folder, "--device", device, *flags)
    return mote(*arguments, sets=(*SMALL, ALL_KINDS, *changes), status=status)


def table(name):
    return np.genfromtxt(f"whole/{name}.csv", delimiter=",", names=True)


def test_tables_and_summary_agree_and_are_charted(mote, device):
    run(mote, device, "whole")
    summary = json.loads(Path("whole/summary.json").read_text())
    warm, measure = (stage["observables"] for stage in summary["stages"])
    assert "stress_strain" not in warm and set(table("stress_strain")["stage"]) == {1}
    assert summary["observables"] == measure
    assert measure["pressure_tensor"]["pressure"] == pytest.approx(summary["averages"]["pressure"])
    assert table("structure_counts")["fcc"][0] == 144
    rdf = table("rdf_1_1")
    assert list(rdf["step"]) == [25] * 50 + [95] * 50
    assert measure["rdf_1_1"]["peak_g"]["mean"] == rdf["g"][50:].max()
    scattering = table("self_scattering")
    assert list(scattering["step"][scattering["stage"] == 1] - 25) == [
        0,
        1,
        2,
        3,
        4,
        6,
        10,
        16,
        25,
        40,
        63,
        70,
    ]

    mote("plot", "whole")
    charts = charts_of("whole/report.html")
    assert {"r (σ)", "warm", "measure"} <= {text.text for text in charts["g"].iter("text")}
    assert lines_of(charts["g"])[1] == pytest.approx(np.c_[rdf["r"], rdf["g"]][50:], abs=0.01)
    assert any(path.get("class") == "error" for path in charts["g"])
    assert {"s", "msd", "vacf", "scattering", "number density", "stress xy", "fcc"} <= set(charts)
    assert "msd: diffusion in the last stage" in Path("whole/report.html").read_text()


def test_stress_is_charted_against_the_strain_that_grows(mote):
    mote("run", "melt.yaml", "--out", "run", sets=(*SMALL, "run.0.name=<i>"))
    rows = "".join(f"{i},{i},0,{-i / 30},{i / 10},{i * i}\n" for i in range(5))
    Path("run/pull.csv").write_text("step,time,stage,strain_xx,strain_zz,stress_zz\n" + rows)
    mote("plot", "run")
    [line] = lines_of(charts_of("run/report.html")["stress zz against strain zz"])
    assert line[-1] == pytest.approx([0.4, 16], rel=0.01)
    assert "<i>" not in Path("run/report.html").read_text()


def test_broken_lengthened_and_threaded_runs_give_the_same_files(mote, device):
    larger = "system.lattice.cells=[4, 4, 5]"
    run(mote, device, "whole", larger, flags=("--threads", 1))
    # The checkpoint before the last is at the first stage's end, or in the middle of the second.
    for steps, every in ((15, 25), (50, 61)):
        folder = f"broken_{every}"
        run(mote, device, folder, larger, f"run.measure.steps={steps}", f"output.checkpoint.every={every}")
        for name in ("summary.json", "checkpoint.h5"):
            Path(folder, name).unlink()
        assert f"checkpoint at step {every}" in run(mote, device, folder, larger, flags=("--resume",)).stderr
        assert mote.results(folder) == mote.results("whole")
    run(mote, device, "longer", larger, "run.measure.steps=33", flags=("--threads", 2))
    refusal = run(mote, device, "longer", larger, "observe.6.every=5", flags=("--resume",), status=2)
    assert "observe.6.every was 1" in refusal.stderr
    run(mote, device, "longer", larger, flags=("--resume", "--threads", 2))
    assert mote.results("longer") == mote.results("whole")


@pytest.mark.parametrize(
    ("observable", "key", "cause"),
    [
        ("{kind: self_scattering}", "", "needs k"),
        ("{kind: msd, k: 7}", ".k", "only for self_scattering"),
        ("{kind: msd, stages: [mesure]}", ".stages", "measure"),
        ("{kind: msd, stages: []}", ".stages", "at least one"),
        ("{kind: rdf, between: [1, Cu]}", ".between", "no group 'Cu'"),
        ("{kind: rdf, between: [1, 1], group: 1}", ".between", "either"),
        ("{kind: rdf, max: 1.0e9}", ".max", "beyond the limit"),
        ("{kind: rdf, max: -1}", ".max", "above 0"),
        ("{kind: structure_factor, k_max: 1.0e9}", ".k_max", "beyond the limit"),
        ("{kind: structure_factor, k_max: 0.01}", ".k_max", "no wave number below"),
        ("{kind: structure_factor, vectors: 100000}", ".vectors", "at most"),
        ("{kind: profile, min: 100}", ".min", "down to"),
        ("{kind: stress_strain, area: 3}", ".area", "one periodic axis"),
        ("{kind: chain_size}", ".kind", "needs a molecule"),
    ],
)
def test_mistakes_are_named(mote, observable, key, cause):
    message = mote("check", "melt.yaml", sets=(f"observe=[{observable}]",), status=2).stderr
    assert f"observe.0{key}" in message and cause in message
