#pragma once

#include <map>

#include "viz/molecules/secondary_structure.hpp"
#include "viz/molecules/styled_system.hpp"

namespace mote {

/// Hands out the colours of one picture of a styled system, and notes what each stands for.
class AtomColors {
 public:
  /// `types` has each type's own colour, where the view gives one.
  AtomColors(const StyledSystem& styled, std::span<const SecondaryStructure> structure,
             std::vector<std::optional<Color>> types);

  /// These return an index into colors().
  int index_of(ColorScheme scheme, int32_t atom);
  int index_of(Color color);

  const std::vector<Color>& colors() const { return colors_; }
  /// Lists the colours that have a meaning, with those of one scheme together.
  Named<Color> legend() const;

 private:
  struct Entry {
    std::string label;
    int index = 0;
  };

  int64_t key_of(ColorScheme scheme, int32_t atom) const;
  std::pair<std::string, Color> describe(ColorScheme scheme, int64_t key);
  /// Returns the atom's residue among the backbone's, or -1.
  int32_t backbone_residue_of(int32_t atom) const;

  const StyledSystem& styled_;
  std::span<const SecondaryStructure> structure_;
  std::vector<std::optional<Color>> types_;
  std::vector<std::pair<size_t, size_t>> chains_;  ///< The first residue of each, and its end.
  std::map<std::pair<ColorScheme, int64_t>, Entry> entries_;
  std::map<uint32_t, int> indices_;
  std::vector<Color> colors_;
  std::array<size_t, color_scheme_names.size()> handed_out_{};
};

}  // namespace mote
