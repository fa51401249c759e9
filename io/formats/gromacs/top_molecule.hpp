// A [ moleculetype ] of a GROMACS topology. Its lines are understood only if the system uses it.
#pragma once

#include "io/formats/gromacs/top_parameters.hpp"

namespace mote {

struct TopMolecule {
  std::string name;
  int64_t excluded_bonds = 0;
  std::vector<TopLine> atoms;
  Named<std::vector<TopLine>> directives;
};

/// The builder's index for each name of an atom type that is in use.
using TopTypes = std::map<std::string, int32_t>;

/// Adds the molecule once. Throws InputError.
void add_top_molecule(const TopMolecule& molecule, const TopParameters& parameters, TopTypes& types,
                      TopologyBuilder& builder);

}  // namespace mote
