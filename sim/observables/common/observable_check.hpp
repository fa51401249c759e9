#pragma once

#include "kernels/core/errors.hpp"
#include "sim/config/observable_kind.hpp"

namespace mote {

/// One item of `observe` and the system that it is to watch. Every rank must make the same checks.
struct ObservableCheck {
  const ObservableConfig& settings;
  const System& system;
  std::string item;  ///< Its place in the deck.
  const Box& box = system.state.box;

  void refuse_if(bool is_wrong, const char* key, const std::string& message) const {
    if (is_wrong) throw KeyError(item + "." + key, message);
  }

  bool is_so_everywhere(bool here) const { return !system.id_range.allreduce_or(!here); }
};

}  // namespace mote
