"""A simulation that a script steers."""

import enum
import json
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
# A run can resume only with its first particles, so they stay beside its checkpoint.
_START = "first_particles.txt"


def _chosen(choices: type[Choice], name: str, what: str) -> Choice:
    if name not in choices.__members__:
        raise InputError(f"{what}: unknown value {name!r}; use {', '.join(choices.__members__)}")
    return choices[name]


def _options(
    device: str,
    precision: str | None,
    threads: int | None,
    out: Path | None,
    overwrite: bool,
    potential: Potential | None,
) -> _core.Options:
    if threads is not None and not 1 <= threads <= 4096:
        raise InputError("threads: this must be from 1 to 4096")
    return _core.options(
        _chosen(_core.DeviceKind, device, "device"),
        None if precision is None else _chosen(_core.Precision, precision, "precision"),
        threads or 0,
        out,
        overwrite,
        None if potential is None else _adapted(potential),
    )


def _check_is_free(path: Path, overwrite: bool) -> None:
    if path.exists() and not overwrite:
        raise InputError(f"{path} already exists; pass overwrite=True to replace it")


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
        out: A folder for the files that the command would write. With none, the tables are kept in memory.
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
        self._out = None if out is None else Path(out).absolute()
        self._has_potential = potential is not None
        self._start: Path | None = None
        options = _options(device, precision, threads, self._out, overwrite, potential)
        changes = {} if system is None else self._write_start(system, overwrite)
        if potential is not None:
            changes["forces.python.cutoff"] = potential.cutoff
        try:
            self._run = _core.Run.start(deck, changes | dict(set or {}), options)
            if (units := getattr(potential, "units", self.units)) != self.units:
                raise InputError(f"the potential is in {units} units, and the deck in {self.units}")
        except Exception:
            if self._start is not None:
                self._start.unlink()
            raise
        self._lacks_folder = out is None and self._run.facts()["has_files"]
        self._warn()

    def _write_start(self, system: "Particles | Atoms", overwrite: bool) -> dict[str, Any]:
        if not isinstance(system, Particles) and not hasattr(system, "get_chemical_symbols"):
            raise InputError("system: give mote.Particles or ASE's Atoms")
        folder = self._out or Path(tempfile.mkdtemp(prefix="mote-"))
        if self._out is None:
            weakref.finalize(self, shutil.rmtree, folder, ignore_errors=True)
        folder.mkdir(parents=True, exist_ok=True)
        self._start = folder / _START
        _check_is_free(self._start, overwrite)
        return (system if isinstance(system, Particles) else Particles.from_atoms(system))._write(self._start)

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
        path = Path(folder).absolute()
        self = cls.__new__(cls)
        self._out = path if (path / "log.csv").exists() else None
        self._has_potential = potential is not None
        self._start = path / _START if (path / _START).exists() else None
        overrides = [f"system.0.file={json.dumps(str(self._start))}"] if self._start else []
        self._run = _core.Run.resume(
            path / _CHECKPOINT, overrides, _options(device, None, threads, self._out, False, potential)
        )
        self._lacks_folder = False
        if self._has_potential and "python" not in self.energies:
            raise InputError("the saved run had no potential in Python")
        self._warn()
        return self

    def _warn(self) -> None:
        for message in self._run.take_warnings():
            warnings.warn(message, stacklevel=3)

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
        if (callback is None) != (every is None) or (every is not None and not 1 <= every <= 1e15):
            raise InputError("callback and every go together, and every is a number of steps from 1 up")
        if self._lacks_folder:
            self._lacks_folder = False
            warnings.warn("the deck's snapshots and pictures need a folder: give out=", stacklevel=2)
        call = None if callback is None else lambda: callback(self)
        try:
            with Progress(progress, self._has_potential or callback is not None) as on_progress:
                self._run.run(stage or None, every or 0, call, on_progress)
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
        return len(self._run.ids())

    @property
    def positions(self) -> Reals:
        """Unwrapped, of shape (N, 3). They can be assigned."""
        return _frozen(self.on_device("positions").numpy())

    @positions.setter
    def positions(self, values: ArrayLike) -> None:
        self.set_state(positions=values)

    @property
    def velocities(self) -> Reals:
        """Of shape (N, 3). They can be assigned."""
        return _frozen(self.on_device("velocities").numpy())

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
        return _frozen(self.on_device("forces").numpy())

    @property
    def energies(self) -> dict[str, float]:
        """The `kinetic`, `potential` and `total` energy, and each term's under its name in the log."""
        return self._run.measure()[0]

    @property
    def virial(self) -> Reals:
        """The 3 x 3 sum of r f, which is positive under compression."""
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
        motion = (self.masses * velocities.T) @ velocities * facts["mv2_to_energy"]
        return np.asarray(
            -(self.virial + motion) / np.diag(facts["box"]).prod() * facts["energy_density_to_pressure"]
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
    def tables(self) -> Mapping[str, Table]:
        """The log, each observable and any events so far, by the names of their files without `.csv`."""
        if self._out is not None and (self._out / "log.csv").exists():
            return load(self._out)
        return {name: Table(columns, self.units) for name, columns in self._run.tables().items()}

    @property
    def log(self) -> Table:
        """The table `log`."""
        return self.tables.get("log", Table({}, None))

    def save(self, folder: AnyPath, overwrite: bool = False) -> None:
        """Writes a checkpoint in this folder, from which `Simulation.resume` goes on with the same bits.

        The deck's input files must still be there then. Tables in memory are not saved.
        """
        path = Path(folder).absolute()
        if (path / "log.csv").exists():
            raise InputError(f"{folder} is the folder of a run, which keeps its own checkpoint")
        _check_is_free(path / _CHECKPOINT, overwrite)
        path.mkdir(parents=True, exist_ok=True)
        self._run.save(path / _CHECKPOINT)
        if self._start is None:
            (path / _START).unlink(missing_ok=True)
        elif self._start != path / _START:
            shutil.copyfile(self._start, path / _START)

    def write(self, file: AnyPath, overwrite: bool = False) -> None:
        """Writes the particles, in any format that `output.final` can have."""
        _check_is_free(Path(file), overwrite)
        self._run.write(file)

    def to_atoms(self) -> "Atoms":
        """Returns ASE's atoms. The units must be `metal` or `real`, and the types must be elements."""
        from ase import Atoms
        from ase.units import fs

        if self.units not in ("metal", "real"):
            raise InputError("ASE's atoms need metal or real units")
        velocities = self.velocities / (fs * (1000 if self.units == "metal" else 1))
        periodic = self._run.facts()["periodic"]
        return Atoms(
            self.types.tolist(),
            self.positions,
            masses=self.masses,
            velocities=velocities,
            cell=self.box,
            pbc=periodic,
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
