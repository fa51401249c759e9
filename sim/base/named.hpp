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

/// The entry under this name, added at the end if it is new.
template <class T>
T& entry_for(Named<T>& entries, const std::string& name) {
  for (auto& [key, value] : entries) {
    if (key == name) return value;
  }
  return entries.emplace_back(name, T{}).second;
}

}  // namespace mote
