"""Mote's potentials in ASE, and Python's in Mote."""

import copy
import gc
import shutil
import weakref
from pathlib import Path

import numpy as np
import pytest
from ase import Atoms, units
from ase.build import bulk, fcc111
from ase.calculators.eam import EAM
from ase.calculators.lj import LennardJones
from ase.filters import FrechetCellFilter
from ase.mep import NEB
from ase.optimize import BFGS
from ase.phonons import Phonons
from conftest import ROOT
from outputs import summary

COPPER = {"eam": {"file": ROOT / "inputs/copper_nanowire.eam"}}
ARGON = {
    "lj": {
        "cutoff": 8,
        "shift": True,
        "coefficients": [{"types": ["Ar", "Ar"], "epsilon": 0.0104, "sigma": 3.4}],
    }
}
SILICON = {"sw": "silicon_expansion.sw", "tersoff": "silicon_cascade.tersoff", "nep": "silicon_elastic.nep"}
SQUEEZE = {
    "steps": 40,
    "dt": 0.005,
    "thermostat": {"kind": "nose_hoover", "temperature": 60, "damping": 0.2},
    "barostat": {"pressure": 3000, "damping": 0.5},
}


def argon_by_ase():
    return LennardJones(sigma=3.4, epsilon=0.0104, rc=8)


def assert_alike(atoms, other, bound):
    twin = atoms.copy()
    twin.calc = other
    assert atoms.get_potential_energy() == pytest.approx(twin.get_potential_energy(), abs=bound)
    assert atoms.get_forces() == pytest.approx(twin.get_forces(), abs=bound)
    assert atoms.cell.rank < 3 or atoms.get_stress() == pytest.approx(twin.get_stress(), abs=bound)


@pytest.mark.parametrize("seed", range(16))
def test_any_cell_in_any_frame(mote, module, device, seed):
    random = np.random.default_rng(seed)
    atoms = bulk("Ar", a=5.3).repeat(random.integers(1, 4, 3))
    atoms.pbc = [seed % 16 < 8 or bool(seed >> axis & 1) for axis in range(3)]
    atoms.set_cell(atoms.cell @ np.linalg.qr(random.normal(size=(3, 3)))[0] * (-1) ** seed, scale_atoms=True)
    atoms.cell[2] += seed % 4 * atoms.cell[0] * atoms.pbc[0]
    atoms.calc = module.Calculator(ARGON, device)
    for change in range(5):
        atoms.positions += random.normal(0, 0.05, atoms.positions.shape)
        if change == 2:
            atoms.wrap()
        if change == 3:
            atoms.set_cell(atoms.cell @ (np.eye(3) + random.normal(0, 0.02, (3, 3))), scale_atoms=True)
        if change == 4 and len(atoms) > 1:
            del atoms[0]
        assert_alike(atoms, argon_by_ase(), 1e-10)


def test_a_slab_has_the_forces_of_ases_own_eam(mote, module, device):
    atoms = fcc111("Cu", (3, 3, 3), vacuum=6)
    atoms.rattle(0.08, seed=1)
    atoms.calc = module.Calculator(COPPER, device)
    twin = atoms.copy()
    twin.calc = EAM(potential=str(COPPER["eam"]["file"]), form="alloy")
    assert atoms.get_forces() == pytest.approx(twin.get_forces(), abs=1e-4)


@pytest.mark.parametrize("term", SILICON)
def test_the_optimiser_finds_silicons_lattice_from_its_primitive_cell(mote, module, device, term):
    atoms = bulk("Si", a=5.5)
    atoms.rattle(0.03, seed=1)
    atoms.calc = module.Calculator({term: {"file": ROOT / "inputs" / SILICON[term]}}, device)
    assert BFGS(FrechetCellFilter(atoms), logfile=None).run(fmax=1e-5, steps=100)
    assert atoms.cell.lengths() * 2**0.5 == pytest.approx(5.431, abs=0.01)


def test_phonons_and_a_vacancys_path(mote, module, device):
    frequencies = []
    for index, calculator in enumerate((module.Calculator(ARGON, device), argon_by_ase())):
        phonons = Phonons(bulk("Ar", a=5.3), calculator, supercell=(3, 3, 3), name=f"phonons{index}")
        phonons.run()
        phonons.read()
        frequencies.append(phonons.band_structure(np.array([[0.5, 0, 0.5]])))
    assert frequencies[0] == pytest.approx(frequencies[1], rel=1e-7)
    first = bulk("Cu", cubic=True).repeat(2)
    hole = first.pop(0).position
    images = [first.copy() for _ in range(5)]
    images[-1].positions[0] = hole
    for image in images:
        image.calc = module.Calculator(COPPER, device)
    band = NEB(images, method="improvedtangent")
    band.interpolate()
    assert BFGS(band, logfile=None).run(fmax=0.02, steps=100)
    energies = np.array([image.get_potential_energy() for image in images])
    assert energies.argmax() == 2 and energies == pytest.approx(energies[::-1], abs=2e-3)


