// The parameters of each type of bond, angle or torsion, however the deck or its data file gave them.
#pragma once

#include <limits>

#include "sim/forces/forces_config.hpp"
#include "sim/topology.hpp"

namespace mote {

struct LinkType {
  size_t style = 0;
  std::array<Ramp, 4> values;  ///< In the style's own order, which is a data file's.
};

struct LinkStyles {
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

const LinkStyles& bond_styles();
const LinkStyles& angle_styles();
const LinkStyles& dihedral_styles();
const LinkStyles& improper_styles();

/// Only the types that some link has are filled in. Throws KeyError.
std::vector<LinkType> resolve_links(const LinksConfig& config, const LinkStyles& styles, const Links& links);

/// For each type; nothing where neither the deck nor the data file says enough. Throws KeyError where they
/// contradict themselves.
std::vector<std::optional<LinkType>> find_link_parameters(const LinksConfig& config, const LinkStyles& styles,
                                                          const Links& links);

/// Throws KeyError for a value of the term that no style in use has.
void check_values_are_used(const LinksConfig& config, const std::vector<LinkType>& types,
                           const LinkStyles& styles, const Links& links);

/// "12 bonds, harmonic", say.
std::string describe_links(const std::vector<LinkType>& types, const LinkStyles& styles, const Links& links);

}  // namespace mote
