# The Kob-Andersen mixture, cooled from a liquid to where it relaxes in two steps.
# In self_scattering_A.csv the relaxation time is about 0.35 at T = 2, 1 at T = 1 and 100 at T = 0.5.
units: lj
system:
  lattice: {kind: fcc, cells: [10, 10, 10], density: 1.2}
  type: {A: 0.8, B: 0.2}
  velocities: {temperature: 4}
forces:
  lj:
    cutoff: 2.5
    shift: true
    coefficients:
      - {types: [A, A], epsilon: 1.0, sigma: 1.0}
      - {types: [A, B], epsilon: 1.5, sigma: 0.8, cutoff: 2.0}
      - {types: [B, B], epsilon: 0.5, sigma: 0.88, cutoff: 2.2}
run:
  - {name: melt, time: 50, dt: 0.002, thermostat: {kind: langevin, temperature: {from: 4, to: 2}, damping: 1}}
  - {name: hot, time: 50, dt: 0.004, thermostat: {kind: nose_hoover, temperature: 2, damping: 1}}
  - {name: cool, time: 100, dt: 0.004, thermostat: {kind: nose_hoover, temperature: {from: 2, to: 1}, damping: 1}}
  - {name: warm, time: 100, dt: 0.005, thermostat: {kind: nose_hoover, temperature: 1, damping: 1}}
  - {name: quench, time: 500, dt: 0.005, thermostat: {kind: nose_hoover, temperature: {from: 1, to: 0.5}, damping: 1}}
  - {name: age, time: 1500, dt: 0.005, thermostat: &cold {kind: nose_hoover, temperature: 0.5, damping: 1}}
  - {name: cold, time: 1500, dt: 0.005, thermostat: *cold}
  - {name: inherent, minimize: {force: 1.0e-3}}
observe:
  - {kind: self_scattering, group: A, k: 7.25, stages: [hot, warm, cold], every: {log: {per_decade: 10}}}
  - {kind: msd, group: A, stages: [hot, warm, cold], every: 200}
  - {kind: rdf, between: [A, A], stages: [cold], every: 2000}
output:
  log: {every: 200}
