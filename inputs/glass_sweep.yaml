# A sweep of 128 jobs: the Kob-Andersen glass former, cooled to 8 temperatures with 16 seeds each.
# Run them together on one GPU with `mote run`, one with --job N, or all on a cluster with `sbatch glass_sweep.sbatch`.
# results.csv then holds each job's energy, pressure, diffusion coefficient and relaxation time.
units: lj
sweep:
  T: [2.0, 1.5, 1.0, 0.8, 0.7, 0.6, 0.55, 0.5]
  seed: {range: [1, 16]}
system:
  lattice: {kind: fcc, cells: [10, 10, 10], density: 1.2}
  type: {A: 0.8, B: 0.2}
  velocities: {temperature: 4.0}
forces:
  lj:
    cutoff: 2.5
    shift: true
    coefficients:
      - {types: [A, A], epsilon: 1.0, sigma: 1.0}
      - {types: [A, B], epsilon: 1.5, sigma: 0.8, cutoff: 2.0}
      - {types: [B, B], epsilon: 0.5, sigma: 0.88, cutoff: 2.2}
run:
  - {name: melt, time: 50, dt: 0.002, thermostat: {kind: langevin, temperature: 4.0, damping: 1.0}}
  - {name: cool, time: 5000, dt: 0.005, thermostat: {kind: langevin, temperature: $T, damping: 1.0}}
  - name: measure
    time: 5000
    dt: 0.005
    output: {snapshots: {every: {log: {per_decade: 10}}}}
observe:
  - {kind: self_scattering, group: A, k: 7.25, stages: [measure], every: {log: {per_decade: 10}}}
  - {kind: msd, group: A, stages: [measure], every: 2000}
output:
  log: {every: {time: 5}}
  snapshots: {every: never, fields: [position], precision: float32}
  checkpoint: {every_wall: 10 min}
  final: final.data
