# Two disc galaxies meet on a parabolic orbit, throw out tidal tails, fall back and merge.
# It has two million bodies, and wants a GPU. Look at it with 'mote view', or make a movie with 'mote render'.
units: galactic
seed: 1
types:
  disc: {softening: 80 pc}
  bulge: {softening: 80 pc}
  halo: {softening: 250 pc}
system:
  - name: first
    galaxy: &spiral
      disc: {count: 400000, mass: 3.5e10, scale: 3, height: 0.6, toomre_q: 1.6}
      bulge: {count: 100000, mass: 1.0e10, scale: 0.6, cutoff: 10}
      halo: {kind: nfw, count: 500000, mass: 5.0e11, scale: 12, cutoff: 60}
    rotate: {axis: x, degrees: 15}
  - name: second
    galaxy: *spiral
    rotate: {axis: [1, 1, 0], degrees: 50}
    orbit: {around: first, pericentre: 12, e: 1, separation: 120}
forces:
  gravity: {method: fmm, accuracy: 1.0e-3}
run:
  - {time: 2.4 Gyr, dt: 4 Myr, blocks: {eta: 0.1, levels: 4}}
observe:
  - {kind: conservation}
output:
  log: {every: 5}
  snapshots: {every: 10, precision: float32}
view:
  types:
    disc: {color: '#9fc0ff'}
    bulge: {color: '#ffc98f'}
    halo: {visible: false}
  camera: {span: 170, elevation: 70}
  exposure: -3
