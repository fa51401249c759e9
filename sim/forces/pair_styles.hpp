// What a deck may say of each pair potential.
#pragma once

#include "sim/forces/forces_config.hpp"

namespace mote {

struct PairParameter {
  enum class Mean { none, geometric, by_rule };
  enum class Range { any, not_negative, positive };

  std::string name, help;
  int energy = 0, length = 0, time = 0;  ///< The powers in its dimension.
  Range range = Range::any;
  Mean mean = Mean::none;
};

struct PairStyleInfo {
  std::string key, title, help;
  std::vector<PairParameter> parameters;
  std::string lammps_name;  ///< Of the style whose data files have these parameters, in order; or empty.

  bool mixes() const { return !parameters.empty() && parameters.front().mean != PairParameter::Mean::none; }
};

const PairStyleInfo& info_of(PairStyle style);
/// A formula's are the names in it. Throws InputError for one that cannot be read.
std::vector<PairParameter> parameters_of(const PairConfig& config);
/// Its column in the log.
std::string energy_name(PairStyle style);

}  // namespace mote
