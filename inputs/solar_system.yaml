# The Sun and eight planets for 100,000 years, from their mean elements at J2000, rounded.
# 'mote plot' shows the eccentricities trading back and forth, Jupiter's and Saturn's every 54,000 years.
units: solar
system:
  bodies:
    - {name: Sun, mass: 1, radius: 0.00465}
    - {name: Mercury, mass: 1.6601e-7, a: 0.38710, e: 0.20564, inclination: 7.005, node: 48.33, argument: 29.13, mean_anomaly: 174.79}
    - {name: Venus, mass: 2.4478e-6, a: 0.72334, e: 0.00678, inclination: 3.395, node: 76.68, argument: 54.92, mean_anomaly: 50.38}
    - {name: Earth, mass: 3.0404e-6, a: 1.00000, e: 0.01671, argument: 102.94, mean_anomaly: 357.53}
    - {name: Mars, mass: 3.2272e-7, a: 1.52371, e: 0.09339, inclination: 1.850, node: 49.56, argument: 286.50, mean_anomaly: 19.39}
    - {name: Jupiter, mass: 9.5479e-4, a: 5.20289, e: 0.04839, inclination: 1.304, node: 100.47, argument: 274.25, mean_anomaly: 19.67}
    - {name: Saturn, mass: 2.8589e-4, a: 9.53668, e: 0.05386, inclination: 2.486, node: 113.66, argument: 338.94, mean_anomaly: 317.36}
    - {name: Uranus, mass: 4.3662e-5, a: 19.18916, e: 0.04726, inclination: 0.773, node: 74.02, argument: 96.94, mean_anomaly: 142.28}
    - {name: Neptune, mass: 5.1514e-5, a: 30.06992, e: 0.00859, inclination: 1.770, node: 131.78, argument: 273.18, mean_anomaly: 259.92}
forces:
  gravity: {}
run:
  - {time: 1.0e5, integrator: whfast, dt: 0.01, until: {escape: 100 au, every: 1000}}
observe:
  - {kind: orbital_elements}
  - {kind: conservation}
output:
  log: {every: 200 yr}
  final: final.csv
