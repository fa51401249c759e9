# An open cluster of 1,000 stars, a third of them in binaries, orbits the Milky Way for 100 Myr. In binary_census.csv,
# encounters break the soft binaries while the hard ones last. Stars that the tide carries off are listed in escapers.csv.
units: galactic
seed: 1
system:
  king: {count: 1000, w0: 5, half_mass_radius: 1 pc, masses: {kind: kroupa, max: 5}}
  binaries: {fraction: 0.33, min: 10 au, max: 5000 au}
  position: [8.2, 0, 0]
  velocity: [0, 230, 5]
forces:
  gravity: {}
  external: {kind: milky_way}
run:
  - {time: 100 Myr, integrator: hermite, remove: {beyond: 30 pc, every: 10000}}
observe:
  - {kind: binary_census}
  - {kind: binaries, every: 50 Myr}
  - {kind: lagrangian_radii}
  - {kind: conservation}
output:
  log: {every: 2 Myr}
  snapshots: {every: 10 Myr}
view:
  look: spheres
  camera: {follow: true, span: 0.012}
