"""A data file's coefficients and hints, and what a deck must say about them."""

import json
import math
from pathlib import Path

import pytest


def write_data(name: str, positions, sections: str, masses=(40,), types=None, charges=None, links="") -> None:
    """Atoms lie along x. `links` are more lines of the header."""
    count = len(positions)
    lines = ["made up", "", f"{count} atoms", f"{len(masses)} atom types", links]
    lines += [f"0 40 {axis}lo {axis}hi" for axis in "xyz"]
    lines += ["", "Masses", "", *(f"{k + 1} {mass}" for k, mass in enumerate(masses)), "", "Atoms # full", ""]
    for k, (kind, charge, x) in enumerate(
        zip(types or [1] * count, charges or [0] * count, positions, strict=True)
    ):
        lines.append(f"{k + 1} 1 {kind} {charge} {x} 5 5")
    Path(name).write_text("\n".join([*lines, "", sections, ""]))


def write_deck(forces: str, system: str = "{file: a.data}") -> None:
    Path("case.yaml").write_text(f"units: real\nsystem: {system}\nforces: {{{forces}}}\n")


def energies(mote, *changes: str) -> dict[str, float]:
    result = mote("forces", "case.yaml", "--device", "cpu", "--precision", "double", sets=changes)
    return dict(json.loads(result.stdout)["energy"])


def refusal(mote, *changes: str) -> str:
    return mote("check", "case.yaml", sets=changes, status=2).stderr


def lj(epsilon: float, sigma: float, r: float) -> float:
    return 4 * epsilon * ((sigma / r) ** 12 - (sigma / r) ** 6)


def close(value: float):
    return pytest.approx(value, rel=1e-11)


ONE_BOND = "1 bonds\n1 bond types"


def bond_sections(hint: str, row: str) -> str:
    return f"Bond Coeffs {hint}\n\n1 {row}\n\nBonds\n\n1 1 1 2"


@pytest.mark.parametrize("ending", ["/omp", "/gpu", "/opt", "/intel", "/kk", "/KK/device"])
def test_an_accelerators_ending_changes_no_style(mote, ending):
    pairs = f"Pair Coeffs # lj/cut{ending}\n\n1 0.2 3\n\n"
    write_data(
        "a.data", [5, 6.6, 10], pairs + bond_sections(f"# harmonic{ending}", "100 1.5"), links=ONE_BOND
    )
    write_deck("lj: {cutoff: 4}, bonds: {style: harmonic}")
    assert energies(mote)["potential"] == close(1 + lj(0.2, 3, 3.4))


def test_unhinted_rows_serve_only_a_term_that_takes_just_that_many(mote):
    write_data("a.data", [5, 7.6], "Pair Coeffs\n\n1 3.429D-01 1.3588 2.866")
    write_deck("morse: {cutoff: 8}")
    decay = math.exp(-1.3588 * (2.6 - 2.866))
    assert energies(mote)["morse"] == close(0.3429 * decay * (decay - 2))
    assert "file_style: lj/cut" in refusal(mote, "forces={lj: {cutoff: 8}}")
    meant = "forces={lj: {cutoff: 8, file_style: lj/cut, file_cutoffs: true}}"
    assert energies(mote, meant)["vdw"] == close(lj(0.3429, 1.3588, 2.6))


@pytest.mark.parametrize(
    ("hint", "row", "message"),
    [
        ("# lj/charmmfsw/coul/long", "0.2 3.4 0.2 3.4", "switch_style: charmm_force"),
        ("# lj/gromacs", "0.2 3.4", "switch_style: gromacs_force"),
        ("# lj/long/coul/long", "0.2 3.4", "not supported"),
        ("# lj/charmm/coul/long", "0.2 3.4", "give this term a switch"),
        ("# lj/smooth/linear", "0.2 3.4", "force_shift: true"),
    ],
)
def test_a_hint_of_another_ending_is_not_passed_over(mote, hint, row, message):
    write_data("a.data", [5, 13], f"Pair Coeffs {hint}\n\n1 {row}")
    write_deck("lj: {cutoff: 12}")
    assert message in refusal(mote)
    assert energies(mote, "forces.lj.file_style=lj/cut")["vdw"] == close(lj(0.2, 3.4, 8))


@pytest.mark.parametrize(
    ("row", "message"), [("0.2 3.4 12 6", "gives 4 numbers"), ("-0.2 3.4", "must not be negative")]
)
def test_numbers_that_cannot_be_lennard_joness_are_refused(mote, row, message):
    write_data("a.data", [5, 9], f"Pair Coeffs\n\n1 {row}")
    write_deck("lj: {cutoff: 12}")
    assert message in refusal(mote)


