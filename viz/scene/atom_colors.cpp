#include "viz/scene/atom_colors.hpp"

#include "viz/molecules/element_styles.hpp"
#include "viz/scene/colors.hpp"

namespace mote {
namespace {

constexpr int64_t sequence_steps = 255;
constexpr int64_t off_the_backbone = -1;
constexpr int64_t nucleotide_key = 3;

std::string unpacked(int64_t name, std::string_view otherwise) {
  return AtomNames::text({name}, 0, otherwise);
}

}  // namespace

AtomColors::AtomColors(const StyledSystem& styled, std::span<const SecondaryStructure> structure,
                       std::vector<std::optional<Color>> types)
    : styled_(styled), structure_(structure), types_(std::move(types)) {
  for_each_chain(styled.backbone, [&](size_t first, size_t end) { chains_.emplace_back(first, end); });
}

int32_t AtomColors::backbone_residue_of(int32_t atom) const {
  const auto next_start = std::ranges::upper_bound(styled_.atoms.residue_starts, atom);
  const auto found = std::ranges::lower_bound(styled_.backbone, next_start[-1], {}, &BackboneResidue::guide);
  return found != styled_.backbone.end() && found->guide < *next_start
             ? static_cast<int32_t>(found - styled_.backbone.begin())
             : -1;
}

int64_t AtomColors::key_of(ColorScheme scheme, int32_t atom) const {
  const System& system = styled_.atoms.system;
  if (scheme == ColorScheme::type) return system.type[atom];
  if (scheme == ColorScheme::element) return system.names.element[atom];
  if (scheme == ColorScheme::resname) return system.names.residue[atom];
  const int32_t residue = backbone_residue_of(atom);
  if (residue < 0) return off_the_backbone;
  const int32_t chain = styled_.backbone[residue].chain;
  if (scheme == ColorScheme::chain) return chain;
  if (scheme == ColorScheme::secondary_structure)
    return styled_.backbone[residue].is_nucleotide ? nucleotide_key
                                                   : static_cast<int64_t>(structure_[residue]);
  const auto [first, end] = chains_[chain];
  return static_cast<int64_t>((residue - first) * sequence_steps / std::max<size_t>(end - first - 1, 1));
}

std::pair<std::string, Color> AtomColors::describe(ColorScheme scheme, int64_t key) {
  const System& system = styled_.atoms.system;
  const Color next = distinct_color(handed_out_.at(static_cast<size_t>(scheme))++);
  switch (scheme) {
    case ColorScheme::type:
      return {system.type_names[key],
              types_[key].value_or(styled_.is_molecular ? next : type_color(key, Look::spheres))};
    case ColorScheme::element:
      return {unpacked(key, "unknown"), element_style(key).color};
    case ColorScheme::resname:
      return {unpacked(key, "unknown"), next};
    case ColorScheme::chain:
      return {"chain " + AtomNames::text(system.names.chain, styled_.backbone[chains_[key].first].guide,
                                         std::to_string(key + 1)),
              next};
    case ColorScheme::sequence:
      return {key == 0                ? "first residue"
              : key == sequence_steps ? "last residue"
                                      : "",
              rainbow_color(static_cast<double>(key) / sequence_steps)};
    case ColorScheme::secondary_structure:
      break;
  }
  return {std::array{"coil", "helix", "strand", "nucleic acid"}.at(key),
          {std::array{0x9fc4d4U, 0xe8607cU, 0xf5c84cU, 0x52c48fU}.at(key)}};
}

int AtomColors::index_of(ColorScheme scheme, int32_t atom) {
  const bool has_elements = styled_.atoms.has_elements;
  if (scheme == ColorScheme::element && !has_elements) scheme = ColorScheme::type;
  const std::pair key(scheme, key_of(scheme, atom));
  if (scheme >= ColorScheme::chain && key.second == off_the_backbone)
    return index_of(ColorScheme::element, atom);
  const auto [entry, is_new] = entries_.try_emplace(key);
  if (is_new) {
    const auto [label, color] = describe(scheme, key.second);
    entry->second = {label, index_of(color)};
  }
  return entry->second.index;
}

int AtomColors::index_of(Color color) {
  if (!indices_.contains(color.rgb) && colors_.size() == most_listed_colors) return 0;
  const auto [entry, is_new] = indices_.try_emplace(color.rgb, static_cast<int>(colors_.size()));
  if (is_new) colors_.push_back(color);
  return entry->second;
}

Named<Color> AtomColors::legend() const {
  Named<Color> legend;
  // Ribbons have the later schemes, and matter most.
  for (size_t scheme = color_scheme_names.size(); scheme-- > 0;) {
    for (const auto& [key, entry] : entries_) {
      if (key.first == static_cast<ColorScheme>(scheme) && !entry.label.empty())
        legend.emplace_back(entry.label, colors_[entry.index]);
    }
  }
  return legend;
}

}  // namespace mote
