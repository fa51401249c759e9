"""`check`, `forces` and `run` give the same warnings, and the summary keeps them."""

import json
from pathlib import Path

import pytest

CLOSE = ("system={file: atoms.csv}", "box.size=[12, 12, 12]", "run={steps: 4, dt: 1.0e-6}", "output={}")


def warnings_in(result):
    return [
        line.removeprefix("warning: ") for line in result.stderr.splitlines() if line.startswith("warning: ")
    ]


def kept():
    return json.loads(Path("out/melt/summary.json").read_text())["warnings"]


@pytest.fixture(autouse=True)
def atoms(mote):
    Path("atoms.csv").write_text("x,y,z\n0.1,1,1\n3,3,3\n11.5,1,1\n")


def test_every_command_gives_the_same_warnings(mote):
    expected = warnings_in(mote("check", "melt.yaml", sets=CLOSE))
    assert any("overlap" in warning for warning in expected) and len(expected) > 1
    assert warnings_in(mote("forces", "melt.yaml", sets=CLOSE)) == expected
    assert warnings_in(mote("run", "melt.yaml", "--quiet", sets=CLOSE)) == expected == kept()
    mote("run", "melt.yaml", "--resume", sets=(*CLOSE, "run.steps=8"))
    assert kept() == expected
    mote("run", "melt.yaml", "--overwrite", sets=("run={steps: 2, dt: 0.005}",))
    assert kept() == []


def test_overlaps_are_found_between_the_slices_of_ranks(mote, mpi):
    result = mote("forces", "melt.yaml", "--device", "cpu", sets=CLOSE, ranks=2)
    assert warnings_in(result) == warnings_in(mote("check", "melt.yaml", sets=CLOSE))


def test_a_warning_from_one_resumption_outlasts_the_next(mote):
    short = ("system.lattice.cells=[3, 3, 3]", "output={checkpoint: {every: 2}}")
    mote("run", "melt.yaml", sets=(*short, "run={steps: 5, dt: 0.005}"))
    with open("out/melt/checkpoint.h5", "ab") as file:
        file.write(b"damage")
    for steps in (7, 9):
        mote("run", "melt.yaml", "--resume", sets=(*short, f"run={{steps: {steps}, dt: 0.005}}"))
        assert len(kept()) == 1 and "checkpoint.h5 is damaged" in kept()[0]
