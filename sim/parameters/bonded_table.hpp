// The parameters of each type of bond, angle or torsion, however the deck or its data file gave them.
#pragma once

#include <limits>

#include "sim/config/forces_config.hpp"
#include "sim/model/topology.hpp"

namespace mote {

struct BondedType {
  size_t style = 0;
  std::array<Ramp, 4> values;  ///< In the style's own order, which is a data file's.
};

struct BondedStyles {
  struct Parameter {
    std::string name, help;
    int energy = 0, length = 0;  ///< The powers in its dimension.
    double least = -std::numeric_limits<double>::infinity(), most = std::numeric_limits<double>::infinity();
  };

  std::string noun;
  std::vector<std::string> names;
  std::vector<std::vector<size_t>> taken;  ///< By each style, from the parameters.
  std::vector<Parameter> parameters;
};

const BondedStyles& bond_styles();
const BondedStyles& angle_styles();
const BondedStyles& dihedral_styles();
const BondedStyles& improper_styles();

/// Only the types that some bonded interaction has are filled in. Throws KeyError.
std::vector<BondedType> resolve_interactions(const BondedConfig& config, const BondedStyles& styles,
                                             const BondedList& interactions);

/// For each type; nothing where neither the deck nor the data file says enough. Throws KeyError where they
/// contradict themselves.
std::vector<std::optional<BondedType>> find_bonded_parameters(const BondedConfig& config,
                                                              const BondedStyles& styles,
                                                              const BondedList& interactions);

/// Throws KeyError for a value of the term that no style in use has.
void check_values_are_used(const BondedConfig& config, const std::vector<BondedType>& types,
                           const BondedStyles& styles, const BondedList& interactions);

/// "12 bonds, harmonic", say.
std::string describe_interactions(const std::vector<BondedType>& types, const BondedStyles& styles,
                                  const BondedList& interactions);

}  // namespace mote
