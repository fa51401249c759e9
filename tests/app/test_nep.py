"""The neuroevolution potential, with made-up models."""

from pathlib import Path

import numpy as np
import pytest
from decks import write_deck
from outputs import table, vectors

HEADER = (
    "nep4_zbl 2 C Si\nzbl 1.5 3\ncutoff 4.5 3.6 1 1\nn_max {0} {0}\nbasis_size 4 4\nl_max 4 2 1\nANN 6 0\n"
)


def model_text(n_max=3):
    descriptors = 7 * (n_max + 1)
    count = 2 * 6 * (descriptors + 2) + 1 + 2 * 4 * 5 * (n_max + 1) + descriptors
    numbers = np.random.default_rng(1).normal(scale=0.3, size=count)
    return HEADER.format(n_max) + "".join(f"{number:.7e}\n" for number in numbers)


def alloy(n_max=3, **more):
    Path("nep.txt").write_text(model_text(n_max))
    sites = np.indices((5, 5, 9)).reshape(3, -1).T
    position = 2.6 * sites + np.random.default_rng(2).normal(scale=0.1, size=sites.shape)
    rows = (f"{'C' if k % 3 else 'Si'} {x} {y} {z}\n" for k, (x, y, z) in enumerate(position))
    Path("alloy.xyz").write_text(f'{len(sites)}\nLattice="13 0 0 0 13 0 0 0 23.4"\n' + "".join(rows))
    return write_deck(
        "{units: metal, system: {file: alloy.xyz, velocities: {temperature: 600}}}",
        forces={"nep": {"file": "nep.txt"}},
        **more,
    )


@pytest.mark.parametrize("n_max", [3, 11])
def test_energy_is_conserved_and_a_run_resumes_exactly(mote, device, n_max):
    deck = alloy(n_max, run={"steps": 150, "dt": 0.0002}, output={"log": {"every": 10}, "final": "final.csv"})
    mote("run", deck, "--out", "a", "--device", device, "--threads", 1)
    log = table("a/log.csv")
    assert np.ptp(log["total"]) < 1e-3 * np.ptp(log["potential"])
    mote("run", deck, "--out", "b", "--device", device, sets=("run.steps=70",))
    mote("run", deck, "--out", "b", "--device", device, "--resume")
    assert mote.results("a") == mote.results("b")


def test_ranks_and_copies_follow_the_path_of_one_system(mote, mpi, device):
    bath = {"kind": "bussi", "temperature": 600, "damping": 0.1}
    run = {"steps": 60, "dt": 0.001, "thermostat": bath}
    deck = alloy(run=run, output={"final": "final.csv"})
    mote("run", deck, "--out", "alone", "--device", device, sets=("run.thermostat=null",))
    mote("run", deck, "--out", "ranks", "--device", device, sets=("run.thermostat=null",), ranks=3)
    assert Path("ranks/final.csv").read_text() == Path("alone/final.csv").read_text()
    mote.with_self_halos("run", deck, "--device", device, "--set", "run.thermostat=null", "--out", "self")
    assert Path("self/final.csv").read_text() == Path("alone/final.csv").read_text()
    for count in (2, 3):
        mote("run", deck, "--out", f"copies{count}", "--device", device, sets=(f"copies={count}",))
    (two,), (three,) = (sorted(Path(f"copies{count}").glob("copy_*1/final.csv")) for count in (2, 3))
    assert two.read_text() == three.read_text()


def test_real_units_give_the_same_forces_in_kilocalories(mote):
    deck = alloy()
    mote("forces", deck, "--csv", "metal.csv", "--precision", "double")
    mote("forces", deck, "--csv", "real.csv", "--precision", "double", sets=("units=real",))
    assert vectors("real.csv", "f") == pytest.approx(23.060549 * vectors("metal.csv", "f"), abs=1e-6)


def test_atoms_that_coincide_are_a_blow_up(mote, device):
    deck = alloy(run={"steps": 1, "dt": 0.001})
    Path("alloy.xyz").write_text('2\nLattice="13 0 0 0 13 0 0 0 13"\nC 1 1 1\nSi 1 1 1.0001\n')
    assert "blow-up at step 0" in mote("run", deck, "--out", "a", "--device", device, status=1).stderr


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("nep4_zbl", "nep4_dipole", "another kind of model"),
        ("nep4_zbl", "nep4_zbl_charge1", "another kind of model"),
        ("nep4_zbl", "nep", "begins with nep3, nep4 or nep5"),
        ("nep4_zbl", "nep3_zbl", "more numbers than its header"),
        ("nep4_zbl", "nep5_zbl", "the file ends before"),
        ("2 C Si", "3 C Si", "that many symbols"),
        ("2 C Si", "2 C Xx", "not an element"),
        ("2 C Si", "2 C Ge", "Si"),
        ("zbl 1.5 3\n", "", "expected the line 'zbl'"),
        ("4.5 3.6", "4.5e9 3.6", "a cutoff must be from 0 to 100"),
        ("n_max 3 3", "n_max 3000000 3", "n_max must be from 0 to 19"),
        ("zbl 1.5 3", "zbl 1.5 3 0", "the factor must be above zero"),
        ("l_max 4 2 1", "l_max 4 2 1 1", "not supported"),
        ("ANN 6 0", "ANN 1000 0", "the file ends before"),
    ],
)
def test_a_cut_mislabelled_or_oversized_model_is_refused(mote, old, new, message):
    deck = alloy()
    Path("nep.txt").write_text(model_text().replace(old, new))
    assert message in mote("forces", deck, status=2).stderr


def test_a_model_that_is_cut_inside_its_last_number_is_refused(mote):
    deck = alloy()
    Path("nep.txt").write_text(model_text()[:-1])
    mote("forces", deck)
    Path("nep.txt").write_text(model_text()[:-2])
    assert "cut inside its last number" in mote("forces", deck, status=2).stderr


@pytest.mark.parametrize(("old", "new"), [("3.6 1 1", "3.6 1 1 -1 -1 -1"), ("l_max 4 2 1", "l_max 4 1 2 0")])
def test_other_spellings_of_a_header_mean_the_same(mote, old, new):
    deck = alloy()
    clean = mote("forces", deck).stdout
    Path("nep.txt").write_text(model_text().replace(old, new))
    assert mote("forces", deck).stdout == clean


def test_a_model_as_windows_saves_it_reads_like_a_clean_one(mote):
    deck = alloy()
    clean = mote("forces", deck).stdout
    Path("nep.txt").write_bytes(
        ("\ufeff" + model_text().replace(" ", "\t").replace("\n", " \r\n\r\n")).encode()
    )
    assert mote("forces", deck).stdout == clean
