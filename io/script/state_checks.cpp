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

void check_constraints_are_kept(const State& state, const State& present, const System& system) {
  system.constraints.for_each([&]<class Shape>(const Shape& shape) {
    const std::span<const int32_t> tags = tags_of(shape);
    const auto check = [&](int32_t one, int32_t other) {
      const auto length_in = [&](const State& own) {
        return norm(own.box.shortest(own.position[one] - own.position[other]));
      };
      if (std::abs(length_in(state) / length_in(present) - 1) > 1e-4)
        throw InputError(
            fmt::format("these positions break the constraint on {}", name_particles(tags, system.id)));
    };
    for (const int32_t other : tags.subspan(1)) check(tags.front(), other);
    if constexpr (std::is_same_v<Shape, Water>) check(tags[1], tags[2]);
  });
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
  check_constraints_are_kept(state, present, system);
}

}  // namespace mote