def test_a_calculator_recovers_from_bad_atoms(mote, module):
    atoms = Atoms("Ar2", [[0, 0, 0], [0, 0, 4]], calculator=module.Calculator(ARGON))
    atoms.get_forces()
    for height, error in ((np.nan, module.InputError), (0, module.RunError)):
        atoms.positions[1, 2] = height
        for _ in range(2):
            with pytest.raises(error):
                atoms.get_forces()
    atoms.positions[1, 2] = 3.7
    assert_alike(atoms, argon_by_ase(), 1e-12)


@pytest.mark.parametrize("shake", [0, 0.01, 0.05])
def test_salts_primitive_cell_and_its_slab_have_their_ewald_sums(mote, module, device, shake):
    coulomb = {"coulomb": {"method": "pme", "cutoff": 6}}
    atoms = bulk("NaCl", "rocksalt", 5.64)
    atoms.set_initial_charges([1, -1])
    atoms.positions[0] += shake * np.array([1, 0.3, -0.2])
    atoms.calc = module.Calculator(coulomb, device)
    # The displacement's dipole lies in Lorentz's field.
    unit = units.Hartree * units.Bohr
    assert atoms.get_forces()[0, 0] == pytest.approx(
        4 * np.pi / 3 * unit * shake / atoms.get_volume(), rel=0.01, abs=1e-4
    )
    assert atoms.get_potential_energy() == pytest.approx(-1.747565 * unit / 2.82, rel=3e-4)
    slab = bulk("NaCl", "rocksalt", 5.64, cubic=True)
    slab.set_initial_charges(np.where(slab.numbers == 11, 1, -1))
    slab.center(vacuum=12, axis=2)
    boxed = slab.copy()
    slab.pbc[2] = False
    slab.calc, boxed.calc = module.Calculator(coulomb, device), module.Calculator(coulomb, device)
    assert slab.get_potential_energy() == pytest.approx(boxed.get_potential_energy(), rel=1e-4)
    assert module.Simulation({"units": "metal", "forces": coulomb}, system=slab).box == pytest.approx(
        slab.cell[:]
    )


def test_a_calculator_keeps_to_the_potential_that_it_was_given(mote, module):
    shutil.copy(COPPER["eam"]["file"], "copper.eam")
    forces = {"eam": {"file": "copper.eam"}}
    atoms = bulk("Cu", cubic=True)
    atoms.calc = module.Calculator(forces)
    forces.clear()
    energy = atoms.get_potential_energy()
    twin = copy.deepcopy(atoms)
    twin.translate(1)
    assert twin.get_potential_energy() == pytest.approx(energy)
    Path("copper.eam").unlink()
    atoms.cell *= 1.01
    with pytest.raises(module.InputError, match="has changed or gone"):
        atoms.get_forces()


def pair_energies(r2):
    return 2 * 0.0104 * ((3.4**2 / r2) ** 6 - (3.4**2 / r2) ** 3 - (3.4 / 8) ** 12 + (3.4 / 8) ** 6)


class ArgonInNumpy:
    cutoff = 8
    calls_left = 10**9

    def __call__(self, near):
        self.calls_left -= 1
        if self.calls_left == 0:
            raise ZeroDivisionError("mine")
        vectors, centers, positions = near.vectors.numpy(), near.centers.numpy(), near.positions.numpy()
        turns = (positions[near.neighbors.numpy()] - positions[centers] - vectors) @ np.linalg.inv(near.box)
        assert np.abs(turns - np.round(turns)).max() < 1e-6
        r2 = np.sum(vectors**2, axis=1)
        slopes = pair_energies(r2 + 1e-20j).imag / 1e-20
        return {
            "energies": np.bincount(centers, pair_energies(r2), len(positions)),
            "gradients": 2 * slopes[:, None] * vectors,
        }


def argon_in_torch(module):
    pytest.importorskip("torch")

    def model(vectors, centers, neighbors, types):
        return vectors.new_zeros(len(types)).index_add(0, centers, pair_energies(vectors.square().sum(dim=1)))

    return module.TorchPotential(model, 8)


def warm_argon(cells=2):
    atoms = bulk("Ar", a=5.3, cubic=True).repeat(cells)
    atoms.set_velocities(np.random.default_rng(1).normal(0, 2e-3 / units.fs, (len(atoms), 3)))
    return atoms


