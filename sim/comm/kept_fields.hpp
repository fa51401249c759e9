#pragma once

#include "sim/comm/archive.hpp"

namespace mote {

/// Saves or restores `count` items as one array of reals and one of integers. `describe(item, visit)` calls
/// visit() with the item's fields, whose order there is their order in the file.
template <class T, class Describe>
void keep_fields(Archive& archive, const std::string& name, std::vector<T>& items, size_t count,
                 const Describe& describe) {
  std::vector<double> reals;
  std::vector<int64_t> integers;
  size_t next_real = 0;
  size_t next_integer = 0;
  const bool restores = archive.restoring();
  const auto keep_number = [&]<class Number, class Word>(Number& value, std::vector<Word>& words,
                                                         size_t& next) {
    if (!restores) return words.push_back(static_cast<Word>(value));
    if (next == words.size()) Archive::fail(name);
    value = static_cast<Number>(words[next++]);
  };
  const auto keep_field = [&]<class Field>(Field& field) {
    if constexpr (std::is_same_v<Field, Vec3d>) {
      for (int axis = 0; axis < 3; ++axis) keep_number(field[axis], reals, next_real);
    } else if constexpr (std::is_floating_point_v<Field>) {
      keep_number(field, reals, next_real);
    } else if constexpr (std::is_integral_v<Field>) {
      keep_number(field, integers, next_integer);
    } else {
      for (auto& element : field) keep_number(element, integers, next_integer);
    }
  };
  const auto keep_words = [&] {
    archive.keep(name + "_reals", reals);
    archive.keep(name + "_integers", integers);
  };
  if (restores) keep_words();
  items.resize(count);
  for (T& item : items) describe(item, [&](auto&... fields) { (keep_field(fields), ...); });
  if (!restores) return keep_words();
  if (next_real != reals.size() || next_integer != integers.size()) Archive::fail(name);
}

}  // namespace mote
