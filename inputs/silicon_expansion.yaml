# Silicon's thermal expansion, from the volume at zero pressure and five temperatures.
# results.csv holds each job's mean volume. The lattice constant is its cube root over 8, and grows by
# about 4e-6 of itself for each kelvin near 400 K, and 3e-6 near 1000 K.
units: metal
sweep:
  T: [300, 500, 700, 900, 1100]
types: {Si: {mass: 28.0855}}
system:
  lattice: {kind: diamond, constant: 5.431, cells: [8, 8, 8]}
  type: Si
  velocities: {temperature: $T}
forces:
  sw: {file: silicon_expansion.sw}
run:
  - name: settle
    time: 10 ps
    dt: 1 fs
    thermostat: &bath {kind: bussi, temperature: $T, damping: 0.1 ps}
    barostat: &piston {pressure: 0, damping: 1 ps}
  - {name: measure, time: 30 ps, dt: 1 fs, thermostat: *bath, barostat: *piston}
output:
  log: {every: 20}
