# A bilayer of 288 DPPC lipids in Martini 2 water, at 323 K and no tension, grown from a patch of 18.
# The area per lipid in the summary is about 63 angstrom^2, and profile_phosphates.csv has a peak for each leaflet.
units: real
system:
  topology: bilayer.top
  coordinates: bilayer.gro
  replicate: [4, 4, 1]
  velocities: {temperature: 323}
groups:
  lipids: {select: resname DPPC}
  phosphates: {select: name PO4}
forces:
  lj: {cutoff: 1.1 nm, shift: true}
  coulomb: {method: reaction_field, dielectric: 15, epsilon_rf: 1.0e+30}  # Martini's epsilon_rf is infinite
run:
  - {name: minimize, steps: 500, minimize: {force: 1}}
  # The straight tails would pack into a gel that outlasts the run, so they melt before the box may shrink.
  - {name: melt, time: 200 ps, dt: 20 fs, thermostat: {kind: bussi, temperature: 400, damping: 1 ps}}
  - name: settle
    time: 2 ns
    dt: 20 fs
    thermostat: &bath {kind: bussi, temperature: 323, damping: 1 ps}
    barostat: &piston {kind: cell_rescaling, pressure: 1 bar, coupling: semi_isotropic, damping: 4 ps, bulk_modulus: 3300 bar}
  - {name: measure, time: 10 ns, dt: 20 fs, thermostat: *bath, barostat: *piston}
observe:
  - {kind: area_per_lipid, name: area, group: lipids, stages: [settle, measure], every: 500}
  - {kind: profile, group: phosphates, axis: z, stages: [measure], every: 500}
output:
  log: {every: 1000}
  snapshots: {every: 100 ps, format: xtc, group: lipids}
  final: final.gro
