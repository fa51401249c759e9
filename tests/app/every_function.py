"""A made-up GROMACS topology with every function that Mote reads, and positions for it."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

TOPOLOGY = """\
#define STIFF 0.15 2.0e5
[ defaults ]
1 RULE yes 0.6 0.7
[ atomtypes ]
A  BA 6 12.0 0.0 A VDW_A
B  BB 7 14.0 0.0 A VDW_B
S  BS 0  0.0 0.0 V 0 0
BA BA 6 12.0 0.0 A 0 0
BB BB 7 14.0 0.0 A 0 0
[ nonbond_params ]
A B 1 VDW_AB
[ pairtypes ]
B B 1 VDW_AB
[ bondtypes ]
BB BA 1 0.14 2.5e5
[ angletypes ]
BA BB BA 5 112 300 0.25 9000
[ dihedraltypes ]
X  BB BA X  9 10 1.5 1
X  BB BA X  9 70 2.5 3
BA BB 3 1 -2 3 -4 5 -6
[ dihedraltypes ]
BA BB 2 -170 40
[ cmaptypes ]
BA BB BA BB BA 1 24 24 \\
GRID
[ moleculetype ]
ZOO 3
[ atoms ]
1 A 1 ONE C1 1  0.3
2 B 1 ONE N2 1 -0.2
3 A 1 ONE C3 1  0.1 13.0
4 B 1 ONE N4 1 -0.4
5 A 2 TWO C5 1  0.2
6 B 2 TWO N6 1 -0.3
7 A 2 TWO C7 1  0.1
8 B 2 TWO N8 1  0.2
SITES
[ bonds ]
1 2 1
2 3 1 STIFF
3 4 2 0.15 7.0e6
4 5 5
5 6 1
6 7 1
7 8 1
1 8 6 0.6 500
[ pairs ]
1 4 1
2 5 1 VDW_A
2 6 1
3 7 1
[ angles ]
1 2 3 5
2 3 4 1 108 400
3 4 5 2 120 50
4 5 6 10 100 25
[ dihedrals ]
1 2 3 4 9
2 3 4 5 3
3 4 5 6 5 1 2 3 4
4 5 6 7 1 30 4 2
1 3 2 4 4 180 5 2
5 7 6 8 2
[ cmap ]
1 2 3 4 5 1
[ virtual_sites2 ]
9 1 2 1 0.3
10 1 3 2 0.05
[ virtual_sites3 ]
11 1 2 3 1 0.2 0.3
12 2 3 4 2 0.4 -0.08
13 3 4 5 3 110 0.09
14 4 5 6 4 0.2 -0.3 4
[ virtual_sites4 ]
15 5 4 6 7 2 0.9 1.1 0.08
[ virtual_sitesn ]
16 1 1 2 3 4 5 6
17 2 2 3 4 5 8
18 3 6 1 7 2 8 3
[ exclusions ]
EXCLUSIONS
[ position_restraints ]
1 1 100 200 300
2 2 1 0.02 400
3 2 5 0.01 500
4 2 6 0.02 600
[ system ]
every function
[ molecules ]
ZOO 3
"""
SITES = range(9, 19)


def write_gro(name: str, positions: NDArray[Any]) -> None:
    names = [f"{'CN'[k % 2]}{k + 1}" for k in range(8)] + [f"M{site}" for site in SITES]
    rows = [
        f"{k // 18 + 1:5}ZOO  {names[k % 18]:>5}{k + 1:5}" + "".join(f"{value:12.7f}" for value in row)
        for k, row in enumerate(positions)
    ]
    Path(name).write_text("\n".join(["made up", str(len(rows)), *rows, "6 6 6", ""]))


def write_files(rule: int = 2, seed: int = 1) -> dict[str, Any]:
    """Writes zoo.top, zoo.gro and reference.gro, with a molecule across a face of the box."""
    random = np.random.default_rng(seed)
    turns = np.linspace(-np.pi, np.pi, 24, endpoint=False)
    grid = np.add.outer(3 * np.sin(turns), np.cos(2 * turns)) + np.outer(np.cos(turns), np.sin(turns))
    words = {
        "RULE": str(rule),
        "GRID": " \\\n".join(" ".join(f"{value:.5f}" for value in row) for row in grid),
        "SITES": "\n".join(f"{site} S 2 TWO M{site} 1 {0.1 * (-1) ** site}" for site in SITES),
        "EXCLUSIONS": "\n".join(" ".join(map(str, range(site, 0, -1))) for site in SITES),
    }
    for name, (sigma, epsilon) in {"VDW_AB": (0.27, 0.9), "VDW_A": (0.3, 0.4), "VDW_B": (0.25, 0.6)}.items():
        powers = f"{4 * epsilon * sigma**6} {4 * epsilon * sigma**12}"
        words[name] = powers if rule == 1 else f"{sigma} {epsilon}"
    text = TOPOLOGY
    for word, value in words.items():
        text = text.replace(word, value)
    Path("zoo.top").write_text(text)
    helix = np.array(
        [[0.11 * k, 0.07 * np.cos(2.2 * k), 0.07 * np.sin(2.2 * k)] for k in range(8)] + [[0.3, 0, 0]] * 10
    )
    positions = np.concatenate([helix + start for start in ([5.6, 1, 1], [0.1, 1.5, 1.1], [5.9, 1.2, 0.5])])
    positions += random.normal(0, 0.008, positions.shape)
    write_gro("zoo.gro", positions % 6)
    write_gro("reference.gro", positions + random.normal(0, 0.04, positions.shape))
    return {
        "units": "real",
        "system": {"topology": "zoo.top", "coordinates": "zoo.gro", "restraint_reference": "reference.gro"},
        "forces": {"lj": {"cutoff": 25}, "coulomb": {"method": "reaction_field", "epsilon_rf": 20}},
    }
