#pragma once

#include "kernels/orbits/single_thread.hpp"
#include "sim/forces/gravity/one_sided_sums.hpp"
#include "sim/integrators/nbody/added_forces.hpp"

namespace mote {

/// Holds x, y and z of each body in turn, so that a method can treat its vectors as one long array.
using Coordinates = SingleThread::Coordinates;

/// The first body whose acceleration is not finite, or else the one with the largest.
int32_t hardest_pulled(std::span<const Vec3d> accelerations);

/// The thread group of the methods whose steps are taken on the host. A few bodies are summed in place, each
/// pair once. More are sent to the device.
class HostForces : public SingleThread {
 public:
  /// `order` gives the bodies' tags, and must outlive this object. If it is empty, they go by tag.
  explicit HostForces(const StageContext& context, std::span<const int32_t> order = {});

  /// How many steps of this many evaluations take about a millisecond, and at least one.
  int64_t steps_between_reports(int evaluations) const;

  double mass(size_t place) const { return bodies_.bodies[bodies_.body_of_tag[place]].mass; }
  void set_time(double time) { time_ = time; }
  /// Evaluates gravity and the external potentials.
  void evaluate(const Coordinates& position, Coordinates& acceleration);
  bool has_added_forces() const { return added_.has_value(); }
  /// This stays a call, since the steppers inline all else and most runs have no such forces.
  [[gnu::noinline]] void add_forces(const Coordinates& position, const Coordinates& velocity,
                                    Coordinates& acceleration);

  void read_engine(Coordinates& position, Coordinates& velocity) const;
  void write_engine(const Coordinates& position, const Coordinates& velocity);
  /// Throws the RunError for a blow-up of the body that is pulled hardest at these positions.
  [[noreturn]] void fail(int64_t step, const Coordinates& position, const Coordinates& velocity);

 private:
  template <bool IsSoftened>
  void sum_in_place();
  void sum_on_device();

  int32_t tag_of(size_t place) const { return order_.empty() ? static_cast<int32_t>(place) : order_[place]; }

  Engine& engine_;
  std::span<const int32_t> order_;
  OneSidedBodies bodies_;
  bool is_softened_;
  std::vector<ExternalPotential> external_;
  std::optional<AddedForces> added_;
  double time_ = 0;
  std::optional<OneSidedSums> queries_;
  std::vector<Vec3d> sums_;
  std::vector<double> planes_;
};

}  // namespace mote
