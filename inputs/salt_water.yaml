# One mole of sodium chloride for each litre of SPC/E water. The radial distributions show each ion's shell of
# waters: at 2.4 angstrom about sodium, and at 3.1 about chloride.
units: real
system:
  molecules: {model: spce, count: 2000, salt: 1.0}
  velocities: {temperature: 300}
forces:
  lj: {cutoff: 9, tail: true}
  coulomb: {method: pme}
run:
  - {name: melt, time: 2 ps, dt: 1 fs, thermostat: {kind: langevin, temperature: 300, damping: 50 fs}}
  - name: settle
    time: 30 ps
    dt: 2 fs
    thermostat: &bath {kind: nose_hoover, temperature: 300, damping: 0.2 ps}
    barostat: &piston {pressure: 1 atm, damping: 1 ps}
  - {name: measure, time: 100 ps, dt: 2 fs, thermostat: *bath, barostat: *piston}
observe:
  - {kind: density, stages: [measure], every: 100}
  - {kind: rdf, between: [Na, OW], max: 8, stages: [measure], every: 250}
  - {kind: rdf, between: [Cl, OW], max: 8, stages: [measure], every: 250}
  - {kind: msd, group: Na, stages: [measure], every: 250}
output:
  log: {every: 500}
  snapshots: {every: 5000}
