"""Runs the mote program as a user would, in a scratch folder."""

import functools
import importlib
import json
import os
import shutil
import subprocess
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any

import h5py
import numpy as np
import pytest
import references

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = os.environ.get("MOTE", str(ROOT / "build" / "mote"))
# A run that takes this many seconds has hung. AddressSanitizer makes some ten times as slow.
LONGEST_RUN = 3000 if "ASAN_OPTIONS" in os.environ else 300

MELT = """\
units: lj
system:
  lattice: {kind: fcc, cells: [5, 5, 6], density: 0.8442}
  velocities: {temperature: 1.44}
forces:
  lj: {cutoff: 2.5, shift: true, coefficients: [{types: [1, 1], epsilon: 1, sigma: 1}]}
run:
  - {name: warm, steps: 100, dt: 0.005, thermostat: {kind: langevin, temperature: 1, damping: 1}}
  - {name: measure, steps: 200, dt: 0.005}
output:
  log: {every: 20}
  snapshots: {every: 50}
  final: final.csv
"""


class Mote:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        (folder / "melt.yaml").write_text(MELT)

    @staticmethod
    def launcher(ranks: int) -> list[str]:
        return [os.environ.get("MOTE_MPIRUN", "mpirun"), "-n", str(ranks)]

    def command(self, *arguments: object, sets: tuple[str, ...] = (), ranks: int = 1) -> list[str]:
        changes = (word for change in sets for word in ("--set", change))
        return [*(self.launcher(ranks) if ranks > 1 else ()), PROGRAM, *map(str, arguments), *changes]

    def __call__(
        self, *arguments: object, sets: tuple[str, ...] = (), status: int = 0, ranks: int = 1
    ) -> subprocess.CompletedProcess[str]:
        command = self.command(*arguments, sets=sets, ranks=ranks)
        result = subprocess.run(command, cwd=self.folder, capture_output=True, text=True, timeout=LONGEST_RUN)
        assert result.returncode == status, result.stderr
        return result

    def with_self_halos(self, *arguments: object) -> dict[str, Any]:
        """Runs as one rank that is its own neighbour, and returns the traffic of the folder named last."""
        command = [*self.launcher(1), *self.command(*arguments)]
        environment = os.environ | {"MOTE_SELF_HALOS": "1"}
        result = subprocess.run(
            command, cwd=self.folder, capture_output=True, text=True, timeout=LONGEST_RUN, env=environment
        )
        assert result.returncode == 0, result.stderr
        return dict(json.loads(Path(self.folder, str(arguments[-1]), "summary.json").read_text())["traffic"])

    def files_in(self, folder: Path) -> dict[str, object]:
        found: dict[str, object] = {}
        for path in folder.iterdir():
            if path.suffix in (".h5md", ".hdf5"):
                with h5py.File(path) as file:
                    names: list[str] = []
                    file.visit(names.append)
                    for entry in (entry for entry in names if isinstance(file[entry], h5py.Dataset)):
                        values = np.asarray(file[entry][()])
                        is_text = values.dtype == object
                        found[f"{path.name}/{entry}"] = values.tolist() if is_text else values.tobytes()
                    if path.suffix == ".hdf5":
                        # A snapshot keeps the deck that wrote it, though the run was lengthened later.
                        del found[f"{path.name}/Mote/deck"]
                        found[path.name] = (file["Mote"].attrs["step"], file["Header"].attrs["Time"])
            elif path.name.startswith("copy_"):
                found |= {f"{path.name}/{key}": value for key, value in self.files_in(path).items()}
            elif path.name == "frames":
                found |= {picture.name: picture.read_bytes() for picture in path.glob("*.png")}
            elif path.suffix in (".csv", ".data", ".yaml"):
                found[path.name] = path.read_bytes()
        return found

    def results(self, name: str) -> dict[str, object]:
        """All of a run's output that must repeat exactly, from its folder or its only job's."""
        folder = self.run_folder(name)
        found = self.files_in(folder)
        for stage in json.loads((folder / "summary.json").read_text())["stages"]:
            found[stage["name"]] = [
                stage[key] for key in ("steps", "list_rebuilds", "energy_drift", "averages", "observables")
            ]
        return found

    def run_folder(self, name: str) -> Path:
        folder = self.folder / name
        return folder / "job_0000" if (folder / "manifest.csv").exists() else folder

    def start(self, *arguments: object, sets: tuple[str, ...] = (), ranks: int = 1) -> subprocess.Popen[str]:
        command = self.command(*arguments, sets=sets, ranks=ranks)
        pipe = subprocess.PIPE
        return subprocess.Popen(command, cwd=self.folder, stdout=pipe, stderr=pipe, text=True)


@functools.cache
def has_gpu() -> bool:
    return "none: " not in subprocess.run([PROGRAM, "info"], capture_output=True, text=True).stdout