@pytest.mark.parametrize("style", ["lj/cut/tip4p/long", "lj/cut/coul/debye/omp", "tip4p/long"])
def test_charges_of_another_law_are_refused_whoever_gives_the_coefficients(mote, style):
    write_data("a.data", [5, 9], f"Pair Coeffs # {style}\n\n1 0.2 3", charges=[1, -1])
    write_deck("lj: {cutoff: 8, epsilon: 0.1, sigma: 3}, coulomb: {method: direct}")
    assert f"for the style {style.removesuffix('/omp')}" in refusal(mote, "box.periodic=[]")
    assert energies(mote, "box.periodic=[]", "forces.lj.file_style=lj/cut")["coulomb"] == close(
        -332.06371 / 4
    )


def test_a_files_cutoffs_must_be_in_keeping_with_the_decks(mote):
    rows = "PairIJ Coeffs # lj/cut\n\n1 1 1 1 2.5\n1 2 1.5 0.8 2\n2 2 0.5 0.88 2.2"
    write_data("a.data", [2, 5, 7.1], rows, masses=(1, 1), types=[1, 1, 2])
    write_deck("lj: {cutoff: 4}")
    assert "file_cutoffs" in refusal(mote)
    assert energies(mote, "forces.lj.cutoff=2.5")["vdw"] == 0
    assert energies(mote, "forces.lj.file_cutoffs=true")["vdw"] == 0
    assert energies(mote, "forces.lj.file_cutoffs=false")["vdw"] == close(lj(1, 1, 3) + lj(1.5, 0.8, 2.1))


@pytest.mark.parametrize("hint", ["# lj/cut", ""])
def test_the_mixing_rule_is_asked_for_where_it_matters(mote, hint):
    def write(second: str) -> None:
        write_data(
            "a.data", [5, 7.8], f"Pair Coeffs {hint}\n\n1 0.36 2\n2 {second}", masses=(23, 35), types=[1, 2]
        )

    write_deck("lj: {cutoff: 10}")
    write("0.01 4.5")
    assert "mixing: geometric" in refusal(mote)
    assert energies(mote, "forces.lj.mixing=geometric")["vdw"] == close(lj(0.06, 3, 2.8))
    assert energies(mote, "forces.lj.mixing=arithmetic")["vdw"] == close(lj(0.06, 3.25, 2.8))
    write("0.01 2")
    assert energies(mote)["vdw"] == close(lj(0.06, 2, 2.8))
    write("0 0")
    assert energies(mote)["vdw"] == 0


def test_charmms_hint_settles_the_mixing_rule(mote):
    rows = "Pair Coeffs # lj/charmm/coul/long\n\n1 0.36 2\n2 0.01 4.5"
    write_data("a.data", [5, 7.8], rows, masses=(23, 35), types=[1, 2])
    write_deck("lj: {cutoff: 10, switch: 8}")
    assert energies(mote)["vdw"] == close(lj(0.06, 3.25, 2.8))


def test_one_four_pairs_are_neither_forgotten_nor_counted_twice(mote):
    sections = "Bonds\n\n1 1 1 2\n2 1 2 3\n3 1 3 4\n\nDihedrals\n\n1 1 1 2 3 4"
    links = "3 bonds\n1 bond types\n1 dihedrals\n1 dihedral types"
    write_data("a.data", [5, 6.5, 8, 9], sections, charges=[1, 0, 0, -1], links=links)
    # The middle atoms leave the line, so that the dihedral has an angle.
    Path("a.data").write_text(
        Path("a.data").read_text().replace("6.5 5 5", "6.5 6 5").replace("8 5 5", "8 5 6")
    )
    write_deck(
        "lj: {cutoff: 9, epsilon: 0.1, sigma: 3}, coulomb: {method: direct}, "
        "bonds: {style: harmonic, k: 1, r0: 1}, dihedrals: {style: charmm, k: 1, n: 3, d: 0, weight: 0}",
        "{file: a.data}\nbox: {periodic: []}",
    )
    assert "forces.special" in refusal(mote)
    assert "give coulomb's factors too" in refusal(mote, "forces.special={lj: [0, 0, 0.5]}")
    assert "give lj's factors too" in refusal(mote, "forces.special={coulomb: [0, 0, 0.5]}")
    assert energies(mote, "forces.special={lj: [0, 0, 0]}")["vdw"] == 0
    halves, weight = "forces.special={lj: [0, 0, 0.5], coulomb: [0, 0, 0.5]}", "forces.dihedrals.weight=1"
    assert energies(mote, halves)["vdw"] == close(lj(0.05, 3, 4))
    assert energies(mote, weight)["vdw"] == close(lj(0.1, 3, 4))
    assert "count twice" in refusal(mote, halves, weight)
    assert energies(mote, halves, weight, "forces.special.count_twice=true")["vdw"] == close(lj(0.15, 3, 4))


