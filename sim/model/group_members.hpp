#pragma once

#include "kernels/core/errors.hpp"
#include "sim/base/names.hpp"
#include "sim/base/vectors.hpp"
#include "sim/model/system.hpp"

namespace mote {

/// A group's tags. `all` needs no definition. Throws InputError, with the nearest name, if there is none.
inline std::vector<int32_t> group_members(const System& system, const std::string& name) {
  std::vector<std::string> names = {"all"};
  for (const auto& [known, members] : system.groups) {
    if (known == name) return members;
    names.push_back(known);
  }
  if (name != "all") throw InputError("there is no group '" + name + "'; " + suggestion(name, names));
  return indices_below(system.size());
}

}  // namespace mote