@pytest.fixture
def mote(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> Mote:
    monkeypatch.chdir(tmp_path)
    return Mote(tmp_path)


@pytest.fixture(scope="session")
def viewer() -> None:
    if "viewer       none" in subprocess.run([PROGRAM, "info"], capture_output=True, text=True).stdout:
        assert os.environ.get("MOTE_REQUIRE_VIEWER") != "1", "this mote was built without the viewer"
        pytest.skip("this mote was built without the viewer")


@pytest.fixture
def module(monkeypatch: pytest.MonkeyPatch) -> ModuleType:
    """The package `mote`, from the program's build folder."""
    folder = Path(PROGRAM).parent / "python"
    if not (folder / "mote").exists():
        assert os.environ.get("MOTE_REQUIRE_PYTHON") != "1", "this mote was built without its Python module"
        pytest.skip("this mote was built without its Python module")
    monkeypatch.syspath_prepend(folder)
    monkeypatch.setenv("PYTHONPATH", str(folder), prepend=os.pathsep)
    return importlib.import_module("mote")


@pytest.fixture
def gromacs() -> Callable[..., str]:
    """Runs a command of GROMACS in double precision, and returns all that it prints."""
    if shutil.which("gmx_d") is None:
        pytest.skip("GROMACS is not installed")

    def run(command: str, typed: str = "") -> str:
        result = subprocess.run(["gmx_d", *command.split()], input=typed, capture_output=True, text=True)
        assert result.returncode == 0, result.stderr
        return result.stdout + result.stderr

    return run


@pytest.fixture
def plain_memory() -> None:
    if "ASAN_OPTIONS" in os.environ:
        pytest.skip("AddressSanitizer's own memory hides the program's")


@pytest.fixture
def reference() -> Path:
    folder = references.FOLDER
    if not folder.exists():
        assert os.environ.get("MOTE_REQUIRE_REFERENCE") != "1", f"{folder} is missing"
        pytest.skip(f"{folder} is missing")
    return folder


@pytest.fixture
def mpi(monkeypatch: pytest.MonkeyPatch) -> None:
    if "MPI          none" in subprocess.run([PROGRAM, "info"], capture_output=True, text=True).stdout:
        assert os.environ.get("MOTE_REQUIRE_MPI") != "1", "this mote was built without MPI"
        pytest.skip("this mote was built without MPI")
    # Open MPI refuses root, and more ranks than cores, and waits a second before it ends a failed job.
    for name, value in {
        "OMPI_ALLOW_RUN_AS_ROOT": "1",
        "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
        "OMPI_MCA_rmaps_base_oversubscribe": "1",
        "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",
        "OMPI_MCA_hwloc_base_binding_policy": "none",
        "OMPI_MCA_odls_base_sigkill_timeout": "0",
        "OMPI_MCA_pml": "ob1",
        # Otherwise mpirun looks into every X display, and dies if another test closes one meanwhile.
        "HWLOC_COMPONENTS": "-gl",
    }.items():
        monkeypatch.setenv(name, os.environ.get(name, value))


@pytest.fixture
def gpu() -> str:
    if not has_gpu():
        assert os.environ.get("MOTE_REQUIRE_GPU") != "1", "MOTE_REQUIRE_GPU is set, but there is no GPU"
        pytest.skip("there is no GPU")
    return "gpu"


@pytest.fixture(params=["cpu", "gpu"])
def device(request: pytest.FixtureRequest) -> str:
    return str(request.getfixturevalue("gpu")) if request.param == "gpu" else "cpu"


@pytest.fixture(params=sorted((ROOT / "inputs").glob("*.yaml")), ids=lambda path: path.stem)
def example(request: pytest.FixtureRequest) -> tuple[Path, tuple[str, ...]]:
    """An example deck, and changes that make it one short job with every feature that it uses."""
    import yaml

    config = yaml.safe_load(request.param.read_text())
    changes = ["output.log.every=5", "output.snapshots.every=10"]

    small = {"count": 200, "cells": [5, 5, 5], "chains": 8, "grid": 8}

    def shrink(node: object, path: str) -> None:
        for key, value in (
            node.items() if isinstance(node, dict) else enumerate(node) if isinstance(node, list) else ()
        ):
            if key in small:
                changes.append(f"{path}.{key}={small[key]}")
            shrink(value, f"{path}.{key}")

    shrink(config["system"], "system")
    for index, stage in enumerate(config["run"]):
        # A stage that limits its moves needs time to part the overlaps.
        changes += [f"run.{index}.time=null", f"run.{index}.steps={400 if 'max_move' in stage else 40}"]
        changes += [f"run.{index}.redshift=null"] if "redshift" in stage else []
    for index in (index for index, item in enumerate(config.get("observe", [])) if "max_lag" in item):
        changes += [f"observe.{index}.every=1", f"observe.{index}.max_lag=30 fs"]
    changes += [f"sweep.{variable}=1" for variable in config.get("sweep", {})]
    changes += ["copies=3"] if "copies" in config else []
    return request.param, tuple(changes)
