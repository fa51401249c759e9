# Silicon's elastic constants, from a small neuroevolution potential that tools/make_silicon_nep.py has fitted
# to Stillinger and Weber's. The crystal is relaxed, strained three times and relaxed each time, and last heated.
# In pressure_tensor.csv, take the last row of each stage. From `squeeze` to `stretch`, the strain grows by 0.004,
# and pressure_xx and pressure_yy fall by that times C11 and C12. In `shear`, pressure_xy is -0.002 times C44.
units: metal
types: {Si: {mass: 28.0855}}
system:
  lattice: {kind: diamond, constant: 5.4, cells: [6, 6, 6]}
  type: Si
forces:
  nep: {file: silicon_elastic.nep}
run:
  - {name: relax, minimize: {force: 1.0e-6, box: {pressure: 0}}}
  - {name: squeeze, strain: {x: -0.002}, minimize: &settle {force: 1.0e-6}}
  - {name: stretch, strain: {x: 0.004}, minimize: *settle}
  - {name: shear, strain: {x: -0.002, xy: 0.002}, minimize: *settle}
  - name: heat
    strain: {xy: -0.002}
    time: 10 ps
    dt: 1 fs
    thermostat: {kind: bussi, temperature: 300, damping: 0.1 ps}
    barostat: {pressure: 0, damping: 1 ps}
observe:
  - {kind: pressure_tensor}
output:
  log: {every: 100}
