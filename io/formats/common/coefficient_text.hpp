// Coefficients as the text of a LAMMPS data file, which checkpoints also use.
#pragma once

#include <span>
#include "sim/model/coefficients.hpp"

namespace mote {

/// `heading` names the style of the whole section, or hybrid, or nothing. Without one style, a row may begin
/// with its own.
void add_coefficient_row(Coefficients& coefficients, std::string_view heading, std::vector<std::string> types,
                         std::span<const std::string_view> words);

std::string heading_of(const Coefficients& coefficients);
/// Returns the text that follows the row's types.
std::string words_of(const Coefficients& coefficients, const Coefficients::Row& row);

}  // namespace mote
