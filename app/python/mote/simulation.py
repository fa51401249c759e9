"""A simulation that a script steers."""

import enum
import json
import numbers
import os
import shutil
import tempfile
import warnings
import weakref
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._core import DeviceArray, InputError
from .arrays import Reals, checked, checked_edges
from .particles import Particles
from .potentials import Potential, _adapted
from .progress import Progress
from .results import Table, load

if TYPE_CHECKING:
    from ase import Atoms

AnyPath = str | os.PathLike[str]
Device = Literal["auto", "gpu", "cpu"]
Precision = Literal["mixed", "double"]
Choice = TypeVar("Choice", bound=enum.Enum)

_CHECKPOINT = "checkpoint.h5"


def _chosen(choices: type[Choice], name: str, what: str) -> Choice:
    if name not in choices.__members__:
        raise InputError(f"{what}: unknown value {name!r}; use {', '.join(choices.__members__)}")
    return choices[name]


def _check_is_free(path: Path, overwrite: bool) -> None:
    if path.exists() and not overwrite:
        raise InputError(f"{path} already exists; pass overwrite=True to replace it")


def _goes_on(answer: object) -> bool:
    return not isinstance(answer, bool | np.bool_) or bool(answer)


def _frozen(array: NDArray[Any]) -> NDArray[Any]:
    # A change to one element would otherwise seem to reach the simulation.
    array.flags.writeable = False
    return array


@dataclass
class Picture:
    """A picture, which a notebook shows inline.

    Attributes:
        png: The contents of its file.
    """

    png: bytes

    def _repr_png_(self) -> bytes:
        return self.png

    def __repr__(self) -> str:
        return f"<Picture of {len(self.png)} bytes>"


