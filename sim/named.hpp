#pragma once

#include <string>
#include <utility>
#include <vector>

namespace mote {

/// Entries under names that the user picks, in the deck's order.
template <class T>
using Named = std::vector<std::pair<std::string, T>>;

/// A list that a deck may write as its only item.
template <class T>
struct OneOrMore : std::vector<T> {};

}  // namespace mote
