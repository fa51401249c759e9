#include "viz/scene/body_paths.hpp"

#include "sim/base/orbital_elements.hpp"
#include "sim/base/vectors.hpp"

namespace mote {
namespace {

/// Returns the rows of the heaviest bodies, heaviest first. By default, those of a large system must stand
/// out.
std::vector<int32_t> heaviest_rows(std::span<const float> masses, const ViewConfig& view) {
  constexpr size_t usual_most = 24;
  std::vector<int32_t> rows = indices_below(masses.size());
  const auto kept = std::min<int64_t>(view.paths_of.value_or(usual_most), std::ssize(rows));
  std::ranges::partial_sort(rows, rows.begin() + kept, {},
                            [&](int32_t row) { return std::pair(-masses[row], row); });
  rows.resize(kept);
  if (view.paths_of || masses.size() <= usual_most) return rows;
  std::vector<float> sorted(masses.begin(), masses.end());
  std::ranges::nth_element(sorted, sorted.begin() + std::ssize(sorted) / 2);
  std::erase_if(rows,
                [&, usual = sorted[sorted.size() / 2]](int32_t row) { return masses[row] <= 10 * usual; });
  return rows;
}

/// Returns the whole of an ellipse, or the part of an open orbit that is no farther out than the body.
std::vector<Vec3d> conic_through(const RelativeState& state, double gm, Vec3d focus) {
  constexpr int pieces = 192;
  OrbitalElements orbit = elements_of(state, gm);
  const double end = orbit.e < 1 ? half_turn : std::abs(std::remainder(orbit.true_anomaly, 2 * half_turn));
  std::vector<Vec3d> points;
  for (int piece = 0; piece <= pieces && orbit.pericentre > 0; ++piece) {
    const double angle = end * (2.0 * piece / pieces - 1);
    // Even steps of the eccentric anomaly keep a long ellipse smooth at both ends.
    orbit.true_anomaly = orbit.e < 1 ? 2 * std::atan2(std::sqrt(1 + orbit.e) * std::sin(angle / 2),
                                                      std::sqrt(1 - orbit.e) * std::cos(angle / 2))
                                     : angle;
    points.push_back(focus + state_of(orbit, gm).position);
  }
  return points;
}

}  // namespace

void BodyPaths::take(const ViewFrame& frame, const SceneInfo& scene, const ViewConfig& view) {
  const std::span<const float> masses = frame.column("mass");
  const std::span<const float> ids = frame.column("id");
  const auto vector_at = [&](const std::string& prefix, int32_t row) {
    return Vec3d{frame.column(prefix + "x")[row], frame.column(prefix + "y")[row],
                 frame.column(prefix + "z")[row]};
  };
  const std::vector<int32_t> rows = heaviest_rows(masses, view);
  const bool is_new = frame.step != step_ || frame.time != time_;
  std::map<int64_t, Trail> earlier = std::exchange(trails_, {});
  if (frame.step < step_) earlier.clear();
  std::tie(step_, time_) = std::tie(frame.step, frame.time);
  orbits_.clear();
  for (auto row = rows.begin(); row != rows.end(); ++row) {
    const Vec3d at = vector_at("", *row);
    const auto type = static_cast<int32_t>(frame.column("type")[*row]);
    const int64_t id = ids.empty() ? *row : std::llround(ids[*row]);
    Trail& trail = trails_[id] = {type, std::move(earlier[id].points)};
    if (is_new) trail.points.push_back(frame.origin + at);
    while (std::ssize(trail.points) > view.trails.value_or(0) + 1) trail.points.pop_front();
    if (row == rows.begin() || !scene.constant || frame.column("vx").empty()) continue;
    // A moon feels its planet's tide more than the star's.
    const int32_t primary = *std::ranges::max_element(rows.begin(), row, {}, [&](int32_t other) {
      return masses[other] / std::pow(norm(vector_at("", other) - at), 3);
    });
    const RelativeState state{at - vector_at("", primary), vector_at("v", *row) - vector_at("v", primary)};
    const double gm = *scene.constant * (masses[primary] + masses[*row]);
    if (gm > 0) orbits_.push_back({type, conic_through(state, gm, frame.origin + vector_at("", primary))});
  }
}

std::vector<BodyPaths::Line> BodyPaths::trails() const {
  std::vector<Line> lines;
  lines.reserve(trails_.size());
  for (const auto& [id, trail] : trails_)
    lines.push_back({trail.type, {trail.points.begin(), trail.points.end()}});
  return lines;
}

}  // namespace mote
