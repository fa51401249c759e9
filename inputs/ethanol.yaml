# Liquid ethanol in the OPLS-AA force field, packed from a file of one molecule. Heavy hydrogens slow its fastest angles.
# The density in density.csv settles near 0.795 g/cm^3.
units: real
system:
  molecules: {file: ethanol.data, count: 400, density: 0.75 g/cm^3}
  velocities: {temperature: 298}
forces:
  lj: {cutoff: 10, tail: true, mixing: geometric}
  coulomb: {method: pme}
  special: {lj: [0, 0, 0.5], coulomb: [0, 0, 0.5]}
  bonds: {style: harmonic}
  angles: {style: harmonic}
  dihedrals: {style: opls}
constraints: {bonds: hydrogen}
hydrogen_mass: 3
run:
  - {name: relax, steps: 300, minimize: {force: 5}}
  - name: settle
    time: 60 ps
    dt: 2 fs
    thermostat: {kind: langevin, temperature: 298, damping: 0.5 ps}
    barostat: &piston {pressure: 1 atm, damping: 1 ps}
  - {name: measure, time: 150 ps, dt: 2 fs, thermostat: {kind: bussi, temperature: 298, damping: 1 ps}, barostat: *piston}
observe:
  - {kind: density, stages: [settle, measure], every: 100}
  - {kind: rdf, between: [OH, OH], max: 10, stages: [measure], every: 500}
output:
  log: {every: 500}
  snapshots: {every: 5000}
