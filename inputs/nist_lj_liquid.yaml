# A state point of NIST's Lennard-Jones reference fluid: 500 atoms, T = 0.9, density 0.82, cutoff 3 with tail.
# NIST's Monte Carlo gives a potential energy of -5.7456 per atom (-2872.8 in all) and a pressure of 0.824.
# Compare the averages in summary.json.
units: lj
seed: 1
system:
  lattice: {kind: fcc, cells: [5, 5, 5], density: 0.82}
  velocities: {temperature: 3.0}
forces:
  lj:
    cutoff: 3.0
    tail: true
    coefficients:
      - {types: [1, 1], epsilon: 1.0, sigma: 1.0}
run:
  - {name: melt, steps: 2000, dt: 0.004, thermostat: {kind: langevin, temperature: 2.0, damping: 0.5}}
  - {name: cool, steps: 4000, dt: 0.004, thermostat: {kind: langevin, temperature: 0.9, damping: 0.5}}
  - {name: measure, steps: 100000, dt: 0.004, thermostat: {kind: langevin, temperature: 0.9, damping: 0.5}}
output:
  log: {every: 20}
  snapshots: {every: 2000}
