// The parameters of each type of bond or angle, however the deck or its data file gave them.
#pragma once

#include "sim/forces/forces_config.hpp"
#include "sim/topology.hpp"

namespace mote {

struct LinkType {
  size_t style = 0;
  std::array<Ramp, 4> values;
};

struct LinkStyles {
  std::string noun;
  std::vector<std::string> names;
  std::vector<size_t> parameter_counts;  ///< Each style takes this many of the parameters, from the first.
  std::vector<std::string> parameters;
};

const LinkStyles& bond_styles();
const LinkStyles& angle_styles();

/// Throws KeyError.
std::vector<LinkType> resolve_links(const LinksConfig& config, const LinkStyles& styles, const Links& links);

}  // namespace mote
