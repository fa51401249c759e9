# A cube of solid argon in vacuum warms past its melting point, rounds into a droplet and starts to evaporate.
# No axis is periodic, so atoms that leave simply fly on.
units: real
seed: 1
types:
  Ar: {mass: 39.948}
box: {periodic: []}
system:
  lattice: {kind: fcc, cells: [10, 10, 10], density: 1.65 g/cm^3}
  type: Ar
  velocities: {temperature: 60 K}
forces:
  lj:
    cutoff: 1 nm
    shift: true
    coefficients:
      - {types: [Ar, Ar], epsilon: 0.996 kJ/mol, sigma: 0.3405 nm}
run:
  - {name: heat, time: 100 ps, dt: 10 fs, thermostat: {kind: langevin, temperature: 90 K, damping: 5 ps}}
  - {name: evaporate, time: 100 ps, dt: 10 fs}
output:
  log: {every: 100}
  snapshots: {every: 500}
  final: droplet.data
