#include "viz/molecules/styled_system.hpp"

#include <fmt/format.h>

#include "kernels/core/errors.hpp"
#include "sim/builders/atom_selection.hpp"

namespace mote {
namespace {

constexpr double atom_radius = 1.5;

bool asks_for_styles(const ViewConfig& view, const ViewFrame& first) {
  const std::string color = view.color.value_or("type");
  return view.molecular.value_or(false) || !view.styles.empty() || view.center || view.water.has_value() ||
         (color_scheme_named(color) && first.column(color).empty());
}

bool has_organic_solute(const ShownAtoms& atoms) {
  const auto has = [&](const char* symbol) {
    return std::ranges::count(atoms.system.names.element, packed_name(symbol)) > 0;
  };
  return atoms.has_elements && atoms.has(AtomRole::other_solute) && has("C") && has("H");
}

bool selects_any(const std::vector<bool>& mask) {
  return std::find(mask.begin(), mask.end(), true) != mask.end();
}

/// A trajectory of one group may lack atoms that the deck's view names, so an empty selection is no error.
std::vector<bool> selection_in(StyledSystem& styled, const std::string& key, const std::string& selection) {
  std::vector<bool> mask = with_key(key, [&] { return select_atoms(styled.atoms.system, selection); });
  if (!selects_any(mask)) styled.warnings.push_back(key + " selects none of these atoms");
  return mask;
}

void apply_styles(StyledSystem& styled, const ViewConfig& view) {
  for (size_t index = 0; index < view.styles.size(); ++index) {
    const SelectionStyleConfig& style = view.styles[index];
    const std::string key = fmt::format("view.styles.{}", index);
    const std::vector<bool> mask = selection_in(styled, key + ".select", style.select);
    apply_style(style, mask, styled.styles);
    if (style.draw == Representation::ribbon && selects_any(mask) &&
        std::ranges::none_of(styled.backbone,
                             [&](const BackboneResidue& residue) { return mask[residue.guide]; }))
      styled.warnings.push_back(key + " draws no ribbon, since it selects no backbone atom CA, BB or C4'");
  }
}

std::vector<bool> atoms_to_center(StyledSystem& styled, const ViewConfig& view) {
  if (view.center) return selection_in(styled, "view.center", *view.center);
  const AtomRole wanted =
      styled.atoms.has(AtomRole::biopolymer) ? AtomRole::biopolymer : AtomRole::other_solute;
  return mapped(styled.atoms.roles, [&](AtomRole role) { return styled.is_molecular && role == wanted; });
}

double radius_of_solute(const StyledSystem& styled) {
  const State& state = styled.atoms.system.state;
  const std::vector<Vec3d> positions = styled.centering.value().centered(state.position, state.box, true);
  double radius = 0;
  for (int32_t atom = 0; atom < styled.atoms.size(); ++atom) {
    const AtomStyle& style = styled.styles[atom];
    const bool is_drawn = style.draw != Representation::hidden || style.has_ribbon;
    if (is_drawn && !style.obeys_water_key && styled.atoms.roles[atom] <= AtomRole::water)
      radius = std::max(radius, norm(positions[atom]));
  }
  return radius;
}

}  // namespace

std::shared_ptr<const StyledSystem> StyledSystem::of(const ViewFrame& first, const ViewConfig& view,
                                                     bool is_in_angstrom, double spacing) {
  const bool is_asked_for = asks_for_styles(view, first);
  const bool may_be_molecular = !first.names.residue.empty() && view.molecular.value_or(true);
  if (first.stride > 1 || (!is_asked_for && !may_be_molecular)) return nullptr;
  StyledSystem styled{ShownAtoms(first, is_in_angstrom, spacing)};
  const ShownAtoms& atoms = styled.atoms;
  styled.is_molecular = view.molecular.value_or(may_be_molecular && is_in_angstrom &&
                                                (names_a_solute(first.names) || has_organic_solute(atoms)));
  if (!is_asked_for && !styled.is_molecular) return nullptr;
  styled.has_solute = atoms.has(AtomRole::biopolymer) || atoms.has(AtomRole::other_solute);
  if (is_in_angstrom) styled.backbone = find_backbone(atoms);
  styled.styles = default_styles(atoms, styled.backbone, styled.is_molecular);
  apply_styles(styled, view);
  if (std::vector<bool> members = atoms_to_center(styled, view); selects_any(members)) {
    styled.centering.emplace(atoms, styled.backbone, std::move(members),
                             !view.center && !atoms.has(AtomRole::biopolymer));
    if (styled.is_molecular && styled.has_solute && styled.centering->holds_every_axis())
      styled.solute_radius = radius_of_solute(styled) + (atoms.has_elements ? atom_radius : spacing);
  }
  return std::make_shared<const StyledSystem>(std::move(styled));
}

}  // namespace mote
