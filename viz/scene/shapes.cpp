#include "viz/scene/shapes.hpp"

#include "viz/molecules/element_styles.hpp"
#include "viz/scene/atom_colors.hpp"

namespace mote {
namespace {

class ShapeMaker {
 public:
  ShapeMaker(const SceneInfo& scene, const ViewConfig& view, std::span<const TypeStyleConfig> types,
             const ViewFrame& frame, const std::string& coloring, ColorRange range)
      : scene_(scene),
        styled_(*scene.styled),
        view_(view),
        types_(types),
        values_(coloring == "type" ? std::span<const float>() : frame.column(coloring)),
        value_offset_(frame.offset_of(coloring)),
        axis_(static_cast<int>(std::ranges::find(basic_columns, coloring) - basic_columns.begin())),
        range_(range),
        scheme_(color_scheme_named(coloring).value_or(ColorScheme::type)),
        shows_structures_(coloring == "cna"),
        positions_(place_atoms(frame)),
        structure_(assign_secondary_structure(styled_.backbone, positions_)),
        colors_(styled_, structure_, mapped(types, &TypeStyleConfig::color)) {}

  Shapes make() && {
    for_each_chain(styled_.backbone, [&](size_t first, size_t end) { add_ribbons(first, end); });
    add_atoms();
    shapes_.colors = colors_.colors();
    shapes_.legend = colors_.legend();
    return std::move(shapes_);
  }

 private:
  std::vector<Vec3d> place_atoms(const ViewFrame& frame) {
    shapes_.box = frame.box;
    if (!styled_.centering) return positions_in(frame);
    Box box = frame.box.value_or(Box{});
    box.origin -= frame.origin;
    const bool is_compact = styled_.centering->holds_every_axis() && !view_.box.value_or(true);
    std::vector<Vec3d> positions = styled_.centering->centered(positions_in(frame), box, is_compact);
    // The camera looks at the first frame's middle, which a barostat would otherwise move.
    for (Vec3d& position : positions) position += scene_.center - frame.origin;
    if (shapes_.box) shapes_.box->origin = scene_.center - box.along_edges({0.5, 0.5, 0.5});
    return positions;
  }

  int color_of(const StyleColor& own, int32_t atom, bool is_ribbon) {
    if (const Color* color = std::get_if<Color>(&own)) return first_listed_color + colors_.index_of(*color);
    const ColorScheme* own_scheme = std::get_if<ColorScheme>(&own);
    if (own_scheme == nullptr && !values_.empty()) {
      // A coordinate is that of the image that is drawn.
      const double value = axis_ < 3 ? positions_[atom][axis_] : values_[atom];
      const double place = range_.place_of(value + value_offset_);
      return place > 0 ? static_cast<int>(std::lround(std::min(place, 1.0) * (map_colors - 1))) : 0;
    }
    const ColorScheme scheme = own_scheme != nullptr ? *own_scheme : scheme_;
    // A ribbon stands for whole residues, which have no one type or element.
    return first_listed_color +
           colors_.index_of(
               is_ribbon && scheme <= ColorScheme::element ? ColorScheme::secondary_structure : scheme, atom);
  }

  void add_ribbons(size_t first, size_t end) {
    std::vector<RibbonResidue> run;
    for (size_t index = first; index < end; ++index) {
      const BackboneResidue& residue = styled_.backbone[index];
      const AtomStyle& style = styled_.styles[residue.guide];
      if (!style.has_ribbon) {
        shapes_.ribbons.add(std::exchange(run, {}));
        continue;
      }
      const bool is_thick = residue.is_nucleotide || !styled_.atoms.has_elements;
      run.push_back({.position = positions_[residue.guide],
                     .structure = structure_[index],
                     .radius = style.ribbon_radius.value_or(is_thick                ? 0.8F
                                                            : style.has_slim_ribbon ? 0.21F
                                                                                    : 0.3F),
                     .color = color_of(style.ribbon_color, residue.guide, true)});
      if (residue.has_peptide_atoms()) run.back().carbonyl = positions_[residue.o] - positions_[residue.c];
    }
    shapes_.ribbons.add(run);
  }

  Representation representation_of(int32_t atom) const {
    const AtomStyle& style = styled_.styles[atom];
    const bool is_hidden =
        style.draw == Representation::hidden || styled_.atoms.roles[atom] == AtomRole::virtual_site ||
        (style.obeys_water_key && !styled_.shows_water(view_)) ||
        !types_[styled_.atoms.system.type[atom]].visible ||
        (shows_structures_ &&
         std::ranges::count(view_.hide_structures, static_cast<LocalStructure>(values_[atom])) > 0);
    return is_hidden ? Representation::hidden : view_.bonds.visible ? style.draw : Representation::spheres;
  }

  /// An atom's radii as a full sphere, a ball and a stick, and that of the sticks between balls.
  struct Radii {
    double sphere, ball, stick, between_balls;
  };

