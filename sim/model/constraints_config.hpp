// The deck's `constraints`, as typed values.
#pragma once

#include <optional>

namespace mote {

enum class HeldBonds { none, hydrogen, all };

struct ConstraintsConfig {
  bool water = true;
  HeldBonds bonds = HeldBonds::none;
  std::optional<double> oh, hoh;

  bool operator==(const ConstraintsConfig&) const = default;
  bool holds_any() const { return water || bonds != HeldBonds::none; }
};

}  // namespace mote
