# A disc, bulge and halo of a million bodies, left alone for 1 Gyr: the test to pass before a merger means anything.
# The Lagrangian radii of each component should hold still. It wants a GPU.
units: galactic
seed: 1
system:
  galaxy:
    disc: {count: 300000, mass: 3.5e10, scale: 3, height: 0.6, toomre_q: 2}
    bulge: {count: 80000, mass: 1.0e10, scale: 0.6, cutoff: 10}
    halo: {kind: nfw, count: 600000, mass: 5.0e11, scale: 12, cutoff: 60}
groups:
  disc: {type: disc}
  bulge: {type: bulge}
  halo: {type: halo}
forces:
  gravity: {method: fmm, softening: 100 pc}
run:
  - {time: 1 Gyr, dt: 0.5 Myr}
observe:
  - {kind: lagrangian_radii, group: disc, fractions: [0.05, 0.1, 0.25, 0.5, 0.75, 0.9]}
  - {kind: lagrangian_radii, group: bulge, fractions: [0.05, 0.1, 0.25, 0.5, 0.75, 0.9]}
  - {kind: lagrangian_radii, group: halo, fractions: [0.05, 0.1, 0.25, 0.5, 0.75, 0.9]}
  - {kind: radial_profile, min: 0.5, max: 50, bins: 16}
  - {kind: conservation}
output:
  log: {every: 100 Myr}
view:
  types: {halo: {visible: false}}
  camera: {span: 40}
  exposure: -3
