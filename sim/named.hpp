#pragma once

#include <string>
#include <utility>
#include <vector>

namespace mote {

/// Entries under names that the user picks, in the deck's order.
template <class T>
using Named = std::vector<std::pair<std::string, T>>;

}  // namespace mote
