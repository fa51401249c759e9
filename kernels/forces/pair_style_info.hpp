// A pair potential describes its deck keys with these types.
#pragma once

#include <span>
#include <string>
#include <vector>

namespace mote {

struct PairParameter {
  enum class Mean { none, geometric, by_rule };
  enum class Range { any, not_negative, positive };

  std::string name, help;
  int energy = 0, length = 0, time = 0;  ///< The exponents of its dimension.
  Range range = Range::any;
  Mean mean = Mean::none;  ///< The mixing rule for a pair of types that is not listed.

  static PairParameter well_depth() {
    return {"epsilon", "The depth of the well.", 1, 0, 0, Range::not_negative, Mean::geometric};
  }
  static PairParameter diameter() {
    return {"sigma", "Where the potential crosses zero.", 0, 1, 0, Range::not_negative, Mean::by_rule};
  }
};

struct PairStyleInfo {
  std::string key, title, help;
  std::vector<PairParameter> parameters;
  std::vector<std::string> lammps_names;  ///< Of the styles whose data files have these parameters, in order.
  bool is_soft = false;                   ///< It lets particles overlap, and falls to zero at the cutoff.
  /// Returns what is wrong with values that are each in range, or null.
  const char* (*objection)(std::span<const double> values) = nullptr;

  /// The first two parameters of a style that mixes are well_depth() and diameter().
  bool mixes() const { return !parameters.empty() && parameters.front().mean != PairParameter::Mean::none; }
};

}  // namespace mote
