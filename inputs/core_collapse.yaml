# A cluster of 1,024 equal stars relaxes until its core collapses, after about 330 time units. In lagrangian_radii.csv
# the inner radii shrink while the outer ones grow. Then binaries form, as binary_census.csv shows, and their heat ends the collapse.
units: nbody
seed: 1
system:
  plummer: {count: 1024}
forces:
  gravity: {}
run:
  - {time: 450, integrator: hermite}
observe:
  - {kind: lagrangian_radii}
  - {kind: binary_census}
  - {kind: density_center}
  - {kind: virial}
  - {kind: conservation}
output:
  log: {every: {time: 1}}
  snapshots: {every: {time: 10}}