  Radii usual_radii_of(int32_t atom) const {
    const ShownAtoms& atoms = styled_.atoms;
    const SceneInfo::Type& type = scene_.types[atoms.system.type[atom]];
    if (styled_.is_molecular && atoms.has_elements) {
      const double sphere = element_style(atoms.system.names.element[atom]).van_der_waals_radius;
      // Thin water lets the solute show through it.
      const double stick = atoms.roles[atom] == AtomRole::water    ? 0.08
                           : styled_.styles[atom].has_thick_sticks ? 0.36
                                                                   : 0.2;
      // An ion is far from the size of its neutral atom, and only needs to be seen.
      const double ion = std::clamp(styled_.solute_radius.value_or(scene_.radius) / 25, 0.55, 1.3);
      return {sphere, atoms.roles[atom] == AtomRole::ion ? ion : 0.24 * sphere, stick, 0.14};
    }
    if (!scene_.bonds) return {type.radius, 0.5 * type.radius, 0.4 * type.radius, 0.2 * type.radius};
    return {type.radius, type.ball_radius, 1.7 * scene_.stick_radius, scene_.stick_radius};
  }

  /// Returns the radii of an atom's sphere and of its sticks.
  std::pair<double, double> radii_of(int32_t atom, Representation draw) const {
    const Radii usual = usual_radii_of(atom);
    const std::optional<double> own = styled_.styles[atom].radius;
    if (draw == Representation::sticks) {
      const double radius = own.value_or(view_.bonds.radius.value_or(usual.stick));
      return {radius, radius};
    }
    const std::optional<double> by_type = types_[styled_.atoms.system.type[atom]].radius;
    const bool is_full = draw == Representation::spheres;
    return {own.value_or(by_type.value_or(is_full ? usual.sphere : usual.ball)) * view_.sphere_scale,
            view_.bonds.radius.value_or(is_full ? usual.stick : usual.between_balls)};
  }

  void add_atoms() {
    const ShownAtoms& atoms = styled_.atoms;
    std::vector<int32_t> places(atoms.size(), -1);
    std::vector<Representation> draws;
    double radius_sum = 0;
    for (int32_t atom = 0; atom < atoms.size(); ++atom) {
      const Representation draw = representation_of(atom);
      if (draw == Representation::hidden) continue;
      const auto [sphere, stick] = radii_of(atom, draw);
      places[atom] = static_cast<int32_t>(shapes_.atoms.size());
      draws.push_back(draw);
      radius_sum += sphere;
      shapes_.atoms.push_back({positions_[atom].as<float>(), static_cast<float>(sphere),
                               static_cast<float>(stick),
                               static_cast<float>(color_of(styled_.styles[atom].color, atom, false))});
    }
    // Sticks and ribbons are thin, but shade each other from as far as atoms do.
    const double least = styled_.is_molecular && styled_.atoms.has_elements ? 0.6 : 0;
    shapes_.typical_radius =
        std::max(least, draws.empty() ? 1 : radius_sum / static_cast<double>(draws.size()));
    const BondedList& bonds = atoms.system.topology.bonds;
    for (size_t bond = 0; bond < bonds.size(); ++bond) {
      const int32_t from = places[bonds[bond][0]];
      const int32_t to = places[bonds[bond][1]];
      if (from < 0 || to < 0 ||
          (draws[from] == Representation::spheres && draws[to] == Representation::spheres))
        continue;
      // A rigid water may have a bond between its hydrogens.
      if (atoms.has_elements && atoms.roles[bonds[bond][0]] == AtomRole::water &&
          atoms.is_element(bonds[bond][0], "H") && atoms.is_element(bonds[bond][1], "H"))
        continue;
      shapes_.sticks.insert(shapes_.sticks.end(), {from, to});
      // A stick's round end already covers its atom.
      for (const int32_t end : {from, to}) {
        if (draws[end] == Representation::sticks &&
            shapes_.atoms[from].stick_radius == shapes_.atoms[to].stick_radius)
          shapes_.atoms[end].sphere_radius = 0;
      }
    }
  }

  const SceneInfo& scene_;
  const StyledSystem& styled_;
  const ViewConfig& view_;
  std::span<const TypeStyleConfig> types_;
  std::span<const float> values_;
  double value_offset_;
  int axis_;  ///< This is below 3 when the colour is a coordinate.
  ColorRange range_;
  ColorScheme scheme_;
  bool shows_structures_;
  Shapes shapes_;
  std::vector<Vec3d> positions_;
  std::vector<SecondaryStructure> structure_;
  AtomColors colors_;
};

}  // namespace

Shapes shapes_of(const SceneInfo& scene, const ViewConfig& view, std::span<const TypeStyleConfig> types,
                 const ViewFrame& frame, const std::string& coloring, ColorRange range) {
  return ShapeMaker(scene, view, types, frame, coloring, range).make();
}

}  // namespace mote
