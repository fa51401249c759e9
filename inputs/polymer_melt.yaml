# A Kremer-Grest melt of 50-bead chains, grown from random walks that are pushed apart.
# Bonds settle at 0.965, the pressure near 4.9, and the mean squared end-to-end distance wanders about 82.
units: lj
system:
  polymers: {chains: 640, beads: 50, density: 0.85}
  velocities: {temperature: 1}
forces:
  wca: {epsilon: 1, sigma: 1}
  bonds: {style: fene, k: 30, r0: 1.5, epsilon: 1, sigma: 1}
  special: {lj: [0, 1, 1]}
run:
  - name: push_off
    steps: 20000
    dt: 0.005
    max_move: 0.05
    thermostat: {kind: langevin, temperature: 1, damping: 1}
    forces: {wca: null, soft: {cutoff: 1.1225, a: {from: 0, to: 100}}}
  - {name: harden, steps: 2000, dt: 0.005, max_move: 0.05, thermostat: {kind: langevin, temperature: 1, damping: 1}}
  - {name: relax, time: 5000, dt: 0.01, thermostat: &bath {kind: langevin, temperature: 1, damping: 2}}
  - {name: measure, time: 2000, dt: 0.01, thermostat: *bath}
observe:
  - {kind: chain_size, every: 2000}
  - {kind: msd, stages: [measure], every: {log: {per_decade: 10}}}
output:
  log: {every: 500}
  snapshots: {every: 50000}
  final: melt.data
