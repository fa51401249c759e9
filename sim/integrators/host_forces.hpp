#pragma once

#include "sim/forces/gravity_queries.hpp"
#include "sim/integrators/methods.hpp"

namespace mote {

/// Vectors by tag, as x, y and z of each in turn, so that a method can treat them as one long array.
using Coordinates = std::vector<double>;

inline Vec3d vector_in(const Coordinates& values, size_t body) {
  return {values[3 * body], values[3 * body + 1], values[3 * body + 2]};
}
inline void set_vector(Coordinates& values, size_t body, Vec3d value) {
  for (int axis = 0; axis < 3; ++axis) values[3 * body + axis] = value[axis];
}

/// Accelerations for the methods whose steps are taken on the host. A few bodies on the CPU are summed in
/// place, each pair once. More, or any on a GPU, are sent to the device.
class HostForces {
 public:
  explicit HostForces(const StageContext& context);

  size_t size() const { return bodies_.bodies.size(); }
  /// Times G.
  double mass(size_t tag) const { return bodies_.bodies[bodies_.body_of_tag[tag]].mass; }
  /// How many steps of this many evaluations take about a millisecond, and at least one.
  int64_t steps_between_reports(int evaluations) const;

  void evaluate(const Coordinates& position, Coordinates& acceleration);

  void read_engine(Coordinates& position, Coordinates& velocity) const;
  void write_engine(const Coordinates& position, const Coordinates& velocity);
  /// Throws the RunError for a blow-up of the body that is pulled hardest at these positions.
  [[noreturn]] void fail(int64_t step, const Coordinates& position, const Coordinates& velocity);

 private:
  template <bool IsSoftened>
  void sum_in_place();
  void sum_on_device();

  Engine& engine_;
  QueryBodies bodies_;
  bool is_softened_;
  std::vector<ExternalPotential> external_;
  std::optional<GravityQueries> queries_;
  std::vector<Vec3d> sums_;
  std::vector<double> planes_;
};

}  // namespace mote
