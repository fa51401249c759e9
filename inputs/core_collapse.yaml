# A cluster of 1,024 equal stars relaxes until its core collapses, after about 275 time units.
# In lagrangian_radii.csv the inner radii shrink while the outer ones grow. A slight softening keeps binaries
# from taking all of the steps.
units: nbody
seed: 1
system:
  plummer: {count: 1024}
forces:
  gravity: {softening: 0.002}
run:
  - {time: 350, integrator: hermite, eta: 0.01}
observe:
  - {kind: lagrangian_radii}
  - {kind: density_center}
  - {kind: virial}
  - {kind: conservation}
output:
  log: {every: {time: 1}}
  snapshots: {every: {time: 10}}
