#pragma once

#include <span>

#include "sim/config/view_config.hpp"

namespace mote {

/// The colouring that is no column: the light in each pixel of the glow.
constexpr const char* surface_density = "surface_density";

/// The colourings that go by what an atom is, and need no column.
enum class ColorScheme { type, element, resname, chain, sequence, secondary_structure };
constexpr std::array<const char*, 6> color_scheme_names = {"type",  "element",  "resname",
                                                           "chain", "sequence", "secondary_structure"};

std::optional<ColorScheme> color_scheme_named(std::string_view name);
/// Reads a colour as a deck writes it. Throws InputError.
Color color_named(const std::string& text);

/// The index of a type given by name or number.
std::optional<size_t> type_index(std::span<const std::string> type_names, std::string_view text);

/// Throws KeyError unless the view makes sense for these types and columns.
void check_view(const ViewConfig& view, std::span<const std::string> type_names,
                std::vector<std::string> columns);

}  // namespace mote
