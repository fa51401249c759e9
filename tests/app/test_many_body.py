"""Learned and other many-body potentials, against the answers of LAMMPS and NEP_CPU."""

import json
import lzma
import re
from pathlib import Path

import numpy as np
import pytest
import yaml
from decks import write_deck
from outputs import table, vectors

NEP_CASES = [
    "nep-carbon",
    "nep3-pbte-small",
    "nep-unep-zbl",
    "nep89",
    "nep-typewise",
    "nep-typewise-old",
    "nep5-flexible-zbl",
]
ACE_CASES = ["ace-cu", "ace-inp-small", "ace-bessel-zbl", "ace-core-switch"]
OTHER_CASES = ["meam-sic", "meam-2nn-alloy", "adp-alcu", "vashishta-sio2", "tersoff-zbl-sic", "zbl-w-he"]
ONE_OF_EACH = [
    "ace-bessel-zbl",
    "meam-2nn-alloy",
    "adp-alcu",
    "vashishta-sio2",
    "tersoff-zbl-sic",
    "zbl-w-he",
]


def case_deck(reference, name, system=None, **more):
    """Returns the case's deck, whose model is a copy in the present folder, and its answers."""
    folder = reference / "learned" / name
    known = yaml.safe_load((folder / "expected.yaml").read_text())
    model = known["model"]
    term = dict(model["parameters"]) if model["style"] in ("meam", "zbl") else {}
    for key in (key for key in ("file", "library") if model[key]):
        term[key] = model[key].removesuffix(".xz")
        plain = folder / term[key]
        text = plain.read_bytes() if plain.exists() else lzma.decompress(Path(f"{plain}.xz").read_bytes())
        Path(term[key]).write_bytes(text)
    system = {"file": str(folder / "structure.xyz")} | (system or {})
    return write_deck(
        "units: metal", system=system, forces={model["style"].split("/")[0]: term}, **more
    ), known


@pytest.mark.parametrize("precision", ["double", "mixed"])
@pytest.mark.parametrize("name", NEP_CASES + ACE_CASES + OTHER_CASES)
def test_energies_forces_and_virial_are_those_of_the_reference(mote, reference, device, name, precision):
    folder = reference / "learned" / name
    deck, known = case_deck(reference, name)
    found = json.loads(
        mote("forces", deck, "--csv", "f.csv", "--device", device, "--precision", precision).stdout
    )
    force, energy, virial = {"double": (1e-8, 1e-10, 1e-8), "mixed": (1e-4, 1e-4, 1e-4)}[precision]
    if name == "ace-inp-small" and precision == "double":
        force, energy, virial = 2e-7, 1e-9, 1e-7
    forces = vectors(folder / "forces.csv", "f")
    errors = np.linalg.norm(vectors("f.csv", "f") - forces, axis=1)
    assert np.max(errors / (1 + np.linalg.norm(forces, axis=1))) < force
    assert table("f.csv")["energy"] == pytest.approx(
        table(folder / "energies.csv")["energy"], abs=energy, rel=energy / 10
    )
    assert found["energy"]["potential"] == pytest.approx(
        known["energy"]["potential"], abs=energy * known["atoms"] / 10
    )
    assert found["virial"] == pytest.approx(known["virial"], abs=virial * known["atoms"])


@pytest.mark.parametrize("name", ONE_OF_EACH)
def test_energy_is_conserved_and_a_run_resumes_exactly(mote, reference, device, name):
    output = {"log": {"every": 5}, "final": "final.csv"}
    deck, _ = case_deck(reference, name, run={"steps": 100, "dt": 2e-5}, output=output)
    mote("run", deck, "--out", "a", "--device", device, "--threads", 1)
    log = table("a/log.csv")
    assert np.ptp(log["total"]) < 2e-3 * np.ptp(log["potential"])
    mote("run", deck, "--out", "b", "--device", device, sets=("run.steps=35",))
    mote("run", deck, "--out", "b", "--device", device, "--resume")
    assert mote.results("a") == mote.results("b")
    mote("run", deck, "--out", "often", "--device", device, sets=("output.log.every=1",))
    assert Path("often/final.csv").read_text() == Path("a/final.csv").read_text()


@pytest.mark.parametrize("name", ONE_OF_EACH)
def test_ranks_and_copies_follow_the_path_of_one_system(mote, reference, mpi, device, name):
    system = {"replicate": [1, 1, 4], "velocities": {"temperature": 600}}
    deck, _ = case_deck(reference, name, system, run={"steps": 20, "dt": 2e-4}, output={"final": "final.csv"})
    mote("run", deck, "--out", "alone", "--device", device)
    mote("run", deck, "--out", "ranks", "--device", device, ranks=3)
    assert Path("ranks/final.csv").read_text() == Path("alone/final.csv").read_text()
    for count in (2, 3):
        mote("run", deck, "--out", f"copies{count}", "--device", device, sets=(f"copies={count}",))
    (two,), (three,) = (sorted(Path(f"copies{count}").glob("copy_*1/final.csv")) for count in (2, 3))
    assert two.read_text() == three.read_text()


