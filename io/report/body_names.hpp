#pragma once

#include <map>

#include "sim/config/config.hpp"

namespace mote {

/// Returns, by id, the names that a deck gives its bodies. It stops at the first part whose ids it cannot
/// foresee.
inline std::map<double, std::string> body_names(const Config& config) {
  std::map<double, std::string> names;
  double id = 0;
  for (const PartConfig& part : config.system) {
    if (!part.keep.empty() || !part.remove.empty() ||
        !(part.bodies || part.belt || part.plummer || part.king))
      break;
    id += static_cast<double>(part.belt      ? part.belt->count
                              : part.plummer ? part.plummer->count
                              : part.king    ? part.king->count
                                             : 0);
    for (const BodyConfig& body : part.bodies.value_or(std::vector<BodyConfig>())) {
      ++id;
      if (body.name) names[id] = *body.name;
    }
  }
  return names;
}

}  // namespace mote
