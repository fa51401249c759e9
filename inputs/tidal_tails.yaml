# A loose globular cluster orbits in a Milky Way potential for 1 Gyr, and sheds a stream ahead of it and behind.
# bound_mass.csv drops at each pericentre. Look at it with 'mote view'.
units: galactic
seed: 1
system:
  king: {count: 50000, w0: 4, mass: 3.0e4, half_mass_radius: 18 pc}
  type: star
  position: [14, 0, 2]
  velocity: [0, 140, 40]
forces:
  gravity: {method: direct, softening: 2 pc}
  external:
    - {kind: nfw, mass: 5.4e11, scale: 15.6}
    - {kind: miyamoto_nagai, mass: 6.8e10, a: 3, b: 0.28}
    - {kind: hernquist, mass: 5.0e9, scale: 1}
run:
  - {time: 1 Gyr, dt: 0.2 Myr}
observe:
  - {kind: bound_mass}
  - {kind: density_center}
output:
  log: {every: 20 Myr}
  snapshots: {every: 50 Myr, precision: float32}
view:
  camera: {center: [0, 0, 0], span: 34, elevation: 65}
  exposure: 13
