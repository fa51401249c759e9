#include "sim/blow_up.hpp"

#include <fmt/format.h>

#include <limits>

namespace mote {
namespace {

double distance_to_nearest_image(const Box& box, Vec3d separation) {
  const Vec3d fractional = box.in_edges(separation);
  Vec3d whole;
  for (int axis = 0; axis < 3; ++axis) whole[axis] = box.periodic(axis) ? std::round(fractional[axis]) : 0;
  return norm(separation - box.along_edges(whole));
}

}  // namespace

std::pair<int32_t, double> nearest_partner(const State& state, int32_t tag,
                                           std::span<const int32_t> ignored) {
  std::pair nearest(tag, std::numeric_limits<double>::infinity());
  for (int32_t other = 0; other < std::ssize(state.position); ++other) {
    const double distance = distance_to_nearest_image(state.box, state.position[other] - state.position[tag]);
    if (other != tag && distance < nearest.second && std::count(ignored.begin(), ignored.end(), other) == 0)
      nearest = {other, distance};
  }
  return nearest;
}

std::string describe_blow_up(const System& system, State state, int32_t culprit, double moved_for,
                             bool short_range, const std::function<std::string(const State&)>& explain) {
  int32_t affected = 0;
  for (int32_t tag = 0; tag < system.size(); ++tag) {
    if (std::isnan(state.velocity[tag].x)) {
      ++affected;
    } else {
      state.position[tag] -= state.velocity[tag] * moved_for;
    }
  }
  const Vec3d at = state.position[culprit];
  const auto [partner, nearest] = nearest_partner(state, culprit, system.constraints.cluster_of(culprit));

  const auto name = [&](int32_t tag) {
    return fmt::format("particle {} (type {})", system.id[tag], system.type_names[system.type[tag]]);
  };
  const std::span<const int32_t> cluster = system.constraints.cluster_of(culprit);
  const std::string cause = !cluster.empty()
                                ? fmt::format("was pushed too hard for the constraints on {} to hold",
                                              name_particles(cluster, system.id))
                            : short_range && moved_for > 0 ? "would move farther than the cutoff in one step"
                                                           : "has a force or velocity too large to represent";
  std::string message = fmt::format("blow-up at step {}: {} at ({:.6g}, {:.6g}, {:.6g}) {}", state.step,
                                    name(culprit), at.x, at.y, at.z, cause);
  if (partner != culprit) {
    message += fmt::format("; its nearest partner is {}, at distance {:.6g}", name(partner), nearest);
  }
  if (explain) message += explain(state);
  if (affected > 1) message += fmt::format("; {} particles are affected", affected);
  return message + (short_range ? ". Look for overlapping particles, or shorten dt"
                                : ". Look for coincident bodies, or add softening");
}

}  // namespace mote
