# A distant third star, on a steeply inclined orbit, trades a binary's inclination for eccentricity and back.
# In orbital_elements.csv, e climbs to sqrt(1 - 5/3 cos^2 80) = 0.975 every 7,800 years, while a stays at 1 au.
units: solar
system:
  bodies:
    - {name: A, mass: 1}
    - {name: B, mass: 0.001, a: 1, e: 0.01, inclination: 80, argument: 90}
    - {name: C, mass: 1, a: 20}
forces:
  gravity: {}
run:
  - {time: 30000, integrator: hermite}
observe:
  - {kind: orbital_elements}
  - {kind: conservation}
output:
  log: {every: 50 yr}
