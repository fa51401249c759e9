# A Lennard-Jones crystal melts, and the liquid is then followed at constant energy.
# Look at the temperature and pressure in log.csv: near 0.9 and 1.9, with a steady total in the second stage.
units: lj
seed: 1
system:
  lattice: {kind: fcc, cells: [20, 20, 20], density: 0.8442}
  velocities: {temperature: 1.44}
forces:
  lj:
    cutoff: 2.5
    shift: true
    coefficients:
      - {types: [1, 1], epsilon: 1.0, sigma: 1.0}
run:
  - {name: warm, steps: 1000, dt: 0.005, thermostat: {kind: langevin, temperature: 0.9, damping: 1.0}}
  - {name: measure, steps: 10000, dt: 0.005}
output:
  log: {every: 100}
  snapshots: {every: 1000}
  final: final.csv
