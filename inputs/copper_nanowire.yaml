# A copper nanowire along [100], pulled until it yields by slip on {111} planes.
# stress_strain.csv has the curve, and structure_counts.csv the hcp atoms of the stacking faults.
units: metal
types: {Cu: {mass: 63.546}}
box: {periodic: [z]}
system:
  lattice: {kind: fcc, constant: 3.615, cells: [18, 18, 60]}
  type: Cu
  keep: {cylinder: {axis: z, radius: 30}}
  velocities: {temperature: 300}
forces:
  eam: {file: copper_nanowire.eam}
run:
  - {name: relax, minimize: {force: 1.0e-3, box: {z: 0}}}
  - name: settle
    time: 40 ps
    dt: 2 fs
    thermostat: {kind: langevin, temperature: 300, damping: 1 ps}
    barostat: {z: 0, damping: 2 ps}
  - name: pull
    time: 300 ps
    dt: 2 fs
    thermostat: {kind: nose_hoover, temperature: 300, damping: 0.2 ps}
    deform: {z: {engineering_rate: 1.0e9 /s}}
observe:
  - {kind: stress_strain, stages: [pull], area: 2827, every: 250}
  - {kind: structure_counts, stages: [pull], every: 2500}
output:
  log: {every: 500}
  snapshots: {every: 5000, format: extxyz, fields: [energy, cna]}
# The slice cuts away the near half of the surface, and with the sound crystal hidden the faults stand out.
view: {color: cna, hide_structures: [fcc], camera: {elevation: 10}, slice: {normal: [0, -1, 0]}}
