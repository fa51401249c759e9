# 64 independent copies of a small Kob-Andersen liquid, which share one GPU.
# log.csv, msd_A.csv and rdf_A_A.csv hold means across the copies, with error bars. outcomes.csv has a row for each.
units: lj
copies: 64
system:
  lattice: {kind: sc, cells: [10, 10, 10], density: 1.2}
  type: {A: 0.8, B: 0.2}
  velocities: {temperature: 2}
forces:
  lj:
    cutoff: 2.5
    shift: true
    coefficients:
      - {types: [A, A], epsilon: 1.0, sigma: 1.0}
      - {types: [A, B], epsilon: 1.5, sigma: 0.8, cutoff: 2.0}
      - {types: [B, B], epsilon: 0.5, sigma: 0.88, cutoff: 2.2}
run:
  - {name: melt, time: 20, dt: 0.002, thermostat: {kind: langevin, temperature: {from: 2, to: 0.8}, damping: 1}}
  - {name: settle, time: 100, dt: 0.005, thermostat: &bath {kind: bussi, temperature: 0.8, damping: 1}}
  - {name: measure, time: 200, dt: 0.005, thermostat: *bath}
observe:
  - {kind: msd, group: A, stages: [measure], every: 1000}
  - {kind: rdf, between: [A, A], stages: [measure], every: 4000}
output:
  log: {every: 1000}
