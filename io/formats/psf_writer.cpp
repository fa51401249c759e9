#include "io/formats/psf_writer.hpp"

#include <fmt/format.h>

#include <map>

#include "sim/model/hydrogens.hpp"
#include "sim/model/leader_output.hpp"

namespace mote {
namespace {

std::string as_one_word(std::string name) {
  std::ranges::replace_if(
      name, [](unsigned char letter) { return letter <= ' '; }, '_');
  return name;
}

void write_psf_interactions(OutputFile& file, const System& system, size_t kind, const char* heading,
                            size_t numbers_per_line) {
  const BondedList& all = *system.topology.kinds().at(kind);
  file.write(fmt::format("\n{:10} !{}\n", all.total(), heading));
  size_t numbers = 0;
  for_interactions_of_each_piece(system, kind,
                                 [&](const System& piece, const BondedList& interactions, size_t /*before*/) {
                                   for (const int32_t tag : interactions.members)
                                     file.write(fmt::format(" {:9}{}", piece.id_range.first + tag + 1,
                                                            ++numbers % numbers_per_line == 0 ? "\n" : ""));
                                 });
  // CHARMM reads a line even for an empty list.
  if (numbers == 0 || numbers % numbers_per_line != 0) file.write("\n");
}

void write_psf_atoms(OutputFile& file, const System& system) {
  std::vector<bool> is_water(system.size());
  const Hydrogens hydrogens(system);
  for (const HydrogenGroup& group : hydrogens.hydrogen_groups()) {
    is_water[group.parent()] = group.is_water;
    for (const Hydrogen& hydrogen : group.hydrogens) is_water[hydrogen.tag] = group.is_water;
  }
  const BondedList& sites = system.topology.named(virtual_site_kind);
  for (size_t site = 0; site < sites.size(); ++site) is_water[sites[site][0]] = is_water[sites[site][1]];
  std::map<int64_t, int64_t> sizes;
  for (const int64_t molecule : system.molecule) ++sizes[molecule];

  for (int32_t tag = 0; tag < system.size(); ++tag) {
    const std::string name = as_one_word(system.type_names[system.type[tag]]);
    const int64_t molecule = system.molecule.empty() ? 0 : system.molecule[tag];
    const std::string residue = is_water[tag] ? "SOL" : molecule != 0 && sizes[molecule] == 1 ? name : "MOL";
    const AtomNames& names = system.names;
    file.write(
        fmt::format("{:10} {:<8} {:<8} {:<8} {:<8} {:<6} {:14.9f} {:14.8g} {:11}\n",
                    system.id_range.first + tag + 1, AtomNames::text(names.chain, tag, "SYS"),
                    std::to_string(!names.residue_number.empty() ? names.shown_residue(tag) : molecule) +
                        AtomNames::text(names.insertion_code, tag, ""),
                    as_one_word(AtomNames::text(names.residue, tag, residue)),
                    as_one_word(AtomNames::text(names.atom, tag, name)), name,
                    system.charge.empty() ? 0 : system.charge[tag], system.mass[tag], 0));
  }
}

}  // namespace

void write_psf(OutputFile& file, const System& system) {
  file.write(fmt::format("PSF EXT NAMD\n\n{:10} !NTITLE\n REMARKS written by Mote\n\n{:10} !NATOM\n", 1,
                         system.total()));
  for_each_piece(
      system, {}, [&](const System& piece, const State& /*state*/) { write_psf_atoms(file, piece); },
      PieceWith::interactions);
  write_psf_interactions(file, system, 0, "NBOND: bonds", 8);
  write_psf_interactions(file, system, 1, "NTHETA: angles", 9);
  write_psf_interactions(file, system, 2, "NPHI: dihedrals", 8);
  write_psf_interactions(file, system, 3, "NIMPHI: impropers", 8);
  // NAMD needs these too, with an entry for each atom in the list of further exclusions, though it is empty.
  file.write(fmt::format("\n{0:10} !NDON: donors\n\n\n{0:10} !NACC: acceptors\n\n\n{0:10} !NNB\n\n", 0));
  for (int32_t atom = 1; atom <= system.total(); ++atom)
    file.write(fmt::format("{:10}{}", 0, atom % 8 == 0 || atom == system.total() ? "\n" : ""));
  file.write(fmt::format("\n{0:10}{1:10} !NGRP NST2\n{1:10}{1:10}{1:10}\n\n", 1, 0));
}

}  // namespace mote