TWO_FILES = "[{file: a.data}, {file: b.data}]"
APART = "system.1.separate_types=true"


def test_joined_files_keep_their_own_pair_coefficients_or_are_refused(mote):
    write_data("a.data", [5, 9.2], "Pair Coeffs # lj/cut\n\n1 0.0725 2.79", masses=(20.18,))
    write_data("b.data", [25, 29.2], "Pair Coeffs # lj/cut\n\n1 0.439 4.10", masses=(131.29,))
    write_deck("lj: {cutoff: 10, mixing: arithmetic}", TWO_FILES)
    assert "are 0.0725 2.79 in system.0, but 0.439 4.1 in system.1" in refusal(mote)
    assert energies(mote, APART)["vdw"] == close(lj(0.0725, 2.79, 4.2) + lj(0.439, 4.1, 4.2))
    listed = "forces.lj.coefficients=[{types: [1, 1], epsilon: 0.1, sigma: 3}]"
    assert energies(mote, listed)["vdw"] == close(lj(0.2, 3, 4.2))
    write_data("b.data", [25, 29.2], "", masses=(131.29,))
    assert "given by system.0 alone" in refusal(mote)
    for section in ("", "Pair Coeffs\n\n1 7.25D-2 2.790"):
        write_data("b.data", [25, 29.2], section, masses=(20.18,))
        assert energies(mote)["vdw"] == close(2 * lj(0.0725, 2.79, 4.2))


def test_joined_files_keep_their_own_bonds_and_styles_through_a_checkpoint(mote):
    write_data("a.data", [5, 6.6], bond_sections("# harmonic", "100 1.5"), links=ONE_BOND)
    write_data("b.data", [25, 26], bond_sections("# fene", "30 2 0 0"), links=ONE_BOND)
    write_deck("bonds: {}", TWO_FILES)
    assert "separate_types: true" in refusal(mote)
    expected = close(1 - 60 * math.log(0.75))
    assert energies(mote, APART)["bond"] == expected
    mote("run", "case.yaml", "--device", "cpu", sets=(APART, "run={steps: 1, dt: 1.0e-12}"))
    assert energies(mote, "system={file: out/case/checkpoint.h5}")["bond"] == expected


def test_a_value_that_no_style_takes_is_refused(mote):
    write_data("a.data", [5, 6.6], "Bonds\n\n1 1 1 2", links=ONE_BOND)
    write_deck("bonds: {style: harmonic, k: 1, r0: 1, sigma: 1}")
    assert "harmonic has no 'sigma'" in refusal(mote)


@pytest.mark.parametrize(
    ("source", "term"), [("bonds", "bonds"), ("charges", "coulomb"), ("pair_coefficients", "lj")]
)
def test_what_exerts_no_force_must_be_meant_to(mote, source, term):
    sections = "Pair Coeffs\n\n1 0.2 3\n\n" + bond_sections("", "100 1.5")
    write_data("a.data", [5, 6.6, 10], sections, charges=[1, 0, -1], links=ONE_BOND)
    write_deck("lj: {cutoff: 9}, coulomb: {cutoff: 9, method: reaction_field}, bonds: {style: harmonic}")
    assert "no force" in mote("forces", "case.yaml", sets=(f"forces.{term}=null",)).stderr
    changes = (f"forces.{term}=null", "run={steps: 1, dt: 1}")
    assert f"forces.ignore: [{source}]" in refusal(mote, *changes)
    result = mote("check", "case.yaml", sets=(*changes, f"forces.ignore=[{source}]"))
    assert "no force" not in result.stderr


def test_bonds_with_no_term_may_be_evaluated_but_not_run(mote):
    write_data("a.data", [5, 6.6, 10], "Bonds\n\n1 1 1 2", links=ONE_BOND)
    write_deck("lj: {cutoff: 4, epsilon: 0.2, sigma: 3}")
    assert energies(mote)["vdw"] == close(lj(0.2, 3, 3.4))
    assert "1 bonds exert no force" in refusal(mote, "run={steps: 1, dt: 1}")


