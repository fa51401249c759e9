// Conversions between YAML text and Documents. No other file knows yaml-cpp.
#pragma once

#include <istream>

#include "sim/text/document.hpp"

namespace mote {

constexpr size_t max_deck_bytes = 4 << 20;
constexpr size_t max_deck_values = 500'000;  ///< After aliases are expanded.
constexpr int max_deck_depth = 32;

/// Each value's origin is "name:line". Throws InputError.
Document parse_yaml(std::istream& input, const std::string& name);

/// Parses the file of a potential, which may be far larger than a deck. A key that is a list is kept as its
/// text, such as "[0, 1]".
Document parse_yaml_model(std::istream& input, const std::string& name);

/// Parses a value typed on the command line, and gives all of it this origin.
Document parse_yaml_value(const std::string& text, const std::string& origin);

std::string to_yaml(const Document& document);
/// Returns a scalar as it is, and anything else on one line.
std::string to_inline_yaml(const Document& document);

}  // namespace mote
