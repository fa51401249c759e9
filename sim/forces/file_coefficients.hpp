#pragma once

#include <charconv>
#include <cmath>

#include "kernels/core/errors.hpp"
#include "sim/topology.hpp"

namespace mote {

/// Of a row of a data file's coefficients. Throws InputError.
inline std::vector<double> numbers_in(std::span<const std::string> words) {
  std::vector<double> numbers;
  for (const std::string& word : words) {
    const char* end = word.data() + word.size();
    const auto [stop, status] =
        std::from_chars(word.data() + (word.starts_with('+') ? 1 : 0), end, numbers.emplace_back());
    if (status != std::errc() || stop != end || !std::isfinite(numbers.back()))
      throw InputError("the data file's coefficients hold '" + word + "' where a number belongs");
  }
  return numbers;
}

}  // namespace mote
