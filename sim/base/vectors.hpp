#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <numeric>
#include <span>
#include <vector>

namespace mote {

/// Returns function(item) for each item, in order. The function may be a pointer to a member.
template <class Items, class Function>
auto mapped(const Items& items, const Function& function) {
  std::vector<std::decay_t<decltype(std::invoke(function, *std::begin(items)))>> results;
  results.reserve(std::size(items));
  for (const auto& item : items) results.push_back(std::invoke(function, item));
  return results;
}

template <class Real, size_t Count>
std::array<Real, Count> rounded_to(const std::array<double, Count>& values) {
  std::array<Real, Count> rounded{};
  for (size_t k = 0; k < Count; ++k) rounded.at(k) = static_cast<Real>(values.at(k));
  return rounded;
}

inline std::vector<int32_t> indices_below(size_t count) {
  std::vector<int32_t> indices(count);
  std::iota(indices.begin(), indices.end(), 0);
  return indices;
}

/// Returns the indices below `count` that pass the test, in order.
template <class Test>
std::vector<int32_t> indices_where(size_t count, const Test& test) {
  std::vector<int32_t> indices;
  for (int32_t index = 0; index < static_cast<int32_t>(count); ++index) {
    if (test(index)) indices.push_back(index);
  }
  return indices;
}

/// Keeps the values at these indices, which must be in order. An empty array stays empty.
template <class T>
void keep_only(std::vector<T>& values, std::span<const int32_t> indices) {
  if (values.empty()) return;
  for (size_t k = 0; k < indices.size(); ++k) values[k] = values[indices[k]];
  values.resize(indices.size());
}

}  // namespace mote
