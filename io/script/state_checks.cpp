#include "io/script/state_checks.hpp"

#include <fmt/format.h>

#include "kernels/core/errors.hpp"

namespace mote {
namespace {

void check_given_vectors(const std::vector<Vec3d>& values, const char* name, const System& system) {
  if (std::ssize(values) != system.size())
    throw InputError(
        fmt::format("there are {} particles, and {} {} vectors", system.size(), values.size(), name));
  for (int32_t tag = 0; tag < system.size(); ++tag) {
    if (!std::isfinite(norm2(values[tag])))
      throw InputError(fmt::format("the {} of particle {} is not finite", name, system.id[tag]));
  }
}

void check_constraints_are_kept(const State& state, const System& system) {
  const auto check = [&](int32_t one, int32_t other, double length) {
    if (std::abs(norm(state.box.shortest(state.position[one] - state.position[other])) / length - 1) > 1e-3)
      throw InputError(fmt::format("these positions break the constraint on {}",
                                   name_particles(std::array{one, other}, system.id)));
  };
  for (const Water& water : system.constraints.waters) {
    for (int k = 0; k < Water::constraints(); ++k)
      check(water.tags.at(Water::from(k)), water.tags.at(Water::to(k)), k < 2 ? water.oh : water.hh);
  }
  for (const ShakeCluster& cluster : system.constraints.shake_clusters) {
    for (int arm = 0; arm < cluster.arms; ++arm)
      check(cluster.tags.front(), cluster.tags.at(arm + 1), cluster.lengths.at(arm));
  }
  for (const FixedDistance& link : system.constraints.links) check(link.tags[0], link.tags[1], link.length);
}

}  // namespace

void check_new_state(const State& state, const State& present, const System& system) {
  check_given_vectors(state.position, "position", system);
  check_given_vectors(state.velocity, "velocity", system);
  const Box& box = state.box;
  if (!(std::min({box.size.x, box.size.y, box.size.z}) > 0) ||
      !std::isfinite(box.volume() + box.xy + box.xz + box.yz))
    throw InputError("the box's edges must be finite, with lengths above zero along x, y and z");
  for (int32_t tag = 0; tag < system.size() && system.dimensions == 2; ++tag) {
    if (state.position[tag].z != present.position[tag].z || state.velocity[tag].z != 0)
      throw InputError("with dimensions: 2, nothing may move along z");
  }
  check_constraints_are_kept(state, system);
}

}  // namespace mote
