"""Random parts among earlier ones, and regions that run through molecules."""

from pathlib import Path

import h5py
import numpy as np
import pytest

BALL = "{lattice: {kind: fcc, cells: [6, 6, 6], density: 1}, keep: {sphere: {radius: 3}}, type: A%s}"
GAS = "{random: {count: %d, box: %s, min_distance: 1}, type: B%s}"


def built(mote, text: str, *changes: str, ranks: int = 1) -> dict[str, np.ndarray]:
    Path("case.yaml").write_text(text + "\nrun: {steps: 0, dt: 0.001}\noutput: {final: end.h5md}\n")
    mote("run", "case.yaml", "--device", "cpu", "--overwrite", sets=changes, ranks=ranks)
    with h5py.File("out/case/end.h5md") as file:
        group = file["particles/trajectory"]
        found = {name: group[name][()] for name in ("species", "molecule", "charge") if name in group}
        return found | {"position": group["position/value"][0], "size": np.diag(group["box/edges/value"][0])}


def soft_deck(parts: str, box: str = "{}") -> str:
    return f"units: lj\nbox: {box}\nsystem: [{parts}]\nforces: {{soft: {{cutoff: 1, a: 1}}}}"


@pytest.mark.parametrize(
    ("ball", "gas", "periodic"),
    [
        ("", (200, [9.524] * 3, ""), [1, 1, 1]),
        (", position: [4, 0, 0]", (200, [9.524] * 3, ""), [1, 1, 1]),
        ("", (20, [4.7] * 3, ", replicate: [2, 2, 1], position: [0, 0, 4.7]"), [1, 1, 1]),
        (", rotate: {axis: x, degrees: 30}", (150, [8] * 3, ""), [0, 0, 0]),
    ],
    ids=["within", "moved", "replicated", "rotated"],
)
def test_min_distance_holds_against_earlier_parts(mote, ball, gas, periodic):
    box = "{}" if all(periodic) else "{periodic: []}"
    system = built(mote, soft_deck(f"{BALL % ball}, {GAS % gas}", box))
    is_gas = system["species"] == system["species"][-1]
    gaps = system["position"][is_gas, None] - system["position"][None, ~is_gas]
    gaps -= np.round(gaps / system["size"]) * system["size"] * periodic
    assert 1 - 1e-6 < np.linalg.norm(gaps, axis=2).min() < 1.05


def test_ranks_place_the_same_particles_among_earlier_parts(mote, mpi):
    deck = soft_deck(f"{BALL % ''}, {GAS % (200, [9.524] * 3, '')}")
    assert np.array_equal(built(mote, deck)["position"], built(mote, deck, ranks=2)["position"])


DROPLET = """\
units: real
system: {molecules: {model: spce, count: 216}, keep: {sphere: {radius: 7}}}
forces: {lj: {cutoff: 6}, coulomb: {method: reaction_field}}"""


def test_a_region_splits_no_molecule_unasked(mote):
    Path("case.yaml").write_text(DROPLET)
    message = mote("check", "case.yaml", status=2).stderr
    assert "split_molecules" in message
    counts = {}
    for choice, some in (("keep", np.any), ("remove", np.all)):
        system = built(mote, DROPLET, f"system.split_molecules={choice}")
        assert set(np.unique(system["molecule"], return_counts=True)[1]) == {3}
        assert system["charge"].sum() == pytest.approx(0, abs=1e-9)
        inside = np.linalg.norm(system["position"] - system["size"] / 2, axis=1) <= 7
        assert some(inside.reshape(-1, 3), axis=1).all()
        counts[choice] = len(inside) // 3
    assert f"runs through {counts['keep'] - counts['remove']} molecules" in message


def test_ranks_keep_the_same_molecules(mote, mpi):
    one, two = (built(mote, DROPLET, "system.split_molecules=keep", ranks=ranks) for ranks in (1, 2))
    assert np.array_equal(one["position"], two["position"])


def test_molecule_ids_hold_atoms_together_where_there_are_no_bonds(mote):
    def write(molecules: list[int]) -> None:
        box = "".join(f"0 9 {axis}lo {axis}hi\n" for axis in "xyz")
        atoms = "".join(f"{k + 1} {molecule} 1 {k + 1} 1 1\n" for k, molecule in enumerate(molecules))
        Path("a.data").write_text(f"four\n\n4 atoms\n1 atom types\n{box}\nAtoms # molecular\n\n{atoms}")

    deck = soft_deck("{file: a.data, remove: {slab: {axis: x, min: 3.5}}}")
    write([1, 1, 1, 1])
    assert len(built(mote, deck)["position"]) == 3
    write([1, 1, 2, 2])
    assert "runs through 1 molecule." in mote("check", "case.yaml", status=2).stderr
    assert len(built(mote, deck, "system.0.split_molecules=remove")["position"]) == 2
