# A Lennard-Jones melt of 16 million atoms, with a Slurm script that divides it among eight GPUs.
# To try it on a desktop: mpirun -n 2 mote run big_melt.yaml --set 'system.0.lattice.cells=[20,20,20]'
units: lj
system:
  lattice: {kind: fcc, cells: [160, 160, 160], density: 0.8442}
  velocities: {temperature: 1.44}
forces:
  lj: {cutoff: 2.5, shift: true, epsilon: 1, sigma: 1}
run:
  - {name: melt, steps: 2000, dt: 0.005}
  - {name: measure, steps: 200000, dt: 0.005}
observe:
  - {kind: rdf, max: 3, stages: [measure], every: 5000}
output:
  log: {every: 500}
