# Rigid SPC/E water at 300 K and 1 atm, from nothing but this deck. The summary has the density, about 0.998 g/cm^3,
# and the diffusion constant, about 2.5e-4 angstrom^2/fs, which is 2.5e-9 m^2/s.
units: real
system:
  molecules: {model: spce, count: 1100, density: 1 g/cm^3}
  velocities: {temperature: 300}
forces:
  lj: {cutoff: 9, tail: true}
  coulomb: {method: pme, accuracy: 1.0e-4}
run:
  - {name: melt, time: 2 ps, dt: 1 fs, thermostat: {kind: langevin, temperature: 300, damping: 50 fs}}
  - name: settle
    time: 20 ps
    dt: 2 fs
    thermostat: &bath {kind: bussi, temperature: 300, damping: 0.5 ps}
    barostat: &piston {pressure: 1 atm, damping: 1 ps}
  - {name: measure, time: 500 ps, dt: 2 fs, thermostat: *bath, barostat: *piston}
observe:
  - {kind: density, stages: [settle, measure], every: 100}
  - {kind: msd, molecules: true, stages: [measure], every: 250}
  - {kind: rdf, between: [OW, OW], max: 10, stages: [measure], every: 1000}
output:
  log: {every: 500}
  snapshots: {every: 10000}
