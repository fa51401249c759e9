// For checks between the keys of one section.
#pragma once

#include <fmt/format.h>

#include <optional>
#include <vector>

#include "kernels/core/errors.hpp"

namespace mote {

/// Collects the errors of one item of a list.
struct ItemErrors {
  std::string item;
  std::vector<KeyError>& errors;

  void add_if(bool is_wrong, const std::string& key, const std::string& message) const {
    if (is_wrong) errors.emplace_back(key.empty() ? item : item + "." + key, message);
  }

  /// Refuses a key where it does not apply, and gives it its default where it does.
  template <class T>
  void only_for(bool applies, const char* kinds, const char* key, std::optional<T>& value,
                const std::type_identity_t<std::optional<T>>& fallback) const {
    add_if(value && !applies, key, fmt::format("this is only for {}", kinds));
    if (applies && !value) value = fallback;
  }
};

}  // namespace mote
