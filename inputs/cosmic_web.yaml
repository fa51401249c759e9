# Dark matter in a box of 64 Mpc/h gathers into sheets, filaments and haloes, from redshift 49 until today. Look at it
# with 'mote view', and at its spectrum and haloes with 'mote plot'. On a GPU, --set system.density_field.grid=256
# shows the same structures with 64 times the bodies.
units: galactic
seed: 1
cosmology: {omega_m: 0.31, omega_lambda: 0.69, h: 0.68, redshift: 49}
system:
  density_field:
    grid: 64
    size: 64 Mpc/h
    eisenstein_hu: {omega_b: 0.049, n_s: 0.965}
    sigma8: 0.81
forces:
  gravity: {}
run:
  - {redshift: 0}
observe:
  - {kind: power_spectrum}
  - {kind: mass_function}
  - {kind: haloes}
output:
  snapshots: {every: {redshift: [49, 5, 3, 2, 1, 0.5, 0]}, precision: float32}
view:
  camera: {azimuth: -90, elevation: 90, field_of_view: 0, span: 66 Mpc/h}
  slice: {normal: [0, 0, 1], thickness: 16 Mpc/h}