class Simulation:
    """One system on one device, with the stages that it has run.

    Every value is in the deck's units, and every array is in the order of the ids. An array that it
    gives is a copy that cannot be changed: to move particles, assign a whole new array.

    Args:
        deck: A deck's path, or its keys as a dict. It needs no `run`.
        device: As the command's `--device`.
        system: Particles to use as the deck's only part, whose other keys still apply.
        potential: A force term in Python.
        set: Changes to the deck, by path, as in `{"forces.lj.cutoff": 3}`.
        out: A folder for the files that the command would write. With none, the tables are kept in memory,
            unless the deck asks for files of particles or pictures, which get a new folder.
        overwrite: Whether to replace the results in that folder.
        precision: As the command's `--precision`.
        threads: As the command's `--threads`.

    Raises:
        InputError: For a mistake, with the command's message.
    """

    def __init__(
        self,
        deck: AnyPath | Mapping[str, Any],
        device: Device = "auto",
        *,
        system: "Particles | Atoms | None" = None,
        potential: Potential | None = None,
        set: Mapping[str, Any] | None = None,
        out: AnyPath | None = None,
        overwrite: bool = False,
        precision: Precision | None = None,
        threads: int | None = None,
    ) -> None:
        options = self._take_options(device, precision, threads, out, overwrite, potential)
        changes = {} if system is None else self._write_first_particles(system)
        if potential is not None:
            changes["forces.python.cutoff"] = potential.cutoff
        self._begin(_core.Run.start(deck, changes | dict(set or {}), options), potential)

    @classmethod
    def resume(
        cls,
        folder: AnyPath,
        device: Device = "auto",
        *,
        potential: Potential | None = None,
        threads: int | None = None,
    ) -> "Simulation":
        """Goes on from the folder of a run, where its output then continues, or from one that `save` made.

        A potential in Python is not stored, and must be given again.
        """
        self = cls.__new__(cls)
        out = folder if Path(folder, "log.csv").exists() else None
        options = self._take_options(device, None, threads, out, False, potential)
        overrides = [] if potential is None else [f"forces.python.cutoff={potential.cutoff}"]
        self._begin(_core.Run.resume(Path(folder, _CHECKPOINT), overrides, options), potential)
        return self

    def _take_options(
        self,
        device: str,
        precision: str | None,
        threads: int | None,
        out: AnyPath | None,
        overwrite: bool,
        potential: Potential | None,
    ) -> _core.Options:
        if threads is not None and not (isinstance(threads, numbers.Integral) and 1 <= threads <= 4096):
            raise InputError("threads: this must be a whole number from 1 to 4096")
        self._evaluate = None if potential is None else _adapted(potential)
        return _core.options(
            _chosen(_core.DeviceKind, device, "device"),
            None if precision is None else _chosen(_core.Precision, precision, "precision"),
            threads or 0,
            None if out is None else Path(out).absolute(),
            overwrite,
            # The collector cannot see a reference from C++, and a potential may hold its simulation.
            None if self._evaluate is None else weakref.proxy(self._evaluate),
        )

    def _write_first_particles(self, system: "Particles | Atoms") -> dict[str, Any]:
        if not isinstance(system, Particles) and not hasattr(system, "get_chemical_symbols"):
            raise InputError("system: give mote.Particles or ASE's Atoms")
        folder = Path(tempfile.mkdtemp(prefix="mote-"))
        weakref.finalize(self, shutil.rmtree, folder, ignore_errors=True)
        particles = system if isinstance(system, Particles) else Particles.from_atoms(system)
        return particles._write(folder / _core.first_particles)

    def _begin(self, run: _core.Run, potential: Potential | None) -> None:
        self._run = run
        if (units := getattr(potential, "units", self.units)) != self.units:
            raise InputError(f"the potential is in {units} units, and the deck in {self.units}")
        self._warn(4)

    def _warn(self, depth: int = 3) -> None:
        for message in self._run.take_warnings():
            warnings.warn(message, stacklevel=depth)

    def run(
        self,
        *,
        callback: Callable[["Simulation"], object] | None = None,
        every: int | None = None,
        progress: bool | None = None,
        **stage: Any,
    ) -> None:
        """Runs one more stage, as in `run(steps=1000, dt=0.005)`.

        With no keys it finishes the stages that were stopped, or if there are none, runs the deck's own.
        Ctrl-C stops it at the end of a step, and is then raised. Other threads go on meanwhile.

        Args:
            callback: A function that takes the simulation, and may read it. It stops the run by returning
                `False`, or by raising an exception.
            every: The steps from one call of it to the next.
            progress: Whether to show a bar. By default only a notebook has one.
            **stage: The keys of an item of a deck's `run`.

        Raises:
            InputError: For a mistake in the keys.
            RunError: If the run fails, as in a blow-up.
        """
        is_count = isinstance(every, numbers.Integral) and 1 <= int(every) <= 1e15
        if not (every is None if callback is None else is_count):
            raise InputError("callback and every go together, and every is a whole number of steps from 1 up")
        call = None if callback is None else lambda: _goes_on(callback(self))
        try:
            with Progress(progress, self._evaluate is not None or callback is not None) as on_progress:
                self._run.run(stage or None, int(every or 0), call, on_progress)
        finally:
            self._warn()

    def set_state(
        self,
        positions: ArrayLike | None = None,
        velocities: ArrayLike | None = None,
        box: ArrayLike | None = None,
    ) -> None:
        """Replaces any of these at once, between two calls of `run`. It ends a stage that was stopped.

        A new box does not move the particles. Positions must keep any constraints.
        """
        shape = (len(self), 3)
        self._run.set_state(
            None if positions is None else checked(positions, "positions", shape),
            None if velocities is None else checked(velocities, "velocities", shape),
            None if box is None else checked_edges(box),
        )

    def on_device(self, name: Literal["positions", "velocities", "forces"]) -> DeviceArray:
        """Returns one of these arrays on the device, without passing it through the host."""
        return self._run.on_device(_chosen(_core.Vector, name, "on_device"))

    def __len__(self) -> int:
        return self._run.count()

    @property
    def positions(self) -> Reals:
        """Unwrapped, of shape (N, 3). They can be assigned."""
        return _frozen(self._run.positions())

    @positions.setter
    def positions(self, values: ArrayLike) -> None:
        self.set_state(positions=values)

    @property
    def velocities(self) -> Reals:
        """Of shape (N, 3). They can be assigned."""
        return _frozen(self._run.velocities())

    @velocities.setter
    def velocities(self, values: ArrayLike) -> None:
        self.set_state(velocities=values)

    @property
    def box(self) -> Reals | None:
        """Its three edges as rows, or None if there is no box. They, or three lengths, can be assigned."""
        edges = self._run.facts()["box"]
        return None if edges is None else _frozen(edges)

    @box.setter
    def box(self, values: ArrayLike) -> None:
        self.set_state(box=values)

    @property
    def forces(self) -> Reals:
        """Of shape (N, 3), without those of constraints."""
        return _frozen(self._run.forces())

    @property
    def energies(self) -> dict[str, float]:
        """The `kinetic`, `potential` and `total` energy, and each term's under its name in the log."""
        return self._run.measure()[0]

    @property
    def virial(self) -> Reals:
        """The terms' 3 x 3 sum of r f, with any tail correction. It is positive under compression."""
        virial = self._run.measure()[1]
        if virial is None:
            raise InputError("periodic gravity has no virial")
        return virial

    @property
    def stress(self) -> Reals:
        """Minus the 3 x 3 pressure tensor, with its kinetic part, in the deck's unit of pressure."""
        facts, velocities = self._run.facts(), self.velocities
        if facts["box"] is None or sum(facts["periodic"]) < facts["dimensions"]:
            raise InputError("the stress needs a box that is periodic along every axis; use the virial")
        whole = self._run.measure()[2]
        motion = (self.masses * velocities.T) @ velocities * facts["mv2_to_energy"]
        return np.asarray(
            -((self.virial if whole is None else whole) + motion)
            / np.diag(facts["box"]).prod()
            * facts["energy_density_to_pressure"]
        )

    @property
    def ids(self) -> NDArray[np.int64]:
        """Each particle's id. Bodies that merge or are removed drop out."""
        return _frozen(self._run.ids())

    @property
    def types(self) -> NDArray[np.str_]:
        """The name of each particle's type."""
        return _frozen(np.array(self._run.facts()["type_names"])[self._run.types()])

    @property
    def masses(self) -> Reals:
        """Each particle's mass."""
        return _frozen(self._run.masses())

    @property
    def step(self) -> int:
        """The steps so far, in all stages."""
        return int(self._run.facts()["step"])

    @property
    def time(self) -> float:
        """The simulated time."""
        return float(self._run.facts()["time"])

    @property
    def units(self) -> str:
        """The name of the deck's unit system."""
        return str(self._run.facts()["units"])

    @property
    def device(self) -> str:
        """The name of the device."""
        return str(self._run.facts()["device"])

    @property
    def out(self) -> Path | None:
        """The folder that it has written to, if any."""
        out: Path | None = self._run.facts()["out"]
        return out

    @property
    def tables(self) -> Mapping[str, Table]:
        """The log, each observable and any events so far, by the names of their files without `.csv`."""
        return self._tables(only_log=False)

    @property
    def log(self) -> Table:
        """The table `log`."""
        return self._tables(only_log=True).get("log", Table({}, None))

    def _tables(self, only_log: bool) -> Mapping[str, Table]:
        facts = self._run.facts()
        if facts["out"] is not None:
            return load(facts["out"])
        tables = self._run.tables(only_log).items()
        return {name: Table(columns, facts["units"], facts["dimensions"]) for name, columns in tables}

    def save(self, folder: AnyPath, overwrite: bool = False) -> None:
        """Writes a checkpoint in this folder, from which `Simulation.resume` goes on with the same bits.

        It needs a stage to have begun. The deck's input files must still be there on resuming.
        Tables in memory are not saved. A run with snapshots or pictures resumes only from its own folder.
        """
        path = Path(folder).absolute()
        if (path / "log.csv").exists():
            raise InputError(f"{folder} is the folder of a run, which keeps its own checkpoint")
        _check_is_free(path / _CHECKPOINT, overwrite)
        path.mkdir(parents=True, exist_ok=True)
        self._run.save(path / _CHECKPOINT)

    def write(self, file: AnyPath, overwrite: bool = False) -> None:
        """Writes the particles, in any format that `output.final` can have."""
        _check_is_free(Path(file), overwrite)
        self._run.write(file)

    def to_atoms(self) -> "Atoms":
        """Returns ASE's atoms. The units must be `metal` or `real`, and the types must be elements."""
        from ase import Atoms
        from ase.data import atomic_numbers
        from ase.units import fs

        symbols = self.types.tolist()
        if self.units not in ("metal", "real") or not atomic_numbers.keys() >= {*symbols}:
            raise InputError("ASE's atoms need metal or real units, and types that are elements; use write")
        charges = self._run.charges()
        return Atoms(
            symbols,
            self.positions,
            masses=self.masses,
            charges=charges if len(charges) else None,
            velocities=self.velocities / (fs * (1000 if self.units == "metal" else 1)),
            cell=self.box,
            pbc=self._run.facts()["periodic"],
        )

    def picture(self, size: tuple[int, int] = (800, 600), **view: Any) -> Picture:
        """Draws the particles, with these changes to the deck's `view`, as in `picture(color="speed")`."""
        changes = [f"view.{key}={json.dumps(value)}" for key, value in view.items()]
        with tempfile.TemporaryDirectory(prefix="mote-") as folder:
            self.write(f"{folder}/state.h5md")
            _core.render(f"{folder}/state.h5md", f"{folder}/drawn", f"{size[0]}x{size[1]}", changes)
            return Picture(next(Path(folder).glob("drawn/*.png")).read_bytes())

    def __repr__(self) -> str:
        return f"<Simulation of {len(self)} particles at step {self.step}, on {self.device}>"
