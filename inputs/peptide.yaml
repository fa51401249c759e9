# A helix of ten alanines in water, with AMBER's ff99SB, from minimisation to production with steps of 4 fs.
# rmsd_backbone.csv shows how far the helix frays, and psi.csv stays near -35 degrees while its middle holds.
units: real
system:
  - {name: helix, topology: peptide.top, coordinates: peptide.gro}
  - molecules: {model: tip3p, around: helix, padding: 10, salt: 0.15}
groups:
  protein: {select: protein}
  heavy: {select: protein and not element H}
  backbone: {select: backbone}
  n6: {select: protein and resid 6 and name N}
  ca6: {select: protein and resid 6 and name CA}
  c6: {select: protein and resid 6 and name C}
  n7: {select: protein and resid 7 and name N}
forces:
  lj: {cutoff: 9, tail: true}
  coulomb: {method: pme}
constraints: {bonds: hydrogen}
hydrogen_mass: 3
run:
  - name: minimize
    steps: 500
    minimize: {force: 5}
    forces: &held {restraints: {group: heavy, k: 1000 kJ/mol/nm^2}}
  - name: heat
    time: 50 ps
    dt: 2 fs
    thermostat: {kind: langevin, temperature: {from: 50, to: 300}, damping: 1 ps}
    forces: *held
  - name: release
    time: 150 ps
    dt: 2 fs
    thermostat: &bath {kind: langevin, temperature: 300, damping: 1 ps}
    barostat: &piston {kind: cell_rescaling, pressure: 1 bar, damping: 2 ps}
    forces: {restraints: {group: heavy, k: {from: 1000 kJ/mol/nm^2, to: 0}}}
  - {name: production, time: 1 ns, dt: 4 fs, thermostat: *bath, barostat: *piston}
observe:
  - {kind: rmsd, group: backbone, every: 500}
  - {kind: torsion, name: psi, groups: [n6, ca6, c6, n7], every: 500}
  - {kind: density, stages: [release, production], every: 500}
output:
  log: {every: 500}
  snapshots: {every: 5 ps, format: xtc, group: protein}
  final: final.pdb