@pytest.mark.parametrize(("precision", "bound"), [("double", 1e-7), ("mixed", 2e-4)])
@pytest.mark.parametrize("kind", ["numpy", "torch", "ase"])
def test_a_potential_in_python_runs_as_the_built_in_one(mote, module, device, kind, precision, bound):
    makers = {
        "numpy": ArgonInNumpy,
        "torch": lambda: argon_in_torch(module),
        "ase": lambda: module.AsePotential(argon_by_ase()),
    }
    keys = {"system": warm_argon(), "precision": precision}
    own = module.Simulation({"units": "metal", "forces": ARGON}, device, **keys)
    deck = {"units": "metal", "output": {"snapshots": {"every": 20}}}
    given = module.Simulation(deck, device, potential=makers[kind](), out="a", **keys)
    for stage in (SQUEEZE, {"steps": 60, "dt": 0.01}, {"minimize": {"force": 1e-9}, "steps": 5}):
        own.run(**stage)
        given.run(**stage)
        assert given.positions == pytest.approx(own.positions, abs=bound)
    assert given.log["python"] == pytest.approx(own.log["potential"], rel=bound)
    assert given.stress == pytest.approx(own.stress, abs=1e4 * bound) and summary("a")["status"] == "done"
    assert "only in Python" in mote("run", "a/deck.resolved.yaml", status=2).stderr


@pytest.mark.parametrize("out", [None, "a"])
def test_an_exception_in_a_potential_takes_the_run_back(mote, module, device, out):
    potential = ArgonInNumpy()
    simulation = module.Simulation(
        {"units": "metal"}, device, system=warm_argon(), potential=potential, out=out
    )
    whole = module.Simulation({"units": "metal"}, device, system=warm_argon(), potential=ArgonInNumpy())
    for _ in range(2):
        before = simulation.positions
        potential.calls_left = 15
        with pytest.raises(ZeroDivisionError, match="mine"):
            simulation.run(**SQUEEZE)
        assert np.array_equal(simulation.positions, before)
        simulation.run(**SQUEEZE)
        whole.run(**SQUEEZE)
    assert np.array_equal(simulation.positions, whole.positions)
    assert np.array_equal(simulation.log["total"], whole.log["total"])


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda result: result | {"gradients": result["gradients"][1:]}, "gradients must have the shape"),
        (lambda result: result | {"energies": 1.0}, "energies must have the shape"),
        (lambda result: {"energies": result["energies"]}, "must return a dict"),
        (lambda result: result | {"gradients": result["gradients"] * np.nan}, "not finite"),
    ],
)
def test_a_potentials_mistakes_are_named(mote, module, device, spoil, message):
    class Spoilt(ArgonInNumpy):
        def __call__(self, near):
            return spoil(super().__call__(near))

    with pytest.raises((module.InputError, module.RunError), match=message):
        module.Simulation({"units": "metal"}, device, system=warm_argon(), potential=Spoilt())


@pytest.mark.parametrize("system", ["metal", "real"])
def test_atoms_come_back_as_they_went_in(mote, module, system):
    atoms = warm_argon()
    simulation = module.Simulation({"units": system, "forces": ARGON}, system=atoms)
    back = simulation.to_atoms()
    assert back.positions == pytest.approx(atoms.positions) and back.cell[:] == pytest.approx(atoms.cell[:])
    assert back.get_momenta() == pytest.approx(atoms.get_momenta(), rel=1e-9)
    in_ev = 1 if system == "metal" else units.kcal / units.mol
    assert simulation.energies["kinetic"] * in_ev == pytest.approx(atoms.get_kinetic_energy(), rel=1e-6)


def test_a_potential_keeps_its_cutoff_on_resuming_and_may_hold_its_simulation(mote, module):
    potential = ArgonInNumpy()
    potential.simulation = module.Simulation({"units": "metal"}, system=warm_argon(), potential=potential)
    potential.simulation.run(steps=2, dt=0.005)
    potential.simulation.save("saved")
    resumed = module.Simulation.resume("saved", potential=ArgonInNumpy())
    assert resumed.energies == potential.simulation.energies
    potential.cutoff = 9
    with pytest.raises(module.InputError, match="cutoff was 8"):
        module.Simulation.resume("saved", potential=potential)
    watched = weakref.ref(potential.simulation)
    del potential
    gc.collect()
    assert watched() is None


def test_torch_takes_the_devices_own_memory(mote, module, device):
    torch = pytest.importorskip("torch")
    simulation = module.Simulation({"units": "metal", "forces": ARGON}, device, system=warm_argon())
    array, expected = simulation.on_device("velocities"), simulation.velocities
    one, other = torch.from_dlpack(array), torch.from_dlpack(array)
    del simulation, array
    assert one.data_ptr() == other.data_ptr() and one.is_cuda == (device == "gpu")
    assert np.array_equal(one.cpu().numpy(), expected)
