"""Checks that includes follow the order of tools/layers.txt, and that no folder has grown into a heap."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
SUFFIXES = {".cpp", ".hpp", ".cu", ".cuh", ".inc"}
MOST_MODULES = 15
# These top folders stand side by side, so neither may include the other.
APART = {"io", "viz"}


def read_layers(root: Path) -> list[str]:
    lines = (root / "tools/layers.txt").read_text().splitlines()
    return [line.split()[0] for line in lines if line.strip() and not line.startswith("#")]


def top_of(folder: str) -> str:
    return folder.partition("/")[0]


def faults_in(root: Path) -> Iterator[str]:
    layers = read_layers(root)
    modules: dict[str, set[str]] = {layer: set() for layer in layers}
    for top in sorted({top_of(layer) for layer in layers}):
        for path in sorted(path for path in (root / top).rglob("*") if path.suffix in SUFFIXES):
            name = path.relative_to(root)
            folder = name.parent.as_posix()
            if folder not in modules:
                yield f"{name}: its folder is not in tools/layers.txt"
                continue
            modules[folder].add(path.stem)
            for included in re.findall(r'^#include "([^"]+)"', path.read_text(), re.MULTILINE):
                other = included.rpartition("/")[0]
                if {top_of(folder), top_of(other)} == APART:
                    yield f"{name}: includes {included}, but io and viz must not know each other"
                elif other in modules and layers.index(other) > layers.index(folder):
                    yield f"{name}: includes {included}, which is in a later layer"
    for folder, stems in modules.items():
        if not 0 < len(stems) <= MOST_MODULES:
            yield f"{folder}: has {len(stems)} modules, and a layer may have 1 to {MOST_MODULES}"


def main() -> None:
    faults = list(faults_in(Path(sys.argv[1]) if len(sys.argv) > 1 else ROOT))
    sys.exit("\n".join(faults) if faults else 0)


if __name__ == "__main__":
    main()
