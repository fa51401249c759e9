# Rocky planets form from a ring of 200 embryos, with Jupiter outside it. The embryos are given a thousandth of rock's
# density, so that they are ten times too wide and grow in thousands of years, not millions. mergers.csv lists each collision.
units: solar
seed: 1
system:
  - bodies:
      - {name: Sun, mass: 1, radius: 0.00465}
      - {name: Jupiter, mass: 9.55e-4, radius: 0.000467, a: 5.2, e: 0.048}
  - belt: {count: 200, inner: 0.7, outer: 1.0, mass: 2 Mearth, e: 0.01, inclination: 0.3, density: 0.003 g/cm^3}
forces:
  gravity: {}
run:
  - {time: 20000, integrator: hybrid, dt: 6 day, collisions: merge, remove: {beyond: 100}}
observe:
  - {kind: orbital_elements, every: 1000 yr}
  - {kind: conservation}
output:
  log: {every: 200 yr}
  snapshots: {every: 1000 yr}
view:
  camera: {span: 4, elevation: 40}