@pytest.mark.parametrize("name", ONE_OF_EACH)
def test_real_units_give_the_same_forces_in_kilocalories(mote, reference, name):
    deck, known = case_deck(reference, name)
    units = ("units=real", *(("forces.adp.units=metal",) if name == "adp-alcu" else ()))
    mote("forces", deck, "--csv", "real.csv", "--precision", "double", sets=units)
    expected = 23.060549 * vectors(reference / "learned" / known["case"] / "forces.csv", "f")
    assert vectors("real.csv", "f") == pytest.approx(expected, abs=1e-4, rel=1e-6)


@pytest.mark.parametrize("name", ONE_OF_EACH[:-1])
def test_a_model_as_windows_saves_it_reads_like_a_clean_one_and_a_cut_one_is_refused(mote, reference, name):
    deck, known = case_deck(reference, name)
    clean = mote("forces", deck).stdout
    model = Path(known["model"]["library"] or known["model"]["file"])
    text = model.read_text()
    model.write_bytes(("\ufeff" + text.replace("\n", " \r\n\r\n")).encode())
    assert mote("forces", deck).stdout == clean
    model.write_text(text.rstrip()[:-30])
    assert model.name in mote("forces", deck, status=2).stderr


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        ("ace-core-switch", "ChebPow", "ACE.jl.radial", "not supported; Mote has ChebExpCos"),
        ("ace-core-switch", "lmax: 2", "lmax: 2000000", "lmax must be from 0 to 8"),
        ("ace-core-switch", r"ns: \[1\]", "ns: [9]", "beyond its bond's radial functions"),
        ("ace-core-switch", r"ms_combs: \[0\]", "ms_combs: [1]", "an m that is beyond its l"),
        ("ace-core-switch", r"(?s)  1:\n    - .*", "", "functions has no '1'"),
        ("ace-core-switch", "elements:", "species:", "has the B basis"),
        ("ace-core-switch", "type: distance", "type: zbl", "all must be"),
        ("ace-core-switch", "inner_cutoff_type", "inner_cutof_type", "has the key 'inner_cutof_type'"),
        ("meam-sic", r"re\(1,2\) = ", "re(1,2) = -", "re must be above zero"),
        ("meam-sic", "UNITS: metal", "UNITS: real", "other units than the library"),
        ("tersoff-zbl-sic", r"4\s*\Z", "", "cut inside its last number"),
        ("meam-sic", "'dia'", "'c11'", "'c11' is not supported"),
        ("meam-sic", r"Ec\(1,2\)", "Ec(2,1)", "LAMMPS passes over this line"),
        ("meam-sic", r"Ec\(1,2\)", "Ec(1,3)", "library_elements lists 2"),
        ("meam-sic", "rc = 4.0", "rcut = 4.0", "not one of MEAM's parameters"),
        ("meam-sic", "rc = 4.0", "mixture_ref_t = 1", "is not supported"),
        ("vashishta-sio2", "163.859", "163.9", "describe one pair, but differ"),
        ("tersoff-zbl-sic", r"14\t14\t", "14000 14 ", "must be atomic numbers"),
    ],
)
def test_a_mislabelled_or_oversized_model_is_refused(mote, reference, name, old, new, message):
    deck, known = case_deck(reference, name)
    model = Path(known["model"]["file"])
    model.write_text(re.sub(old, new, model.read_text(), count=1))
    assert message in mote("forces", deck, status=2).stderr


@pytest.mark.parametrize(
    ("name", "term", "message"),
    [
        ("adp-alcu", "eam", "needs the term adp"),
        ("vashishta-sio2", "tersoff", "m must be 1 or 3"),
        ("tersoff-zbl-sic", "vashishta", "18 numbers"),
        ("nep-carbon", "ace", "not a .yace file"),
    ],
)
def test_a_file_for_another_term_is_refused(mote, reference, name, term, message):
    deck, known = case_deck(reference, name)
    forces = f"forces={{{term}: {{file: {known['model']['file']}}}}}"
    assert message in mote("forces", deck, sets=(forces,), status=2).stderr


def test_meam_needs_the_order_of_its_elements(mote, reference):
    deck, _ = case_deck(reference, "meam-sic")
    assert (
        "numbers its elements"
        in mote("forces", deck, sets=("forces.meam.library_elements=null",), status=2).stderr
    )


def test_an_ace_whose_terms_cancel_has_its_elastic_constant_in_mixed_precision(mote, reference, device):
    run = [{"steps": 0, "dt": 0.001}, {"steps": 0, "dt": 0.001, "strain": {"x": 0.002}}]
    deck, _ = case_deck(reference, "ace-cu", run=run, observe=[{"kind": "pressure_tensor"}])
    sets = (
        "system={lattice: {kind: fcc, constant: 3.63, cells: [2, 2, 2]}, type: Cu}",
        "types={Cu: {mass: 63.546}}",
    )
    mote("run", deck, "--out", "a", "--device", device, sets=sets)
    pressure = table("a/pressure_tensor.csv")["pressure_xx"]
    # LAMMPS gives this, in GPa.
    assert (pressure[0] - pressure[-1]) / 0.002 / 1e4 == pytest.approx(173.4, abs=0.2)
