# Fluid argon's thermal conductivity, in two ways that should agree: from the heat current's fluctuations
# (conductivity.csv), and from the current that a small force drives (heat_current.csv). The summary has both.
# In reduced units the density is 0.6 and the temperature 1.35, where the conductivity is about 3.4: 0.064 W/(m K).
units: real
types: {Ar: {mass: 39.948}}
system:
  lattice: {kind: fcc, density: 1.0082 g/cm^3, cells: [10, 10, 10]}
  type: Ar
  velocities: {temperature: 161.7}
forces:
  lj: {cutoff: 8.5125, shift: true, epsilon: 0.23807, sigma: 3.405}
run:
  - {name: melt, time: 50 ps, dt: 10 fs, thermostat: {kind: bussi, temperature: 161.7, damping: 1 ps}}
  - {name: equilibrium, time: 10 ns, dt: 10 fs, thermostat: {kind: bussi, temperature: 161.7, damping: 20 ps}}
  - name: driven
    time: 2 ns
    dt: 10 fs
    thermostat: {kind: nose_hoover, temperature: 161.7, damping: 1 ps}
    heat_drive: [0, 0, 0.01]
observe:
  - {kind: conductivity, stages: [equilibrium], every: 5, max_lag: 4 ps}
  - {kind: viscosity, stages: [equilibrium], every: 5, max_lag: 4 ps}
  - {kind: heat_current, stages: [driven], every: 20}
output:
  log: {every: 1000}
