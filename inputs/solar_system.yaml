# The Sun and eight planets for 100,000 years, from JPL Horizons' state for 9 September 2020, as
# osculating Jacobi elements. Tables of mean elements are no state: they put the period below off by 5%.
# 'mote plot' shows the eccentricities trading back and forth, Jupiter's and Saturn's every 54,000 years.
units: solar
system:
  bodies:
    - {name: Sun, mass: 1, radius: 0.00465}
    - {name: Mercury, mass: 1.6601e-7, a: 0.38710, e: 0.20563, inclination: 7.004, node: 48.31, argument: 29.19, mean_anomaly: 140.60}
    - {name: Venus, mass: 2.4478e-6, a: 0.72332, e: 0.00679, inclination: 3.395, node: 76.62, argument: 55.17, mean_anomaly: 277.50}
    - {name: Earth, mass: 3.0404e-6, a: 1.00000, e: 0.01671, inclination: 0.003, node: 176.50, argument: 286.52, mean_anomaly: 245.70}
    - {name: Mars, mass: 3.2272e-7, a: 1.52362, e: 0.09336, inclination: 1.848, node: 49.49, argument: 286.61, mean_anomaly: 19.46}
    - {name: Jupiter, mass: 9.5479e-4, a: 5.20377, e: 0.04864, inclination: 1.304, node: 100.52, argument: 273.41, mean_anomaly: 288.37}
    - {name: Saturn, mass: 2.8589e-4, a: 9.53968, e: 0.05490, inclination: 2.488, node: 113.60, argument: 339.07, mean_anomaly: 210.21}
    - {name: Uranus, mass: 4.3662e-5, a: 19.19265, e: 0.04723, inclination: 0.772, node: 74.01, argument: 96.91, mean_anomaly: 230.97}
    - {name: Neptune, mass: 5.1514e-5, a: 30.07605, e: 0.00875, inclination: 1.770, node: 131.78, argument: 272.43, mean_anomaly: 305.87}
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
