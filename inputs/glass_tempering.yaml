# Parallel tempering: 12 copies of a Kob-Andersen liquid, from T = 0.5 to 1, trade configurations with their neighbours.
# outcomes.csv gives each temperature's energy and exchange rate, tempering.csv who is where, and log.csv the coldest.
units: lj
copies: 12
system:
  lattice: {kind: sc, cells: [6, 6, 6], density: 1.2}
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
  - {name: melt, time: 20, dt: 0.002, thermostat: {kind: langevin, temperature: 2, damping: 1}}
  - name: settle
    time: 500
    dt: 0.005
    thermostat: {kind: langevin, temperature: 0.5, damping: 1}
    tempering: {highest: 1, every: 200}
  - name: measure
    time: 1000
    dt: 0.005
    thermostat: {kind: langevin, temperature: 0.5, damping: 1}
    tempering: {highest: 1, every: 200}
output:
  log: {every: 200}
