"""Decks for the cases of reference/bio, and their known answers."""

import json
import lzma
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import references
import yaml
from numpy.typing import NDArray

if TYPE_CHECKING:
    from conftest import Mote

FOLDER = references.FOLDER / "bio"
KILOCALORIE = 4.184
SWITCHES = {
    "openmm_switch": "openmm",
    "charmm_switch": "charmm",
    "charmm_force_switch": "charmm_force",
    "gromacs_force_switch": "gromacs_force",
}
CASES = {
    "amber-ff14sb-octahedron": [],
    "amber-ff19sb-opc": [],
    "amber-gaff-vacuum": [],
    "amber-glycam-mixed14": [],
    "charmm36-peptide": ["plain_cutoff", "charmm_switch", "gromacs_force_switch"],
    "charmm36-popc-ljpme": ["unshifted"],
    "charmm-cgenff-lone-pair": [],
    "gromacs-oplsaa-tip4p": ["flexible", "shifted"],
    "gromacs-charmm27-posres": ["free"],
    "gromacs-martini-bilayer": [],
    "openmm-xml-tip5p": [],
    "benchmarks/dhfr": [],
    "benchmarks/apoa1": ["filled"],
}


@dataclass
class Case:
    name: str
    variant: str = ""

    def __post_init__(self) -> None:
        self.folder = FOLDER / self.name
        self.known = yaml.safe_load((self.folder / "expected.yaml").read_text())
        self.inputs = self.known["inputs"]
        self.forces_file = self.known["forces"]["file"]
        if self.variant:
            (own,) = (one for one in self.known["variants"] if one["name"] == self.variant)
            self.known |= {"settings": own["settings"], "energy": own["energy"]}
            self.inputs["coordinates"] = own["coordinates"]
            self.forces_file = own["forces"]

    def path(self, name: str) -> str:
        """Unpacks a compressed input into the present folder."""
        if not name.endswith(".xz"):
            return str(self.folder / name)
        Path(name[:-3]).write_bytes(lzma.decompress((self.folder / name).read_bytes()))
        return name[:-3]

    def deck(self, accuracy: float = 1e-8) -> dict[str, Any]:
        settings, box = self.known["settings"], self.known["box"]
        system: dict[str, Any] = {key: self.path(self.inputs[key]) for key in ("topology", "coordinates")}
        system |= {
            "parameters": [self.path(name) for name in self.inputs["parameters"]],
            "define": settings["defines"],
        }
        if "POSRES" in settings["defines"]:
            system["restraint_reference"] = self.path(self.inputs["restraint_reference"])
        cutoff = 10 * (settings["cutoff"] or 20)
        lj = {
            "cutoff": cutoff,
            "tail": settings["tail"],
            "shift": settings["vdw_modifier"] == "potential_shift",
        }
        if settings["switch_from"]:
            lj |= {"switch": 10 * settings["switch_from"], "switch_style": SWITCHES[settings["vdw_modifier"]]}
        if settings["vdw"] == "pme":
            lj |= {"method": "pme", "accuracy": accuracy}
        coulomb = {"method": settings["coulomb"], "dielectric": settings["dielectric"]}
        if settings["coulomb"] == "pme":
            coulomb["accuracy"] = accuracy
        if settings["epsilon_rf"] == "infinity":
            coulomb["epsilon_rf"] = 1e30
        deck: dict[str, Any] = {"units": "real", "system": system, "forces": {"lj": lj, "coulomb": coulomb}}
        if box and not box["in_coordinates"]:
            deck["box"] = {"size": [10 * box["vectors"][axis][axis] for axis in range(3)]}
        return deck

    def forces(self) -> tuple[NDArray[Any], NDArray[Any]]:
        """Returns the rows' indices, and their forces in real units."""
        rows = np.loadtxt(self.folder / self.forces_file, delimiter=",", skiprows=1)
        return rows[:, 0].astype(int) - 1, rows[:, 1:] / (10 * KILOCALORIE)


def write_deck(deck: dict[str, Any], name: str = "deck.yaml") -> str:
    Path(name).write_text(yaml.safe_dump(deck))
    return name


def evaluate(
    mote: "Mote", deck: dict[str, Any], *options: str, ranks: int = 1
) -> tuple[dict[str, float], NDArray[Any]]:
    """Returns the energies in kJ/mol, and the forces in real units."""
    result = mote("forces", write_deck(deck), "--csv", "forces.csv", "--overwrite", *options, ranks=ranks)
    energy = {name: KILOCALORIE * value for name, value in json.loads(result.stdout)["energy"].items()}
    return energy, np.loadtxt("forces.csv", delimiter=",", skiprows=1, ndmin=2)[:, 1:4]


def relative_error(forces: NDArray[Any], known: NDArray[Any]) -> float:
    return float(np.sqrt(np.mean((forces - known) ** 2) / np.mean(known**2)))
