"""Compares two runs' folders, whose numbers may differ by rounding and whose other contents may not."""

import re
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from conftest import Mote

NUMBER = re.compile(r"(?<![\w.])(?:-?\d+\.?\d*(?:e[-+]?\d+)?|-?nan)(?![\w.])")


def datasets_in(path: Path) -> dict[str, Any]:
    found: dict[str, Any] = {}
    with h5py.File(path) as file:
        file.visititems(
            lambda name, item: found.update({name: item[()]}) if isinstance(item, h5py.Dataset) else None
        )
    return found


def columns_in(path: Path) -> dict[str, Any]:
    """A text file's words, and its numbers by the form of their line and their place in it."""
    forms = []
    columns: dict[str, list[float]] = {}
    for line in path.read_text().splitlines():
        forms.append(" ".join(NUMBER.sub("#", line).split()))
        for place, word in enumerate(NUMBER.findall(line)):
            columns.setdefault(f"{forms[-1]} [{place}]", []).append(float(word))
    return {"words": np.array(forms)} | {key: np.array(values) for key, values in columns.items()}


def contents_of(folder: str) -> dict[str, Any]:
    return {
        f"{path.name}: {key}": np.asarray(values)
        for path in Path(folder).iterdir()
        if path.suffix not in (".json", ".h5", ".lock") and not path.name.startswith(".")
        for key, values in (datasets_in(path) if h5py.is_hdf5(path) else columns_in(path)).items()
    }


def assert_same_files(folder: str, other: str, tolerance: float = 1e-10) -> None:
    found, expected = contents_of(folder), contents_of(other)
    assert found.keys() == expected.keys() and found
    for key, values in expected.items():
        if values.dtype.kind != "f":
            np.testing.assert_array_equal(found[key], values, err_msg=key)
            continue
        scale = np.nanmax(np.abs(values), initial=1)
        np.testing.assert_allclose(found[key], values, rtol=0, atol=tolerance * scale, err_msg=key)


def assert_repeats(mote: Mote, command: tuple[str, ...], stop: int) -> None:
    """Runs a command that ends in --out, and repeats it with a stop, with more output and on ranks."""
    mote(*command, "a")
    mote(*command, "b", sets=(f"run.steps={stop}",))
    mote(*command, "b", "--resume")
    assert mote.results("a") == mote.results("b")
    mote(*command, "often", sets=("output.log.every=1",))
    assert Path("often/final.csv").read_text() == Path("a/final.csv").read_text()
    mote(*command, "ranks", ranks=3)
    assert_same_files("ranks", "a")
