#include "sim/base/names.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <numeric>
#include <vector>

namespace mote {
namespace {

size_t edit_distance(std::string_view first, std::string_view second) {
  constexpr size_t longest_compared = 64;
  const std::string a = lowercase(first.substr(0, longest_compared));
  const std::string b = lowercase(second.substr(0, longest_compared));
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    size_t diagonal = row[0]++;
    for (size_t j = 0; j < b.size(); ++j) {
      const size_t replaced = diagonal + (letter == b[j] ? 0 : 1);
      diagonal = row[j + 1];
      row[j + 1] = std::min({replaced, row[j] + 1, row[j + 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

std::string lowercase(std::string_view text) {
  std::string result(text);
  for (char& letter : result) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  }
  return result;
}

std::string uppercase(std::string_view text) {
  std::string result(text);
  for (char& letter : result)
    letter = letter >= 'a' && letter <= 'z' ? static_cast<char>(letter - 'a' + 'A') : letter;
  return result;
}

bool same_name(std::string_view a, std::string_view b) {
  return a.size() == b.size() && lowercase(a) == lowercase(b);
}

bool is_plain_text(std::string_view text) {
  int continuations = 0;
  for (const unsigned char byte : text) {
    const int leading_ones = std::countl_one(byte);
    if (byte < ' ' || byte == 0x7f || leading_ones > 4 || (leading_ones == 1) != (continuations > 0)) {
      return false;
    }
    continuations = leading_ones > 1 ? leading_ones - 1 : continuations - leading_ones;
  }
  return !text.empty() && continuations == 0;
}

const std::string& nearest_name(std::string_view typed, std::span<const std::string> valid) {
  return *std::ranges::min_element(valid, {}, [&](const auto& name) { return edit_distance(typed, name); });
}

std::string suggestion(std::string_view typed, std::span<const std::string> valid) {
  if (valid.empty()) return "there are none to choose from";
  const std::string& nearest = nearest_name(typed, valid);
  if (edit_distance(typed, nearest) <= std::max<size_t>(1, (typed.size() + 1) / 3)) {
    return fmt::format("did you mean '{}'?", nearest);
  }
  constexpr size_t most_listed = 16;
  return fmt::format("the nearest is '{}', of: {}{}", nearest,
                     fmt::join(valid.first(std::min(valid.size(), most_listed)), ", "),
                     valid.size() > most_listed ? ", ..." : "");
}

}  // namespace mote
