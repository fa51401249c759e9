# A star cluster in equilibrium, followed for about three and a half crossing times by direct summation.
# In log.csv the total stays near -1/4, and the kinetic energy near +1/4.
units: nbody
seed: 1
system:
  plummer: {count: 65536}
forces:
  gravity: {method: direct, softening: 0.05, kernel: plummer}
run:
  - {time: 10, dt: 0.01}
output:
  log: {every: 10}
  snapshots: {every: 100}
  final: final.csv
