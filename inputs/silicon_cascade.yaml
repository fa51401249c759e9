# A collision cascade: one atom of cold silicon recoils with 2 keV, and a thermostat at the box's faces takes up
# the heat. defects.csv counts the vacancies and interstitials, and the log's dt shows how the steps were divided.
# Tersoff's silicon has thresholds of 10 to 20 eV (Miller et al., Radiat. Eff. Defects Solids 129, 127, 1994), for
# which Norgett, Robinson and Torrens's rule expects 40 to 80 pairs.
units: metal
types: {Si: {mass: 28.0855}}
system:
  lattice: {kind: diamond, constant: 5.432, cells: [28, 28, 28]}
  type: Si
  velocities: {temperature: 100}
groups:
  recoil: {sphere: {center: [21.728, 21.728, 21.728], radius: 1}}
  # With their periodic images, these three slabs line every face.
  side: {slab: {axis: x, max: 5}}
  front: {block: {min: [5, -1, -1], max: [200, 5, 200]}}
  floor: {block: {min: [5, 5, -1], max: [200, 200, 5]}}
forces:
  tersoff: {file: silicon_cascade.tersoff}
run:
  - {name: settle, time: 2 ps, dt: 1 fs, thermostat: {kind: bussi, temperature: 100, damping: 0.1 ps}}
  - name: cascade
    time: 10 ps
    dt: 1 fs
    adaptive: {max_distance: 0.02}
    recoil: {group: recoil, energy: 2 keV, direction: [7, 9, 11]}
    group_thermostats:
      - &bath {group: side, kind: bussi, temperature: 100, damping: 0.1 ps}
      - {<<: *bath, group: front}
      - {<<: *bath, group: floor}
observe:
  - {kind: defects, stages: [cascade], every: 100}
output:
  log: {every: 20}
