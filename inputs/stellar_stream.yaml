# A faint globular cluster orbits a barred Milky Way for 3 Gyr, and leaves a thin stream along its orbit.
# bound_mass.csv follows what is left of it. Look at it with 'mote view'.
units: galactic
seed: 1
system:
  king: {count: 10000, w0: 4, mass: 3.0e4, half_mass_radius: 16 pc}
  type: star
  position: [8, 0, 16]
  velocity: [-45, 120, -15]
forces:
  gravity: {method: direct, softening: 2 pc}
  external:
    - {kind: milky_way}
    - {kind: bar, mass: 5.0e9, scale: 3.5, a: 0.5, b: 0.3, angle: 27, pattern_speed: 40}
run:
  - {time: 3 Gyr, dt: 0.2 Myr}
observe:
  - {kind: bound_mass}
  - {kind: density_center}
output:
  log: {every: 50 Myr}
  snapshots: {every: 100 Myr, precision: float32}
view:
  camera: {center: [0, 0, 0], span: 44, elevation: 20}
  exposure: 13
