# Rocky planets form from a ring of 200 embryos. Their density is so low that they are thirty times too wide, and
# grow in thousands of years, not millions. mergers.csv lists each collision, and 'mote view' draws the planets' orbits.
units: solar
seed: 1
system:
  - bodies: [{name: Sun, mass: 1, radius: 0.00465}]
  - belt: {count: 200, inner: 0.7, outer: 1.0, mass: 2 Mearth, e: 0.01, inclination: 0.3, density: 1.1e-4 g/cm^3}
forces:
  gravity: {}
run:
  - {time: 50000, integrator: hybrid, dt: 6 day, collisions: merge, remove: {beyond: 100}}
observe:
  - {kind: orbital_elements, every: 2000 yr}
  - {kind: conservation}
output:
  log: {every: 200 yr}
  snapshots: {every: 2000 yr}
view:
  camera: {span: 2.4, elevation: 40}
