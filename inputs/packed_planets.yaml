# How long do three closely packed Neptunes last? Each of 10,000 copies draws its own spacing and phases, and ends at
# its first close encounter. In outcomes.csv, plot time against c_a - b_a and d_a - c_a.
units: solar
copies: 10000
system:
  bodies:
    - {name: star, mass: 1}
    - {name: b, mass: 5.0e-5, a: 1.00, e: 0.01}
    - {name: c, mass: 5.0e-5, a: 1.20, e: 0.01, inclination: 0.5, perturb: {a: 0.06, argument: 180, anomaly: 180}}
    - {name: d, mass: 5.0e-5, a: 1.46, e: 0.01, inclination: 1.0, perturb: {a: 0.06, argument: 180, anomaly: 180}}
forces:
  gravity: {}
run:
  - {time: 1.0e4, integrator: whfast, dt: 0.025, until: {encounter: 0.025 au, escape: 100 au}}
output:
  log: {every: 1000 yr}
