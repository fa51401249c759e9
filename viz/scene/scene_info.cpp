#include "viz/scene/scene_info.hpp"

#include <algorithm>
#include <numbers>
#include <numeric>

#include "sim/base/names.hpp"
#include "sim/config/pair_styles.hpp"
#include "sim/keys/view_checks.hpp"

namespace mote {
namespace {

constexpr int64_t fewest_for_glow = 100;

class Positions {
 public:
  explicit Positions(const ViewFrame& view_frame)
      : x_(view_frame.column("x")), y_(view_frame.column("y")), z_(view_frame.column("z")) {}

  size_t size() const { return x_.size(); }
  Vec3d operator[](size_t i) const { return {x_[i], y_[i], z_[i]}; }

 private:
  std::span<const float> x_, y_, z_;
};

/// The median distance to the nearest neighbour, from as many particles as can be tried quickly.
double typical_spacing(const Positions& positions) {
  const size_t tries = std::clamp<size_t>(30'000'000 / positions.size(), 5, 101);
  std::vector<double> nearest;
  for (size_t i = 0; i < positions.size(); i += positions.size() / tries + 1) {
    double least = INFINITY;
    for (size_t j = 0; j < positions.size(); ++j) {
      const Vec3d apart = positions[j] - positions[i];
      const double distance2 = apart.x * apart.x + apart.y * apart.y + apart.z * apart.z;
      if (distance2 > 0 && distance2 < least) least = distance2;
    }
    if (std::isfinite(least)) nearest.push_back(std::sqrt(least));
  }
  std::ranges::sort(nearest);
  return nearest.empty() ? 1 : nearest[nearest.size() / 2];
}

void find_extent(SceneInfo& scene, const ViewFrame& view_frame, const Positions& positions) {
  std::vector<Vec3d> sample;
  for (size_t i = 0; i < positions.size(); i += positions.size() / 20000 + 1)
    sample.push_back(view_frame.origin + positions[i]);
  // Halfway between the outer tenths is the middle of a pair of clumps, where a median would be in one.
  for (int axis = 0; axis < 3; ++axis) {
    std::ranges::sort(sample, [&](Vec3d a, Vec3d b) { return a[axis] < b[axis]; });
    const size_t tenth = sample.size() < fewest_for_glow ? 0 : sample.size() / 10;
    scene.center[axis] = (sample[tenth][axis] + sample[sample.size() - 1 - tenth][axis]) / 2;
  }
  if (const std::span<const float> masses = view_frame.column("mass");
      scene.gravitates && scene.count < fewest_for_glow) {
    Vec3d weighted;
    for (size_t i = 0; i < masses.size(); ++i) weighted += positions[i] * masses[i];
    const double total = std::accumulate(masses.begin(), masses.end(), 0.0);
    scene.center = total > 0 ? view_frame.origin + weighted * (1 / total) : Vec3d{};
  }
  const bool by_box =
      view_frame.box && view_frame.box->any_periodic() && (!scene.gravitates || scene.fills_box);
  if (by_box) scene.center = middle_of(view_frame.box, {});
  std::vector<double> distances(sample.size());
  std::ranges::transform(sample, distances.begin(), [&](Vec3d at) { return norm(at - scene.center); });
  std::ranges::sort(distances);
  const size_t outliers =
      distances.size() < fewest_for_glow ? 0 : distances.size() / (scene.gravitates ? 7 : 200);
  scene.radius = distances[distances.size() - 1 - outliers] * (scene.gravitates && !by_box ? 1.3 : 1);
  scene.half_radius = distances[distances.size() / 2];
  for (int corner = 0; by_box && corner < 4; ++corner) {
    const Vec3d signs = Vec3i{corner & 1, corner >> 1, 0}.as<double>() - Vec3d{0.5, 0.5, 0.5};
    scene.radius = std::max(scene.radius, norm(view_frame.box->along_edges(signs)));
  }
}

void count_types(SceneInfo& scene, const ViewFrame& view_frame) {
  const std::span<const float> types = view_frame.column("type");
  const std::span<const float> masses = view_frame.column("mass");
  double total = 0;
  int64_t massive = 0;
  for (const float mass : masses) {
    total += mass;
    massive += mass > 0 ? 1 : 0;
  }
  if (total > 0) scene.mean_mass = total / static_cast<double>(massive);
  scene.has_central_mass = total > 0 && scene.count > 1 && std::ranges::max(masses) > 0.75 * total;
  // Sizes follow the masses about their mean, and a star's would leave all its planets equally small.
  if (const double rest =
          std::accumulate(masses.begin(), masses.end(), 0.0,
                          [&, most = scene.has_central_mass ? std::ranges::max(masses) : 0](
                              double sum, float mass) { return mass < most ? sum + mass : sum; });
      scene.gravitates && rest > 0)
    scene.mean_mass = rest / static_cast<double>(massive - 1);
  for (const std::string& name : view_frame.type_names) scene.types.push_back({name});
  for (size_t i = 0; i < types.size(); ++i) {
    SceneInfo::Type& type =
        scene.types[std::min(static_cast<size_t>(std::max(0.0F, types[i])), scene.types.size() - 1)];
    ++type.count;
    type.light += masses[i] > 0 ? masses[i] / scene.mean_mass : 1;
  }
}

void size_by_sigma(SceneInfo& scene, const ViewFrame& first, const ForcesConfig& forces) {
  // The loop runs backwards, so that the first term's sizes win.
  for (size_t left = forces.pairs.size(); left > 0; --left) {
    const std::optional<PairConfig>& term = forces.pairs[left - 1];
    if (!term || !info_of(term->style).mixes()) continue;
    const auto resize = [](SceneInfo::Type& type, const std::optional<Ramp>& sigma) {
      if (sigma && sigma->from > 0) type.radius = sigma->from / 2;
    };
    for (SceneInfo::Type& type : scene.types) resize(type, term->values.at(1));
    for (const PairEntryConfig& pair : term->coefficients) {
      const std::optional<size_t> type = type_index(first.type_names, pair.types[0]);
      if (type && type == type_index(first.type_names, pair.types[1]))
        resize(scene.types[*type], pair.values.at(1));
    }
  }
}

/// Returns the median of a sample of bond lengths, between nearest images.
double typical_bond_length(const ViewFrame& view_frame, const Positions& positions) {
  const Box box = view_frame.box.value_or(Box{});
  const size_t count = view_frame.bonds.size() / 2;
  std::vector<double> lengths;
  for (size_t bond = 0; bond < count; bond += count / 1000 + 1) {
    Vec3d edges =
        box.in_edges(positions[view_frame.bonds[2 * bond]] - positions[view_frame.bonds[2 * bond + 1]]);
    for (int axis = 0; axis < 3; ++axis) edges[axis] -= box.periodic(axis) ? std::round(edges[axis]) : 0;
    if (const double length = norm(box.along_edges(edges)); length > 0) lengths.push_back(length);
  }
  std::ranges::sort(lengths);
  return lengths.empty() ? 1 : lengths[lengths.size() / 2];
}

/// Balls keep their order of size, and all stay thicker than the sticks unless they were thinner already.
void size_balls_and_sticks(SceneInfo& scene, double bond_length) {
  double largest = 0;
  for (const SceneInfo::Type& type : scene.types)
    largest = std::max(largest, type.count > 0 ? type.radius : 0);
  const double ball = std::min(largest, 0.3 * bond_length);
  scene.stick_radius = 0.45 * ball;
  for (SceneInfo::Type& type : scene.types) {
    type.ball_radius = std::min(type.radius, ball * std::max(type.radius / largest, 0.65));
  }
}

}  // namespace

SceneInfo::SceneInfo(const ViewFrame& first, const Config* config, const ViewConfig& view)
    : count(static_cast<int64_t>(first.size())) {
  const Positions positions(first);
  if (config != nullptr) units = config->units;
  const double spacing = typical_spacing(positions) / std::cbrt(first.stride);
  // A file of atoms states its units but no forces, and that is not gravity alone.
  gravitates = config != nullptr && config->forces.only_gravity() &&
               (config->forces.gravity || !is_atomic(config->units));
  fills_box = gravitates && config->forces.gravity && first.box && first.box->fully_periodic();
  if (config != nullptr) background = config->forces.background;
  find_extent(*this, first, positions);
  // With no deck to say so, a thin halo far around a dense core gives stars away.
  if (config == nullptr && !first.box && count >= fewest_for_glow && radius > 4 * half_radius) {
    gravitates = true;
    find_extent(*this, first, positions);
  }
  count_types(*this, first);
  if (config != nullptr && config->forces.gravity) constant = config->gravitational_constant();
  has_paths = gravitates && (view.orbits.value_or(has_central_mass && constant) || view.trails > 0);
  const double sphere =
      gravitates && radius > 0 ? radius * std::clamp(0.12 / std::cbrt(count), 0.002, 0.025) : 0.46 * spacing;
  for (Type& type : types) type.radius = sphere;
  if (config != nullptr) size_by_sigma(*this, first, config->forces);
  if (!first.bonds.empty()) {
    bonds = std::make_shared<const std::vector<int32_t>>(first.bonds);
    size_balls_and_sticks(*this, typical_bond_length(first, positions));
  }
  styled = StyledSystem::of(first, view, units && is_atomic(*units), spacing);
  radius += types.front().radius;
  half_radius = std::max(half_radius, 0.01 * radius);
}

ViewConfig SceneInfo::completed(ViewConfig view) const {
  const bool wants_density = same_name(view.color.value_or(""), surface_density);
  if (!view.look)
    view.look = wants_density || (gravitates && !styled && count >= fewest_for_glow && !has_central_mass)
                    ? Look::glow
                    : Look::spheres;
  if (!view.color && fills_box && view.look == Look::glow) view.color = surface_density;
  const bool is_molecular = styled && styled->is_molecular && view.look == Look::spheres;
  if (!view.color && is_molecular && styled->atoms.has_elements) view.color = "element";
  const std::optional<double> solute = is_molecular ? styled->solute_radius : std::nullopt;
  const bool frames_solute = solute && !(styled->shows_water(view) && styled->atoms.has(AtomRole::water)) &&
                             !view.box.value_or(false);
  if (!view.orbits) view.orbits = has_paths && has_central_mass;
  if (!view.box) view.box = !frames_solute;
  if (!view.camera.center) view.camera.center = center;
  if (!view.camera.span)
    view.camera.span = 2.06 * (frames_solute ? *solute : radius) /
                       std::cos(view.camera.field_of_view * std::numbers::pi / 360);
  return view;
}

std::string coloring_of(const ViewConfig& view, std::span<const std::string> columns) {
  const std::string wanted = view.color.value_or("type");
  if (view.look == Look::glow && same_name(wanted, surface_density)) return surface_density;
  for (const std::string& column : columns) {
    if (same_name(column, wanted)) return column;
  }
  const std::optional<ColorScheme> scheme =
      view.look == Look::glow ? std::nullopt : color_scheme_named(wanted);
  return color_scheme_names.at(static_cast<size_t>(scheme.value_or(ColorScheme::type)));
}

}  // namespace mote
