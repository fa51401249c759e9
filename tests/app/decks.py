"""Small decks that between them use every kind of term and stage, for comparing two ways of running."""

import shutil
from pathlib import Path

import yaml

INPUTS = Path(__file__).resolve().parents[2] / "inputs"

LJ = "lj: {cutoff: 2.5, shift: true, coefficients: [{types: [1, 1], epsilon: 1, sigma: 1}]}"
LIQUID = "system: {lattice: {kind: fcc, cells: [4, 5, 9], density: 0.8442}, velocities: {temperature: 2}}"
BATH = "thermostat: {kind: bussi, temperature: 1.5, damping: 0.5}"
SHORT_RANGE = {
    "langevin": f"""
{LIQUID}
forces: {{{LJ}}}
run:
  - {{steps: 40, dt: 0.005, thermostat: {{kind: langevin, temperature: 1, damping: 1}}}}
  - {{steps: 30, dt: 0.005}}
observe: [{{kind: rdf}}, {{kind: msd, every: 10}}, {{kind: pressure_tensor}}]
""",
    "barostat": f"""
{LIQUID}
forces: {{{LJ}}}
run:
  - {{steps: 40, dt: 0.005, {BATH}, barostat: {{pressure: 8, damping: 0.5}}}}
  - {{steps: 30, dt: 0.005, thermostat: {{kind: nose_hoover, temperature: 1, damping: 0.5}}}}
""",
    "shear": f"""
{LIQUID}
box: {{tilt: [3.5, -1, 2]}}
forces: {{{LJ}}}
run:
  - {{minimize: {{force: 1.0e-8}}, steps: 30}}
  - {{steps: 40, dt: 0.002, {BATH}, deform: {{xy: {{engineering_rate: 1}}}}}}
""",
    "relaxed box": f"""
{LIQUID.replace("velocities:", "remove: {sphere: {radius: 1.5}}, velocities:")}
forces: {{{LJ}}}
run: [{{steps: 5, dt: 0.005}}, {{minimize: {{force: 1.0e-8, box: {{pressure: 0}}}}, steps: 30}}]
""",
    "walls": f"""
{LIQUID}
box: {{periodic: [x, y]}}
groups: {{floor: {{slab: {{axis: z, max: 2}}}}}}
forces: {{{LJ}, walls: [{{axis: z, side: high, kind: harmonic, epsilon: 10, cutoff: 1}}]}}
run: [{{steps: 60, dt: 0.005, hold: floor, {BATH}}}]
""",
    "dpd": """
system: {random: {count: 900, density: 3}, velocities: {temperature: 1}}
forces: {dpd: {cutoff: 1, temperature: 1, coefficients: [{types: [1, 1], a: 25, gamma: 4.5}]}}
run: [{steps: 40, dt: 0.02}]
""",
    "chains": """
system: {polymers: {chains: 30, beads: 20, angles: true, density: 0.85}, velocities: {temperature: 1}}
forces:
  soft: {cutoff: 1.1225, a: 30}
  bonds: {style: harmonic, k: 100, r0: 1}
  angles: {style: cosine, k: 1.5}
run: [{steps: 60, dt: 0.005, thermostat: {kind: langevin, temperature: 1, damping: 1}}]
observe: [{kind: chain_size}, {kind: structure_factor, bins: 5}]
""",
    "eam": """
units: metal
types: {Cu: {mass: 63.55}}
system: {lattice: {kind: fcc, cells: [4, 4, 10], constant: 3.6}, type: Cu, velocities: {temperature: 3000}}
forces: {eam: {file: copper_nanowire.eam}}
run: [{steps: 50, dt: 0.003}]
""",
    "silicon": """
units: metal
types: {Si: {mass: 28.09}}
system:
  lattice: {kind: diamond, cells: [3, 3, 9], constant: 5.43}
  type: Si
  velocities: {temperature: 5000}
forces: {sw: {file: silicon_expansion.sw}}
run: [{steps: 50, dt: 0.002}]
""",
    "rigid": """
units: real
system: {molecules: {model: spce, count: 300, density: 0.9 g/cm^3}, velocities: {temperature: 300}}
forces: {lj: {cutoff: 6}, ignore: [charges]}
run:
  - {minimize: {force: 1.0e-3}, steps: 20}
  - steps: 40
    dt: 4
    thermostat: {kind: bussi, temperature: 300, damping: 100}
    barostat: {pressure: 1, damping: 500}
""",
}


def write_deck(text: str, **more: object) -> str:
    """Writes case.yaml here, with the files that it may need."""
    for name in ("copper_nanowire.eam", "silicon_expansion.sw", "ethanol.data"):
        shutil.copy(INPUTS / name, name)
    output = {"log": {"every": 10}, "snapshots": {"every": 20}, "final": "final.csv"}
    Path("case.yaml").write_text(
        yaml.safe_dump({"units": "lj", "output": output} | yaml.safe_load(text) | more)
    )
    return "case.yaml"