def test_a_key_that_only_confirms_a_run_may_be_added_on_resuming(mote):
    write_data("a.data", [5, 9], "Pair Coeffs\n\n1 0.2 3")
    write_deck("lj: {cutoff: 9}")
    mote("run", "case.yaml", "--device", "cpu", sets=("run={steps: 2, dt: 1}",))
    longer = ("run={steps: 4, dt: 1}", "forces.special={lj: [0, 0, 0]}", "forces.ignore=[charges]")
    resume = ("run", "case.yaml", "--device", "cpu", "--resume")
    assert "mixing" in mote(*resume, sets=(*longer, "forces.lj.mixing=geometric"), status=2).stderr
    mote(*resume, sets=(*longer, "forces.lj.mixing=arithmetic"))


def test_each_of_many_bond_types_has_its_own_coefficients(mote):
    count = 20_000
    lines = [f"many\n\n{2 * count} atoms\n2 atom types\n{count} bonds\n{count} bond types"]
    lines += [f"0 120 {axis}lo {axis}hi" for axis in "xyz"]
    lines += [
        "\nMasses\n\n1 35\n2 1.008\n\nBond Coeffs # harmonic\n",
        *(f"{k + 1} {k} 0.9" for k in range(count)),
    ]
    lines.append("\nAtoms # molecular\n")
    for k in range(2 * count):
        m = k // 2
        lines.append(
            f"{k + 1} {m + 1} {k % 2 + 1} {4 * (m % 30) + k % 2} {4 * (m // 30 % 30)} {4 * (m // 900)}"
        )
    lines += ["\nBonds\n", *(f"{k + 1} {k + 1} {2 * k + 1} {2 * k + 2}" for k in range(count))]
    Path("a.data").write_text("\n".join(lines) + "\n")
    write_deck("bonds: {style: harmonic}")
    assert energies(mote)["bond"] == close(0.01 * count * (count - 1) / 2)
    assert energies(mote, "constraints.bonds=hydrogen")["bond"] == 0


def test_a_pair_that_a_hybrid_file_gives_to_another_style_is_not_mixed(mote):
    def write(row):
        rows = f"PairIJ Coeffs # hybrid\n\n1 1 lj/cut 0.1 1\n1 2 {row}\n2 2 lj/cut 0.2 1"
        write_data("a.data", [5, 6.5, 8], rows, masses=(12, 16), types=[1, 1, 2])

    write_deck("lj: {cutoff: 4}")
    write("none")
    assert energies(mote)["potential"] == close(lj(0.1, 1, 1.5))
    write("morse 1 1 2")
    assert "morse coefficients for types 1 and 2" in refusal(mote, "run={steps: 1, dt: 1}")
    morse = sum(math.exp(2 * (2 - r)) - 2 * math.exp(2 - r) for r in (1.5, 3))
    both = energies(mote, "forces.morse={cutoff: 4, partial: true}")
    assert both["potential"] == close(lj(0.1, 1, 1.5) + morse)


def test_a_cutoff_for_the_charges_is_passed_over_only_when_asked(mote):
    write_data("a.data", [5, 8], "Pair Coeffs # lj/cut/coul/cut\n\n1 0.2 3 10 2")
    write_deck("lj: {cutoff: 4}")
    assert "file_cutoffs: false" in refusal(mote)
    assert energies(mote, "forces.lj.file_cutoffs=false")["potential"] == close(lj(0.2, 3, 3))


def test_a_negative_multiplicity_shows_another_style(mote):
    sections = "Dihedral Coeffs\n\n1 1.5 -1 3\n\nDihedrals\n\n1 1 1 2 3 4"
    write_data("a.data", [5, 6, 7, 8], sections, links="1 dihedrals\n1 dihedral types")
    write_deck("dihedrals: {style: periodic}")
    assert "n = -1" in refusal(mote)


def test_joined_files_of_unlike_masses_do_not_share_a_type_unasked(mote):
    write_data("a.data", [5], "", masses=(63.546,))
    write_data("b.data", [8], "", masses=(58.693,))
    write_deck("lj: {cutoff: 4, epsilon: 0.2, sigma: 3}", "[{file: a.data}, {file: b.data}]")
    assert "separate_types" in refusal(mote)
    for change in ("system.1.separate_types=true", "types.1.mass=60"):
        assert energies(mote, change)["potential"] == close(lj(0.2, 3, 3))
