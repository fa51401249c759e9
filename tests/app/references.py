"""Decks for the cases of the reference data."""

import os
from pathlib import Path
from typing import Any

import yaml

FOLDER = Path(os.environ.get("MOTE_REFERENCE_DIR", Path(__file__).parents[3] / "shared/reference")).resolve()

NIST_LJ = "lj: {cutoff: 3, tail: true, epsilon: 1, sigma: 1}"
PME = "coulomb: {cutoff: 10, accuracy: ACCURACY}"
SPCE = (
    "lj: {cutoff: 10, tail: true, partial: true, "
    "coefficients: [{types: [1, 1], epsilon: 0.15539425928226844, sigma: 3.16555789}]}"
)
LINKS = "bonds: {style: harmonic}, angles: {style: %s}, dihedrals: {style: %s}"
NIST_CASES = ("1", "2", "3", "4", "triclinic")
TERMS = {
    **{f"nist-lj-{which}": NIST_LJ for which in NIST_CASES},
    "kob-andersen": "lj: {cutoff: 2.5, shift: true, coefficients: [{types: [1, 1], epsilon: 1, sigma: 1}, "
    "{types: [1, 2], epsilon: 1.5, sigma: 0.8, cutoff: 2}, "
    "{types: [2, 2], epsilon: 0.5, sigma: 0.88, cutoff: 2.2}]}",
    "kremer-grest": "wca: {epsilon: 1, sigma: 1}, special: {lj: [0, 1, 1]}, "
    "bonds: {style: fene, k: 30, r0: 1.5, epsilon: 1, sigma: 1}",
    "eam-cu": "eam: {file: HERE/Cu_u3.eam}",
    "eam-alloy-cuni": "eam: {file: HERE/CuNi.eam.alloy, elements: ELEMENTS}",
    "eam-fs-alfe": "eam: {file: HERE/AlFe_mm.eam.fs, elements: ELEMENTS}",
    "eam-fs-nialh": "eam: {file: HERE/NiAlH_jea.eam.fs, elements: ELEMENTS}",
    "si-sw": "sw: {file: HERE/Si.sw}",
    "si-tersoff": "tersoff: {file: HERE/Si.tersoff, elements: ELEMENTS}",
    **{f"nist-spce-{which}": f"{SPCE}, {PME}" for which in NIST_CASES},
    "nacl-madelung": PME,
    "peptide-charmm": f"lj: {{cutoff: 10, switch: 8}}, {PME}, {LINKS % ('charmm', 'charmm')}, "
    "impropers: {style: harmonic}",
    "ethanol-opls": f"lj: {{cutoff: 10, tail: true, mixing: geometric}}, {PME}, "
    f"{LINKS % ('harmonic', 'opls')}, special: {{lj: [0, 0, 0.5], coulomb: [0, 0, 0.5]}}",
}


def expected_of(case: str) -> dict[str, Any]:
    return dict(yaml.safe_load((FOLDER / "md" / case / "expected.yaml").read_text()))


def molecular_deck(case: str, accuracy: float) -> dict[str, Any]:
    expected = expected_of(case)
    folder = FOLDER / "md" / case
    elements = expected["force_field"]["pair"].get("type_to_element")
    terms = TERMS[case].replace("ELEMENTS", str(elements)).replace("ACCURACY", f"{accuracy:.1e}")
    return {
        "units": expected["units"]["name"],
        "system": {"file": str(folder / expected["structure"])},
        "forces": yaml.safe_load("{" + terms.replace("HERE", str(folder)) + "}"),
    }


def gravity_deck(case: str, forces: str = "gravity: {method: direct}") -> dict[str, Any]:
    file = FOLDER / f"gravity/{case}.csv"
    return {"units": "nbody", "system": {"file": str(file)}, "forces": yaml.safe_load("{" + forces + "}")}
